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
const PLAIN: u64 = 1 << 4;
const FLAG_BITS: u32 = 5;

/// What a [`Tag`] records beside the field's [`Reach`].
#[derive(Clone, Copy)]
pub(super) struct Traits {
    pub is_plain: bool,
    pub has_hook: bool,
    pub has_fixed_size: bool,
}

impl Tag {
    pub const VACANT: Self = Self(0);

    pub(super) fn unique(reach: Reach, traits: Traits) -> Self {
        static NEXT: AtomicU64 = AtomicU64::new(1);
        let flag = |bit, set| if set { bit } else { 0 };
        let flags = reach as u64
            | flag(PLAIN, traits.is_plain)
            | flag(HAS_HOOK, traits.has_hook)
            | flag(FIXED_SIZE, traits.has_fixed_size);
        Self(NEXT.fetch_add(1, Relaxed) << FLAG_BITS | flags)
    }

    /// Whether its values can have snapshots and drafts. Any other field is a resource.
    #[inline]
    pub fn is_plain(self) -> bool {
        self.0 & PLAIN != 0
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
