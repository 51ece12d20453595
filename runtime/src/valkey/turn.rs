//! A place in a generation's queue for the turn, which the store keeps for all replicas.

use std::sync::Arc;
use std::time::Duration;

use tokio::runtime::Handle;

use super::renewal::{Holding, Renewal};
use super::script::{Reply, Status, TURN, malformed, millis};
use super::{OwnedReplica, Replica, pause};
use crate::Error;
use crate::call::wait_at_most;
use crate::queue::Ticket;
use crate::registry::{Generation, TurnPlace};
use crate::sync::Instant;

/// Dropping it gives up the place, after the commits that this replica still owes the account.
pub(crate) struct StoredTurn {
    replica: OwnedReplica,
    runtime: Handle,
    holding: Arc<Holding>,
    renewal: Option<Renewal>,
    may_be_queued: bool,
    /// The same place among this replica's waiters, of whom only the first keeps asking the store.
    place: Option<TurnPlace>,
}

#[derive(PartialEq)]
enum Standing {
    First,
    Behind,
    /// It did not join, since it may not wait.
    Outside,
}

impl Replica<'_> {
    pub(crate) fn stored_turn(self, generation: &Generation) -> StoredTurn {
        StoredTurn {
            replica: self.owned(),
            runtime: Handle::current(),
            holding: Arc::new(Holding::new(self, generation.link().clone())),
            renewal: None,
            may_be_queued: false,
            place: None,
        }
    }
}

impl StoredTurn {
    /// False if others are there and it may not `wait`.
    pub async fn take(&mut self, generation: &Arc<Generation>, wait: bool) -> Result<bool, Error> {
        let joining = generation.link().place.joining.lock();
        let in_order = wait_at_most(generation, TurnPlace::SUBJECT, joining).await?;
        let mut standing = self.ask(generation, wait).await?;
        drop(in_order);
        let reach_front = async {
            let refused_at = Instant::now();
            while standing == Standing::Behind {
                match self.place.as_ref().filter(|place| !place.is_first()) {
                    Some(place) => place.reach_front().await,
                    None => pause(refused_at.elapsed(), Duration::MAX).await,
                }
                standing = self.ask(generation, wait).await?;
            }
            Ok(standing == Standing::First)
        };
        wait_at_most(generation, TurnPlace::SUBJECT, reach_front).await?
    }

    /// Joins the queue if it is not in it. A replica that stalled past its lease goes to the back.
    async fn ask(&mut self, generation: &Arc<Generation>, wait: bool) -> Result<Standing, Error> {
        let (replica, link) = (self.replica.get(), generation.link());
        replica.backlog_flushed(&link.place.account).await;
        self.may_be_queued = true;
        let step = send(replica, &self.holding, if wait { "join" } else { "try" });
        let reply = replica.touching(link, false, step).await?;
        let name = match (reply.status, reply.texts().next()) {
            (Status::Stale, _) => return Err(replica.stale(generation).await),
            (Status::Ok | Status::Busy, Some(name)) => name,
            (Status::Busy, None) => {
                self.may_be_queued = false;
                return Ok(Standing::Outside);
            }
            _ => return Err(malformed()),
        };
        if self.holding.names != [name] {
            let number = name.split('|').nth(2).and_then(|it| it.parse().ok());
            self.place = Some(TurnPlace::at(
                generation,
                Ticket(number.ok_or_else(malformed)?),
            ));
            Arc::make_mut(&mut self.holding).names = vec![name.to_owned()];
            self.renewal = Some(replica.keep_renewing(&self.holding));
        }
        Ok(match reply.status {
            Status::Ok => Standing::First,
            _ => Standing::Behind,
        })
    }
}

async fn send(replica: Replica<'_>, holding: &Holding, action: &str) -> Result<Reply, Error> {
    let Holding { holder, link, .. } = holding;
    let args = (
        link.token.to_string(),
        holder,
        action,
        millis(replica.timing.lease),
    );
    replica.run(&TURN, link.place.account.shard, args).await
}

impl Drop for StoredTurn {
    fn drop(&mut self) {
        if !self.may_be_queued {
            return;
        }
        let (owned, holding) = (self.replica.clone(), Arc::clone(&self.holding));
        let (replica, account) = (self.replica.get(), &self.holding.link.place.account);
        let earlier = replica.backlog_flushed(account);
        let held = (replica.add_to_backlog(account), self.renewal.take());
        self.runtime.spawn(replica.awaited_at_shutdown(async move {
            earlier.await;
            // If this fails, the place runs out as a lease does.
            _ = send(owned.get(), &holding, "leave").await;
            drop(held);
        }));
    }
}
