//! A registry's limits, and what a caller is told at each.

use std::time::Duration;

use crate::{Error, ErrorKind};

const MIB: usize = 1 << 20;

/// The default of `max_value_bytes`.
pub(crate) const MAX_VALUE_BYTES: usize = 16 * MIB;

#[derive(Clone, Debug)]
pub(crate) struct Limits {
    pub idle_ttl: Duration,
    pub evict_after: Duration,
    pub lock_timeout: Duration,
    pub hook_timeout: Duration,
    pub max_sessions: usize,
    pub max_sessions_per_user: usize,
    pub max_total_bytes: usize,
    pub max_bytes_per_user: usize,
    pub max_value_bytes: usize,
    pub max_depth: usize,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            idle_ttl: Duration::from_hours(24),
            evict_after: Duration::from_mins(10),
            lock_timeout: Duration::from_mins(1),
            hook_timeout: Duration::from_secs(30),
            max_sessions: 100_000,
            max_sessions_per_user: 10_000,
            max_total_bytes: 1024 * MIB,
            max_bytes_per_user: 256 * MIB,
            max_value_bytes: MAX_VALUE_BYTES,
            max_depth: 32,
        }
    }
}

#[derive(Clone, Copy)]
pub(crate) enum Limit {
    Sessions,
    SessionsPerUser,
    TotalBytes,
    BytesPerUser,
}

impl Limits {
    #[cold]
    pub fn reached(&self, limit: Limit) -> Error {
        let (server, account) = ("the server", "this user or conversation");
        let (whose, name, amount) = match limit {
            Limit::Sessions => (server, "max_sessions", self.max_sessions),
            Limit::SessionsPerUser => {
                (account, "max_sessions_per_user", self.max_sessions_per_user)
            }
            Limit::TotalBytes => (server, "max_total_bytes", self.max_total_bytes),
            Limit::BytesPerUser => (account, "max_bytes_per_user", self.max_bytes_per_user),
        };
        let message = match limit {
            Limit::Sessions | Limit::SessionsPerUser => format!(
                "{whose} has reached its limit of {amount} sessions (`{name}`), and none is idle; \
                 end a session or try again later"
            ),
            Limit::TotalBytes | Limit::BytesPerUser => format!(
                "{whose} is past its limit of {amount} stored bytes (`{name}`), so nothing more can \
                 be written; reset some state, end a session or try again later"
            ),
        };
        Error::new(ErrorKind::Full, message)
    }
}
