use std::time::Duration;

use crate::limits::Limits;
use crate::sync::Instant;

/// Microseconds since the registry was made.
pub(super) type Micros = u64;

/// The registry's time, and its limits in the same unit.
pub(super) struct Clock {
    start: Instant,
    pub idle_ttl: Micros,
    pub evict_after: Micros,
    /// How soon the janitor does a chore, and so how late it can notice that a session went idle.
    pub period: Micros,
    /// How far out of place a session may be in the idle order before the janitor refiles it.
    pub slack: Micros,
}

impl Clock {
    pub fn new(limits: &Limits) -> Self {
        let (idle_ttl, evict_after) = (micros(limits.idle_ttl), micros(limits.evict_after));
        let slack = (idle_ttl.min(evict_after) / 16).max(5_000);
        let period = slack.min(1_000_000);
        Self {
            start: Instant::now(),
            idle_ttl,
            evict_after,
            period,
            slack,
        }
    }

    pub fn now(&self) -> Micros {
        micros(Instant::now().saturating_duration_since(self.start))
    }

    /// False while `tokio::time` is paused.
    pub fn is_running() -> bool {
        let first = Instant::now();
        first < Instant::now()
    }
}

fn micros(duration: Duration) -> Micros {
    let seconds = duration.as_secs().saturating_mul(1_000_000);
    seconds.saturating_add(duration.subsec_micros().into())
}
