//! Sessions that a host names in `_meta`.

use serde_json::{Value, json};

use crate::support::{Client, Era, Link, Reply, connect, listen_with_users, notes_server};

async fn add(client: &Client, meta: Value) -> Reply {
    client
        .call_with_meta("add", json!({ "text": "a" }), meta)
        .await
}

#[tokio::test]
async fn each_hosts_keys_are_a_namespace_of_their_own() {
    for era in Era::BOTH {
        let (server, sessions) = notes_server();
        let server = server.conversation_key("example.com/chat");
        let client = Client::stream(&server, era, "codex-mcp-client").await;
        let handle = client.start().await;
        let keys = [
            "openai/session",
            "vscode.conversationId",
            "agent-session-id",
            "threadId",
            "example.com/chat",
        ];
        for count in ["1", "2"] {
            for key in keys {
                for id in ["chat-1", "chat-2", &handle] {
                    assert_eq!(add(&client, json!({ key: id })).await.text(), count);
                }
            }
        }
        assert_eq!(client.notes(&handle).await, json!([]));
        assert!(sessions.get("chat-1").await.unwrap().is_none());
        client
            .call_in("chat-1", "list", json!({}))
            .await
            .refused("unknown");
    }
}

#[tokio::test]
async fn a_thread_id_counts_only_from_codex() {
    for era in Era::BOTH {
        let client = connect(&notes_server().0, Link::Stream, era).await;
        add(&client, json!({ "threadId": "t" }))
            .await
            .refused("call `session_start`");
    }
}

#[tokio::test]
async fn the_argument_wins_even_when_it_is_unusable() {
    let client = connect(&notes_server().0, Link::Stream, Era::Modern).await;
    let meta = json!({ "openai/session": "chat-1" });
    add(&client, meta.clone()).await.text();
    let list = |session| client.call_with_meta("list", json!({ "session": session }), meta.clone());

    let handle = client.start().await;
    assert_eq!(list(json!(handle)).await.json(), json!({ "notes": [] }));
    for session in [json!(null), json!(""), json!(0), json!("ssid_1")] {
        list(session).await.refused("call `session_start`");
    }
}

#[tokio::test]
async fn an_unusable_key_falls_back_to_nothing() {
    let (server, sessions) = notes_server();
    let client = connect(&server.connection_is_session(), Link::Stream, Era::Modern).await;
    for id in [
        json!(null),
        json!(""),
        json!(7),
        json!("0"),
        json!("undefined"),
    ] {
        add(&client, json!({ "openai/session": id }))
            .await
            .refused("call `session_start`");
    }
    assert_eq!(sessions.stats().sessions, 0);
}

#[tokio::test]
async fn over_http_a_key_needs_a_user_and_is_that_users() {
    for era in Era::BOTH {
        let (server, _) = notes_server();
        let meta = json!({ "openai/session": "chat-1" });
        let anonymous = connect(&server, Link::Http, era).await;
        add(&anonymous, meta.clone())
            .await
            .refused("call `session_start`");

        let url = listen_with_users(&server).await;
        for (user, count) in [("alice", "1"), ("bob", "1"), ("alice", "2")] {
            let client = Client::http(&url, era, Some(user)).await;
            assert_eq!(add(&client, meta.clone()).await.text(), count);
        }
    }
}

#[tokio::test]
async fn session_end_ends_the_hosts_conversation() {
    let (server, sessions) = notes_server();
    let client = connect(&server, Link::Stream, Era::Modern).await;
    let meta = json!({ "openai/session": "chat-1" });
    add(&client, meta.clone()).await.text();
    for _ in 0..2 {
        client
            .call_with_meta("session_end", json!({}), meta.clone())
            .await
            .text();
        assert_eq!(sessions.stats().sessions, 0);
    }
    assert_eq!(add(&client, meta).await.text(), "1");
}
