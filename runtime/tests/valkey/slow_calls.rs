//! Slow, nested and cancelled calls, and turns, across replicas.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use session_scoped::{ErrorKind, Sessions};
use tokio::task::JoinSet;

use crate::anywhere::turns::{assert_whole_turns, submit};
use crate::dump::Dump;
use crate::failures::with_own_server;
use crate::proxy::Proxy;
use crate::server::Store;
use crate::support::{Notes, Outcome, Pair, after, done, kind, soon, waiting};
use crate::{paused, replicas, with};

/// A lease that is not given back makes the test hang.
fn long_leases() -> session_scoped::Builder {
    Sessions::builder()
        .lease_time(Duration::from_hours(1))
        .store_timeout(Duration::from_mins(1))
}

/// How many places the queues for turns have.
fn places(store: &Store) -> usize {
    let dump = Dump::of(&store.0[0]);
    let records = dump.hashes.values().flat_map(|hash| hash.keys());
    records.filter(|name| name.contains("|turn|")).count()
}

on_any_back_end!(
    async fn a_reader_elsewhere_sees_the_last_commit_and_a_writer_waits() -> Outcome {
        let [here, there] = replicas(long_leases()).await;
        let (mine, theirs, run) = (Notes::default(), Notes::default(), there.run("a").await?);
        let writer = mine.pause_in(&here.run("a").await?).await;
        assert!(soon(theirs.list(&run)).await?.is_empty());
        let next = waiting(with!(theirs, run => theirs.add(&run, "next").await)).await;
        assert!(soon(theirs.list(&run)).await?.is_empty());
        writer.resume().await.and(next.await)?;
        assert_eq!(theirs.list(&run).await?, ["slow", "next"]);
        Ok(())
    }

    async fn a_cancelled_writer_commits_and_lets_go() -> Outcome {
        let [here, there] = replicas(long_leases()).await;
        let (mine, theirs, run) = (Notes::default(), Notes::default(), there.run("a").await?);
        mine.pause_in(&here.run("a").await?).await.abort().await;
        soon(theirs.add(&run, "next")).await?;
        mine.pause_in(&here.run("a").await?).await.abort().await;
        here.shutdown().await;
        assert_eq!(theirs.list(&run).await?, ["slow", "next", "slow"]);
        Ok(())
    }

    async fn a_nested_call_and_a_writer_of_both_fields_elsewhere_take_turns() -> Outcome {
        let [here, there] = replicas(long_leases()).await;
        let (mine, theirs) = (Pair::default(), Pair::default());
        let (run, far) = (here.run("a").await?, there.run("a").await?);
        mine.both(&run).await?;
        let outer = paused!(mine, run => |gate| mine.in_a(&run, after(gate, mine.in_b(&run, done()))).await);
        let both = waiting(with!(theirs, far => theirs.both(&far).await)).await;
        soon(theirs.in_b(&far, done())).await?;
        outer.resume().await?;
        assert_eq!(both.await?, (3, 4));
        Ok(())
    }

    async fn handlers_nested_in_one_order_all_finish_on_three_replicas() -> Outcome {
        let (hosts, mut calls) = (replicas::<3>(long_leases()).await, JoinSet::new());
        let pairs = [(); 3].map(|()| Pair::default());
        for (sessions, pair) in hosts.iter().zip(&pairs).cycle().take(15) {
            let run = sessions.run("a").await?;
            calls.spawn(with!(pair, run => pair.in_b(&run, pair.in_a(&run, done())).await));
            calls.spawn(with!(pair, run => pair.both(&run).await.map(drop)));
            calls.spawn(with!(pair, run => pair.in_a(&run, done()).await));
        }
        calls.join_all().await.into_iter().collect::<Outcome>()?;
        assert_eq!(pairs[0].both(&hosts[0].run("a").await?).await?, (46, 31));
        Ok(())
    }

    async fn agent_loops_on_three_replicas_do_not_interleave() -> Outcome {
        let (hosts, mut calls) = (replicas::<3>(long_leases()).await, JoinSet::new());
        let tools = [(); 3].map(|()| Notes::default());
        for (sessions, notes) in hosts.iter().zip(&tools).cycle().take(30) {
            calls.spawn(with!(sessions, notes => submit(&notes, &sessions.run("a").await?).await));
        }
        calls.join_all().await.into_iter().collect::<Outcome>()?;
        assert_whole_turns(&tools[0], &hosts[0].run("a").await?, 30).await
    }
);

with_own_server!(
    async fn turns_keep_their_order_across_replicas() -> Outcome {
        let (store, mut hosts) = (Store::single(&[]), Vec::new());
        for _ in 0..3 {
            hosts.push(long_leases().valkey(store.url()).await?);
        }
        let (order, mut calls) = (Arc::new(Mutex::new(Vec::new())), JoinSet::new());
        let first = hosts[0].run("a").await?.turn().await?;
        for (number, host) in [0, 0, 1, 2, 1, 0, 2].into_iter().enumerate() {
            let run = hosts[host].run("a").await?;
            assert!(run.try_turn().await?.is_none());
            calls.spawn(
                with!(order => run.turn().await.map(|_turn| order.lock().unwrap().push(number))),
            );
            soon(async {
                while places(&store) < number + 2 {
                    tokio::time::sleep(Duration::from_millis(1)).await;
                }
            })
            .await;
        }
        drop(first);
        soon(calls.join_all())
            .await
            .into_iter()
            .collect::<Outcome>()?;
        assert_eq!(*order.lock().unwrap(), [0, 1, 2, 3, 4, 5, 6]);

        let _held = hosts[0].run("a").await?.turn().await?;
        hosts[1].open("a").await?.end().await?;
        Dump::of(&store.0[0]).assert_no_sessions();
        Ok(())
    }

    async fn a_turn_is_kept_past_its_lease_time_until_its_replica_stalls() -> Outcome {
        let store = Store::single(&[]);
        let proxy = Proxy::start(store.0[0].port, "turn").await;
        let builder = long_leases().lease_time(Duration::from_millis(300));
        let run = builder.valkey(&proxy.url).await?.run("a").await?;
        let _turn = run.turn().await?;
        proxy.take_requests();
        // Its renewals name its place.
        soon(async {
            while proxy.take_requests() == 0 {
                tokio::time::sleep(Duration::from_millis(10)).await;
            }
        })
        .await;

        let _stall = proxy.stall().await;
        let other = long_leases().valkey(store.url()).await?;
        let _next = soon(other.run("a").await?.turn()).await?;
        assert_eq!(places(&store), 1);
        Ok(())
    }

    async fn a_cancelled_calls_commit_comes_before_later_reads_and_the_next_turn() -> Outcome {
        let store = Store::single(&[]);
        let proxy = Proxy::start(store.0[0].port, "notes.own").await;
        let (here, mine) = (long_leases().valkey(&proxy.url).await?, Notes::default());
        let (there, theirs) = (long_leases().valkey(store.url()).await?, Notes::default());
        let (run, far) = (here.run("a").await?, there.run("a").await?);
        for round in 1..=2 {
            let turn = run.turn().await?;
            let writer = mine.pause_in(&run).await;
            let next = waiting(with!(theirs, far => {
                let _turn = far.turn().await?;
                theirs.list(&far).await
            }))
            .await;
            // The store has to be asked a second time, after the release was ready to go.
            if round == 1 {
                store.0[0].ask::<()>(&["SCRIPT", "FLUSH"]);
            } else {
                proxy.lose_next_reply();
            }
            writer.abort().await;
            drop(turn);
            assert_eq!(mine.list(&run).await?.len(), round);
            assert_eq!(next.await?.len(), round);
        }
        Ok(())
    }

    async fn a_turn_whose_answer_is_lost_takes_one_place() -> Outcome {
        let store = Store::single(&[]);
        let proxy = Proxy::start(store.0[0].port, "join").await;
        let sessions = long_leases().valkey(&proxy.url).await?;
        let run = sessions.run("a").await?;
        drop(run.turn().await?);
        proxy.lose_next_reply();
        let turn = soon(run.turn()).await?;
        assert_eq!(places(&store), 1);
        drop(turn);
        sessions.shutdown().await;
        assert_eq!(places(&store), 0);
        assert_eq!(kind(run.turn().await), ErrorKind::Stale);
        Ok(())
    }
);
