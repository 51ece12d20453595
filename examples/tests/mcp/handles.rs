//! Sessions that `session_start` mints.

use std::sync::atomic::Ordering::SeqCst;
use std::time::Duration;

use futures::future::join_all;
use serde_json::json;
use session_scoped::{Sessions, mcp};

use crate::support::{
    Client, Era, Link, Notes, connect, every_way, listen_with_users, notes_server,
};

#[tokio::test]
async fn each_handle_has_its_own_state_on_any_connection() {
    for (link, era) in every_way() {
        let (server, _) = notes_server();
        let client = connect(&server, link, era).await;
        let (one, two) = (client.start().await, client.start().await);
        assert_eq!(client.add(&one, "a").await, "1");
        assert_eq!(client.add(&two, "b").await, "1");
        client.close().await;

        let client = connect(&server, link, era).await;
        assert_eq!(client.add(&one, "c").await, "2");
        assert_eq!(client.notes(&one).await, json!(["a", "c"]));
        assert_eq!(client.notes(&two).await, json!(["b"]));
    }
}

#[tokio::test]
async fn without_a_usable_session_the_tool_does_not_run() {
    for (link, era) in every_way() {
        let (notes, sessions) = (Notes::default(), Sessions::new());
        let server = mcp::Server::new(notes.clone(), sessions.clone());
        let client = connect(&server, link, era).await;
        let live = client.start().await;
        let ended = client.start().await;
        client
            .call_in(&ended, "session_end", json!({}))
            .await
            .text();
        let _chosen_by_the_host = sessions.open("chat-1").await.unwrap();

        let unusable = json!([
            null, "", " ", 0, "0", 1, 1.5, true, "null", "undefined", "${session}", [], [live], {},
            { "session": live }, format!("{live} "), live.to_uppercase(), live[..36], "x".repeat(300),
            "ssid_00000000000000000000000000000001", "chat-1", ended,
        ]);
        for tool in ["add", "reset", "session_end"] {
            let missing = client.call(tool, json!({ "text": "a" })).await;
            missing
                .refused("needs a `session`")
                .refused("call `session_start`");
            for session in unusable.as_array().unwrap() {
                let arguments = json!({ "text": "a", "session": session });
                client
                    .call(tool, arguments)
                    .await
                    .refused("call `session_start`");
            }
        }
        let bare = client.try_call(json!({ "name": "list" })).await.unwrap();
        bare.refused("call `session_start`");

        assert_eq!(notes.adds.load(SeqCst), 0);
        let stats = sessions.stats();
        assert_eq!((stats.sessions, stats.values), (2, 0));
    }
}

#[tokio::test(start_paused = true)]
async fn a_handle_expires_when_its_description_says() {
    for era in Era::BOTH {
        let sessions = Sessions::builder().idle_ttl(Duration::from_mins(90));
        let server = mcp::Server::new(Notes::default(), sessions.build());
        let client = connect(&server, Link::Stream, era).await;
        let description = client.tool("session_start").await.description.unwrap();
        let retention = "leave it unused for 90 minutes. \
                         A full server may drop a session that has been unused for 10 minutes.";
        assert!(description.ends_with(retention), "{description}");

        let session = client.start().await;
        tokio::time::sleep(Duration::from_mins(85)).await;
        client.add(&session, "a").await;
        tokio::time::sleep(Duration::from_mins(95)).await;
        let late = client.call_in(&session, "list", json!({})).await;
        late.refused("expired").refused("call `session_start`");
    }
}

#[tokio::test]
async fn another_users_handle_is_unknown() {
    for era in Era::BOTH {
        let (server, _) = notes_server();
        let url = listen_with_users(&server).await;
        let alice = Client::http(&url, era, Some("alice")).await;
        let session = alice.start().await;
        alice.add(&session, "secret").await;

        let bob = Client::http(&url, era, Some("bob")).await;
        for other in [bob, connect(&server, Link::Http, era).await] {
            for tool in ["list", "reset", "session_end"] {
                other
                    .call_in(&session, tool, json!({}))
                    .await
                    .refused("unknown");
            }
        }
        assert_eq!(alice.notes(&session).await, json!(["secret"]));
    }
}

#[tokio::test]
async fn user_fields_follow_the_user() {
    let (server, sessions) = notes_server();
    let visit = async |client: Client| {
        client
            .call_in(&client.start().await, "visit", json!({}))
            .await
    };
    let url = listen_with_users(&server).await;
    for (user, count) in [("alice", "1"), ("bob", "1"), ("alice", "2")] {
        let client = Client::http(&url, Era::Modern, Some(user)).await;
        assert_eq!(visit(client).await.text(), count);
    }

    let (near, far) = tokio::io::duplex(1 << 16);
    let serving = server
        .clone()
        .serve_as(sessions.user("alice").unwrap(), far);
    tokio::spawn(async { serving.await.unwrap().waiting().await });
    assert_eq!(
        visit(Client::over(near, Era::Legacy, "test").await)
            .await
            .text(),
        "3"
    );

    let anonymous = connect(&server, Link::Stream, Era::Modern).await;
    visit(anonymous).await.refused("sign in");
}

#[tokio::test]
async fn a_tool_that_takes_the_session_can_reset_it() {
    let client = connect(&notes_server().0, Link::Stream, Era::Modern).await;
    let (session, other) = (client.start().await, client.start().await);
    client.add(&session, "a").await;
    client.add(&other, "b").await;
    client.call_in(&session, "reset", json!({})).await.text();
    assert_eq!(client.notes(&session).await, json!([]));
    assert_eq!(client.notes(&other).await, json!(["b"]));
}

#[tokio::test]
async fn a_full_or_closed_registry_is_an_error_result() {
    let sessions = Sessions::builder().max_sessions(1).build();
    let server = mcp::Server::new(Notes::default(), sessions.clone());
    let client = connect(&server, Link::Stream, Era::Modern).await;
    let session = client.start().await;
    client
        .call("session_start", json!({}))
        .await
        .refused("try again later");
    sessions.shutdown().await;
    client
        .call_in(&session, "list", json!({}))
        .await
        .refused("shut down");
}

#[tokio::test(flavor = "multi_thread")]
async fn two_hundred_conversations_cross_and_lose_nothing() {
    for (link, era) in every_way() {
        let (server, sessions) = notes_server();
        let clients = join_all((0..4).map(|_| connect(&server, link, era))).await;
        let converse = async |number: usize| {
            let session = clients[number % 4].start().await;
            let texts: Vec<_> = (0..4).map(|item| format!("{number}.{item}")).collect();
            let adds = texts.iter().zip(&clients);
            join_all(adds.map(|(text, client)| client.add(&session, text))).await;

            let notes = clients[number % 4].notes(&session).await;
            let mut notes: Vec<String> = serde_json::from_value(notes).unwrap();
            notes.sort();
            assert_eq!(notes, texts);
        };
        join_all((0..200).map(converse)).await;
        assert_eq!(sessions.stats().sessions, 200);
    }
}
