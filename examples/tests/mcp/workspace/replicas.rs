//! Several server processes on one store, with the default lease of ten seconds.

#[expect(dead_code, reason = "the runtime's tests use the rest")]
#[path = "../../../../runtime/tests/valkey/proxy.rs"]
mod proxy;
#[expect(dead_code, reason = "the runtime's tests use the rest")]
#[path = "../../../../runtime/tests/valkey/server.rs"]
mod server;

use std::collections::BTreeSet;

use futures::future::join_all;
use serde_json::json;
use session_scoped::{Credential, Error, ErrorKind, Session, Sessions};

use self::proxy::Proxy;
use self::server::Store;
use super::running::{Process, Scratch};
use crate::support::{Client, Era, Reply};

/// The text of the todo whose commit the proxy holds back.
const HELD: &str = "held on its way";

struct Replica {
    process: Process,
    client: Client,
}

impl Replica {
    async fn start(scratch: &Scratch, store: &str, era: Era) -> Self {
        let mut process = Process::spawn(scratch, &["--http", "0", "--valkey", store]);
        let client = Client::http(&process.url().await, era, None).await;
        Self { process, client }
    }

    async fn add(&self, session: &str, text: &str) -> Reply {
        let todo = json!({ "text": text });
        self.client.call_in(session, "todo_add", todo).await
    }

    async fn list(&self, session: &str) -> Vec<String> {
        let list = self.client.call_in(session, "todo_list", json!({})).await;
        let text = |todo: &serde_json::Value| todo["text"].as_str().unwrap().to_owned();
        let list = list.json();
        list["todos"].as_array().unwrap().iter().map(text).collect()
    }
}

/// Two replicas in one conversation, which has the todo "before". `first` is behind the proxy.
struct Pair {
    first: Replica,
    second: Replica,
    session: String,
    proxy: Proxy,
    store: Store,
    scratch: Scratch,
}

impl Pair {
    async fn on(store: Store) -> Self {
        let (scratch, proxy) = (Scratch::new(), Proxy::start(store.0[0].port, HELD).await);
        let first = Replica::start(&scratch, &proxy.url, Era::Modern).await;
        let second = Replica::start(&scratch, &store.url(), Era::Legacy).await;
        let session = first.client.start().await;
        first.add(&session, "before").await.json();
        Self {
            first,
            second,
            session,
            proxy,
            store,
            scratch,
        }
    }

    /// The conversation, as the host of a third replica has it.
    async fn as_host(&self) -> Session {
        let sessions = Sessions::builder().valkey(self.store.url()).await.unwrap();
        sessions.resume(&self.session).await.unwrap()
    }
}

async fn alternating_appends_are_all_kept(store: Store) {
    let pair = Pair::on(store).await;
    let texts: Vec<_> = (0..1000).map(|n| n.to_string()).collect();
    let replicas = [&pair.first, &pair.second].into_iter().cycle();
    let calls = replicas
        .zip(&texts)
        .map(|(replica, text)| replica.add(&pair.session, text));
    let ids = join_all(calls)
        .await
        .into_iter()
        .map(|reply| reply.json()["id"].as_u64().unwrap());
    assert_eq!(ids.collect::<BTreeSet<_>>(), (2..=1001).collect());

    for replica in [&pair.first, &pair.second] {
        let mut list = replica.list(&pair.session).await.split_off(1);
        list.sort_by_key(|text| text.parse::<u32>().unwrap());
        assert_eq!(list, texts);
    }
}

#[tokio::test]
#[ignore = "needs valkey-server or redis-server"]
async fn a_thousand_parallel_appends_on_a_server() {
    alternating_appends_are_all_kept(Store::single(&[])).await;
}

#[tokio::test]
#[ignore = "needs valkey-server or redis-server"]
async fn a_thousand_parallel_appends_on_a_cluster() {
    alternating_appends_are_all_kept(Store::cluster(&[])).await;
}

#[tokio::test]
#[ignore = "needs valkey-server or redis-server"]
async fn a_commit_that_arrives_after_a_revoke_is_refused() {
    let pair = Pair::on(Store::single(&[])).await;
    let (host, stalled) = (pair.as_host().await, pair.proxy.stall_at_next());
    let revoke = async {
        let _stall = stalled.await.unwrap();
        host.revoke().await.unwrap();
    };
    let (late, ()) = tokio::join!(pair.first.add(&pair.session, HELD), revoke);
    assert!(late.is_error(), "{late:?}");
    assert!(pair.first.list(&pair.session).await.is_empty());
    assert!(pair.second.list(&pair.session).await.is_empty());
}

#[tokio::test]
#[ignore = "needs valkey-server or redis-server"]
async fn an_end_in_another_process_stops_outbound_calls() {
    let pair = Pair::on(Store::single(&[])).await;
    let run = pair
        .as_host()
        .await
        .rotate(Credential::new("mail", "secret"))
        .await;
    let mail = run.unwrap().capability("mail").unwrap();
    let send = async || {
        mail.call(async |mail| Ok::<_, Error>(mail.expose().len()))
            .await
    };
    assert_eq!(send().await.unwrap(), 6);

    let end = pair
        .second
        .client
        .call_in(&pair.session, "session_end", json!({}));
    end.await.text();
    assert_eq!(send().await.unwrap_err().kind(), ErrorKind::Stale);
    pair.first
        .add(&pair.session, "after")
        .await
        .refused("session_start");
}

#[tokio::test]
#[ignore = "needs valkey-server or redis-server"]
async fn a_replica_killed_in_mid_call_leaves_no_lock() {
    let pair = Pair::on(Store::single(&[])).await;
    let stalled = pair.proxy.stall_at_next();
    let stall = tokio::select! {
        reply = pair.first.add(&pair.session, HELD) => panic!("{reply:?}"),
        stall = stalled => stall.unwrap(),
    };
    pair.first.process.signal("KILL").await;
    pair.second.add(&pair.session, "after").await.json();

    // The dead replica's commit was still on the wire.
    drop(stall);
    let successor = Replica::start(&pair.scratch, &pair.proxy.url, Era::Modern).await;
    assert_eq!(successor.list(&pair.session).await, ["before", "after"]);
}

#[tokio::test]
#[ignore = "needs valkey-server or redis-server"]
async fn a_replica_paused_past_its_lease_overwrites_nothing() {
    let pair = Pair::on(Store::single(&[])).await;
    let stalled = pair.proxy.stall_at_next();
    let overtake = async {
        let stall = stalled.await.unwrap();
        pair.first.process.signal("STOP").await;
        pair.second.add(&pair.session, "meanwhile").await.json();
        drop(stall);
        pair.first.process.signal("CONT").await;
    };
    let (late, ()) = tokio::join!(pair.first.add(&pair.session, HELD), overtake);
    assert!(late.is_error(), "{late:?}");
    pair.first.add(&pair.session, "after").await.json();
    let list = pair.second.list(&pair.session).await;
    assert_eq!(list, ["before", "meanwhile", "after"]);
}

#[tokio::test]
#[ignore = "needs valkey-server or redis-server"]
async fn a_restart_of_everything_keeps_the_conversation() {
    let durable = Store::single(&["--appendonly", "yes", "--appendfsync", "always"]);
    let Pair {
        first,
        second,
        session,
        mut store,
        scratch,
        ..
    } = Pair::on(durable).await;
    let entry = json!({ "scope": "global", "key": "k", "value": 7, "fallback": 0 });
    second
        .client
        .call_in(&session, "memory_set", entry.clone())
        .await
        .text();
    let file = json!({ "path": "plan.md", "text": "one" });
    second
        .client
        .call_in(&session, "write_file", file.clone())
        .await
        .text();
    for replica in [first, second] {
        replica.process.signal("TERM").await;
        assert_eq!(replica.process.log_at_exit().await, "");
    }
    store.0[0].kill();
    store.0[0].start_again();

    let Replica { process, client } = Replica::start(&scratch, &store.url(), Era::Modern).await;
    let recall = client.call_in(&session, "memory_get", entry).await;
    assert_eq!(recall.json()["value"], 7);
    let rewritten = client.call_in(&session, "write_file", file).await;
    assert!(rewritten.text().starts_with("Replaced"));
    client
        .call_in(&session, "session_end", json!({}))
        .await
        .text();
    process.signal("TERM").await;
    let log = process.log_at_exit().await;
    assert!(log.contains("(Ended) with 1 of 1 todos open"), "{log}");
}

#[tokio::test]
async fn an_unusable_url_is_explained_without_its_password() {
    let scratch = Scratch::new();
    let mut command = scratch.command(&["--valkey", "reddis://me:PRIVATE@localhost"]);
    let output = command.output().await.unwrap();
    let log = String::from_utf8(output.stderr).unwrap();
    assert!(!output.status.success() && log.contains("URL"), "{log}");
    assert!(!log.contains("PRIVATE"), "{log}");
}
