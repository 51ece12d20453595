//! Ending the sessions that nobody is using: expiry and eviction.

use std::sync::Arc;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};

use super::clock::Micros;
use super::ledger::{Account, Ledger};
use super::{Generation, Life, Registry};
use crate::DropReason;
use crate::cleanup::Ended;

/// After this many, a search settles for any session that has been idle for long enough.
const MAX_REFILES: usize = 64;

/// Where eviction may look for a victim.
#[derive(Clone, Copy)]
pub(super) enum Pool<'a> {
    All,
    /// One user's sessions. An anonymous tree has nothing to give up.
    Of(&'a Life),
}

impl Ledger {
    /// Ends a root or a user that has been idle for the whole TTL.
    pub fn expire_if_due(
        &mut self,
        generation: &Arc<Generation>,
        now: Micros,
        ended: &mut Ended,
    ) -> bool {
        let life = &generation.life;
        let is_due = || life.activity.idle_for(now) >= life.registry.clock.idle_ttl;
        if !is_due() || (life.is_user() && life.session_count() != 0) {
            return false;
        }
        // A call stamps the time before it lets go of its values, hence the second look.
        let expired = generation
            .close_if(|tree| !tree.iter().any(Generation::has_call_in_flight) && is_due());
        if expired {
            self.end(generation, DropReason::Expired, ended);
        }
        expired
    }

    /// Expires or refiles the first life in the order. False if its time has not come.
    pub fn expire_first(&mut self, registry: &Registry, now: Micros, ended: &mut Ended) -> bool {
        let ttl = registry.clock.idle_ttl;
        let first = self
            .order
            .first()
            .filter(|first| now.saturating_sub(first.at) >= ttl);
        let Some(first) = first.and_then(|first| self.current(&first.life)) else {
            return false;
        };
        if !self.expire_if_due(&first, now, ended) {
            let activity = &first.life.activity;
            let in_flight = activity.idle_for(now) >= ttl;
            self.refile(
                &first.life,
                if in_flight { now } else { activity.last_used() },
                false,
            );
        }
        true
    }

    /// Evicts the least recently used life that has been idle for long enough and has no handle.
    pub fn evict(&mut self, registry: &Registry, pool: Pool<'_>, ended: &mut Ended) -> bool {
        let clock = &registry.clock;
        let now = clock.now();
        // What is due to expire gives way even if it has a handle.
        let before = ended.generations.len();
        while matches!(pool, Pool::All) && self.expire_first(registry, now, ended) {
            if ended.generations.len() > before {
                return true;
            }
        }
        let Some(victim) = self.close_unheld(pool, now, clock.evict_after) else {
            return false;
        };
        self.end(&victim, DropReason::Evicted, ended);
        registry.count_eviction();
        true
    }

    pub fn end_unreachable(&mut self, registry: &Registry, ended: &mut Ended) {
        while let Some(victim) = self.close_unheld(Pool::All, registry.clock.now(), 0) {
            self.end(&victim, DropReason::Shutdown, ended);
        }
    }

    fn close_unheld(
        &mut self,
        pool: Pool<'_>,
        now: Micros,
        min_idle: Micros,
    ) -> Option<Arc<Generation>> {
        let mut refiled = 0;
        loop {
            let order = match pool {
                Pool::All => &self.order,
                Pool::Of(life) => {
                    let is_its_own =
                        |it: &&Account| std::ptr::eq(&raw const *it.generation.life, life);
                    &self.users.get(&*life.id).filter(is_its_own)?.roots
                }
            };
            let first = order
                .first_candidate()
                .filter(|it| now.saturating_sub(it.at) >= min_idle)?;
            let (filed_at, candidate) = (first.at, self.current(&first.life)?);
            let life = &candidate.life;
            let last_used = life.activity.last_used();
            let will_do = refiled >= MAX_REFILES && now.saturating_sub(last_used) >= min_idle;
            if last_used > filed_at && !will_do {
                refiled += 1;
                self.refile(life, last_used, false);
                continue;
            }
            // Parked first, so that a handle released after the check below sees the flag.
            life.parked.store(true, SeqCst);
            if candidate.close_if(|_| {
                !has_live_handle(&candidate) && life.activity.last_used() <= last_used
            }) {
                return Some(candidate);
            }
            self.refile(
                life,
                last_used.max(filed_at),
                life.activity.last_used() <= last_used,
            );
        }
    }
}

impl Registry {
    #[cold]
    pub(super) fn unpark(&self, life: &Arc<Life>) {
        self.change(|ledger, _| ledger.refile(life, life.filed_at.load(Relaxed), false));
    }
}

pub(super) fn has_live_handle(root: &Generation) -> bool {
    root.run_handles.load(SeqCst) != 0
        || root.life.session_handles.load(SeqCst) != 0
        || root.has_children()
}
