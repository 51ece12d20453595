//! Faults that a replica must get over by itself.

use std::time::Duration;

use session_scoped::{Builder, Error, ErrorKind, Run, Sessions};

use crate::failures::with_own_server;
use crate::proxy::Proxy;
use crate::server::{Server, Store};
use crate::support::{Notes, Outcome, assert_refused, kind, soon};

const QUICK_SYNC: [&str; 2] = ["--repl-diskless-sync-delay", "0"];

fn impatient() -> Builder {
    Sessions::builder().store_timeout(Duration::from_secs(2))
}

async fn once_it_works<T>(call: impl AsyncFn() -> Result<T, Error>) -> T {
    let retry = async {
        loop {
            match call().await {
                Ok(output) => return output,
                Err(error) => assert_eq!(error.kind(), ErrorKind::Backend, "{error}"),
            }
        }
    };
    soon(retry).await
}

async fn wait_for_subscribers(nodes: &[Server], count: usize) {
    let question = ["PUBSUB", "NUMSUB", "session-scoped:ended"];
    let subscribers = |node: &Server| node.ask::<(String, usize)>(&question).1;
    while nodes.iter().map(subscribers).sum::<usize>() < count {
        tokio::time::sleep(Duration::from_millis(50)).await;
    }
}

/// The node that fails is the one whose URL the replica was given.
async fn outlives_a_failover(fail: impl FnOnce(&mut Server)) -> Outcome {
    let mut store = Store::cluster(&QUICK_SYNC);
    store.add_replica(&QUICK_SYNC);
    let sessions = impatient().valkey(store.url()).await?;
    let (notes, mut runs) = (Notes::default(), Vec::<Run>::new());
    for id in 1..=20 {
        runs.push(sessions.run(id).await?);
        notes.add(&runs[runs.len() - 1], "before").await?;
    }
    assert!(store.0[0].ask::<usize>(&["DBSIZE"]) > 1);
    store.0[0].wait_for_replica();

    fail(&mut store.0[0]);
    store.0[3].ask::<()>(&["CLUSTER", "FAILOVER", "TAKEOVER"]);
    for run in &runs {
        assert_eq!(
            once_it_works(async || notes.list(run).await).await,
            ["before"]
        );
        once_it_works(async || notes.add(run, "after").await).await;
    }
    soon(wait_for_subscribers(&store.0[1..], 1)).await;
    Ok(())
}

with_own_server!(
    async fn a_connection_that_goes_silent_is_replaced() -> Outcome {
        let store = Store::single(&[]);
        let proxy = Proxy::start(store.0[0].port, "notes.own").await;
        let (sessions, notes) = (impatient().valkey(&proxy.url).await?, Notes::default());
        let run = sessions.run("a").await?;
        notes.add(&run, "before").await?;

        proxy.swallow_connections();
        assert_refused(
            soon(notes.list(&run)).await,
            ErrorKind::Backend,
            "no answer",
        );
        assert_eq!(
            once_it_works(async || notes.list(&run).await).await,
            ["before"]
        );
        // The server still counts the silent one.
        soon(wait_for_subscribers(&store.0, 2)).await;
        Ok(())
    }

    async fn a_demoted_primary_is_left_for_its_successor() -> Outcome {
        let (old, new) = (Store::single(&QUICK_SYNC), Store::single(&QUICK_SYNC));
        let (old, new) = (&old.0[0], &new.0[0]);
        new.ask::<()>(&["REPLICAOF", "127.0.0.1", &old.port.to_string()]);
        new.wait_until_in_step();
        let proxy = Proxy::start(old.port, "notes.own").await;
        let (sessions, notes) = (impatient().valkey(&proxy.url).await?, Notes::default());
        let run = sessions.run("a").await?;
        notes.add(&run, "before").await?;
        old.wait_for_replica();

        new.ask::<()>(&["REPLICAOF", "NO", "ONE"]);
        old.ask::<()>(&["REPLICAOF", "127.0.0.1", &new.port.to_string()]);
        proxy.redirect(new.port);
        once_it_works(async || notes.add(&run, "after").await).await;
        assert_eq!(notes.list(&run).await?, ["before", "after"]);
        Ok(())
    }

    async fn a_cluster_may_lose_a_primary() -> Outcome {
        outlives_a_failover(Server::kill).await
    }

    async fn a_primary_of_a_cluster_may_go_silent() -> Outcome {
        outlives_a_failover(|node| node.freeze()).await
    }

    async fn a_request_that_arrives_again_brings_no_generation_back() -> Outcome {
        let store = Store::single(&[]);
        let proxy = Proxy::start(store.0[0].port, "\r\ncreate\r\n").await;
        let sessions = Sessions::builder().valkey(&proxy.url).await?;
        sessions.run("loads the scripts").await?;
        let session = sessions.open("a").await?;
        let first = session.run().await?.key();
        session.end().await?;

        let mut network = store.0[0].connect().unwrap();
        network.send_packed_command(&proxy.last_request()).unwrap();
        network.recv_response().unwrap();
        let again = sessions.get("a").await?.expect("the request made it anew");
        assert_ne!(again.run().await?.key(), first);
        Ok(())
    }

    async fn a_commit_that_arrives_again_is_known_by_its_receipt() -> Outcome {
        let store = Store::single(&[]);
        let proxy = Proxy::start(store.0[0].port, "repeated").await;
        let replica = async |url: &str| {
            let run = Sessions::builder().valkey(url).await?.run("a").await?;
            Ok::<_, Error>((Notes::default(), run))
        };
        let (notes, run) = replica(&proxy.url).await?;
        for text in ["first", "second", "repeated"] {
            notes.add(&run, text).await?;
        }
        let (commit, mut network) = (proxy.last_request(), store.0[0].connect().unwrap());
        // The store keeps the last receipt of each of 32 replicas, however often they write.
        for others in 1..=32 {
            let (notes, run) = replica(&store.url()).await?;
            notes.add(&run, "once").await?;
            notes.add(&run, "twice").await?;
            network.send_packed_command(&commit).unwrap();
            let is_known = network.recv_response().unwrap() == redis::Value::Nil;
            assert_eq!(is_known, others < 32, "after {others} others");
        }
        assert_eq!(notes.list(&run).await?.len(), 3 + 64);
        Ok(())
    }

    async fn a_replica_that_has_shut_down_does_not_claim_to_end_a_session() -> Outcome {
        let store = Store::single(&[]);
        let sessions = Sessions::builder().valkey(store.url()).await?;
        let session = sessions.open("a").await?;
        sessions.shutdown().await;
        assert_eq!(kind(session.end().await), ErrorKind::Closed);
        Ok(())
    }
);

#[test]
#[ignore = "needs valkey-server or redis-server"]
fn a_run_outlives_its_runtime() -> Outcome {
    let runtime = || tokio::runtime::Runtime::new().unwrap();
    for store in [Store::single(&[]), Store::cluster(&[])] {
        let notes = Notes::default();
        let (_sessions, run) = runtime().block_on(async {
            let sessions = Sessions::builder().valkey(store.url()).await?;
            let run = sessions.run("a").await?;
            notes.add(&run, "first").await.map(|()| (sessions, run))
        })?;
        runtime().block_on(async {
            notes.add(&run, "second").await?;
            assert_eq!(notes.list(&run).await?, ["first", "second"]);
            // Only the background work can learn of this.
            let other = Sessions::builder().valkey(store.url()).await?;
            other.open("a").await?.end().await?;
            soon(run.stale()).await;
            Ok::<_, Error>(())
        })?;
    }
    Ok(())
}
