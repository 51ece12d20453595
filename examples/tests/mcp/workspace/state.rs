//! Todos and memory.

use std::fs;

use serde_json::json;

use super::running::{Process, Scratch};
use crate::support::{Client, Era, Raw, every_way};

#[tokio::test]
async fn each_conversation_has_its_own_todos() {
    for (link, era) in every_way() {
        let scratch = Scratch::new();
        let (_process, client) = Process::connect(&scratch, link, era).await;
        let (one, two) = (client.start().await, client.start().await);
        for (session, text) in [(&one, "plan"), (&two, "other"), (&one, "ship")] {
            client
                .call_in(session, "todo_add", json!({ "text": text }))
                .await
                .json();
        }
        client
            .call_in(&one, "todo_done", json!({ "id": 2 }))
            .await
            .json();
        client
            .call_in(&two, "todo_done", json!({ "id": 2 }))
            .await
            .refused("no todo 2");
        client
            .call_in(&one, "todo_add", json!({ "text": " " }))
            .await
            .refused("is empty");
        assert_eq!(
            client.call_in(&one, "todo_list", json!({})).await.json()["todos"],
            json!([
                { "id": 1, "text": "plan", "done": false },
                { "id": 2, "text": "ship", "done": true },
            ]),
        );
    }
}

#[tokio::test]
async fn memory_is_shared_as_far_as_its_scope_says() {
    let scratch = Scratch::new();
    let tokens =
        "\u{feff}# Team\r\nalice alice-0123456789ab\r\n\r\n  bob\tbob-0123456789abcd # new\r\n";
    fs::write(scratch.outside("tokens"), tokens).unwrap();
    let mut process = Process::spawn(&scratch, &["--http", ":0", "--tokens", "tokens"]);
    let url = process.url().await;
    for token in ["Bearer alice", "Basic alice-0123456789ab"] {
        let response = Raw::new(&url, &[("authorization", token)])
            .initialize()
            .await;
        assert_eq!(response.status(), 401);
    }

    let alice = Client::http(&url, Era::Modern, Some("alice-0123456789ab")).await;
    let bob = Client::http(&url, Era::Legacy, Some("bob-0123456789abcd")).await;
    let first = alice.start().await;
    let readers = [
        (&alice, first.clone()),
        (&alice, alice.start().await),
        (&bob, bob.start().await),
    ];
    for (scope, reach) in [("session", 1), ("user", 2), ("global", 3)] {
        let entry = json!({ "scope": scope, "key": "k", "value": [scope], "fallback": "none" });
        alice
            .call_in(&first, "memory_set", entry.clone())
            .await
            .text();
        for (index, (client, session)) in readers.iter().enumerate() {
            let recall = client
                .call_in(session, "memory_get", entry.clone())
                .await
                .json();
            let value = if index < reach {
                json!([scope])
            } else {
                json!("none")
            };
            assert_eq!(recall["value"], value);
        }
        let call = async |tool| alice.call_in(&first, tool, entry.clone()).await.json();
        assert_eq!(call("memory_keys").await, json!({ "keys": ["k"] }));
        assert_eq!(call("memory_delete").await, json!({ "deleted": true }));
        assert_eq!(call("memory_keys").await, json!({ "keys": [] }));
    }
}

#[tokio::test]
async fn the_user_scope_is_the_local_user_or_refused() {
    for (link, era) in every_way() {
        let scratch = Scratch::new();
        let (_process, client) = Process::connect(&scratch, link, era).await;
        let entry = json!({ "scope": "user", "key": "k", "value": 1 });
        let set = client
            .call_in(&client.start().await, "memory_set", entry.clone())
            .await;
        let recall = client
            .call_in(&client.start().await, "memory_get", entry)
            .await
            .json();
        if link == crate::support::Link::Http {
            set.refused("user");
            assert_eq!(recall["found"], false);
        } else {
            assert_eq!(recall["value"], 1);
        }
    }
}
