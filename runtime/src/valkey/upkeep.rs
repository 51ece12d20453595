//! A replica's background work. Correctness never waits for it; expiry and cancellation do.

use std::collections::HashSet;
use std::sync::{Arc, Weak};
use std::time::Duration;

use futures_util::StreamExt;
use futures_util::future::{join_all, join4};
use redis::aio::PubSub;
use tokio::sync::watch;
use tokio::task::AbortHandle;

use super::layout::{Account, SHARDS, Token};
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

#[derive(Default)]
pub(super) struct Upkeep {
    task: Mutex<Option<AbortHandle>>,
    /// Each errand holds a receiver.
    errands: watch::Sender<()>,
    accounts_with_hooks: Mutex<HashSet<Account>>,
}

impl Drop for Upkeep {
    fn drop(&mut self) {
        self.task.lock().take().inspect(AbortHandle::abort);
    }
}

impl Replica<'_> {
    /// Subscribes before the first session is opened, and learns the totals.
    pub(super) async fn start(self) -> Result<(), Error> {
        let news = self.connection.subscribe(&self.layout.channel).await;
        self.reap().await?;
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
            let beats = every(&registry, beat, async |it| it.get().beat().await);
            let reaping = every(&registry, reap, async |it| _ = it.get().reap().await);
            join4(leases, beats, reaping, listen(&registry, news)).await;
        };
        tokio::spawn(work).abort_handle()
    }

    /// Work that `sweep` and `shutdown` wait for.
    pub(super) fn in_background(self, errand: impl Future<Output = ()> + Send + 'static) {
        let pending = self.upkeep.errands.subscribe();
        sync::spawn(async move {
            errand.await;
            drop(pending);
        });
    }

    pub(crate) async fn sweep(self) {
        self.beat().await;
        if self.reap().await.is_ok() {
            _ = self.make_room_for_bytes().await;
        }
        wait_for_hooks(self.limits.hook_timeout, self.upkeep.errands.closed()).await;
    }

    /// Reports the last uses, ends this replica's mirrors and leaves the store as it is.
    pub(crate) async fn detach(self) {
        self.upkeep.task.lock().take().inspect(AbortHandle::abort);
        self.beat().await;
        self.registry.close();
        let errands = async {
            self.registry.hooks.drain(self.registry).await;
            self.upkeep.errands.closed().await;
        };
        wait_for_hooks(self.limits.hook_timeout, errands).await;
    }

    async fn beat(self) {
        let mut by_shard = vec![Vec::new(); SHARDS];
        for mirror in self.mirrors.all() {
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

    async fn reap(self) -> Result<(), Error> {
        let reap_shard = |shard| async move {
            loop {
                let reply = self.run(&REAP, shard, millis(self.limits.idle_ttl)).await?;
                for account in reply.texts() {
                    self.see_to_hooks(Account::named(account.to_owned()));
                }
                if reply.status != Status::More {
                    return Ok(());
                }
            }
        };
        join_all((0..SHARDS).map(reap_shard))
            .await
            .into_iter()
            .collect()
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
            self.in_background(async move { turn.0.get().run_hooks(&turn.1, u64::MAX).await });
        }
    }
}

fn still_needed(registry: &Weak<Registry>) -> Option<OwnedReplica> {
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

/// Applies the other replicas' news.
async fn listen(registry: &Weak<Registry>, mut news: Option<PubSub>) -> Option<()> {
    loop {
        if let Some(news) = news {
            let mut messages = news.into_on_message();
            while let Some(message) = messages.next().await {
                let replica = still_needed(registry)?;
                if let Ok(text) = str::from_utf8(message.get_payload_bytes())
                    && let Some((sender, news)) = text.split_once(' ')
                    && sender != replica.get().id
                {
                    replica.get().hear(news);
                }
            }
        }
        tokio::time::sleep(Duration::from_secs(1)).await;
        let replica = still_needed(registry)?;
        let replica = replica.get();
        news = replica.connection.subscribe(&replica.layout.channel).await;
    }
}
