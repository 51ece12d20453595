//! Eviction. The store enforces an account's limits; the totals are this replica's estimate.

use std::collections::HashSet;

use super::Replica;
use super::layout::Account;
use super::script::{EVICT, Status, millis};
use crate::Error;
use crate::limits::Limit;
use crate::sync::Mutex;

/// The shards and accounts in which a long search has found nothing since the last report. A flood
/// of calls that must be refused does not repeat it.
#[derive(Default)]
pub(super) struct Exhausted(Mutex<HashSet<(usize, String)>>);

impl Exhausted {
    pub fn clear(&self) {
        *self.0.lock() = HashSet::new();
    }
}

impl Replica<'_> {
    /// Evicts one session for a step that was refused with `status`, so that it can be tried again.
    pub(super) async fn make_room(self, status: Status, account: &Account) -> Result<(), Error> {
        let (evicted, limit) = match status {
            Status::AccountFull => (
                self.evict_in(account.shard, &account.name).await?,
                Limit::SessionsPerUser,
            ),
            Status::AccountBytes => (
                self.evict_in(account.shard, &account.name).await?,
                Limit::BytesPerUser,
            ),
            _ => (self.evict_anywhere().await?, Limit::Sessions),
        };
        if evicted {
            Ok(())
        } else {
            Err(self.limits.reached(limit))
        }
    }

    pub(super) fn has_room_for_session(self) -> bool {
        self.totals.population() < self.limits.max_sessions
    }

    pub(super) async fn make_room_for_bytes(self) -> Result<(), Error> {
        while self.totals.bytes() > self.limits.max_total_bytes {
            if !Box::pin(self.evict_anywhere()).await? {
                return Err(self.limits.reached(Limit::TotalBytes));
            }
        }
        Ok(())
    }

    async fn evict_anywhere(self) -> Result<bool, Error> {
        for shard in self.totals.shards_idle_for(self.limits.evict_after) {
            if self.evict_in(shard, "").await? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// An empty `account` stands for the whole shard.
    async fn evict_in(self, shard: usize, account: &str) -> Result<bool, Error> {
        let pool = (shard, account.to_owned());
        if self.exhausted.0.lock().contains(&pool) {
            return Ok(false);
        }
        let mut skipped = None;
        loop {
            let from = skipped.as_deref().unwrap_or("0");
            let args = (millis(self.limits.evict_after), account, from);
            let reply = self.run(&EVICT, shard, args).await?;
            match reply.status {
                Status::More => skipped = reply.texts().next().map(str::to_owned),
                Status::Ok => {
                    self.registry.count_eviction();
                    return Ok(true);
                }
                _ => {
                    if skipped.is_some() {
                        self.exhausted.0.lock().insert(pool);
                    }
                    return Ok(false);
                }
            }
        }
    }
}
