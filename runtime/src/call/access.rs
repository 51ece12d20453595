use super::Claim;

/// The kind of a call.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Access(u8);

/// It is a `&mut self` handler, or acts as one.
const MUTABLE: u8 = 1;
/// A missing value is made.
const CREATES: u8 = 1 << 1;
/// The body is user code, so the generation may end in the middle of it.
const INTERRUPTIBLE: u8 = 1 << 2;
/// A `#[user]` field in a session with no user is just missing.
const USER_OPTIONAL: u8 = 1 << 3;
/// The body can await.
const SUSPENDS: u8 = 1 << 4;

impl Access {
    pub const READ: Self = Self(CREATES | INTERRUPTIBLE);
    pub const WRITE: Self = Self(MUTABLE | CREATES | INTERRUPTIBLE);
    pub const PEEK: Self = Self(INTERRUPTIBLE);
    pub const INJECT: Self = Self(INTERRUPTIBLE | USER_OPTIONAL);
    /// One step of the library's own. It counts from the moment it has its field, so it needs no
    /// draft of a `#[user]` value.
    #[cfg(feature = "memory")]
    pub const PUT: Self = Self(MUTABLE | CREATES);
    /// The same for a step that only frees memory, and so is allowed past a limit.
    #[cfg(feature = "memory")]
    pub const REMOVE: Self = Self(MUTABLE);

    #[inline]
    pub(super) fn suspending(self) -> Self {
        Self(self.0 | SUSPENDS)
    }

    #[inline]
    fn has(self, flags: u8) -> bool {
        self.0 & flags == flags
    }

    #[inline]
    pub(super) fn is_mutable(self) -> bool {
        self.has(MUTABLE)
    }

    #[inline]
    pub(super) fn creates(self) -> bool {
        self.has(CREATES)
    }

    /// Whether its writes are subject to the byte limits.
    #[inline]
    pub fn may_grow(self) -> bool {
        self.has(MUTABLE | CREATES)
    }

    #[inline]
    pub(super) fn grows(self, claims: &[Claim<'_>]) -> bool {
        self.may_grow() && claims.iter().any(Claim::writes)
    }

    #[inline]
    pub(super) fn is_interruptible(self) -> bool {
        self.has(INTERRUPTIBLE)
    }

    #[inline]
    pub(super) fn suspends(self) -> bool {
        self.has(SUSPENDS)
    }

    pub(super) fn needs_user(self) -> bool {
        !self.has(USER_OPTIONAL)
    }
}
