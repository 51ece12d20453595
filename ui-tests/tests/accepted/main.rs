//! Ordinary Rust that the macro must accept, and that must then do what it says.
//!
//! The workspace's lints apply here, so clippy on this target also checks that generated code
//! causes no warning under the pedantic group.

mod conditional;
mod declarative;
mod futures;
mod generics;
mod helpers;
mod hygiene;
mod layout;
mod options;
mod other_macros;
mod signatures;
mod traits;

use session_scoped::{Run, Sessions};

/// Runs of two sessions in a new registry.
async fn two_runs() -> (Run, Run) {
    let sessions = Sessions::new();
    (
        sessions.run("a").await.unwrap(),
        sessions.run("b").await.unwrap(),
    )
}

/// A run whose generation has ended.
async fn stale_run() -> Run {
    let session = Sessions::new().open("a").await.unwrap();
    let run = session.run().await.unwrap();
    session.revoke().await.unwrap();
    run
}
