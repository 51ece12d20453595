//! A generation's slots.
//!
//! They form a list that only grows, so a run can borrow one with no lock and no reference count.
//! A slot whose struct was dropped is vacant, and the next new value reuses it.

use std::sync::atomic::Ordering::SeqCst;

use super::Slot;
use crate::field::Tag;
use crate::sync::fence;

/// The first slot is inline, since many sessions need only one.
#[derive(Default)]
pub(crate) struct Slots(Slot);

impl Slots {
    pub(crate) fn in_use(&self) -> impl Iterator<Item = &Slot> {
        std::iter::successors(Some(&self.0), |slot| slot.next.get())
            .filter(|slot| slot.tag() != Tag::VACANT)
    }

    #[inline]
    pub(crate) fn find(&self, tag: Tag) -> Option<&Slot> {
        let mut slot = &self.0;
        while slot.tag() != tag {
            slot = slot.next.get()?;
        }
        Some(slot)
    }

    /// Gives `tag` a slot. The caller makes sure that it has none and that nobody else is adding one.
    pub(crate) fn add(&self, tag: Tag) -> &Slot {
        let mut slot = &self.0;
        while slot.tag() != Tag::VACANT
            || slot
                .tag
                .compare_exchange(Tag::VACANT.0, tag.0, SeqCst, SeqCst)
                .is_err()
        {
            slot = slot.next.get_or_init(Box::default);
        }
        // Pairs with the fence in `Ended::clean_up`.
        fence(SeqCst);
        slot
    }
}
