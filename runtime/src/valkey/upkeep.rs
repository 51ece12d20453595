//! A replica's background work. Correctness never waits for it; expiry and cancellation do.

use std::collections::HashSet;
use std::sync::atomic::{AtomicU8, Ordering::Relaxed};
use std::sync::{Arc, Weak};
use std::time::Duration;

use futures_util::future::{join_all, join4};
use redis::aio::PubSub;
use tokio::sync::{Semaphore, watch};
use tokio::task::AbortHandle;

use super::layout::{Account, SHARDS, Token};
use super::news::listen;
use super::script::{BEAT, REAP, Status, millis};
use super::{OwnedReplica, Replica};
use crate::Error;
use crate::cleanup::wait_for_hooks;
use crate::registry::{Generation, Registry};
use crate::sync::{self, Instant, Mutex};

/// The most mirrors in one report.
const BATCH: usize = 256;
/// A handle protects its session from eviction for this many missed reports.
const BEATS_OF_GRACE: u32 = 4;
/// A mirror that is idle and has no handle has nothing new to tell, and is in one report of this many.
const QUIET_TURNS: u128 = 16;
/// For each shard, how many accounts with old hook jobs are looked at again: by the background task,
/// which must stay cheap when nobody can run them, and on request.
const FEW_REVISITS: usize = 4;
const MANY_REVISITS: usize = 256;
/// How many accounts' hooks the reaping runs at once.
const HOOK_RUNNERS: usize = 256;

pub(super) struct Upkeep {
    task: Mutex<Option<AbortHandle>>,
    /// Each errand holds a receiver.
    errands: watch::Sender<()>,
    accounts_with_hooks: Mutex<HashSet<Account>>,
    hook_runners: Semaphore,
    beats: AtomicU8,
}

impl Default for Upkeep {
    fn default() -> Self {
        Self {
            task: Mutex::default(),
            errands: watch::Sender::default(),
            accounts_with_hooks: Mutex::default(),
            hook_runners: Semaphore::new(HOOK_RUNNERS),
            beats: AtomicU8::new(0),
        }
    }
}

impl Drop for Upkeep {
    fn drop(&mut self) {
        self.task.lock().take().inspect(AbortHandle::abort);
    }
}

impl Replica<'_> {
    /// Subscribes before the first session is opened, and learns the totals.
    pub(super) async fn start(self) -> Result<(), Error> {
        let news = self.connection.subscribe(&self.layout.channel, 0).await;
        self.reap(FEW_REVISITS).await?;
        *self.upkeep.task.lock() = Some(self.spawn_upkeep(news));
        Ok(())
    }

    /// For when the runtime that had the task was dropped.
    pub(super) fn resume_upkeep(self) {
        if let Some(task) = self
            .upkeep
            .task
            .lock()
            .as_mut()
            .filter(|task| task.is_finished())
        {
            *task = self.spawn_upkeep(None);
        }
    }

    fn spawn_upkeep(self, news: Option<PubSub>) -> AbortHandle {
        let (registry, timing) = (Arc::downgrade(self.registry), &self.timing);
        let (lease, beat, reap) = (timing.lease, timing.beat, timing.reap);
        let work = async move {
            let leases = every(&registry, lease / 3, async |it| {
                it.get().renew_leases().await;
            });
            let beats = every(&registry, beat, async |it| it.get().beat_in_turns().await);
            let reaping = every(&registry, reap, async |it| {
                _ = it.get().reap(FEW_REVISITS).await;
            });
            join4(leases, beats, reaping, listen(&registry, news)).await;
        };
        tokio::spawn(work).abort_handle()
    }

    /// Work that `sweep` and `shutdown` wait for.
    pub(super) fn in_background(self, errand: impl Future<Output = ()> + Send + 'static) {
        sync::spawn(self.awaited_at_shutdown(errand));
    }

    pub(super) fn awaited_at_shutdown<F: Future<Output = ()>>(
        self,
        errand: F,
    ) -> impl Future<Output = ()> + use<F> {
        let pending = self.upkeep.errands.subscribe();
        async move {
            errand.await;
            drop(pending);
        }
    }

    pub(crate) async fn sweep(self) {
        self.beat(|_| true).await;
        if self.reap(MANY_REVISITS).await.is_ok() {
            _ = self.make_room_for_bytes().await;
        }
        wait_for_hooks(self.limits.hook_timeout, self.upkeep.errands.closed()).await;
    }

    /// Reports the last uses, ends this replica's mirrors and leaves the store as it is.
    pub(crate) async fn detach(self) {
        self.upkeep.task.lock().take().inspect(AbortHandle::abort);
        self.beat(|_| true).await;
        self.registry.close();
        let errands = async {
            self.registry.hooks.drain(self.registry).await;
            self.upkeep.errands.closed().await;
        };
        wait_for_hooks(self.limits.hook_timeout, errands).await;
    }

    async fn beat_in_turns(self) {
        let turn = u128::from(self.upkeep.beats.fetch_add(1, Relaxed)) % QUIET_TURNS;
        let is_due = |mirror: &Generation| {
            mirror.link().token.0 % QUIET_TURNS == turn
                || mirror.has_handle()
                || mirror.idle_for() < self.timing.beat * BEATS_OF_GRACE
        };
        self.beat(is_due).await;
    }

    async fn beat(self, is_due: impl Fn(&Generation) -> bool) {
        let mut by_shard = vec![Vec::new(); SHARDS];
        for mirror in self.mirrors.all().into_iter().filter(|it| is_due(it)) {
            // A child's calls count for its whole tree.
            if mirror.idle_for().is_zero() {
                mirror.life.touch();
            }
            by_shard[mirror.link().place.account.shard].push(mirror);
        }
        let report = |(shard, mirrors): (usize, Vec<Arc<Generation>>)| async move {
            for batch in mirrors.chunks(BATCH) {
                self.report(shard, batch).await?;
            }
            Ok::<_, Error>(())
        };
        join_all(by_shard.into_iter().enumerate().map(report)).await;
        self.exhausted.clear();
    }

    async fn report(self, shard: usize, mirrors: &[Arc<Generation>]) -> Result<(), Error> {
        let reported = Instant::now();
        let state = |mirror: &Arc<Generation>| {
            let idle = mirror.idle_for();
            // A handle that lasts for one call must not shield its session until the next report.
            let is_held = idle >= self.limits.evict_after / 4 && mirror.has_handle();
            (mirror.link().token.to_string(), millis(idle), is_held)
        };
        let states: Vec<_> = mirrors.iter().map(state).collect();
        let args = (
            millis(self.limits.idle_ttl),
            millis(self.timing.beat * BEATS_OF_GRACE),
            &states,
        );
        let reply = self.run(&BEAT, shard, args).await?;
        for gone in reply
            .texts()
            .filter_map(|token| self.mirrors.find(Token::parse(token)?))
        {
            self.catch_up(&gone).await;
        }
        for (mirror, (_, _, is_held)) in mirrors.iter().zip(states) {
            if !is_held && mirror.parent().is_none() && !mirror.life.is_user() {
                self.registry.shed_mirror(mirror, reported.elapsed());
            }
        }
        Ok(())
    }

    async fn reap(self, revisits: usize) -> Result<(), Error> {
        let has_more = |shard| async move {
            let args = (millis(self.limits.idle_ttl), revisits);
            let reply = self.run(&REAP, shard, args).await?;
            for account in reply.texts() {
                self.see_to_hooks(Account::named(account.to_owned()));
            }
            Ok::<_, Error>(reply.status == Status::More)
        };
        let mut outcome = Ok(());
        let first_batches = join_all((0..SHARDS).map(has_more)).await;
        // A backlog goes one batch at a time, so that calls get in between.
        for (shard, mut more) in first_batches.into_iter().enumerate() {
            while let Ok(true) = more {
                more = has_more(shard).await;
            }
            outcome = outcome.and(more.map(drop));
        }
        outcome
    }

    fn see_to_hooks(self, account: Account) {
        /// Lets the next reaping take the account up again.
        struct Turn(OwnedReplica, Account);

        impl Drop for Turn {
            fn drop(&mut self) {
                self.0
                    .get()
                    .upkeep
                    .accounts_with_hooks
                    .lock()
                    .remove(&self.1);
            }
        }

        if self
            .upkeep
            .accounts_with_hooks
            .lock()
            .insert(account.clone())
        {
            let turn = Turn(self.owned(), account);
            self.in_background(async move {
                let Turn(replica, account) = &turn;
                let replica = replica.get();
                let _runner = replica.store.upkeep.hook_runners.acquire().await;
                replica.run_hooks(account, u64::MAX).await;
            });
        }
    }
}

pub(super) fn still_needed(registry: &Weak<Registry>) -> Option<OwnedReplica> {
    registry
        .upgrade()
        .filter(|registry| !registry.is_finished())
        .map(OwnedReplica)
}

async fn every<F>(registry: &Weak<Registry>, period: Duration, work: impl Fn(OwnedReplica) -> F)
where
    F: Future<Output = ()>,
{
    loop {
        tokio::time::sleep(period).await;
        let Some(replica) = still_needed(registry) else {
            return;
        };
        work(replica).await;
    }
}
