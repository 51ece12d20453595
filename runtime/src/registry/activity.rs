//! When a session was last used, and whether it is in use now.
//!
//! Reading the clock costs more than the rest of a call. So a session that is called many times in
//! a row is marked *hot*, which stands for "just now", until the janitor next writes the time in.
//! That can make it expire one period late, never early.

use std::sync::Arc;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};

use super::clock::{Clock, Micros};
use super::{Chore, Life};
use crate::sync::{AtomicBool, AtomicU32, AtomicU64};

const HOT: u64 = u64::MAX;
const STREAK_BITS: u32 = 4;
/// How many uses, each within a period of the last, make a session hot.
const HOT_STREAK: u64 = (1 << STREAK_BITS) - 1;
const CLOSING: u32 = 1 << 31;

pub(super) struct Activity {
    /// [`HOT`], or a time above a streak.
    stamp: AtomicU64,
    /// The number of [`InFlight`] guards, and [`CLOSING`].
    calls: AtomicU32,
    /// The janitor has a [`Chore::Refile`] for this session.
    queued: AtomicBool,
}

impl Activity {
    pub fn new(now: Micros) -> Self {
        Self {
            stamp: AtomicU64::new(now << STREAK_BITS),
            calls: AtomicU32::new(0),
            queued: AtomicBool::new(false),
        }
    }

    pub fn last_used(&self, now: Micros) -> Micros {
        match self.stamp.load(SeqCst) {
            HOT => now,
            stamp => stamp >> STREAK_BITS,
        }
    }

    pub fn idle_for(&self, now: Micros) -> Micros {
        now.saturating_sub(self.last_used(now))
    }

    pub fn mark_used(&self, now: Micros) {
        self.stamp.fetch_max(now << STREAK_BITS, SeqCst);
    }

    /// Gives a hot session a real time, one use short of being hot again.
    pub fn cool(&self, now: Micros) {
        self.queued.store(false, SeqCst);
        let cooled = now << STREAK_BITS | (HOT_STREAK - 1);
        _ = self.stamp.compare_exchange(HOT, cooled, SeqCst, SeqCst);
    }

    /// Under the ledger: asks `may_close` while no call can start unnoticed. Whoever starts one
    /// meanwhile sees [`Life::is_closing`] and waits on the ledger for the outcome.
    pub fn close_if(&self, may_close: impl FnOnce(bool) -> bool) -> bool {
        let in_flight = self.calls.fetch_or(CLOSING, SeqCst) != 0;
        let closed = may_close(in_flight);
        if !closed {
            self.calls.fetch_and(!CLOSING, SeqCst);
        }
        closed
    }
}

impl Life {
    #[inline]
    pub(crate) fn is_hot(&self) -> bool {
        self.activity.stamp.load(Relaxed) == HOT
    }

    #[inline]
    pub(crate) fn is_closing(&self) -> bool {
        self.activity.calls.load(SeqCst) & CLOSING != 0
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
            HOT_STREAK.min((activity.stamp.load(Relaxed) & HOT_STREAK) + 1)
        } else {
            0
        };
        // Paused time jumps, and would leave the janitor no chance to write the right time in.
        let hot = streak == HOT_STREAK && Clock::is_running();
        activity.stamp.fetch_max(
            if hot {
                HOT
            } else {
                now << STREAK_BITS | streak
            },
            SeqCst,
        );

        let misfiled = now.saturating_sub(self.filed_at.load(Relaxed)) >= clock.period;
        if (hot || misfiled) && !activity.queued.swap(true, SeqCst) {
            self.registry.assign(Chore::Refile(Arc::downgrade(self)));
        }
        self.registry.revive();
        true
    }
}

/// Keeps a session from expiring. A call that holds one of the session's values needs none: the
/// lock on that value says the same.
pub(crate) struct InFlight<'a>(&'a Arc<Life>);

impl<'a> InFlight<'a> {
    /// Check that the generation is live after this, not before.
    pub(crate) fn new(life: &'a Arc<Life>) -> Self {
        if life.activity.calls.fetch_add(1, SeqCst) & CLOSING != 0 {
            drop(life.registry.ledger.lock());
        }
        Self(life)
    }
}

impl Drop for InFlight<'_> {
    fn drop(&mut self) {
        self.0.touch();
        self.0.activity.calls.fetch_sub(1, SeqCst);
    }
}
