//! The background task: it counts bytes, expires and evicts, so that callers rarely have to.

use std::collections::VecDeque;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::{Arc, Weak};
use std::time::Duration;

use super::ledger::Phase;
use super::{Generation, Life, Registry};
use crate::field::Tag;
use crate::sync::{self, AtomicBool, Mutex, Notify};

/// How many sessions are handled before the ledger and the thread are given up.
const BATCH: usize = 32;

#[derive(Default)]
pub(crate) struct Janitor {
    running: AtomicBool,
    wake: Notify,
    chores: Mutex<VecDeque<Chore>>,
}

pub(crate) enum Chore {
    /// The session is far out of place in the idle order.
    Refile(Weak<Life>),
    /// A large value was written and not measured.
    Recount(Weak<Generation>, Tag),
    /// A write for this account crossed a byte limit.
    Relieve(Weak<Life>),
}

impl Chore {
    fn is_moot(&self) -> bool {
        match self {
            Self::Refile(life) | Self::Relieve(life) => life.strong_count() == 0,
            Self::Recount(owner, _) => owner.strong_count() == 0,
        }
    }
}

impl Janitor {
    pub(super) fn wake(&self) {
        self.wake.notify_one();
    }
}

/// Lets the next runtime start a janitor when this one's is dropped.
struct Shift(Arc<Registry>);

impl Drop for Shift {
    fn drop(&mut self) {
        self.0.janitor.running.store(false, SeqCst);
    }
}

impl Registry {
    pub(crate) fn assign(&self, chore: Chore) {
        let mut chores = self.janitor.chores.lock();
        // Callers that never yield starve the janitor, and must not grow the list for ever.
        if chores.len() == chores.capacity() {
            chores.retain(|chore| !chore.is_moot());
            let kept = chores.len();
            chores.reserve(kept);
        }
        chores.push_back(chore);
        let is_first = chores.len() == 1;
        drop(chores);
        if is_first {
            self.janitor.wake();
        }
    }

    /// Starts background work on the current runtime, if it has none or lost the one it had.
    #[inline]
    pub(crate) fn revive(self: &Arc<Self>) {
        if !self.janitor.running.load(SeqCst) {
            self.start_janitor();
        }
        self.hooks.resume(self);
    }

    #[cold]
    fn start_janitor(self: &Arc<Self>) {
        if self.janitor.running.swap(true, SeqCst) {
            return;
        }
        let shift = Shift(Arc::clone(self));
        sync::spawn(async move {
            let (registry, wake) = (&shift.0, &shift.0.janitor.wake);
            while let Some(until_expiry) = registry.until_next_expiry() {
                if sync::timeout(until_expiry, wake.notified()).await.is_ok()
                    && registry.until_next_expiry().is_some()
                {
                    // Let chores gather. Only the registry's end cuts this short.
                    let period = Duration::from_micros(registry.clock.period);
                    _ = sync::timeout(period.min(until_expiry), wake.notified()).await;
                }
                registry.tidy().await;
            }
        });
    }

    /// `None` once there can be nothing more to do.
    fn until_next_expiry(&self) -> Option<Duration> {
        let ledger = self.ledger.lock();
        let idle = match (ledger.phase, ledger.order.first()) {
            (Phase::Closed, _) | (Phase::Orphaned, None) => return None,
            (_, Some(first)) => self.clock.now().saturating_sub(first.at),
            (Phase::Open, None) => 0,
        };
        Some(Duration::from_micros(
            self.clock.idle_ttl.saturating_sub(idle),
        ))
    }

    pub(crate) async fn tidy(&self) {
        self.do_chores().await;
        loop {
            let now = self.clock.now();
            let (more, _) = self
                .change(|ledger, ended| (0..BATCH).all(|_| ledger.expire_first(self, now, ended)));
            if !more {
                break;
            }
            sync::yield_now().await;
        }
        self.relieve_total();
    }

    /// Chores leave the list only as they are done, so a cancelled sweep loses none.
    async fn do_chores(&self) {
        let mut remaining = self.janitor.chores.lock().len();
        while remaining > 0 {
            let batch = {
                let mut chores = self.janitor.chores.lock();
                let count = BATCH.min(chores.len());
                let batch: Vec<_> = chores.drain(..count).collect();
                if chores.is_empty() {
                    chores.shrink_to_fit();
                }
                batch
            };
            remaining = remaining.saturating_sub(BATCH);
            for chore in batch {
                self.do_chore(chore);
            }
            if remaining > 0 {
                sync::yield_now().await;
            }
        }
        if !self.janitor.chores.lock().is_empty() {
            self.janitor.wake();
        }
    }

    fn do_chore(&self, chore: Chore) -> Option<()> {
        match chore {
            Chore::Refile(life) => {
                let life = life.upgrade()?;
                life.refile_queued.store(false, SeqCst);
                let last_used = life.activity.last_used();
                if life.is_misfiled(last_used) {
                    self.change(|ledger, _| ledger.refile(&life, last_used, false));
                }
            }
            Chore::Recount(owner, tag) => owner.upgrade()?.recount(tag),
            Chore::Relieve(account) => _ = self.relieve_account(&*account.upgrade()?),
        }
        Some(())
    }
}
