pub(super) use super::stopwatch::Micros;
use super::stopwatch::{Stopwatch, micros};
use crate::limits::Limits;

/// The registry's time, and its limits in the same unit.
pub(super) struct Clock {
    stopwatch: Stopwatch,
    pub idle_ttl: Micros,
    pub evict_after: Micros,
    /// How soon the janitor does a chore.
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
            stopwatch: Stopwatch::start(),
            idle_ttl,
            evict_after,
            period,
            slack,
        }
    }

    #[inline]
    pub fn now(&self) -> Micros {
        self.stopwatch.now()
    }
}
