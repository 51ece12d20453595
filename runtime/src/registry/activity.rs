//! When a session was last used.
//!
//! Reading the clock costs more than the rest of a call. So a session that is called many times in
//! a row is marked *hot*, which stands for "just now", until the janitor next writes the time in.
//! That can make it expire one period late, never early.

use std::sync::Arc;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};

use super::clock::{Clock, Micros};
use super::{Chore, Life};
use crate::sync::AtomicU64;

const HOT: u64 = u64::MAX;
const STREAK_BITS: u32 = 4;
/// How many uses, each within a period of the last, make a session hot.
const HOT_STREAK: u64 = (1 << STREAK_BITS) - 1;

/// [`HOT`], or a time above a streak.
pub(super) struct Activity(AtomicU64);

impl Activity {
    pub fn new(now: Micros) -> Self {
        Self(AtomicU64::new(now << STREAK_BITS))
    }

    pub fn last_used(&self, now: Micros) -> Micros {
        match self.0.load(SeqCst) {
            HOT => now,
            stamp => stamp >> STREAK_BITS,
        }
    }

    pub fn idle_for(&self, now: Micros) -> Micros {
        now.saturating_sub(self.last_used(now))
    }

    pub fn mark_used(&self, now: Micros) {
        self.0.fetch_max(now << STREAK_BITS, SeqCst);
    }

    /// Gives a hot session a real time, one use short of being hot again.
    pub fn cool(&self, now: Micros) {
        let cooled = now << STREAK_BITS | (HOT_STREAK - 1);
        _ = self.0.compare_exchange(HOT, cooled, SeqCst, SeqCst);
    }
}

impl Life {
    #[inline]
    pub(crate) fn is_hot(&self) -> bool {
        self.activity.0.load(Relaxed) == HOT
    }

    pub(super) fn is_misfiled(&self, last_used: Micros) -> bool {
        last_used.saturating_sub(self.filed_at.load(Relaxed)) >= self.registry.clock.slack
    }

    /// Restarts the idle time.
    #[inline]
    pub(crate) fn touch(self: &Arc<Self>) {
        if !self.is_hot() {
            self.touch_unless_idle_for(Micros::MAX);
        }
    }

    /// The same, but false if the session is due to expire: a look-up must not revive it.
    #[inline]
    pub(super) fn touch_unless_expired(self: &Arc<Self>) -> bool {
        self.is_hot() || self.touch_unless_idle_for(self.registry.clock.idle_ttl)
    }

    fn touch_unless_idle_for(self: &Arc<Self>, limit: Micros) -> bool {
        let (clock, activity) = (&self.registry.clock, &self.activity);
        let now = clock.now();
        let idle = activity.idle_for(now);
        if idle >= limit {
            return false;
        }
        let streak = if idle < clock.period {
            HOT_STREAK.min((activity.0.load(Relaxed) & HOT_STREAK) + 1)
        } else {
            0
        };
        // Paused time jumps, and would leave the janitor no chance to write the right time in.
        let hot = streak == HOT_STREAK && Clock::is_running();
        activity.0.fetch_max(
            if hot {
                HOT
            } else {
                now << STREAK_BITS | streak
            },
            SeqCst,
        );

        if (hot || self.is_misfiled(now)) && !self.refile_queued.swap(true, SeqCst) {
            self.registry.assign(Chore::Refile(Arc::downgrade(self)));
        }
        self.registry.revive();
        true
    }
}
