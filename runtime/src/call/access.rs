use crate::slot::Mode;

/// What a call does to its fields.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Access(u8);

const WRITES: u8 = 1;
/// A missing value is made.
const CREATES: u8 = 1 << 1;
/// The body is user code, so the generation may end in the middle of it.
const INTERRUPTIBLE: u8 = 1 << 2;
/// A `#[user]` field in a session with no user is just missing.
const USER_OPTIONAL: u8 = 1 << 3;

impl Access {
    pub const READ: Self = Self(CREATES | INTERRUPTIBLE);
    pub const WRITE: Self = Self(WRITES | CREATES | INTERRUPTIBLE);
    pub const PEEK: Self = Self(INTERRUPTIBLE);
    pub const INJECT: Self = Self(INTERRUPTIBLE | USER_OPTIONAL);
    /// One step of the library's own, which counts from the moment it has its field. So it needs no copy of a `#[user]` value.
    #[cfg(feature = "memory")]
    pub const PUT: Self = Self(WRITES | CREATES);
    /// The same for a step that only frees memory, and so is allowed past a limit.
    #[cfg(feature = "memory")]
    pub const REMOVE: Self = Self(WRITES);

    #[inline]
    fn has(self, flags: u8) -> bool {
        self.0 & flags == flags
    }

    #[inline]
    pub fn writes(self) -> bool {
        self.has(WRITES)
    }

    #[inline]
    pub fn creates(self) -> bool {
        self.has(CREATES)
    }

    #[inline]
    pub fn grows(self) -> bool {
        self.has(WRITES | CREATES)
    }

    #[inline]
    pub fn is_interruptible(self) -> bool {
        self.has(INTERRUPTIBLE)
    }

    #[inline]
    pub fn works_on_a_copy(self) -> bool {
        self.has(WRITES | INTERRUPTIBLE)
    }

    pub fn needs_user(self) -> bool {
        !self.has(USER_OPTIONAL)
    }

    #[inline]
    pub fn mode(self) -> Mode {
        if self.writes() {
            Mode::Exclusive
        } else {
            Mode::Shared
        }
    }
}
