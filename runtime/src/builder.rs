//! A registry's settings.

use std::fmt;
use std::time::Duration;

use crate::id::Predicate;
use crate::limits::Limits;
use crate::registry::Registry;
use crate::{IdRule, Sessions};

/// A child keeps its ancestors allocated, and freeing that chain recurses.
const DEPTH_CEILING: usize = 1024;

/// Sets up a [`Sessions`] registry.
///
/// ```
/// use std::time::Duration;
/// use session_scoped::Sessions;
///
/// let sessions = Sessions::builder()
///     .idle_ttl(Duration::from_secs(3600))
///     .max_sessions(10_000)
///     .require_user()
///     .build();
/// ```
#[derive(Clone, Default)]
#[must_use]
pub struct Builder {
    pub(crate) limits: Limits,
    pub(crate) refused_ids: Vec<Predicate>,
    pub(crate) require_user: bool,
    #[cfg(feature = "valkey")]
    pub(crate) store: crate::valkey::StoreSettings,
}

macro_rules! nonzero_settings {
    ($($(#[$doc:meta])* $name:ident: $type:ty, else $consequence:literal;)*) => {$(
        $(#[$doc])*
        ///
        /// # Panics
        ///
        /// If it is zero.
        #[track_caller]
        pub fn $name(mut self, $name: $type) -> Self {
            assert!(
                $name != <$type>::default(),
                concat!(
                    "`", stringify!($name), "` must not be zero: ", $consequence,
                    ". For no limit, pass `", stringify!($type), "::MAX`"
                ),
            );
            self.limits.$name = $name;
            self
        }
    )*};
}

impl Builder {
    nonzero_settings! {
        /// How long a session lasts after the end of the last call in its tree, and how long
        /// `#[user]` values last once the user has no session. The default is 24 hours.
        idle_ttl: Duration, else "every session would expire at once";
        /// How long a call waits, in all, for values or a turn that others hold, before it gets
        /// [`Busy`](crate::ErrorKind::Busy). The default is 60 seconds.
        lock_timeout: Duration, else "no call could wait its turn";
        /// How long a drop hook may run, and how long a life-cycle call waits for all of its hooks.
        /// The default is 30 seconds.
        hook_timeout: Duration, else "every hook would be abandoned";
        /// The most sessions. Children count, and so do users with no session. The default is
        /// 100,000.
        max_sessions: usize, else "no session could be opened";
        /// The most sessions of one user, or in one anonymous root's tree. The default is 10,000.
        max_sessions_per_user: usize, else "no session could be opened";
        /// The most bytes in all values together. The default is 1 GiB.
        max_total_bytes: usize, else "nothing could be stored";
        /// The most bytes of one user, or in one anonymous root's tree. The default is 256 MiB.
        max_bytes_per_user: usize, else "nothing could be stored";
        /// The most bytes in one value whose field has no `max_bytes`. The default is 16 MiB.
        max_value_bytes: usize, else "nothing could be stored";
    }

    /// How long a session must have been idle before it can be evicted to make room. The default is
    /// 10 minutes. A session with a live handle is never evicted.
    pub fn evict_after(mut self, evict_after: Duration) -> Self {
        self.limits.evict_after = evict_after;
        self
    }

    /// How many levels of children a root can have. The default is 32; zero allows no children.
    ///
    /// # Panics
    ///
    /// If it is above 1,024.
    #[track_caller]
    pub fn max_depth(mut self, max_depth: usize) -> Self {
        assert!(
            max_depth <= DEPTH_CEILING,
            "`max_depth` must be at most {DEPTH_CEILING}"
        );
        self.limits.max_depth = max_depth;
        self
    }

    /// Refuses more session ids and user ids, such as a framework's stand-in for a missing one.
    ///
    /// ```
    /// let sessions = session_scoped::Sessions::builder()
    ///     .refuse_id("default")
    ///     .refuse_id(|id: &str| id.starts_with("test-"))
    ///     .build();
    /// ```
    pub fn refuse_id(mut self, rule: impl IdRule) -> Self {
        self.refused_ids.push(rule.into_predicate());
        self
    }

    /// Refuses sessions that have no user, with [`NoUser`](crate::ErrorKind::NoUser).
    pub fn require_user(mut self) -> Self {
        self.require_user = true;
        self
    }

    /// Makes the registry, in this process's memory.
    ///
    /// # Panics
    ///
    /// If the operating system has no source of random bytes.
    pub fn build(self) -> Sessions {
        Sessions::from_registry(Registry::new(self))
    }
}

impl fmt::Debug for Builder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Builder")
            .field("limits", &self.limits)
            .field("require_user", &self.require_user)
            .finish_non_exhaustive()
    }
}
