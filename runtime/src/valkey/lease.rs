//! The right to write values.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Duration;

use futures_util::future::join_all;
use redis::Cmd;

use super::script::{
    ACQUIRE, ACQUIRE_TO_GROW, CHANGE, OVERWRITE, RENEW, Reply, Script, Status, malformed, millis,
};
use super::{Link, OwnedReplica, Replica, Stashed};
use crate::call::busy;
use crate::field::{Label, Reach, Value};
use crate::registry::Generation;
use crate::sync::{Instant, Mutex};
use crate::{Error, ErrorKind};

/// A waiting writer asks this often, well within the time that `acquire.lua` keeps its turn.
const MAX_POLL: Duration = Duration::from_millis(50);

/// The leases to renew.
#[derive(Default)]
pub(super) struct Leases {
    last: AtomicU64,
    held: Mutex<HashMap<u64, Arc<Claim>>>,
}

#[derive(Clone)]
struct Claim {
    /// The replica's id and a number.
    holder: String,
    link: Link,
    /// `owner|field`
    values: Vec<String>,
}

/// What a call asks of the store.
#[derive(Clone, Copy, Default)]
pub(crate) struct Intent {
    pub writes: bool,
    /// It is refused past a byte limit.
    pub grows: bool,
    /// It has a `local` value of the user's, who must therefore outlast their sessions.
    pub keeps_user: bool,
}

pub(crate) enum Change {
    None,
    Reset,
    Set { flags: &'static str, bytes: Vec<u8> },
}

impl Change {
    pub(crate) fn set(value: &dyn Value) -> Result<Self, Error> {
        let tag = value.field().tag;
        let flags = match (tag.has_hook(), tag.reach() == Reach::Copy) {
            (false, false) => "",
            (true, false) => "h",
            (false, true) => "c",
            (true, true) => "hc",
        };
        Ok(Self::Set {
            flags,
            bytes: value.encode()?,
        })
    }
}

/// One call's values. If it is dropped while it may hold them, it lets go and writes nothing.
pub(crate) struct Lease {
    replica: OwnedReplica,
    number: u64,
    claim: Arc<Claim>,
    may_be_held: bool,
    /// Every value exists, so that storing them moves no counter but the bytes.
    only_overwrites: bool,
}

impl Lease {
    pub(crate) fn new(replica: Replica<'_>, link: Link) -> Self {
        let number = replica.leases.last.fetch_add(1, Relaxed);
        let claim = Claim {
            holder: replica.name_of(number),
            link,
            values: Vec::new(),
        };
        Self {
            replica: replica.owned(),
            number,
            claim: Arc::new(claim),
            may_be_held: false,
            only_overwrites: false,
        }
    }

    pub(super) fn holder(&self) -> &str {
        &self.claim.holder
    }

    pub(crate) fn add(&mut self, owner: &Generation, field: &str) {
        Arc::make_mut(&mut self.claim)
            .values
            .push(format!("{}|{field}", owner.link().token));
    }

    /// Checks that `caller` is live and reads the values. A writer first waits until it has them all.
    pub(crate) async fn acquire(
        &mut self,
        caller: &Arc<Generation>,
        intent: Intent,
        subject: Option<Label>,
    ) -> Result<Vec<Stashed>, Error> {
        let (replica, claim) = (self.replica.get(), &*self.claim);
        if !intent.writes || claim.values.is_empty() {
            return replica
                .snapshot(caller, &claim.values, intent.keeps_user)
                .await;
        }
        let (account, started) = (&claim.link.place.account, Instant::now());
        self.may_be_held = true;
        loop {
            if intent.grows {
                replica.make_room_for_bytes().await?;
            }
            let step = send_acquire(replica, claim, intent.grows);
            let reply = replica
                .touching(&claim.link, intent.keeps_user, step)
                .await?;
            match reply.status {
                Status::Ok if reply.items.len() == claim.values.len() => {
                    replica
                        .leases
                        .held
                        .lock()
                        .insert(self.number, Arc::clone(&self.claim));
                    self.only_overwrites = reply.items.iter().all(Option::is_some);
                    return Ok(reply.items.into_iter().map(Stashed::from).collect());
                }
                Status::Stale => return Err(replica.stale(caller).await),
                Status::Busy => {
                    let (waited, limit) = (started.elapsed(), replica.limits.lock_timeout);
                    if let Some(subject) = subject.filter(|_| waited >= limit) {
                        return Err(busy(subject, limit));
                    }
                    // Most holders are done within a round trip, and a timer takes a millisecond.
                    if waited >= Duration::from_millis(1) {
                        tokio::time::sleep((waited / 4).min(MAX_POLL)).await;
                    }
                }
                Status::AccountBytes => {
                    Box::pin(replica.make_room(reply.status, account)).await?;
                }
                _ => return Err(malformed()),
            }
        }
    }

    /// Writes one change for each value, or none of them, and lets go.
    pub(crate) async fn commit(
        mut self,
        caller: &Arc<Generation>,
        changes: &[Change],
    ) -> Result<(), Error> {
        self.send(caller, changes).await.map(drop)
    }

    /// Removes the one value, gives up `turn`, and waits for the hook.
    pub(crate) async fn reset<T>(mut self, caller: &Arc<Generation>, turn: T) -> Result<(), Error> {
        self.only_overwrites = false;
        let reply = self.send(caller, &[Change::Reset]).await?;
        drop(turn);
        let replica = self.replica.get();
        replica
            .start_hooks(&self.claim.link.place.account, reply)
            .finished(replica)
            .await;
        Ok(())
    }

    async fn send(&mut self, caller: &Arc<Generation>, changes: &[Change]) -> Result<Reply, Error> {
        self.may_be_held = true;
        let replica = self.replica.get();
        let script = if self.only_overwrites {
            &OVERWRITE
        } else {
            &CHANGE
        };
        let reply = send_commit(replica, script, &self.claim, changes).await?;
        self.may_be_held = false;
        match reply.status {
            Status::Ok => Ok(reply),
            Status::Stale => Err(replica.stale(caller).await),
            Status::Conflict => Err(Error::new(
                ErrorKind::Conflict,
                "this call stalled for longer than `lease_time` and another took over, so its \
                 changes were not saved; try again",
            )),
            _ => Err(Error::new(
                ErrorKind::Backend,
                "the session store cannot tell whether this call's changes were saved; check first",
            )),
        }
    }
}

impl Claim {
    /// Adds the name of each value's record of one `kind`.
    fn add_names(&self, kind: &str, command: &mut Cmd) {
        for name in &self.values {
            command.arg([kind, name].concat());
        }
    }
}

async fn send_acquire(replica: Replica<'_>, claim: &Claim, grows: bool) -> Result<Reply, Error> {
    let account = &claim.link.place.account;
    let add_args = |command: &mut Cmd, _| {
        command.arg(&claim.holder).arg(millis(replica.timing.lease));
        if grows {
            command.arg(replica.limits.max_bytes_per_user)
        } else {
            command.arg("")
        };
        command
            .arg(claim.link.token.record())
            .arg(["b|", &account.name].concat());
        claim.add_names("m|", command);
        claim.add_names("v|", command);
    };
    let script = if grows { &ACQUIRE_TO_GROW } else { &ACQUIRE };
    replica.run_with(script, account.shard, add_args).await
}

async fn send_commit(
    replica: Replica<'_>,
    script: &Script,
    claim: &Claim,
    changes: &[Change],
) -> Result<Reply, Error> {
    let account = &claim.link.place.account;
    let add_args = |command: &mut Cmd, is_repeat: bool| {
        command
            .arg(&claim.holder)
            .arg(is_repeat)
            .arg(&account.name)
            .arg(claim.link.token.record());
        claim.add_names("m|", command);
        for (index, name) in claim.values.iter().enumerate() {
            match changes.get(index) {
                Some(Change::Set { flags, bytes }) => {
                    command.arg(flags).arg(["v|", name].concat()).arg(bytes)
                }
                Some(Change::Reset) => command.arg(&["x", "", ""]),
                Some(Change::None) | None => command.arg(&["-", "", ""]),
            };
        }
    };
    replica.run_with(script, account.shard, add_args).await
}

impl Drop for Lease {
    fn drop(&mut self) {
        let replica = self.replica.get();
        replica.leases.held.lock().remove(&self.number);
        if self.may_be_held {
            // If this fails, the lease runs out.
            let (owned, claim) = (replica.owned(), Arc::clone(&self.claim));
            replica.in_background(async move {
                _ = send_commit(owned.get(), &OVERWRITE, &claim, &[]).await;
            });
        }
    }
}

impl Replica<'_> {
    /// A name that no other step of any replica has.
    pub(super) fn unique_name(self) -> String {
        self.name_of(self.leases.last.fetch_add(1, Relaxed))
    }

    /// Always 32 hex digits, since receipts have no separator.
    fn name_of(self, number: u64) -> String {
        format!("{}{number:016x}", self.id)
    }

    pub(super) async fn renew_leases(self) {
        let held: Vec<_> = self.leases.held.lock().values().cloned().collect();
        let renew = |claim: Arc<Claim>| async move {
            let args = (&claim.holder, millis(self.timing.lease), &claim.values);
            // If this keeps failing, the commit finds out.
            _ = self.run(&RENEW, claim.link.place.account.shard, args).await;
        };
        join_all(held.into_iter().map(renew)).await;
    }
}
