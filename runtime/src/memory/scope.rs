//! From a scope and a run to a bucket, or to none.

use std::fmt;

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use crate::{Error, ErrorKind, Run};

/// Whose memory is meant. With serde it is `"session"`, `"user"` or `"global"`; reading ignores case
/// and surrounding white space.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Scope {
    /// This conversation's.
    Session,
    /// This user's, in all of their conversations.
    User,
    /// Everyone's.
    Global,
}

/// What a [`Scope`] comes to for one call.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Resolution<'a> {
    /// The bucket of the session or user with this id.
    Identity(&'a str),
    /// The shared bucket. Only [`Scope::Global`] leads here.
    Shared,
    /// No bucket.
    Refused(Refusal),
}

/// Why a [`Scope`] selects no bucket.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Refusal {
    /// The scope needs a run.
    NoRun,
    /// The run's generation has ended.
    Stale,
    /// The scope needs a user, and the session has none.
    NoUser,
}

impl Scope {
    const ALL: [Self; 3] = [Self::Session, Self::User, Self::Global];

    /// Finds the bucket. A stale run is refused in every scope.
    pub fn resolve(self, run: Option<&Run>) -> Resolution<'_> {
        match (self, run) {
            (_, Some(run)) if !run.is_live() => Resolution::Refused(Refusal::Stale),
            (Self::Global, _) => Resolution::Shared,
            (_, None) => Resolution::Refused(Refusal::NoRun),
            (Self::Session, Some(run)) => Resolution::Identity(run.session_id()),
            (Self::User, Some(run)) => run
                .user_id()
                .map_or(Resolution::Refused(Refusal::NoUser), Resolution::Identity),
        }
    }

    /// The name that it is serialized as.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Session => "session",
            Self::User => "user",
            Self::Global => "global",
        }
    }
}

impl Refusal {
    pub(super) fn into_error(self, run: Option<&Run>, scope: Scope) -> Error {
        match (self, run.map(Run::generation)) {
            (Self::Stale, Some(generation)) => generation.stale(),
            (Self::NoUser, Some(generation)) => generation.refuse(Error::new(
                ErrorKind::NoUser,
                "`user` memory needs a signed-in user; sign in, or use the scope `session`",
            )),
            _ => Error::new(
                ErrorKind::NoSession,
                format!(
                    "`{}` memory needs a session; start one first",
                    scope.as_str()
                ),
            ),
        }
    }

    pub(super) fn explains(error: &Error) -> bool {
        matches!(
            error.kind(),
            ErrorKind::NoSession | ErrorKind::Stale | ErrorKind::NoUser
        )
    }
}

/// Does not print the id.
impl fmt::Debug for Resolution<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Identity(_) => f.debug_tuple("Identity").finish_non_exhaustive(),
            Self::Shared => f.write_str("Shared"),
            Self::Refused(refusal) => f.debug_tuple("Refused").field(refusal).finish(),
        }
    }
}

impl Serialize for Scope {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.as_str())
    }
}

impl<'de> Deserialize<'de> for Scope {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let name = String::deserialize(deserializer)?;
        Self::ALL
            .into_iter()
            .find(|scope| scope.as_str().eq_ignore_ascii_case(name.trim()))
            .ok_or_else(|| de::Error::unknown_variant(&name, &["session", "user", "global"]))
    }
}
