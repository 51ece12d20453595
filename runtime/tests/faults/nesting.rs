//! Calls made from inside a handler.

use std::time::Duration;

use session_scoped::{Credential, DropReason, ErrorKind, Run, Session, Sessions, session_scoped};
use tokio::task::yield_now;
use tokio::time::Instant;

use crate::support::{Outcome, Reasons, kind};

#[session_scoped]
#[derive(Default)]
struct Tool {
    #[session]
    calls: u32,
}

#[session_scoped]
impl Tool {
    async fn around(&mut self, run: &Run, inner: impl Future<Output = Outcome>) -> Outcome {
        self.calls += 1;
        yield_now().await;
        inner.await
    }
}

async fn from_inside(
    reason: DropReason,
    call: impl AsyncFn(&Sessions, &Session) -> Outcome,
) -> Outcome {
    let (sessions, reasons) = (Sessions::new(), Reasons::default());
    let tool = Tool {
        calls: reasons.field(),
    };
    let session = sessions.user("ann")?.open("chat").await?;
    let run = session.run().await?;
    let start = Instant::now();
    let outcome = tool.around(&run, call(&sessions, &session)).await;
    assert_eq!(kind(outcome), ErrorKind::Stale);
    sessions.sweep().await;
    assert_eq!(reasons.all(), [reason]);
    assert_eq!(start.elapsed(), Duration::ZERO, "it waited for itself");
    Ok(())
}

#[tokio::test(start_paused = true)]
async fn a_life_cycle_call_does_not_wait_for_the_handler_that_makes_it() -> Outcome {
    use DropReason::{Cleared, Ended, Revoked, Shutdown};
    let credential = || Credential::new("api", "secret");
    from_inside(Revoked, async |_, it| {
        it.rotate(credential()).await.map(drop)
    })
    .await?;
    from_inside(Revoked, async |_, it| it.revoke().await.map(drop)).await?;
    from_inside(Cleared, async |_, it| it.clear().await.map(drop)).await?;
    from_inside(Ended, async |_, it| it.end().await).await?;
    from_inside(Ended, async |all, _| all.user("ann")?.end_sessions().await).await?;
    from_inside(Ended, async |all, _| all.user("ann")?.forget().await).await?;
    from_inside(Shutdown, async |all, _| {
        all.shutdown().await;
        Ok(())
    })
    .await
}
