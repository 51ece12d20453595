//! The primitives under shuttle, which may switch to another thread before each use of one.

mod map;
mod task;
pub(crate) mod time;

use std::ops::Deref;
use std::sync::atomic::Ordering;
use std::time::Duration;

pub(crate) use shuttle::future::yield_now;
pub(crate) use shuttle::sync::atomic::{AtomicBool, AtomicU8, AtomicU32, AtomicU64, AtomicUsize};
pub(crate) use shuttle::sync::{Mutex as PoisoningMutex, MutexGuard};
pub(crate) use shuttle::thread_local;

pub(crate) use self::map::HashMap;
pub(crate) use self::task::{TaskLocal, spawn, spawn_blocking, task_local, unfinished_tasks};
pub(crate) use self::time::{Instant, timeout};

pub(crate) type AtomicRefCell<T> = Stepped<atomic_refcell::AtomicRefCell<T>>;
pub(crate) type Notify = Stepped<tokio::sync::Notify>;

/// Lets the scheduler pick another thread.
pub(crate) fn preempt() {
    shuttle::thread::sleep(Duration::ZERO);
}

/// Shuttle's memory is sequentially consistent, so a fence is only a place to be interrupted.
pub(crate) fn fence(_: Ordering) {
    preempt();
}

/// Another crate's primitive. Each call on it is one step, which cannot be interrupted.
#[derive(Default)]
pub(crate) struct Stepped<T>(T);

impl<T> Deref for Stepped<T> {
    type Target = T;

    fn deref(&self) -> &T {
        preempt();
        &self.0
    }
}
