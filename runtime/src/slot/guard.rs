//! The lock of one slot.

use std::sync::atomic::Ordering::SeqCst;

use atomic_refcell::{AtomicRef, AtomicRefMut};

use super::{Entry, Published, Slot};
use crate::field::Tag;
use crate::queue::Ticket;
use crate::sync::fence;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum LockKind {
    Shared,
    Exclusive,
}

/// A locked slot. It may cross an await, and blocks nothing but that slot.
pub(crate) struct Guard<'a> {
    // Dropped in this order: the borrow ends before the waiters hear of it.
    borrow: Borrow<'a>,
    unlock: Unlock<'a>,
    /// Set while something is published there.
    published: Option<&'a Slot>,
}

enum Borrow<'a> {
    Shared(AtomicRef<'a, Option<Entry>>),
    Exclusive(AtomicRefMut<'a, Option<Entry>>),
}

struct Unlock<'a>(&'a Slot);

impl Slot {
    /// Locks the slot, unless it is taken or someone waits ahead of `ticket`.
    #[inline]
    pub(crate) fn try_lock(&self, kind: LockKind, ticket: Ticket) -> Option<Guard<'_>> {
        if !self.is_next(ticket) {
            return None;
        }
        let borrow = match kind {
            LockKind::Shared => Borrow::Shared(self.cell.try_borrow().ok()?),
            LockKind::Exclusive => Borrow::Exclusive(self.cell.try_borrow_mut().ok()?),
        };
        Some(Guard {
            borrow,
            unlock: Unlock(self),
            published: None,
        })
    }
}

impl<'a> Guard<'a> {
    #[inline]
    pub fn slot(&self) -> &'a Slot {
        self.unlock.0
    }

    #[inline]
    pub fn entry(&self) -> Option<&Entry> {
        match &self.borrow {
            Borrow::Shared(entry) => entry.as_ref(),
            Borrow::Exclusive(entry) => entry.as_ref(),
        }
    }

    /// # Panics
    ///
    /// If the lock is shared.
    #[inline]
    pub fn contents(&mut self) -> &mut Option<Entry> {
        match &mut self.borrow {
            Borrow::Shared(_) => unreachable!("a slot is changed only under an exclusive lock"),
            Borrow::Exclusive(contents) => contents,
        }
    }

    /// Frees the slot, which must be empty, for another field.
    pub fn mark_vacant(&mut self) {
        debug_assert!(self.contents().is_none());
        self.slot().tag.store(Tag::VACANT.0, SeqCst);
    }

    /// Lets readers have the last commit while the lock stays held.
    pub fn publish(&mut self) {
        self.show(Published::Commit(self.entry().map(Entry::snapshot)));
    }

    /// Lets readers know that there is no value yet.
    pub fn publish_initializing(&mut self) {
        self.show(Published::Initializing);
    }

    fn show(&mut self, published: Published) {
        self.published = Some(self.slot());
        self.slot().publish(published);
    }

    #[inline]
    pub fn withdraw(&mut self) {
        if let Some(slot) = self.published.take() {
            slot.withdraw();
        }
    }
}

impl Drop for Guard<'_> {
    #[inline]
    fn drop(&mut self) {
        self.withdraw();
    }
}

impl Drop for Unlock<'_> {
    #[inline]
    fn drop(&mut self) {
        // Pairs with the fences in `Slot::join` and `Ended::clean_up`.
        fence(SeqCst);
        self.0.wake_waiters();
    }
}
