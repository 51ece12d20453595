//! Who has a value of a field, so that dropping the struct can release them all.

use std::sync::{Arc, Weak};

use super::FieldInfo;
use crate::DropReason;
use crate::cleanup::Disposal;
use crate::registry::{Generation, Registry};
use crate::sync::Mutex;

/// A struct made for one request has a few owners, and must be cheap to drop. One shared by more
/// than this is dropped rarely, so it keeps no list, and its drop searches the registry.
const MAX_LISTED: usize = 256;

#[derive(Default)]
pub(super) struct Owners(Mutex<List>);

#[derive(Default)]
struct List {
    generations: Vec<Weak<Generation>>,
    /// Where to search once `generations` has overflowed.
    registries: Vec<Weak<Registry>>,
    released: bool,
}

impl List {
    fn add(&mut self, owner: &Arc<Generation>) {
        let is_searched = |list: &Self, owner: &Generation| {
            list.registries
                .iter()
                .any(|known| known.as_ptr() == Arc::as_ptr(owner.registry()))
        };
        let is_last = self
            .generations
            .last()
            .is_some_and(|it| it.as_ptr() == Arc::as_ptr(owner));
        if is_last || is_searched(self, owner) {
            return;
        }
        if self.generations.len() == MAX_LISTED {
            self.generations.retain(|owner| owner.strong_count() != 0);
            if self.generations.len() > MAX_LISTED / 2 {
                self.registries
                    .retain(|registry| registry.strong_count() != 0);
                for listed in std::mem::take(&mut self.generations)
                    .iter()
                    .filter_map(Weak::upgrade)
                {
                    if !is_searched(self, &listed) {
                        self.registries.push(Arc::downgrade(listed.registry()));
                    }
                }
            }
        }
        self.generations.push(Arc::downgrade(owner));
    }
}

impl FieldInfo {
    /// Gives this field a slot in `owner`, unless it has one or its struct was dropped.
    pub(crate) fn add_slot(&self, owner: &Arc<Generation>) {
        let mut list = self.owners.0.lock();
        if !list.released && owner.slots.find(self.tag).is_none() {
            list.add(owner);
            owner.slots.add(self.tag);
        }
    }

    #[cfg(feature = "valkey")]
    pub(crate) fn is_released(&self) -> bool {
        self.owners.0.lock().released
    }

    pub(super) fn release_all(&self) {
        let released = List {
            released: true,
            ..List::default()
        };
        let list = std::mem::replace(&mut *self.owners.0.lock(), released);
        let listed = list.generations.iter().filter_map(Weak::upgrade);
        let searched = list.registries.iter().filter_map(Weak::upgrade);
        let mut owners: Vec<_> = listed
            .chain(searched.flat_map(|it| it.all_generations()))
            .collect();
        owners.sort_by_key(|owner| (Arc::as_ptr(owner.registry()), owner.key()));
        owners.dedup_by_key(|owner| Arc::as_ptr(owner));

        for owners in owners.chunk_by(|a, b| Arc::ptr_eq(a.registry(), b.registry())) {
            let mut disposal = Disposal::default();
            // The values of one that has ended are already on their way, for that reason.
            for owner in owners.iter().filter(|owner| owner.is_live()) {
                if let Some(slot) = owner.slots.find(self.tag) {
                    disposal.empty(owner, slot, self.tag, DropReason::ToolDropped);
                }
            }
            disposal.start();
            owners.iter().for_each(Generation::forget_if_empty_user);
        }
    }
}
