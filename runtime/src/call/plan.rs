//! What a call does with its fields, and so how it must take each.

use super::Access;
use super::claim::Mode;
use crate::field::{FieldDef, Reach};

/// A call's name, kind and fields.
pub struct Plan<'a, const N: usize> {
    pub(super) name: &'static str,
    pub(super) access: Access,
    pub(super) uses: [Use<'a>; N],
}

/// One field of a call, and whether the call writes it.
#[derive(Clone, Copy)]
pub struct Use<'a> {
    pub(super) field: &'a FieldDef,
    pub(super) writes: bool,
}

impl<'a> Use<'a> {
    /// The call only reads `field`.
    #[inline]
    pub fn read(field: &'a FieldDef) -> Self {
        Self {
            field,
            writes: false,
        }
    }

    /// The call may write `field`.
    #[inline]
    pub fn write(field: &'a FieldDef) -> Self {
        Self {
            field,
            writes: true,
        }
    }
}

impl<'a, const N: usize> Plan<'a, N> {
    /// For a `&self` handler.
    #[inline]
    pub fn shared(name: &'static str, uses: [Use<'a>; N]) -> Self {
        Self::new(name, Access::READ, uses)
    }

    /// For a `&mut self` handler.
    #[inline]
    pub fn mutable(name: &'static str, uses: [Use<'a>; N]) -> Self {
        Self::new(name, Access::WRITE, uses)
    }

    #[inline]
    pub(crate) fn new(name: &'static str, access: Access, uses: [Use<'a>; N]) -> Self {
        Self { name, access, uses }
    }

    #[inline]
    pub(crate) fn suspending(self) -> Self {
        Self::new(self.name, self.access.suspending(), self.uses)
    }

    /// How the call takes one of its fields.
    ///
    /// A call that writes any of its user's fields holds the rest of them too, since it may work out
    /// what it writes from those. The same goes for its tree's `share` fields.
    #[inline]
    pub(super) fn mode(&self, used: Use<'_>) -> Mode {
        let tag = used.field.tag;
        let writes_beside =
            |other: &Use<'_>| other.writes && other.field.tag.reach() == tag.reach();
        match (self.access.is_mutable(), tag.reach()) {
            _ if used.writes => Mode::Exclusive,
            (false, _) => Mode::to_read(tag),
            (true, Reach::Share | Reach::User)
                if tag.is_plain() && !self.uses.iter().any(writes_beside) =>
            {
                Mode::Snapshot
            }
            (true, _) => Mode::Exclusive,
        }
    }
}
