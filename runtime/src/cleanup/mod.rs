//! What happens to values after their generation ends.

mod dropped;
mod job;
mod order;
mod queue;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};

pub use dropped::{DropReason, Dropped};
pub(crate) use job::Hook;
pub(crate) use order::HooksBelow;
pub(crate) use queue::HookQueue;

use self::job::{Job, Stage};
use self::order::HoldBack;
use self::queue::Done;
use crate::field::Tag;
use crate::registry::Generation;
use crate::slot::{Entry, Slot, Snapshot};
use crate::sync::{self, fence};

/// The generations that one step under the ledger ended, children first.
#[derive(Default)]
pub(crate) struct Ended {
    pub generations: Vec<Arc<Generation>>,
    /// Stands in for their hooks until those are queued.
    holding_back: Vec<HoldBack>,
}

impl Ended {
    pub(crate) fn hold_back_ancestors(&mut self, top: &Arc<Generation>) {
        if top.ancestors().next().is_some() {
            self.holding_back.push(HoldBack::ancestors_of(top));
        }
    }

    /// Cancels their calls and disposes of their values. Runs user code, so hold no lock.
    pub(crate) fn clean_up(self) -> Cleanup {
        if self.generations.is_empty() {
            return Cleanup::default();
        }
        // A call that adds a slot, lets go of one or starts to wait then checks that it is live.
        // With a fence on both sides, either it sees the end or this sees what it did.
        fence(SeqCst);
        let mut disposal = Disposal::default();
        for generation in &self.generations {
            let reason = generation
                .end_reason()
                .expect("it was marked before it was listed");
            tracing::debug!(key = %generation.key(), ?reason, "generation ended");
            if let Some(extras) = generation.existing_extras() {
                extras.keyring.clear();
                extras.ended.notify_waiters();
            }
            for slot in generation.slots.in_use() {
                disposal.empty(generation, slot, slot.tag(), reason);
            }
        }
        let mut cleanup = disposal.start();
        drop(self.holding_back);
        cleanup.above_hooks = self.generations;
        cleanup
            .above_hooks
            .retain(|generation| HooksBelow::any(generation));
        cleanup
    }
}

/// Gathers values, so that all their hooks are known before the first one starts.
#[derive(Default)]
pub(crate) struct Disposal {
    jobs: Vec<Job>,
}

impl Disposal {
    /// Disposes of the value that `slot` has under `tag`: now, or once its holder lets go.
    pub(crate) fn empty(
        &mut self,
        owner: &Arc<Generation>,
        slot: &Slot,
        tag: Tag,
        reason: DropReason,
    ) {
        match owner.try_lock_first(slot) {
            Some(lock) => {
                if let Some(entry) = lock.vacate(tag) {
                    self.add(owner, entry, reason);
                }
            }
            // The holder of a stale value with no hook drops it itself.
            None if !tag.has_hook() && !owner.is_live() => {}
            None => self.jobs.push(Job::new(owner, reason, Stage::Held(tag))),
        }
    }

    pub(crate) fn add(&mut self, owner: &Arc<Generation>, entry: Entry, reason: DropReason) {
        if entry.value().field().tag.has_hook() {
            self.jobs.push(Job::new(owner, reason, Stage::Taken(entry)));
        } else {
            discard_snapshot(owner, entry.into_snapshot());
        }
    }

    /// Queues the hooks. They run whether or not anyone waits.
    pub(crate) fn start(self) -> Cleanup {
        let Some(first) = self.jobs.first() else {
            return Cleanup::default();
        };
        let owner = Arc::clone(&first.owner);
        let done = owner.registry().hooks.submit(owner.registry(), self.jobs);
        Cleanup {
            own_hooks: Some((owner, done)),
            above_hooks: Vec::new(),
        }
    }
}

/// Hooks that a life-cycle call can wait for.
#[derive(Default)]
pub(crate) struct Cleanup {
    own_hooks: Option<(Arc<Generation>, Done)>,
    /// Generations whose children ended earlier, and whose children's hooks are still running.
    above_hooks: Vec<Arc<Generation>>,
}

impl Cleanup {
    /// Waits until each hook has returned or been abandoned.
    #[cfg(feature = "valkey")]
    pub(crate) async fn run_to_the_end(self) {
        if let Some((_, done)) = self.own_hooks {
            done.wait().await;
        }
    }

    /// Waits at most `hook_timeout` in all.
    pub(crate) async fn finished(self) {
        sync::consume_budget().await;
        let any = self
            .own_hooks
            .as_ref()
            .map(|(owner, _)| owner)
            .or(self.above_hooks.first());
        let Some(limit) = any.map(|owner| owner.registry().limits.hook_timeout) else {
            return;
        };
        Box::pin(wait_for_hooks(limit, async move {
            if let Some((_, done)) = self.own_hooks {
                done.wait().await;
            }
            for generation in &self.above_hooks {
                HooksBelow::finished(generation).await;
            }
        }))
        .await;
    }
}

pub(crate) async fn wait_for_hooks(limit: std::time::Duration, finished: impl Future<Output = ()>) {
    // A hook that calls back in could be waiting for itself.
    if !job::is_inside_hook() {
        _ = sync::timeout(limit, finished).await;
    }
}

/// Drops user data. A destructor that panics must not stop the clean-up around it.
pub(crate) fn discard<T>(owner: &Generation, value: T) {
    if catch_unwind(AssertUnwindSafe(|| drop(value))).is_err() {
        report_failure(owner, "a destructor", "panicked");
    }
}

/// [`discard`] for a committed value, which may be nested too deep for an ordinary stack.
#[inline]
pub(crate) fn discard_snapshot(owner: &Generation, snapshot: Snapshot) {
    if snapshot.is_too_deep() {
        with_deep_stack(|| discard(owner, snapshot));
    } else {
        discard(owner, snapshot);
    }
}

/// For dropping a value that is nested past the depth limit, which recurses as deep as it goes.
pub(crate) fn with_deep_stack(drop_it: impl FnOnce() + Send) {
    // Address space only: a page takes memory once it is touched.
    let roomy = std::thread::Builder::new().stack_size(512 << 20);
    std::thread::scope(|scope| _ = roomy.spawn_scoped(scope, drop_it));
}

pub(crate) fn report_failure(owner: &Generation, subject: impl std::fmt::Display, how: &str) {
    owner.registry().counters.failed_hooks.fetch_add(1, Relaxed);
    tracing::error!(key = %owner.key(), "{subject} {how}");
}
