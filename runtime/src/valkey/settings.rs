//! The builder's side of a store.

use std::time::Duration;

use super::{
    Backlog, Catalogue, Connection, Exhausted, Layout, Leases, Mirrors, Store, Totals, Upkeep,
};
use crate::limits::Limits;
use crate::registry::Registry;
use crate::{Builder, Error, Sessions, id};

#[derive(Clone, Debug)]
pub(crate) struct StoreSettings {
    prefix: String,
    lease_time: Duration,
    timeout: Duration,
}

impl Default for StoreSettings {
    fn default() -> Self {
        Self {
            prefix: "session-scoped".into(),
            lease_time: Duration::from_secs(10),
            timeout: Duration::from_secs(5),
        }
    }
}

pub(super) struct Timing {
    pub lease: Duration,
    /// How often a replica reports on its mirrors. If news is lost, a mirror lags this long.
    pub beat: Duration,
    /// How often it expires sessions, looks for hook jobs and refreshes its totals.
    pub reap: Duration,
    /// For this long after a call has restarted a session's idle time, others leave it to a report.
    pub touch: Duration,
}

impl Timing {
    fn new(limits: &Limits, lease: Duration) -> Self {
        let quarter = |limit: Duration, at_least| {
            (limit / 4).clamp(Duration::from_millis(at_least), Duration::from_secs(2))
        };
        let beat = quarter(
            limits.idle_ttl.min(limits.evict_after.max(MIN_EVICT_AFTER)),
            10,
        );
        Self {
            lease,
            beat,
            reap: quarter(limits.idle_ttl, 100),
            touch: (limits.idle_ttl.min(limits.evict_after) / 100).min(beat),
        }
    }
}

/// Reports cannot keep up with a shorter `evict_after`, and do not try.
const MIN_EVICT_AFTER: Duration = Duration::from_millis(100);

impl Builder {
    /// Makes a registry whose sessions live in a Valkey or Redis server or cluster, in place of
    /// [`build`](Self::build).
    ///
    /// `url` is that of the server, or of any node of the cluster: `redis://user:password@host:6379`.
    /// Every struct that is used with this registry needs `#[session_scoped(persist = "name")]`, and
    /// all replicas should have the same limits.
    ///
    /// # Errors
    ///
    /// `Backend` if the store cannot be reached, is older than Redis 7, could evict keys, or has data in another format.
    pub async fn valkey(mut self, url: impl AsRef<str>) -> Result<Sessions, Error> {
        let StoreSettings {
            prefix,
            lease_time,
            timeout,
        } = std::mem::take(&mut self.store);
        let layout = Layout::new(&prefix);
        let connection = Connection::open(url.as_ref(), timeout, &layout).await?;
        let limits = self.limits.clone();
        // Only the store may end a session, or refuse one.
        self.limits = Limits {
            idle_ttl: Duration::MAX,
            evict_after: Duration::MAX,
            max_sessions: usize::MAX,
            max_sessions_per_user: usize::MAX,
            ..self.limits
        };
        let mut registry = Registry::new(self);
        registry.store = Some(Box::new(Store {
            connection,
            layout,
            id: format!("{:016x}", id::random()? >> 64),
            timing: Timing::new(&limits, lease_time),
            limits,
            backlog: Backlog::default(),
            catalogue: Catalogue::default(),
            exhausted: Exhausted::default(),
            leases: Leases::default(),
            mirrors: Mirrors::default(),
            totals: Totals::default(),
            upkeep: Upkeep::default(),
        }));
        let sessions = Sessions::from_registry(registry);
        if let Some(replica) = sessions.registry().replica() {
            replica.start().await?;
        }
        Ok(sessions)
    }

    /// Starts the names of the store's keys. Applications that share a database need different
    /// prefixes, or they share their sessions. The default is `session-scoped`.
    ///
    /// # Panics
    ///
    /// If it contains a brace, which would move keys to another slot of a cluster.
    #[track_caller]
    pub fn store_prefix(mut self, prefix: impl Into<String>) -> Self {
        self.store.prefix = prefix.into();
        assert!(
            !self.store.prefix.contains(['{', '}']),
            "`store_prefix` must not contain a brace"
        );
        self
    }

    /// How long the values of a writer stay locked after its replica dies or stalls. A running
    /// replica renews its leases, so calls may take longer. The default is 10 seconds.
    ///
    /// # Panics
    ///
    /// If it is below 30 milliseconds.
    #[track_caller]
    pub fn lease_time(mut self, lease_time: Duration) -> Self {
        assert!(
            lease_time >= Duration::from_millis(30),
            "`lease_time` must be at least 30 ms"
        );
        self.store.lease_time = lease_time;
        self
    }

    /// How long one step in the store may take, retries included, before it gives
    /// [`Backend`](crate::ErrorKind::Backend). The default is 5 seconds.
    ///
    /// # Panics
    ///
    /// If it is zero.
    #[track_caller]
    pub fn store_timeout(mut self, timeout: Duration) -> Self {
        assert!(
            !timeout.is_zero(),
            "`store_timeout` must not be zero: every call would fail"
        );
        // A deadline must fit in an `Instant`.
        self.store.timeout = timeout.min(Duration::from_hours(365 * 24));
        self
    }
}
