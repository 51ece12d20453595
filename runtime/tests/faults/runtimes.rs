//! A registry that outlives its runtime, or has two.

use std::thread;
use std::time::Duration;

use session_scoped::{DropReason, Dropped, Error, Scoped, Sessions};
use tokio::runtime::{Builder, Runtime};
use tokio::sync::watch;
use tokio::task::yield_now;
use tokio::time::timeout;

use crate::support::{HOOK_TIMEOUT, Outcome, Reasons, assert_empty};

const SHORT_TTL: Duration = Duration::from_millis(200);

fn runtime() -> Runtime {
    Builder::new_current_thread().enable_time().build().unwrap()
}

#[test]
fn hooks_that_lose_their_runtime_finish_on_the_next() -> Outcome {
    let (sessions, reasons) = (Sessions::new(), Reasons::default());
    let (open, mut gate) = watch::channel(false);
    let (unstarted, log): (Scoped<u8>, _) = (reasons.field(), reasons.clone());
    let half_done: Scoped<u8> = Scoped::new().on_drop(move |_, dropped: Dropped| async move {
        log.push(dropped.reason);
        gate.wait_for(|open| *open).await.unwrap();
        log.push(dropped.reason);
    });
    runtime().block_on(async {
        let run = sessions.run("chat").await?;
        let child = run.child().await?;
        let grandchild = child.child().await?;
        unstarted.write(&child, |_| ()).await?;
        half_done.write(&grandchild, |_| ()).await?;
        drop(child);
        while reasons.all().is_empty() {
            yield_now().await;
        }
        Ok::<_, Error>(())
    })?;
    assert_eq!(reasons.all(), [DropReason::ParentEnded]);

    open.send(true).unwrap();
    runtime().block_on(sessions.sweep());
    let expected = [
        DropReason::ParentEnded,
        DropReason::ParentEnded,
        DropReason::Ended,
    ];
    assert_eq!(reasons.all(), expected);
    assert_eq!(sessions.stats().failed_hooks, 0);
    Ok(())
}

#[test]
fn hooks_run_when_everything_is_dropped_outside_a_runtime() -> Outcome {
    let (sessions, reasons) = (Sessions::new(), Reasons::default());
    let field: Scoped<u8> = reasons.field();
    let child = runtime().block_on(async {
        let run = sessions.run("chat").await?;
        let child = run.child().await?;
        field.write(&run, |_| ()).await?;
        field.write(&child, |_| ()).await.map(|()| child)
    })?;
    drop((child, sessions));
    assert_eq!(reasons.all(), [DropReason::Ended, DropReason::Shutdown]);
    Ok(())
}

#[test]
fn a_busy_session_still_expires_on_the_next_runtime() -> Outcome {
    let sessions = Sessions::builder().idle_ttl(SHORT_TTL).build();
    let many_calls = || async {
        for _ in 0..100 {
            sessions.run("chat").await?;
        }
        sessions.run("chat").await
    };
    runtime().block_on(many_calls())?;
    runtime().block_on(async {
        let run = many_calls().await?;
        timeout(HOOK_TIMEOUT, run.stale())
            .await
            .expect("it never expired");
        Ok(())
    })
}

#[test]
fn two_runtimes_share_one_registry() {
    const ROUNDS: u32 = 500;
    let (sessions, reasons) = (Sessions::new(), Reasons::default());
    let count: Scoped<u32> = reasons.field();
    let work = async || {
        let run = sessions.run("chat").await?;
        for _ in 0..ROUNDS {
            count.write(&run, |n| *n += 1).await?;
            count.write(&*run.child().await?, |n| *n += 1).await?;
            yield_now().await;
        }
        Ok::<_, Error>(())
    };
    thread::scope(|scope| {
        for _ in 0..2 {
            scope.spawn(|| runtime().block_on(work()).unwrap());
        }
    });
    runtime().block_on(async {
        let run = sessions.run("chat").await.unwrap();
        assert_eq!(count.read(&run, |n| *n).await.unwrap(), 2 * ROUNDS);
        sessions.shutdown().await;
    });
    assert_eq!(reasons.all().len(), 2 * ROUNDS as usize + 1);
    assert_empty(&sessions);
}
