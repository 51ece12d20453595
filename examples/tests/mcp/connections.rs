//! `connection_is_session`.

use serde_json::json;

use crate::support::{
    Client, Era, Link, Raw, connect, eventually, every_way, listen, listen_with_users, notes_server,
};

#[tokio::test]
async fn a_connection_has_a_session_until_it_closes() {
    for (link, era) in every_way().filter(|way| *way != (Link::Http, Era::Modern)) {
        let (server, sessions) = notes_server();
        let server = server.connection_is_session();
        let add = async |client: &Client| client.call("add", json!({ "text": "a" })).await.text();
        let (one, two) = (
            connect(&server, link, era).await,
            connect(&server, link, era).await,
        );
        assert_eq!(
            [add(&one).await, add(&one).await, add(&two).await],
            ["1", "2", "1"]
        );

        let handle = one.start().await;
        assert_eq!(one.add(&handle, "a").await, "1");
        one.close().await;
        eventually(|| sessions.stats().sessions == 2).await;
        assert_eq!(add(&two).await, "2");
        assert_eq!(two.add(&handle, "a").await, "2");
    }
}

#[tokio::test]
async fn only_a_verified_protocol_session_counts() {
    let (server, sessions) = notes_server();
    let url = listen(server.connection_is_session().http().anonymous()).await;
    let real = Raw::new(&url, &[]).open().await;
    let owner = Raw::new(&url, &[("mcp-session-id", &real)]);
    owner.result("add", json!({ "text": "secret" }), None).await;

    let made_up = Raw::new(&url, &[("mcp-session-id", "made-up")]);
    assert_eq!(made_up.call("list", json!({}), None).await.status(), 404);
    // rmcp checks no header of a stateless request, whatever its version.
    for sender in [&made_up, &owner, &Raw::new(&url, &[])] {
        for era in Era::BOTH {
            let result = sender.result("list", json!({}), Some(era)).await;
            assert_eq!(result["isError"], true, "{result}");
        }
    }
    assert_eq!(sessions.stats().sessions, 1);
    let result = owner.result("list", json!({}), None).await;
    assert_eq!(result["structuredContent"]["notes"], json!(["secret"]));
}

#[tokio::test]
async fn a_stateless_server_has_no_connections() {
    let http = notes_server().0.connection_is_session().http();
    let http = http.configure(|config| config.with_legacy_session_mode(false));
    let client = Client::http(&listen(http.anonymous()).await, Era::Legacy, None).await;
    client
        .call("list", json!({}))
        .await
        .refused("call `session_start`");
    assert_eq!(client.add(&client.start().await, "a").await, "1");
}

#[tokio::test]
async fn a_protocol_session_is_its_users_alone() {
    let url = listen_with_users(&notes_server().0.connection_is_session()).await;
    let id = Raw::new(&url, &[("authorization", "Bearer alice")])
        .open()
        .await;
    let [alice, bob] = ["Bearer alice", "Bearer bob"]
        .map(|user| Raw::new(&url, &[("authorization", user), ("mcp-session-id", &id)]));
    alice.result("add", json!({ "text": "secret" }), None).await;

    assert_eq!(bob.call("list", json!({}), None).await.status(), 404);
    let replay = bob
        .request(reqwest::Method::GET)
        .header("last-event-id", "0/0");
    for request in [replay, bob.request(reqwest::Method::DELETE)] {
        assert_eq!(request.send().await.unwrap().status(), 404);
    }
    let result = alice.result("list", json!({}), None).await;
    assert_eq!(result["structuredContent"]["notes"], json!(["secret"]));
}
