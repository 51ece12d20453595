//! The one seam for sync primitives, tasks and time.
//!
//! The rest of the crate takes them from here, so a model checker can run the real code. Only this
//! crate's own unit tests ever get the checked ones.

#[cfg_attr(all(test, shuttle), path = "checked/mod.rs")]
#[cfg_attr(not(all(test, shuttle)), path = "real.rs")]
mod primitives;

use std::sync::PoisonError;

pub(crate) use primitives::*;

/// Every public call that may finish without waiting awaits this once. Otherwise a loop of such calls
/// would never yield, and would starve the timers and tasks beside it.
#[inline]
pub(crate) fn consume_budget() -> impl Future<Output = ()> {
    // Tokio's function of this name is not inlined into other crates.
    std::future::poll_fn(|cx| tokio::task::coop::poll_proceed(cx).map(|it| it.made_progress()))
}

/// A mutex for short sections that run no user code, so poisoning has nothing to report.
#[derive(Default)]
pub(crate) struct Mutex<T>(PoisoningMutex<T>);

impl<T> Mutex<T> {
    pub(crate) fn new(value: T) -> Self {
        Self(PoisoningMutex::new(value))
    }

    pub(crate) fn lock(&self) -> MutexGuard<'_, T> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
