//! Counting bytes, and refusing writers once a limit is crossed.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use super::reaping::Pool;
use super::{Chore, Generation, Life, Registry};
use crate::Error;
use crate::limits::Limit;

impl Generation {
    pub(super) fn count_value_added(&self) {
        self.registry().counters.values.fetch_add(1, Relaxed);
    }

    pub(super) fn count_value_removed(&self, bytes: usize) {
        self.registry().counters.values.fetch_sub(1, Relaxed);
        self.recharge(bytes, 0);
    }

    /// Records that one of this generation's values went from `old` bytes to `new`.
    pub(super) fn recharge(&self, old: usize, new: usize) {
        let (registry, account) = (self.registry(), self.life.account());
        let change = new.wrapping_sub(old);
        let crosses = |before: usize, limit| before <= limit && before.wrapping_add(change) > limit;
        let total = registry.counters.bytes.fetch_add(change, Relaxed);
        let own = account.bytes.fetch_add(change, Relaxed);
        if crosses(total, registry.limits.max_total_bytes)
            || crosses(own, registry.limits.max_bytes_per_user)
        {
            registry.assign(Chore::Relieve(Arc::downgrade(account)));
        }
    }

    #[inline]
    pub(crate) fn has_room(&self) -> bool {
        let registry = self.registry();
        !registry.is_over_budget() && !self.life.account().is_over_budget()
    }

    /// Evicts until a write may go ahead.
    pub(crate) fn make_room(&self) -> Result<(), Error> {
        let registry = self.registry();
        let limit = if !registry.relieve_account(self.life.account()) {
            Limit::BytesPerUser
        } else if !registry.relieve_total() {
            Limit::TotalBytes
        } else {
            return Ok(());
        };
        Err(self.refuse(registry.limits.reached(limit)))
    }

    /// How many more bytes fit before a shared limit is crossed.
    #[inline]
    pub(super) fn headroom(&self) -> usize {
        let (registry, account) = (self.registry(), self.life.account());
        let limits = &registry.limits;
        let total = limits
            .max_total_bytes
            .saturating_sub(registry.counters.bytes.load(Relaxed));
        total.min(
            limits
                .max_bytes_per_user
                .saturating_sub(account.bytes.load(Relaxed)),
        )
    }
}

impl Life {
    #[inline]
    fn is_over_budget(&self) -> bool {
        self.bytes.load(Relaxed) > self.registry.limits.max_bytes_per_user
    }
}

impl Registry {
    #[inline]
    fn is_over_budget(&self) -> bool {
        self.counters.bytes.load(Relaxed) > self.limits.max_total_bytes
    }

    pub(super) fn relieve_account(&self, account: &Life) -> bool {
        self.evict_while(Pool::Of(account), || account.is_over_budget())
    }

    pub(super) fn relieve_total(&self) -> bool {
        self.evict_while(Pool::All, || self.is_over_budget())
    }

    /// One victim at a time, since its bytes count until it is cleaned up. False if they run out.
    fn evict_while(&self, pool: Pool<'_>, is_over: impl Fn() -> bool) -> bool {
        while is_over() {
            if !self
                .change(|ledger, ended| ledger.evict(self, pool, ended))
                .0
            {
                return !is_over();
            }
        }
        true
    }
}
