//! Callers that carry on after their generation has ended.

use std::future::pending;
use std::time::Duration;

use session_scoped::{Credential, Error, ErrorKind, Run, Sessions, session_scoped};
use tokio::time::sleep;

use crate::support::{Outcome, SECOND, kind, suspend};

const TTL: Duration = Duration::from_secs(10);

#[session_scoped]
#[derive(Default)]
struct Tool {
    /// A resource, and so written in place.
    #[session(inherit = share, max_bytes = 1000, size = Vec::len)]
    shared: Vec<u8>,
    #[user]
    profile: Vec<u8>,
}

#[session_scoped]
impl Tool {
    async fn grow_and_hang(&mut self, run: &Run, bytes: usize) -> Outcome {
        self.shared.extend(vec![0; bytes]);
        pending().await
    }

    async fn hold_profile(&self, run: &Run) -> Outcome {
        assert!(!self.profile.is_empty());
        pending().await
    }
}

#[tokio::test(start_paused = true)]
async fn what_an_ended_child_wrote_to_its_root_is_counted() -> Outcome {
    let (sessions, tool) = (Sessions::new(), Tool::default());
    let run = sessions.run("chat").await?;
    let child = run.child().await?;
    let childs_run = Run::clone(&child);
    let call = suspend(tool.grow_and_hang(&childs_run, 5000)).await;
    drop(child);
    assert_eq!(kind(call.await), ErrorKind::Stale);
    assert!(sessions.stats().bytes > 5000);
    assert_eq!(
        kind(tool.shared.write(&run, |_| ()).await),
        ErrorKind::TooLarge
    );
    Ok(())
}

#[tokio::test(start_paused = true)]
async fn retries_with_stale_handles_do_not_keep_the_session() -> Outcome {
    let (sessions, tool) = (Sessions::builder().idle_ttl(TTL).build(), Tool::default());
    let session = sessions.open("chat").await?;
    let old = session.rotate(Credential::new("api", "secret")).await?;
    let api = old.capability("api")?;
    let new = session.clear().await?;
    let ended_child = Run::clone(&*new.child().await?);
    for _ in 0..=TTL.as_secs() {
        sleep(SECOND).await;
        for run in [&old, &ended_child] {
            assert_eq!(kind(tool.shared.write(run, |_| ()).await), ErrorKind::Stale);
            assert_eq!(kind(tool.shared.reset(run).await), ErrorKind::Stale);
            assert_eq!(kind(run.child().await), ErrorKind::Stale);
        }
        assert_eq!(kind(api.call(async |_| Ok(())).await), ErrorKind::Stale);
    }
    assert!(!new.is_live());
    Ok(())
}

#[tokio::test(start_paused = true)]
async fn a_stale_call_that_is_never_polled_does_not_keep_the_session() -> Outcome {
    let sessions = Sessions::builder().idle_ttl(TTL).build();
    let session = sessions.open("chat").await?;
    let old = session.rotate(Credential::new("api", "secret")).await?;
    let api = old.capability("api")?;
    let _call = suspend(api.call(async |_| pending::<Result<(), Error>>().await)).await;
    let new = session.clear().await?;
    sleep(TTL + SECOND).await;
    assert!(!new.is_live());
    Ok(())
}

#[tokio::test(start_paused = true)]
async fn a_forgotten_users_bytes_evict_nothing_of_the_next_one() -> Outcome {
    let sessions = Sessions::builder()
        .max_bytes_per_user(1000)
        .evict_after(Duration::ZERO)
        .build();
    let (user, tool) = (sessions.user("ann")?, Tool::default());
    let old = user.run("old").await?;
    tool.profile.write(&old, |it| it.resize(5000, 0)).await?;
    let _call = suspend(tool.hold_profile(&old)).await;
    user.forget().await?;
    user.run("new").await?;
    sessions.sweep().await;
    assert_eq!(user.sessions().await?, ["new"]);
    Ok(())
}
