use std::sync::Arc;

use super::{Access, Mark, is_enclosed_by};
use crate::cleanup::discard;
use crate::field::{FieldDef, Reach, Value};
use crate::registry::Generation;
use crate::slot::{Entry, Lock};

/// One field, as a call holds it.
pub(crate) struct Hold<'a> {
    pub(super) field: &'a FieldDef,
    pub(super) lock: Option<Lock<'a>>,
    /// What the call works on in place of the stored value, if it may turn out not to count.
    pub(super) copy: Option<Box<dyn Value>>,
}

impl FieldDef {
    /// The generation whose value `generation` sees. `None` for a `#[user]` field with no user.
    #[inline]
    pub(crate) fn owner<'a>(&self, generation: &'a Arc<Generation>) -> Option<&'a Arc<Generation>> {
        match self.tag.reach() {
            Reach::Isolate | Reach::Copy => Some(generation),
            Reach::Share => Some(generation.root()),
            Reach::User => generation.life.user.as_ref(),
        }
    }
}

impl<'a> Hold<'a> {
    #[inline]
    pub(super) fn new(field: &'a FieldDef) -> Self {
        Self {
            field,
            lock: None,
            copy: None,
        }
    }

    #[inline]
    pub(crate) fn entry(&self) -> Option<&Entry> {
        self.lock.as_ref()?.entry()
    }

    #[inline]
    pub(crate) fn value(&self) -> Option<&dyn Value> {
        self.copy.as_deref().or_else(|| Some(&*self.entry()?.value))
    }

    #[inline]
    pub(crate) fn value_mut(&mut self) -> Option<&mut dyn Value> {
        self.copy
            .as_deref_mut()
            .or_else(|| Some(&mut *self.lock.as_mut()?.entry_mut()?.value))
    }

    #[inline]
    pub(super) fn mark(&self) -> Mark {
        self.lock
            .as_ref()
            .map_or(Mark::NONE, |lock| Mark::of(lock.slot()))
    }

    #[inline(always)]
    #[expect(clippy::inline_always, reason = "most of this folds away")]
    pub(super) fn try_take(&mut self, generation: &'a Arc<Generation>, access: Access) -> bool {
        let tag = self.field.tag;
        let Some(owner) = self.field.owner(generation) else {
            return false;
        };
        let Some(slot) = owner.slots.find(tag) else {
            return false;
        };
        // A writer finds out from the lock.
        if !access.writes() && is_enclosed_by(Mark::of(slot)) {
            return false;
        }
        self.lock = slot.try_lock(owner, access.mode());
        self.entry()
            .is_some_and(|entry| !access.grows() || entry.is_writable())
    }

    #[inline]
    pub(super) fn copy_if_user(&mut self) {
        if self.field.tag.reach() == Reach::User {
            self.make_copy();
        }
    }

    #[inline(never)]
    fn make_copy(&mut self) {
        if let Some(entry) = self.entry() {
            self.copy = Some(entry.value.duplicate());
        }
    }

    #[inline]
    pub(super) fn settle_write(&mut self, live: bool) {
        let tag = self.field.tag;
        if !tag.has_fixed_size() || self.copy.is_some() {
            self.commit(live);
        }
    }

    fn commit(&mut self, live: bool) {
        let Some(lock) = &mut self.lock else { return };
        let owner = lock.owner();
        let Some(entry) = lock.entry_mut() else {
            return;
        };
        if let Some(mut copy) = self.copy.take() {
            if live {
                std::mem::swap(&mut entry.value, &mut copy);
            }
            discard(owner, copy);
        }
        // A stale child's write to a `share` field stays in its live root.
        if owner.is_live() && !self.field.tag.has_fixed_size() {
            entry.after_write(owner, self.field.tag);
        }
    }

    #[inline]
    pub(super) fn release(&mut self) {
        self.lock = None;
    }
}
