//! What a slot needs only when calls overlap: its waiters, and what its holder has published.

use std::sync::Arc;
use std::sync::atomic::Ordering::SeqCst;

use super::{Slot, Snapshot};
use crate::queue::{Queue, Ticket};
use crate::sync::{AtomicUsize, Mutex, Notify, fence};

#[derive(Default)]
pub(super) struct Contention {
    /// The number of [`Waiting`] guards, so that nobody takes the mutex to find that there are none.
    waiting: AtomicUsize,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    queue: Queue,
    watchers: Queue,
    published: Option<Published>,
}

/// What the holder of an exclusive lock shows to readers.
#[derive(Clone)]
pub(crate) enum Published {
    /// It is making the first value.
    Initializing,
    /// The last commit. `None` if the value is in a shared store.
    Commit(Option<Snapshot>),
}

/// How a task waits for a slot.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Wait {
    /// In order: later tickets cannot lock the slot, and only the first is woken.
    Queue,
    /// In nobody's way: it is woken whenever the slot is unlocked or published.
    Watch,
}

/// A place among a slot's waiters, until it is dropped.
pub(crate) struct Waiting<'a> {
    pub slot: &'a Slot,
    pub wait: Wait,
    ticket: Ticket,
}

impl State {
    fn waiters(&mut self, wait: Wait) -> &mut Queue {
        match wait {
            Wait::Queue => &mut self.queue,
            Wait::Watch => &mut self.watchers,
        }
    }
}

impl Slot {
    fn contention(&self) -> &Contention {
        self.contention.get_or_init(Box::default)
    }

    /// `None` if nobody waits.
    #[inline]
    fn contended(&self) -> Option<&Mutex<State>> {
        let contention = self.contention.get()?;
        (contention.waiting.load(SeqCst) != 0).then_some(&contention.state)
    }

    /// Joins the waiters. Try the slot again after this, before waiting for `wake`.
    pub(crate) fn join(&self, wait: Wait, ticket: Ticket, wake: &Arc<Notify>) -> Waiting<'_> {
        let contention = self.contention();
        contention.state.lock().waiters(wait).insert(ticket, wake);
        contention.waiting.fetch_add(1, SeqCst);
        // Pairs with the fence in `Unlock::drop`.
        fence(SeqCst);
        Waiting {
            slot: self,
            wait,
            ticket,
        }
    }

    #[inline]
    pub(crate) fn has_waiters(&self) -> bool {
        self.contended().is_some()
    }

    #[inline]
    pub(crate) fn has_watchers(&self) -> bool {
        self.contended()
            .is_some_and(|state| !state.lock().watchers.is_empty())
    }

    #[inline]
    pub(super) fn is_next(&self, ticket: Ticket) -> bool {
        ticket == Ticket::FIRST
            || (self.contended()).is_none_or(|state| state.lock().queue.is_next(ticket))
    }

    #[inline]
    pub(super) fn wake_waiters(&self) {
        if let Some(state) = self.contended() {
            wake(state);
        }
    }

    /// Lets the first in the queue find out that `ticket` is waiting behind it.
    pub(crate) fn wake_first_ahead_of(&self, ticket: Ticket) {
        let state = self.contention().state.lock();
        if !state.queue.is_next(ticket) {
            state.queue.wake_first();
        }
    }

    /// What the holder of the lock has published, if anything.
    pub(crate) fn published(&self) -> Option<Published> {
        self.contention.get()?.state.lock().published.clone()
    }

    /// Whether [`Self::published`] would still give `snapshot`, or still no value.
    pub(crate) fn still_publishes(&self, snapshot: Option<&Snapshot>) -> bool {
        match (&self.contention().state.lock().published, snapshot) {
            (Some(Published::Commit(Some(now))), Some(before)) => now.is_same_commit(before),
            (Some(Published::Initializing | Published::Commit(None)), None) => true,
            _ => false,
        }
    }

    pub(super) fn publish(&self, published: Published) {
        let mut state = self.contention().state.lock();
        state.published = Some(published);
        state.watchers.wake_all();
    }

    pub(super) fn withdraw(&self) {
        let withdrawn = self.contention().state.lock().published.take();
        // Only now that the mutex is free, since a destructor is user code.
        drop(withdrawn);
    }
}

#[cold]
fn wake(state: &Mutex<State>) {
    let state = state.lock();
    state.queue.wake_first();
    state.watchers.wake_all();
}

impl Drop for Waiting<'_> {
    fn drop(&mut self) {
        let contention = self.slot.contention();
        let mut state = contention.state.lock();
        state.waiters(self.wait).remove(self.ticket);
        contention.waiting.fetch_sub(1, SeqCst);
    }
}
