//! Each task is a thread of its own to shuttle.

use std::cell::Cell;

use shuttle::future::JoinHandle;
use shuttle::thread::LocalKey;

// One exploration stays on one real thread, so this is shared by all of its tasks.
std::thread_local! {
    static UNFINISHED: Cell<usize> = const { Cell::new(0) };
}

pub(crate) fn unfinished_tasks() -> usize {
    UNFINISHED.get()
}

pub(crate) fn spawn(task: impl Future<Output = ()> + Send + 'static) {
    UNFINISHED.set(UNFINISHED.get() + 1);
    shuttle::future::spawn(async {
        task.await;
        UNFINISHED.set(UNFINISHED.get() - 1);
    });
}

pub(crate) fn spawn_blocking<R: Send + 'static>(
    work: impl FnOnce() -> R + Send + 'static,
) -> JoinHandle<R> {
    shuttle::future::spawn(async { work() })
}

/// Tokio's lives in a real thread-local, which a switch in mid-poll would show to other tasks.
pub(crate) struct TaskLocal<T: 'static>(pub &'static LocalKey<Cell<Option<T>>>);

impl<T: Copy> TaskLocal<T> {
    pub(crate) fn try_with<R>(&self, read: impl FnOnce(&T) -> R) -> Result<R, ()> {
        self.0.with(Cell::get).as_ref().map(read).ok_or(())
    }

    pub(crate) fn sync_scope<R>(&self, value: T, work: impl FnOnce() -> R) -> R {
        let outer = self.0.with(|cell| cell.replace(Some(value)));
        let output = work();
        self.0.with(|cell| cell.set(outer));
        output
    }

    pub(crate) async fn scope<F: Future>(&self, value: T, work: F) -> F::Output {
        let mut work = std::pin::pin!(work);
        std::future::poll_fn(move |cx| self.sync_scope(value, || work.as_mut().poll(cx))).await
    }
}

macro_rules! task_local {
    (static $name:ident: $type:ty;) => {
        static $name: $crate::sync::TaskLocal<$type> = {
            shuttle::thread_local! {
                static VALUE: std::cell::Cell<Option<$type>> = std::cell::Cell::new(None);
            }
            $crate::sync::TaskLocal(&VALUE)
        };
    };
}
pub(crate) use task_local;
