//! A generation's side of its slots: it pays for their values, and drops them once it has ended.

use std::ops::{Deref, DerefMut};
use std::sync::Arc;

use super::{Chore, Generation};
use crate::cleanup::discard_snapshot;
use crate::field::{Tag, Value};
use crate::queue::Ticket;
use crate::slot::{Entry, Guard, LockKind, Measuring, Room, Slot, Snapshot, Wait};

/// A [`Guard`] that knows whose slot it is.
pub(crate) struct Lock<'a> {
    // Dropped in this order: the slot is unlocked before it can be reclaimed.
    guard: Guard<'a>,
    reclaim: Reclaim<'a>,
}

/// The end of a generation cannot drop a value that is locked, so the last holder does.
struct Reclaim<'a> {
    slot: &'a Slot,
    owner: &'a Arc<Generation>,
}

impl Generation {
    /// See [`Slot::try_lock`].
    #[inline]
    pub(crate) fn try_lock<'a>(
        self: &'a Arc<Self>,
        slot: &'a Slot,
        kind: LockKind,
        ticket: Ticket,
    ) -> Option<Lock<'a>> {
        Some(Lock {
            guard: slot.try_lock(kind, ticket)?,
            reclaim: Reclaim { slot, owner: self },
        })
    }

    /// For clean-up, which must not queue behind stale calls that nobody polls.
    pub(crate) fn try_lock_first<'a>(self: &'a Arc<Self>, slot: &'a Slot) -> Option<Lock<'a>> {
        self.try_lock(slot, LockKind::Exclusive, Ticket::FIRST)
    }

    /// [`Self::try_lock_first`], once the holder lets go.
    pub(crate) async fn lock_first<'a>(self: &'a Arc<Self>, slot: &'a Slot) -> Lock<'a> {
        let wake = Arc::default();
        let _watching = slot.join(Wait::Watch, Ticket::draw(), &wake);
        loop {
            if let Some(lock) = self.try_lock_first(slot) {
                return lock;
            }
            wake.notified().await;
        }
    }

    /// False also while a value is being written or made.
    pub(super) fn has_no_values(self: &Arc<Self>) -> bool {
        self.slots.in_use().all(|slot| {
            self.try_lock(slot, LockKind::Shared, Ticket::FIRST)
                .is_some_and(|lock| lock.entry().is_none())
        })
    }

    /// Measures `entry` against this generation's limits. It charges nothing.
    #[inline]
    pub(crate) fn measure(&self, entry: &mut Entry) {
        let room = Room {
            default_cap: self.registry().limits.max_value_bytes,
            headroom: self.headroom(),
        };
        if !entry.measure(room) {
            let label = entry.value().field().label;
            tracing::error!(key = %self.key(), "measuring {label} panicked");
        }
    }

    /// Counts the bytes of the writes to one value that were not measured.
    pub(super) fn recount(self: &Arc<Self>, tag: Tag) {
        let Some(slot) = self.slots.find(tag).filter(|_| self.is_live()) else {
            return;
        };
        match self.try_lock(slot, LockKind::Exclusive, Ticket::LAST) {
            Some(mut lock) => lock.charge_for(Entry::recount),
            None => self.recount_later(tag),
        }
    }

    fn recount_later(self: &Arc<Self>, tag: Tag) {
        self.registry()
            .assign(Chore::Recount(Arc::downgrade(self), tag));
    }
}

impl<'a> Lock<'a> {
    #[inline]
    pub fn owner(&self) -> &'a Arc<Generation> {
        self.reclaim.owner
    }

    /// Stores the first value of an empty slot.
    pub fn fill(&mut self, value: Arc<dyn Value>) {
        debug_assert!(self.entry().is_none());
        *self.contents() = Some(Entry::new(value));
        self.owner().count_value_added();
        self.measure();
    }

    /// Makes `draft` the value of a slot that has one, and gives the value before.
    pub fn commit(&mut self, draft: Arc<dyn Value>) -> Option<Snapshot> {
        let before = self.contents().as_mut()?.replace(draft);
        if !self.slot().tag().has_fixed_size() {
            self.measure();
        }
        Some(before)
    }

    /// Accounts for a write in place.
    pub fn commit_in_place(&mut self) {
        match self.contents().as_mut().map(Entry::note_write_in_place) {
            Some(Measuring::Now) => self.measure(),
            Some(Measuring::Later) => self.owner().recount_later(self.slot().tag()),
            Some(Measuring::Skipped) | None => {}
        }
    }

    fn measure(&mut self) {
        let owner = self.owner();
        self.charge_for(|entry| owner.measure(entry));
    }

    #[inline]
    fn charge_for(&mut self, count: impl FnOnce(&mut Entry)) {
        let owner = self.owner();
        if let Some(entry) = self.contents() {
            let before = entry.bytes();
            count(entry);
            if before != entry.bytes() {
                owner.recharge(before, entry.bytes());
            }
        }
    }

    /// Removes the value. The slot stays its field's, since other calls may be waiting for it.
    pub fn take(&mut self) -> Option<Entry> {
        let entry = self.contents().take()?;
        self.owner().count_value_removed(entry.bytes());
        Some(entry)
    }

    /// Removes the value and frees the slot for reuse, if it is still that of `tag`. Only for when no
    /// call can want it again: the generation has ended, or the struct was dropped.
    pub fn vacate(mut self, tag: Tag) -> Option<Entry> {
        if self.slot().tag() != tag {
            return None;
        }
        let entry = self.take();
        self.mark_vacant();
        entry
    }
}

impl<'a> Deref for Lock<'a> {
    type Target = Guard<'a>;

    #[inline]
    fn deref(&self) -> &Guard<'a> {
        &self.guard
    }
}

impl DerefMut for Lock<'_> {
    #[inline]
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.guard
    }
}

impl Drop for Reclaim<'_> {
    #[inline]
    fn drop(&mut self) {
        if !self.owner.is_live() {
            self.reclaim();
        }
    }
}

impl Reclaim<'_> {
    /// A value with a hook is left for the job that runs it.
    #[cold]
    fn reclaim(&self) {
        let tag = self.slot.tag();
        if tag != Tag::VACANT
            && !tag.has_hook()
            && let Some(lock) = self.owner.try_lock_first(self.slot)
            && let Some(entry) = lock.vacate(tag)
        {
            discard_snapshot(self.owner, entry.into_snapshot());
        }
    }
}
