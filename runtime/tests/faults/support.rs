use std::fmt::Debug;
use std::future::{poll_fn, ready};
use std::pin::Pin;
use std::sync::{Arc, Mutex};
use std::task::Poll;
use std::time::Duration;

use session_scoped::{DropReason, Dropped, Error, ErrorKind, Scoped, Sessions};

pub type Outcome = Result<(), Error>;

pub const SECOND: Duration = Duration::from_secs(1);
/// The registry's default.
pub const HOOK_TIMEOUT: Duration = Duration::from_secs(30);

#[track_caller]
pub fn kind<T: Debug>(outcome: Result<T, Error>) -> ErrorKind {
    outcome.expect_err("it should be refused").kind()
}

#[track_caller]
pub fn assert_empty(sessions: &Sessions) {
    let stats = sessions.stats();
    let left = (stats.sessions, stats.users, stats.values, stats.bytes);
    assert_eq!(left, (0, 0, 0, 0), "{stats:?}");
}

/// Starts a call, and leaves it at its first wait.
pub async fn suspend<F: Future>(call: F) -> Pin<Box<F>> {
    let mut call = Box::pin(call);
    let first = poll_fn(|cx| Poll::Ready(call.as_mut().poll(cx))).await;
    assert!(first.is_pending(), "the call did not wait");
    call
}

/// The reasons that hooks were given.
#[derive(Clone, Default)]
pub struct Reasons(Arc<Mutex<Vec<DropReason>>>);

impl Reasons {
    pub fn push(&self, reason: DropReason) {
        self.0.lock().unwrap().push(reason);
    }

    pub fn all(&self) -> Vec<DropReason> {
        self.0.lock().unwrap().clone()
    }

    /// A field whose hook reports here.
    pub fn field<T: Send + 'static, O>(&self) -> Scoped<T, O> {
        let reasons = self.clone();
        Scoped::new().on_drop(move |_, dropped: Dropped| {
            reasons.push(dropped.reason);
            ready(())
        })
    }
}
