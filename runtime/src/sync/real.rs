//! The primitives of every ordinary build.

pub(crate) use std::sync::atomic::{
    AtomicBool, AtomicU8, AtomicU32, AtomicU64, AtomicUsize, fence,
};
pub(crate) use std::sync::{Mutex as PoisoningMutex, MutexGuard};
pub(crate) use std::thread_local;

pub(crate) use atomic_refcell::AtomicRefCell;
pub(crate) use scc::HashMap;
pub(crate) use tokio::sync::Notify;
pub(crate) use tokio::task::{spawn_blocking, yield_now};
pub(crate) use tokio::task_local;
pub(crate) use tokio::time::{Instant, timeout};

/// Runs `task` on the current runtime. With no runtime, or one that is shutting down, the task is
/// dropped unpolled.
pub(crate) fn spawn(task: impl Future<Output = ()> + Send + 'static) {
    if let Ok(runtime) = tokio::runtime::Handle::try_current() {
        runtime.spawn(task);
    }
}
