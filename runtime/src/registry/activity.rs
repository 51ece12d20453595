//! When a session was last used.

use std::sync::Arc;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};

use super::clock::Micros;
use super::{Chore, Life};
use crate::sync::AtomicU64;

pub(super) struct Activity(AtomicU64);

impl Activity {
    pub fn new(now: Micros) -> Self {
        Self(AtomicU64::new(now))
    }

    #[inline]
    pub fn last_used(&self) -> Micros {
        self.0.load(SeqCst)
    }

    #[inline]
    pub fn idle_for(&self, now: Micros) -> Micros {
        now.saturating_sub(self.last_used())
    }

    #[inline]
    pub fn mark_used(&self, now: Micros) {
        if self.last_used() < now {
            self.0.fetch_max(now, SeqCst);
        }
    }
}

impl Life {
    #[inline]
    pub(super) fn is_misfiled(&self, last_used: Micros) -> bool {
        last_used.saturating_sub(self.filed_at.load(Relaxed)) >= self.registry.clock.slack
    }

    /// Restarts the idle time.
    #[inline]
    pub(crate) fn touch(self: &Arc<Self>) {
        self.touch_at(self.registry.clock.now());
    }

    /// The same, but false if the session is due to expire: a look-up must not revive it.
    #[inline]
    pub(super) fn touch_unless_expired(self: &Arc<Self>) -> bool {
        let clock = &self.registry.clock;
        let now = clock.now();
        let is_alive = self.activity.idle_for(now) < clock.idle_ttl;
        if is_alive {
            self.touch_at(now);
        }
        is_alive
    }

    #[inline]
    fn touch_at(self: &Arc<Self>, now: Micros) {
        self.activity.mark_used(now);
        if self.is_misfiled(now) && !self.refile_queued.swap(true, SeqCst) {
            self.registry.assign(Chore::Refile(Arc::downgrade(self)));
        }
        self.registry.revive();
    }
}
