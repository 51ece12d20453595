//! The example tools, used as an agent would.

mod editor;
mod fetcher;
#[cfg(unix)]
mod shell;

use session_scoped::{Run, Session, Sessions};

/// A session with its run, and the run of another session in the same registry.
async fn sessions() -> (Session, Run, Run) {
    let sessions = Sessions::new();
    let session = sessions.open("mine").await.unwrap();
    let run = session.run().await.unwrap();
    (session, run, sessions.run("other").await.unwrap())
}
