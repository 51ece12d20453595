//! State belongs to a struct value and a registry, and goes when they do.

use std::pin::pin;
use std::sync::Arc;
use std::task::{Context, Waker};

use session_scoped::DropReason::{Ended, Shutdown, ToolDropped};
use session_scoped::{ErrorKind, Run, Scoped, Sessions, session_scoped};

use crate::support::{Hooked, Notes, Outcome, assert_empty, kind};

#[session_scoped]
#[derive(Default)]
struct Stuck {
    #[session]
    witness: Arc<u8>,
    #[user]
    attempts: u32,
}

#[session_scoped]
impl Stuck {
    async fn hang(&mut self, run: &Run, witness: &Arc<u8>) -> Outcome {
        self.witness = Arc::clone(witness);
        self.attempts += 1;
        std::future::pending().await
    }
}

#[tokio::test]
async fn clones_share_state_and_a_second_value_has_its_own() -> Outcome {
    let (sessions, notes) = (Sessions::new(), Notes::default());
    let run = sessions.run("a").await?;
    notes.clone().add(&run, "note").await?;
    assert_eq!(notes.list(&run).await?, ["note"]);
    assert!(Notes::default().list(&run).await?.is_empty());
    assert_eq!(sessions.stats().values, 1);
    Ok(())
}

#[tokio::test]
async fn dropping_the_last_clone_releases_every_value() -> Outcome {
    for count in [1, 1000] {
        let (registries, (tool, log)) = ([Sessions::new(), Sessions::new()], Hooked::new());
        let mut children = Vec::new();
        for sessions in &registries {
            for id in 1..=count {
                children.push(sessions.run(id).await?.child().await?);
                tool.set(children.last().unwrap(), "value").await?;
            }
            tool.per_user
                .write(&sessions.user("u")?.run("a").await?, |it| {
                    it.push_str("value");
                })
                .await?;
            sessions.user("u")?.end_sessions().await?;
        }
        drop(tool.clone());
        log.assert(&[]);

        drop(tool);
        for sessions in &registries {
            sessions.sweep().await;
            assert_eq!(
                (
                    sessions.stats().values,
                    sessions.stats().bytes,
                    sessions.stats().users
                ),
                (0, 0, 0)
            );
        }
        log.assert(&vec![("value", ToolDropped); children.len() + 2]);
    }
    Ok(())
}

#[test]
fn short_lived_structs_leave_nothing_behind_in_a_session() {
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_time()
        .build()
        .unwrap();
    let sessions = Sessions::new();
    let run = runtime.block_on(sessions.run("a")).unwrap();
    let request = || {
        runtime
            .block_on(Scoped::<u8>::new().write(&run, |_| ()))
            .unwrap();
    };
    (0..100).for_each(|_| request());
    let growth = allocation_counter::measure(|| (0..1000).for_each(|_| request())).bytes_current;
    assert!(growth < 1000, "{growth} bytes stayed");
}

#[tokio::test]
async fn writes_before_a_cancellation_stay_and_stale_handles_keep_no_value() -> Outcome {
    let (sessions, tool, witness) = (Sessions::new(), Stuck::default(), Arc::new(0));
    let session = sessions.user("u")?.open("a").await?;
    let run = session.run().await?;
    let cx = &mut Context::from_waker(Waker::noop());
    assert!(pin!(tool.hang(&run, &witness)).poll(cx).is_pending());
    assert_eq!(tool.attempts.read(&run, |n| *n).await?, 1);

    let mut never_polled = pin!(tool.hang(&run, &witness));
    assert!(never_polled.as_mut().poll(cx).is_pending());
    sessions.user("u")?.forget().await?;
    let held = Arc::strong_count(&witness) - 1;
    assert_eq!(held, 2, "the call still has the last commit and its draft");
    assert_eq!(kind(never_polled.await), ErrorKind::Stale);
    assert_eq!(Arc::strong_count(&witness), 1);
    assert_empty(&sessions);
    Ok(())
}

#[tokio::test]
async fn shutdown_ends_everything() -> Outcome {
    let (sessions, (tool, log)) = (Sessions::new(), Hooked::new());
    let run = sessions.user("u")?.run("a").await?;
    tool.set(&run, "session").await?;
    tool.per_user.write(&run, |it| it.push_str("user")).await?;
    sessions.shutdown().await;
    log.assert(&[("session", Shutdown), ("user", Shutdown)]);
    assert_empty(&sessions);
    Ok(())
}

#[tokio::test]
async fn handles_keep_their_session_after_the_registry_is_dropped() -> Outcome {
    let (tool, log) = Hooked::new();
    let session = Sessions::new().open("a").await?;
    let run = session.clear().await?;
    tool.set(&run, "kept").await?;
    drop(run);
    assert_eq!(
        tool.own.read(&session.run().await?, String::clone).await?,
        "kept"
    );
    session.end().await?;
    log.assert(&[("kept", Ended)]);
    Ok(())
}

#[test]
fn hooks_run_when_main_returns_without_a_shutdown() {
    let (tool, log) = Hooked::new();
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_time()
        .build()
        .unwrap();
    runtime.block_on(async {
        let run = Sessions::new().run("a").await.unwrap();
        tool.set(&run, "value").await.unwrap();
    });
    drop(runtime);
    log.assert(&[("value", Shutdown)]);
}

/// This would take hours if ending one session refiled all the other hot ones.
#[tokio::test]
async fn dropping_a_registry_of_many_hot_sessions_ends_each_once() -> Outcome {
    let (sessions, field, witness) = (Sessions::new(), Scoped::<Arc<u8>>::new(), Arc::new(0));
    for id in 1..=20_000 {
        let run = sessions.run(id).await?;
        for _ in 0..16 {
            field.write(&run, |it| *it = Arc::clone(&witness)).await?;
        }
    }
    drop(sessions);
    assert_eq!(Arc::strong_count(&witness), 1);
    Ok(())
}
