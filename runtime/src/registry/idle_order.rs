//! Lives in the order of their last use, so that expiry and eviction cost what they remove.
//!
//! A call never moves an entry. The janitor does, once it is far out of place; until then the entry is filed too
//! early, and whoever finds it at the front refiles it.

use std::cmp::Ordering;
use std::collections::BTreeSet;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use super::Life;
use super::clock::Micros;

#[derive(Default)]
pub(super) struct IdleOrder {
    candidates: BTreeSet<Filed>,
    /// Lives that can expire, but that eviction need not look at again until a handle is released.
    parked: BTreeSet<Filed>,
}

pub(super) struct Filed {
    pub at: Micros,
    pub life: Arc<Life>,
}

impl Filed {
    pub fn of(life: &Arc<Life>) -> Self {
        Self {
            at: life.filed_at.load(Relaxed),
            life: Arc::clone(life),
        }
    }
}

impl IdleOrder {
    pub fn insert(&mut self, life: &Arc<Life>, parked: bool) {
        if parked {
            &mut self.parked
        } else {
            &mut self.candidates
        }
        .insert(Filed::of(life));
    }

    pub fn remove(&mut self, life: &Arc<Life>) -> bool {
        let filed = Filed::of(life);
        self.candidates.remove(&filed) || self.parked.remove(&filed)
    }

    pub fn first_candidate(&self) -> Option<&Filed> {
        self.candidates.first()
    }

    pub fn first(&self) -> Option<&Filed> {
        self.candidates
            .first()
            .into_iter()
            .chain(self.parked.first())
            .min()
    }

    pub fn lives(&self) -> impl Iterator<Item = &Arc<Life>> {
        self.candidates
            .iter()
            .chain(&self.parked)
            .map(|filed| &filed.life)
    }
}

impl Ord for Filed {
    fn cmp(&self, other: &Self) -> Ordering {
        let tie_break = |filed: &Self| (filed.life.birth_order, Arc::as_ptr(&filed.life));
        self.at
            .cmp(&other.at)
            .then_with(|| tie_break(self).cmp(&tie_break(other)))
    }
}

impl PartialOrd for Filed {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Filed {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Filed {}
