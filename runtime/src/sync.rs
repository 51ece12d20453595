//! The one seam for sync primitives, tasks and time.
//!
//! The rest of the crate takes them from here, so a model checker can run the real code.

use std::sync::PoisonError;

pub(crate) use std::sync::MutexGuard;
pub(crate) use std::sync::atomic::{
    AtomicBool, AtomicU8, AtomicU32, AtomicU64, AtomicUsize, fence,
};
pub(crate) use std::thread_local;

pub(crate) use scc::HashMap;
pub(crate) use tokio::task::{spawn_blocking, yield_now};
pub(crate) use tokio::time::{Instant, timeout};

/// A mutex for short sections that run no user code, so poisoning has nothing to report.
#[derive(Default)]
pub(crate) struct Mutex<T>(std::sync::Mutex<T>);

impl<T> Mutex<T> {
    pub(crate) fn new(value: T) -> Self {
        Self(std::sync::Mutex::new(value))
    }

    pub(crate) fn lock(&self) -> MutexGuard<'_, T> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Runs `task` on the current runtime. With no runtime, or one that is shutting down, the task is
/// dropped unpolled.
pub(crate) fn spawn(task: impl Future<Output = ()> + Send + 'static) {
    if let Ok(runtime) = tokio::runtime::Handle::try_current() {
        runtime.spawn(task);
    }
}
