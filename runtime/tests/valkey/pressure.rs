//! A store that is full, or has a great deal to do.

use std::time::Duration;

use futures_util::FutureExt;
use session_scoped::DropReason::{Ended, Reset};
use session_scoped::{ErrorKind, Sessions};

use crate::dump::Dump;
use crate::failures::with_own_server;
use crate::server::Store;
use crate::support::{Hooked, Notes, Outcome, assert_empty, assert_refused, kind};

with_own_server!(
    async fn past_maxmemory_only_growth_is_refused() -> Outcome {
        let store = Store::single(&[]);
        let sessions = Sessions::builder().valkey(store.url()).await?;
        let (notes, (hooked, log)) = (Notes::default(), Hooked::new());
        let run = sessions.run("a").await?;
        hooked.set(&run, "own").await?;
        hooked
            .shared
            .write(&run, |it| it.push_str("shared"))
            .await?;
        let writer = notes.pause_in(&run).await;
        store.0[0].ask::<()>(&["CONFIG", "SET", "maxmemory", "1"]);

        writer.resume().await?;
        assert_refused(notes.add(&run, "more").await, ErrorKind::Full, "maxmemory");
        assert_refused(sessions.run("b").await, ErrorKind::Full, "maxmemory");
        assert_refused(run.child().await, ErrorKind::Full, "maxmemory");
        let restarted = Sessions::builder().valkey(store.url()).await?;
        assert_eq!(notes.list(&restarted.run("a").await?).await?, ["slow"]);
        hooked.shared.reset(&run).await?;
        sessions.open("a").await?.end().await?;
        log.assert(&[("shared", Reset), ("own", Ended)]);
        Dump::of(&store.0[0]).assert_no_sessions();
        Ok(())
    }

    async fn an_idle_session_is_found_behind_many_that_are_held() -> Outcome {
        let store = Store::single(&[]);
        let builder = Sessions::builder().evict_after(Duration::ZERO);
        for builder in [
            builder
                .clone()
                .store_prefix("user")
                .max_sessions_per_user(601),
            builder.store_prefix("total").max_sessions(601),
        ] {
            let sessions = builder.valkey(store.url()).await?;
            let (user, mut children) = (sessions.user("u")?, Vec::new());
            for id in 1..=300 {
                children.push(user.run(id).await?.child().await?);
            }
            user.run("idle").await?;
            let new = user.run("new").await?;
            assert!(user.get("idle").await?.is_none());
            drop(new);
            assert!(children.iter().all(|child| child.is_live()));
        }
        Ok(())
    }

    async fn a_child_whose_making_is_cancelled_is_not_left_behind() -> Outcome {
        let store = Store::single(&[]);
        let builder = Sessions::builder().max_sessions_per_user(2);
        let sessions = builder.valkey(store.url()).await?;
        let run = sessions.run("a").await?;
        run.child().await?.end().await?;
        for _ in 0..5 {
            let mut making = Box::pin(run.child());
            let child = (&mut making).now_or_never();
            // The store answers in order, so by now it has made the child.
            sessions.get("a").await?;
            drop((making, child));
            sessions.sweep().await;
        }
        let _child = run.child().await?;
        assert_eq!(kind(run.child().await), ErrorKind::Full);
        Ok(())
    }

    async fn large_values_reach_their_hooks_a_few_at_a_time() -> Outcome {
        // The server hangs up on a client that it owes more than this.
        let store = Store::single(&["--client-output-buffer-limit", "normal", "12mb", "0", "0"]);
        let sessions = Sessions::builder().valkey(store.url()).await?;
        let (user, (hooked, log)) = (sessions.user("u")?, Hooked::new());
        for id in 1..=8 {
            hooked
                .set(&user.run(id).await?, &"x".repeat(3 << 20))
                .await?;
        }
        user.forget().await?;
        assert_eq!(log.take_values().len(), 8);
        assert_empty(&sessions);
        Ok(())
    }

    async fn a_backlog_of_expiries_is_worked_off() -> Outcome {
        let store = Store::single(&[]);
        let old = Sessions::builder().valkey(store.url()).await?;
        let (hooked, log) = Hooked::new();
        for id in 1..=200 {
            hooked.set(&old.user("u")?.run(id).await?, "value").await?;
        }
        old.shutdown().await;
        tokio::time::sleep(Duration::from_millis(2)).await;

        let builder = Sessions::builder().idle_ttl(Duration::from_millis(1));
        let new = builder.valkey(store.url()).await?;
        assert_eq!(new.stats().sessions, 0);
        new.register(&hooked)?;
        // The background task may be looking at the account, with what it knew before.
        new.sweep().await;
        new.sweep().await;
        assert_eq!(log.take_values().len(), 200);
        Ok(())
    }
);
