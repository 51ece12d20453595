//! What a drop hook is told.

use std::fmt;
use std::sync::Arc;

use crate::Key;
use crate::registry::Generation;

/// Why a value was dropped.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum DropReason {
    /// Its session or child was ended, or its user forgotten.
    Ended,
    /// [`Session::clear`](crate::Session::clear).
    Cleared,
    /// [`Session::revoke`](crate::Session::revoke) or [`Session::rotate`](crate::Session::rotate).
    Revoked,
    /// It belonged to a child, and an ancestor's generation ended.
    ParentEnded,
    /// [`Scoped::reset`](crate::Scoped::reset).
    Reset,
    /// Its session or user was idle for `idle_ttl`.
    Expired,
    /// Its session or user was evicted to make room.
    Evicted,
    /// The registry was shut down or dropped.
    Shutdown,
    /// The last clone of its struct was dropped.
    ToolDropped,
}

impl DropReason {
    /// Indexed by discriminant.
    pub(crate) const ALL: [Self; 9] = [
        Self::Ended,
        Self::Cleared,
        Self::Revoked,
        Self::ParentEnded,
        Self::Reset,
        Self::Expired,
        Self::Evicted,
        Self::Shutdown,
        Self::ToolDropped,
    ];
}

/// The second argument of an `on_drop` hook: whose value this was, and why it goes.
#[derive(Clone)]
pub struct Dropped {
    /// Why the value was dropped.
    pub reason: DropReason,
    pub(super) owner: Arc<Generation>,
}

impl Dropped {
    /// The [key](crate::Run::key) of the generation that owned the value. That is the root's for a
    /// `share` field, and one of the user's own for a `#[user]` field.
    pub fn key(&self) -> Key {
        self.owner.key()
    }

    /// The id of the session, or of its root if it was a child. `None` for a `#[user]` field.
    pub fn session_id(&self) -> Option<&str> {
        let life = &self.owner.life;
        (!life.is_user()).then_some(&life.id)
    }

    /// The id of the user, if there was one.
    pub fn user_id(&self) -> Option<&str> {
        let life = &self.owner.life;
        if life.is_user() {
            Some(&life.id)
        } else {
            life.address().user
        }
    }

    /// Whether the value was a child's own.
    pub fn is_child(&self) -> bool {
        self.owner.parent().is_some()
    }
}

impl fmt::Debug for Dropped {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Dropped")
            .field("reason", &self.reason)
            .field("key", &self.key())
            .field("is_child", &self.is_child())
            .finish_non_exhaustive()
    }
}
