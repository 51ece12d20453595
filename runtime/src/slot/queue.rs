//! Waiting for a slot, first come first served.

use std::sync::Arc;
use std::sync::atomic::Ordering::SeqCst;

use tokio::sync::Mutex;

use super::{Lock, Mode, Slot};
use crate::registry::Generation;
use crate::sync::{AtomicUsize, Notify, fence};

/// Made when a slot is first contended.
#[derive(Default)]
pub(super) struct Queue {
    waiters: AtomicUsize,
    /// Fair, so its holder is the waiter at the head of the line.
    turn: Mutex<()>,
    released: Notify,
}

/// While anyone waits, newcomers join the line and releases wake it.
struct Waiter<'a>(&'a Queue);

impl Drop for Waiter<'_> {
    fn drop(&mut self) {
        self.0.waiters.fetch_sub(1, SeqCst);
    }
}

impl Slot {
    #[inline]
    fn busy_queue(&self) -> Option<&Queue> {
        self.queue
            .get()
            .filter(|queue| queue.waiters.load(SeqCst) != 0)
    }

    #[inline]
    pub(super) fn wake_waiters(&self) {
        if let Some(queue) = self.busy_queue() {
            queue.released.notify_waiters();
        }
    }

    #[inline]
    pub(crate) fn try_lock<'a>(
        &'a self,
        owner: &'a Arc<Generation>,
        mode: Mode,
    ) -> Option<Lock<'a>> {
        if self.busy_queue().is_some() {
            None
        } else {
            self.try_lock_out_of_turn(owner, mode)
        }
    }

    pub(crate) async fn lock<'a>(&'a self, owner: &'a Arc<Generation>, mode: Mode) -> Lock<'a> {
        let waiter = self.join_queue();
        let _turn = waiter.0.turn.lock().await;
        self.when_free(&waiter, owner, mode).await
    }

    /// For clean-up, which must not queue behind stale calls that nobody polls.
    pub(crate) async fn lock_out_of_turn<'a>(&'a self, owner: &'a Arc<Generation>) -> Lock<'a> {
        self.when_free(&self.join_queue(), owner, Mode::Exclusive)
            .await
    }

    fn join_queue(&self) -> Waiter<'_> {
        let queue = self.queue.get_or_init(Box::default);
        queue.waiters.fetch_add(1, SeqCst);
        Waiter(queue)
    }

    async fn when_free<'a>(
        &'a self,
        waiter: &Waiter<'_>,
        owner: &'a Arc<Generation>,
        mode: Mode,
    ) -> Lock<'a> {
        loop {
            let released = waiter.0.released.notified();
            // Pairs with the fence in `Place::drop`.
            fence(SeqCst);
            if let Some(lock) = self.try_lock_out_of_turn(owner, mode) {
                return lock;
            }
            released.await;
        }
    }
}
