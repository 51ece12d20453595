use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// Whose value a run sees.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Reach {
    /// Its own. A child starts from the initial value.
    Isolate,
    /// Its own. A child starts from a snapshot.
    Copy,
    /// Its root's.
    Share,
    /// Its user's.
    User,
}

/// Identifies one field of one struct value, with the facts that must be readable from a slot
/// without its lock.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Tag(pub u64);

const REACH: u64 = 0b11;
const HAS_HOOK: u64 = 1 << 2;
const FIXED_SIZE: u64 = 1 << 3;
const FLAG_BITS: u32 = 4;

impl Tag {
    pub const VACANT: Self = Self(0);

    pub(super) fn unique(reach: Reach, has_hook: bool, fixed_size: bool) -> Self {
        static NEXT: AtomicU64 = AtomicU64::new(1);
        let flag = |bit, set| if set { bit } else { 0 };
        let flags = reach as u64 | flag(HAS_HOOK, has_hook) | flag(FIXED_SIZE, fixed_size);
        Self(NEXT.fetch_add(1, Relaxed) << FLAG_BITS | flags)
    }

    #[inline]
    pub fn reach(self) -> Reach {
        match self.0 & REACH {
            0 => Reach::Isolate,
            1 => Reach::Copy,
            2 => Reach::Share,
            _ => Reach::User,
        }
    }

    #[inline]
    pub fn has_hook(self) -> bool {
        self.0 & HAS_HOOK != 0
    }

    #[inline]
    pub fn has_fixed_size(self) -> bool {
        self.0 & FIXED_SIZE != 0
    }
}
