//! The store's size, as this replica last heard it from each shard.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::{Duration, Instant};

use redis::Value;

use super::Store;
use super::layout::SHARDS;
use crate::Stats;
use crate::sync::Mutex;

/// An answer this much older than the last is not late: the server's clock has moved back.
const CLOCK_STEP_MICROS: u64 = 5_000_000;

pub(super) struct Totals {
    shards: Mutex<[Option<ShardTotals>; SHARDS]>,
    /// Apart, because every writer reads it.
    bytes: AtomicUsize,
}

#[derive(Clone, Copy)]
pub(super) struct ShardTotals {
    sessions: usize,
    users: usize,
    idle_users: usize,
    values: usize,
    bytes: usize,
    jobs: u64,
    last_job: u64,
    longest_idle: Option<Duration>,
    server_micros: u64,
    heard: Instant,
}

impl ShardTotals {
    pub fn parse(numbers: Vec<Value>) -> Option<Self> {
        let number = |value| redis::from_redis_value::<u64>(value).ok();
        let [
            sessions,
            users,
            idle_users,
            values,
            bytes,
            jobs,
            last_job,
            oldest,
            server_micros,
        ] = <[Value; 9]>::try_from(numbers).ok()?.map(number);
        let size = |count: Option<u64>| usize::try_from(count.unwrap_or(0)).unwrap_or(usize::MAX);
        let server_micros = server_micros?;
        Some(Self {
            sessions: size(sessions),
            users: size(users),
            idle_users: size(idle_users),
            values: size(values),
            bytes: size(bytes),
            jobs: jobs.unwrap_or(0),
            last_job: last_job.unwrap_or(0),
            longest_idle: oldest
                .map(|at| Duration::from_micros(server_micros.saturating_sub(at * 1000))),
            server_micros,
            heard: Instant::now(),
        })
    }

    pub fn last_job(self) -> Option<u64> {
        (self.jobs != 0).then_some(self.last_job)
    }
}

impl Default for Totals {
    fn default() -> Self {
        Self {
            shards: Mutex::new([None; SHARDS]),
            bytes: AtomicUsize::new(0),
        }
    }
}

impl Totals {
    pub fn update(&self, shard: usize, new: ShardTotals) {
        let known = &mut self.shards.lock()[shard];
        let lateness = known.map_or(0, |known| {
            known.server_micros.saturating_sub(new.server_micros)
        });
        if lateness == 0 || lateness > CLOCK_STEP_MICROS {
            let before = known.replace(new).map_or(0, |known| known.bytes);
            self.bytes
                .fetch_add(new.bytes.wrapping_sub(before), Relaxed);
        }
    }

    pub fn update_bytes(&self, shard: usize, bytes: usize) {
        if let Some(known) = &mut self.shards.lock()[shard] {
            let before = std::mem::replace(&mut known.bytes, bytes);
            self.bytes.fetch_add(bytes.wrapping_sub(before), Relaxed);
        }
    }

    pub fn bytes(&self) -> usize {
        self.bytes.load(Relaxed)
    }

    /// What `max_sessions` limits.
    pub fn population(&self) -> usize {
        self.sum(|shard| shard.sessions + shard.idle_users)
    }

    fn sum(&self, part: impl Fn(&ShardTotals) -> usize) -> usize {
        self.shards.lock().iter().flatten().map(part).sum()
    }

    /// The shards that may have something idle for `min_idle`, the longest idle first.
    pub fn shards_idle_for(&self, min_idle: Duration) -> Vec<usize> {
        let idle = |(index, shard): (usize, &Option<ShardTotals>)| {
            let shard = shard.as_ref()?;
            Some((shard.longest_idle? + shard.heard.elapsed(), index)).filter(|it| it.0 >= min_idle)
        };
        let mut shards: Vec<_> = self
            .shards
            .lock()
            .iter()
            .enumerate()
            .filter_map(idle)
            .collect();
        shards.sort_unstable();
        shards.into_iter().rev().map(|(_, index)| index).collect()
    }
}

impl Store {
    /// Turns the mirror's figures into the store's. Only `local` values are in both.
    pub(crate) fn add_to(&self, stats: &mut Stats) {
        stats.sessions = self.totals.sum(|shard| shard.sessions);
        stats.users = self.totals.sum(|shard| shard.users);
        stats.values += self.totals.sum(|shard| shard.values);
        stats.bytes += self.totals.bytes();
    }
}
