//! A stored value's hook is not lost, and does not run on what is still in use.

use std::sync::Arc;
use std::sync::Mutex;
use std::time::Duration;

use session_scoped::DropReason::Ended;
use session_scoped::{Error, ErrorKind, Run, Scoped, Sessions, session_scoped};

use crate::dump::Dump;
use crate::failures::with_own_server;
use crate::proxy::Proxy;
use crate::server::Store;
use crate::support::{Gate, Hooked, Log, Outcome, Paused, kind, soon};

#[session_scoped(persist = "folders")]
#[derive(Clone)]
struct Folders {
    #[session]
    path: String,
}

#[session_scoped]
impl Folders {
    /// Its initializer stops at `gate`.
    fn new(path: &'static str, log: &Log, gate: Option<Gate>) -> Self {
        let gate = Arc::new(Mutex::new(gate));
        let make = async move |_: &Run| {
            let gate = gate.lock().unwrap().take();
            if let Some(gate) = gate {
                gate.pass().await;
            }
            Ok::<_, Error>(path.to_owned())
        };
        Self {
            path: Scoped::new().init_with(make).on_drop(log.record()),
        }
    }

    async fn work_in(&mut self, run: &Run, gate: Gate) -> Outcome {
        self.path.shrink_to_fit();
        gate.pass().await;
        Ok(())
    }
}

with_own_server!(
    async fn a_hook_waits_for_the_writer_on_another_replica() -> Outcome {
        let store = Store::single(&[]);
        let proxy = Proxy::start(store.0[0].port, "folders.path").await;
        let builder = Sessions::builder()
            .lease_time(Duration::from_hours(1))
            .store_timeout(Duration::from_mins(1));
        let there = builder.clone().valkey(&proxy.url).await?;
        let builder = builder.hook_timeout(Duration::from_millis(500));
        let (here, log) = (builder.valkey(store.url()).await?, Log::default());
        let [mine, theirs] = [(); 2].map(|()| Folders::new("folder", &log, None));
        here.register(&mine)?;
        let (tool, run) = (theirs.clone(), there.run("a").await?);
        let writer = Paused::start(async move |gate| tool.work_in(&run, gate).await).await;

        let stall = proxy.stall().await;
        here.open("a").await?.end().await?;
        log.assert(&[]);
        drop(stall);
        assert_eq!(kind(writer.cancelled().await), ErrorKind::Stale);
        there.sweep().await;
        log.assert(&[("folder", Ended)]);
        Dump::of(&store.0[0]).assert_no_sessions();
        Ok(())
    }

    async fn the_loser_of_two_initializers_has_its_hook_when_the_session_ends() -> Outcome {
        let store = Store::single(&[]);
        let proxy = Proxy::start(store.0[0].port, "folders.path").await;
        let builder = Sessions::builder().lease_time(Duration::from_millis(200));
        let stalled = builder
            .store_timeout(Duration::from_mins(1))
            .valkey(&proxy.url)
            .await?;
        let (other, log) = (
            Sessions::builder().valkey(store.url()).await?,
            Log::default(),
        );
        let (run, its_log) = (stalled.run("a").await?, log.clone());
        let loser = Paused::start(async move |gate| {
            let tool = Folders::new("loser", &its_log, Some(gate));
            tool.path.read(&run, |_| ()).await
        })
        .await;

        let stall = proxy.stall().await;
        let (winner, run) = (Folders::new("winner", &log, None), other.run("a").await?);
        soon(winner.path.read(&run, |_| ())).await?;
        drop(stall);
        assert_eq!(kind(loser.resume().await), ErrorKind::Conflict);
        stalled.sweep().await;
        // Both may have named one folder by the run's key.
        log.assert(&[]);
        assert_eq!(winner.path.read(&run, String::clone).await?, "winner");

        other.open("a").await?.end().await?;
        let mut hooked = log.take_values();
        hooked.sort();
        assert_eq!(hooked, ["loser", "winner"]);
        Dump::of(&store.0[0]).assert_no_sessions();
        Ok(())
    }

    async fn a_claim_whose_answer_is_lost_delays_no_hook() -> Outcome {
        let store = Store::single(&[]);
        let proxy = Proxy::start(store.0[0].port, "hooked.own").await;
        let builder = Sessions::builder().hook_timeout(Duration::from_hours(1));
        let (sessions, (hooked, log)) = (builder.valkey(&proxy.url).await?, Hooked::new());
        for loses_it in [false, true] {
            hooked.set(&sessions.run("a").await?, "value").await?;
            if loses_it {
                proxy.lose_next_reply();
            }
            soon(sessions.open("a").await?.end()).await?;
            log.assert(&[("value", Ended)]);
        }
        Ok(())
    }

    async fn jobs_that_no_replica_knows_hide_no_others() -> Outcome {
        let store = Store::single(&[]);
        let (old, log) = (
            Sessions::builder().valkey(store.url()).await?,
            Log::default(),
        );
        let removed = Folders::new("folder", &log, None);
        for id in 1..=600 {
            removed
                .path
                .read(&old.user("u")?.run(id).await?, |_| ())
                .await?;
        }
        old.shutdown().await;

        let (new, (hooked, hooks)) = (
            Sessions::builder().valkey(store.url()).await?,
            Hooked::new(),
        );
        new.user("u")?.end_sessions().await?;
        hooked.set(&new.user("u")?.run("a").await?, "value").await?;
        new.user("u")?.end_sessions().await?;
        hooks.assert(&[("value", Ended)]);

        new.register(&removed)?;
        // The background task may be looking at the account, with what it knew before.
        new.sweep().await;
        new.sweep().await;
        assert_eq!(log.take_values().len(), 600);
        Dump::of(&store.0[0]).assert_no_sessions();
        Ok(())
    }
);
