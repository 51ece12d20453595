//! Look-ups and handles against the ways a registry lets sessions go.

use super::contention::{succeeded, with};
use super::explore::{EVICT_AFTER, IDLE_TTL, builder, explore, finish, settle, start};
use super::tool::{Journal, Log, Tool};
use crate::sync::time;
use crate::{DropReason, ErrorKind};

#[test]
fn a_look_up_at_the_moment_of_expiry_gets_a_live_session() {
    explore(|| async {
        let (sessions, tool) = (builder().build(), Tool::default());
        let old = sessions.run("chat").await.unwrap();
        tool.mark_shared(&old, 1).await.unwrap();
        settle().await;
        time::advance(IDLE_TTL.mul_f32(0.99));
        let clock = start(async { time::advance(IDLE_TTL / 50) });
        let run = with!(sessions => sessions.run("chat").await.unwrap()).await;
        clock.await;
        settle().await;
        let marks = tool.shared.read(&run, Log::marks).await.unwrap();
        assert_eq!(marks == [1], run.key() == old.key());
        finish(&sessions).await;
    });
}

#[test]
fn a_call_that_ends_as_its_session_falls_due_keeps_it() {
    explore(|| async {
        let (sessions, tool) = (builder().build(), Tool::default());
        let run = sessions.run("chat").await.unwrap();
        tool.mark_shared(&run, 1).await.unwrap();
        settle().await;
        time::advance(IDLE_TTL);
        let sweep = with!(sessions => sessions.sweep().await);
        let wrote = succeeded(with!(tool, run => tool.mark_shared(&run, 2).await).await);
        sweep.await;
        settle().await;
        assert_eq!(run.is_live(), wrote);
        finish(&sessions).await;
    });
}

#[test]
fn a_busy_session_expires_once_it_falls_quiet() {
    explore(|| async {
        let sessions = builder().build();
        // Enough uses in a row that the next ones stop reading the clock.
        for _ in 0..15 {
            sessions.run("chat").await.unwrap();
        }
        let sweep = with!(sessions => sessions.sweep().await);
        let run = with!(sessions => {
            sessions.run("chat").await.unwrap();
            sessions.run("chat").await.unwrap()
        });
        let (run, ()) = (run.await, sweep.await);
        for wait in [IDLE_TTL / 10, IDLE_TTL] {
            settle().await;
            assert!(run.is_live());
            time::advance(wait);
        }
        run.stale().await;
        finish(&sessions).await;
    });
}

#[test]
fn a_session_can_be_evicted_once_its_last_handle_has_gone() {
    explore(|| async {
        let sessions = builder().max_sessions(1).build();
        let session = sessions.open("old").await.unwrap();
        let run = session.run().await.unwrap();
        time::advance(EVICT_AFTER);
        let releases = (start(async { drop(session) }), start(async { drop(run) }));
        let early = with!(sessions => sessions.run("new").await).await;
        assert!(early.err().is_none_or(|it| it.kind() == ErrorKind::Full));
        releases.0.await;
        releases.1.await;
        sessions.run("new").await.unwrap();
        finish(&sessions).await;
    });
}

#[test]
fn parallel_opens_never_pass_the_limit() {
    explore(|| async {
        let sessions = builder().max_sessions(2).build();
        let run = sessions.run("chat").await.unwrap();
        let child = with!(run => run.child().await);
        let other = with!(sessions => sessions.run("other").await);
        let (child, other) = (child.await, other.await);
        assert_ne!(child.is_ok(), other.is_ok());
        finish(&sessions).await;
    });
}

#[test]
fn shutdown_leaves_no_session_behind() {
    explore(|| async {
        let (sessions, tool) = (builder().build(), Tool::default());
        let writer = with!(sessions, tool => {
            let run = sessions.user("ann")?.run("chat").await?;
            tool.mark_own_and_profile(&run, 1).await
        });
        with!(sessions => sessions.shutdown().await).await;
        assert_eq!(Journal::with(|journal| journal.owed_hooks), 0);
        if let Err(error) = writer.await {
            assert!(matches!(error.kind(), ErrorKind::Closed | ErrorKind::Stale));
        }
        finish(&sessions).await;
    });
}

#[test]
fn the_last_handle_of_a_dropped_registry_ends_its_session() {
    explore(|| async {
        let (sessions, tool) = (builder().build(), Tool::default());
        let run = sessions.run("chat").await.unwrap();
        let dropped = start(async { drop(sessions) });
        let writer = tool.clone();
        let wrote = start(async move { writer.mark_lazy(&run, 1).await });
        wrote.await.unwrap();
        dropped.await;
        settle().await;
        assert_eq!(Journal::hooks_of("lazy")[0].reason, DropReason::Shutdown);
    });
}

#[test]
fn a_user_whose_first_value_came_too_late_is_not_kept() {
    explore(|| async {
        let (sessions, tool) = (builder().build(), Tool::default());
        let session = sessions.user("ann").unwrap().open("chat").await.unwrap();
        let run = session.run().await.unwrap();
        let reader = with!(tool, run => tool.profile.read(&run, |_| ()).await);
        with!(session => session.end().await).await.unwrap();
        succeeded(reader.await);
        sessions.sweep().await;
        let stats = sessions.stats();
        assert_eq!(stats.users, stats.values);
        finish(&sessions).await;
    });
}
