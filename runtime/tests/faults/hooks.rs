//! Hooks that hang or call back in.

use std::future::pending;
use std::sync::{Arc, Barrier, mpsc};
use std::time::Duration;

use session_scoped::{DropReason, Dropped, Error, ErrorKind, Run, Scoped, Session, Sessions};
use tokio::time::{Instant, sleep};

use crate::support::{HOOK_TIMEOUT, Outcome, Reasons, SECOND, assert_empty, kind};

#[tokio::test(start_paused = true)]
async fn hanging_hooks_at_every_depth_cost_the_caller_one_timeout() -> Outcome {
    let (sessions, reasons) = (Sessions::new(), Reasons::default());
    let hanging: Scoped<u8> = Scoped::new().on_drop(|_, _| pending::<()>());
    let sound: Scoped<u8> = reasons.field();
    let session = sessions.open("chat").await?;
    let run = session.run().await?;
    let child = run.child().await?;
    let grandchild = child.child().await?;
    hanging.write(&child, |_| ()).await?;
    hanging.write(&grandchild, |_| ()).await?;
    sound.write(&run, |_| ()).await?;

    let start = Instant::now();
    session.end().await?;
    assert_eq!(start.elapsed(), HOOK_TIMEOUT);
    assert_eq!(reasons.all(), []);
    sleep(HOOK_TIMEOUT + SECOND).await;
    assert_eq!(reasons.all(), [DropReason::Ended]);
    assert_eq!(sessions.stats().failed_hooks, 2);
    assert_empty(&sessions);
    Ok(())
}

#[tokio::test]
async fn a_blocking_hook_that_hangs_is_abandoned_and_blocks_no_task() -> Outcome {
    let sessions = Sessions::builder()
        .hook_timeout(Duration::from_millis(20))
        .build();
    let release = Arc::new(Barrier::new(2));
    let released = Arc::clone(&release);
    let hanging: Scoped<u8> = Scoped::new().on_drop(move |_, _| _ = released.wait());
    let session = sessions.open("chat").await?;
    hanging.write(&session.run().await?, |n| *n = 1).await?;

    let run = session.clear().await?;
    // Each waits for `hook_timeout`, which a slow machine may reach before it has looked at the hook.
    for _ in 0..1000 {
        sessions.sweep().await;
    }
    let (failed, value) = (
        sessions.stats().failed_hooks,
        hanging.peek(&run, |n| *n).await,
    );
    release.wait();
    assert_eq!((failed, value?), (1, None));
    Ok(())
}

/// Calls that would each wait for the hook that makes them, if they waited at all.
async fn call_back_in(
    sessions: Sessions,
    session: Session,
    stale: Run,
) -> Result<ErrorKind, Error> {
    let reasons = Reasons::default();
    let field: Scoped<u8> = reasons.field();
    let run = session.run().await?;
    field.write(&run, |_| ()).await?;
    field.reset(&run).await?;
    run.child().await?.end().await?;
    session.clear().await?;
    sessions.sweep().await;
    sessions.user("ann")?.forget().await?;
    sessions.shutdown().await;
    Ok(kind(field.write(&stale, |_| ()).await))
}

#[tokio::test(start_paused = true)]
async fn a_hook_of_either_kind_may_make_any_call() -> Outcome {
    for blocking in [false, true] {
        let sessions = Sessions::new();
        let session = sessions.user("ann")?.open("chat").await?;
        let run = session.run().await?;
        let (report, reports) = mpsc::channel();
        let handles = (sessions.clone(), session.clone(), run.clone());
        let hook = async move |_: u8, _: Dropped| {
            let (sessions, session, run) = handles;
            _ = report.send(call_back_in(sessions, session, run).await);
        };
        let field: Scoped<u8> = if blocking {
            let runtime = tokio::runtime::Handle::current();
            Scoped::new().on_drop(move |value, dropped| runtime.block_on(hook(value, dropped)))
        } else {
            Scoped::new().on_drop(hook)
        };
        field.write(&run, |_| ()).await?;

        let start = Instant::now();
        session.clear().await?;
        assert_eq!(start.elapsed(), Duration::ZERO);
        assert_eq!(reports.try_recv().unwrap()?, ErrorKind::Stale);
        assert_eq!(sessions.stats().failed_hooks, 0);
        assert_empty(&sessions);
    }
    Ok(())
}
