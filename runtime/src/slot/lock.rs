use std::sync::Arc;
use std::sync::atomic::Ordering::SeqCst;

use atomic_refcell::{AtomicRef, AtomicRefMut};

use super::{Entry, Slot};
use crate::field::{Tag, Value};
use crate::registry::Generation;
use crate::sync::fence;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Mode {
    Shared,
    Exclusive,
}

/// A hold on one slot. It may cross an await, and blocks nothing but that slot.
pub(crate) struct Lock<'a> {
    // Dropped in this order: the borrow ends before the waiters hear of it.
    borrow: Borrow<'a>,
    place: Place<'a>,
}

enum Borrow<'a> {
    Shared(AtomicRef<'a, Option<Entry>>),
    Exclusive(AtomicRefMut<'a, Option<Entry>>),
}

struct Place<'a> {
    slot: &'a Slot,
    owner: &'a Arc<Generation>,
}

impl Slot {
    #[inline]
    pub(crate) fn try_lock_out_of_turn<'a>(
        &'a self,
        owner: &'a Arc<Generation>,
        mode: Mode,
    ) -> Option<Lock<'a>> {
        let borrow = match mode {
            Mode::Shared => Borrow::Shared(self.cell.try_borrow().ok()?),
            Mode::Exclusive => Borrow::Exclusive(self.cell.try_borrow_mut().ok()?),
        };
        Some(Lock {
            borrow,
            place: Place { slot: self, owner },
        })
    }

    pub(crate) fn is_held(&self, owner: &Arc<Generation>) -> bool {
        self.try_lock_out_of_turn(owner, Mode::Exclusive).is_none()
    }

    /// False also while it is being written or filled.
    pub(crate) fn is_empty(&self, owner: &Arc<Generation>) -> bool {
        self.try_lock_out_of_turn(owner, Mode::Shared)
            .is_some_and(|lock| lock.entry().is_none())
    }

    /// The last holder of a stale value drops it. One with a hook is left for its job.
    #[cold]
    fn reclaim(&self, owner: &Arc<Generation>) {
        let tag = self.tag();
        if tag != Tag::VACANT
            && !tag.has_hook()
            && let Some(lock) = self.try_lock_out_of_turn(owner, Mode::Exclusive)
            && let Some(entry) = lock.vacate(tag)
        {
            entry.discard(owner);
        }
    }
}

impl<'a> Lock<'a> {
    #[inline]
    pub(crate) fn slot(&self) -> &'a Slot {
        self.place.slot
    }

    #[inline]
    pub(crate) fn owner(&self) -> &'a Arc<Generation> {
        self.place.owner
    }

    #[inline]
    pub(crate) fn entry(&self) -> Option<&Entry> {
        match &self.borrow {
            Borrow::Shared(entry) => entry.as_ref(),
            Borrow::Exclusive(entry) => entry.as_ref(),
        }
    }

    /// `None` also if the lock is shared.
    #[inline]
    pub(crate) fn entry_mut(&mut self) -> Option<&mut Entry> {
        self.contents_mut()?.as_mut()
    }

    #[inline]
    fn contents_mut(&mut self) -> Option<&mut Option<Entry>> {
        match &mut self.borrow {
            Borrow::Shared(_) => None,
            Borrow::Exclusive(entry) => Some(entry),
        }
    }

    /// Stores the first value of an empty slot.
    pub(crate) fn fill(&mut self, value: Box<dyn Value>) {
        let owner = self.owner();
        let contents = self
            .contents_mut()
            .expect("a slot is filled under an exclusive lock");
        debug_assert!(contents.is_none());
        *contents = Some(Entry::new(value, owner));
    }

    /// Removes the value. The slot stays its field's, since other calls may be waiting for it.
    pub(crate) fn take(&mut self) -> Option<Entry> {
        let contents = self
            .contents_mut()
            .expect("a slot is emptied under an exclusive lock");
        contents
            .take()
            .inspect(|entry| entry.uncharge(self.owner()))
    }

    /// Removes the value and frees the slot for reuse, if it is still that of `tag`. Only for when no
    /// call can want it again: the generation has ended, or the struct was dropped.
    pub(crate) fn vacate(mut self, tag: Tag) -> Option<Entry> {
        if self.slot().tag() != tag {
            return None;
        }
        let entry = self.take();
        self.slot().tag.store(Tag::VACANT.0, SeqCst);
        entry
    }
}

impl Drop for Place<'_> {
    #[inline]
    fn drop(&mut self) {
        // A waiter or an ender announces itself and then tries the lock. With a fence on both
        // sides, either it gets the lock or this sees it.
        fence(SeqCst);
        self.slot.wake_waiters();
        if !self.owner.is_live() {
            self.slot.reclaim(self.owner);
        }
    }
}
