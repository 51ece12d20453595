//! The right to write values.

use std::sync::Arc;
use std::time::Duration;

use redis::Cmd;
use tokio::runtime::Handle;

use super::renewal::{Holding, Renewal};
use super::script::{
    ACQUIRE, ACQUIRE_TO_GROW, CHANGE, OVERWRITE, Reply, Script, Status, malformed, millis,
};
use super::{Link, OwnedReplica, Replica, Stashed};
use crate::field::{Reach, Value};
use crate::registry::Generation;
use crate::{Error, ErrorKind};

/// A waiter asks this often, well within the time that `acquire.lua` keeps its claim to go next.
const MAX_POLL: Duration = Duration::from_millis(50);

/// Waits, for at most `limit`, before asking again for what was first refused `waited` ago.
pub(crate) async fn pause(waited: Duration, limit: Duration) {
    // Most holders are done within a round trip, and a timer takes a millisecond.
    if waited >= Duration::from_millis(1) {
        tokio::time::sleep((waited / 4).min(MAX_POLL).min(limit)).await;
    }
}

/// What a call asks of the store.
#[derive(Clone, Copy, Default)]
pub(crate) struct Intent {
    /// It is refused past a byte limit.
    pub grows: bool,
    /// It has a `local` value of the user's, who must therefore outlast their sessions.
    pub keeps_user: bool,
}

/// The answer to [`Lease::try_acquire`].
pub(crate) enum Attempt {
    /// The leased values, and then those that are only read.
    Values(Vec<Stashed>),
    /// Another call has the leased value at this position.
    Held(usize),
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
    pub(super) replica: OwnedReplica,
    /// Where to finish once the call is gone, which may happen outside any runtime.
    pub(super) runtime: Handle,
    pub(super) holding: Arc<Holding>,
    /// The values that the call reads and does not lease.
    also_read: Vec<String>,
    renewal: Option<Renewal>,
    may_be_held: bool,
    /// A commit was begun, and may have gone through.
    may_be_committed: bool,
    /// Every value exists, so that storing them moves no counter but the bytes.
    only_overwrites: bool,
}

impl Lease {
    pub(crate) fn new(replica: Replica<'_>, link: Link) -> Self {
        Self {
            replica: replica.owned(),
            runtime: Handle::current(),
            holding: Arc::new(Holding::new(replica, link)),
            also_read: Vec::new(),
            renewal: None,
            may_be_held: false,
            may_be_committed: false,
            only_overwrites: false,
        }
    }

    pub(super) fn holder(&self) -> &str {
        &self.holding.holder
    }

    /// The number of leased values.
    pub(crate) fn len(&self) -> usize {
        self.holding.names.len()
    }

    pub(crate) fn add(&mut self, owner: &Generation, field: &str) {
        Arc::make_mut(&mut self.holding)
            .names
            .push(value_name(owner, field));
    }

    pub(crate) fn add_read(&mut self, owner: &Generation, field: &str) {
        self.also_read.push(value_name(owner, field));
    }

    /// Makes the commit depend on `writer` being live, in place of the generation that took the lease.
    pub(super) fn hand_to(&mut self, writer: &Generation) {
        if self.holding.link.token != writer.link().token {
            Arc::make_mut(&mut self.holding).link = writer.link().clone();
        }
    }

    /// Checks that `caller` is live, leases all of its values or none, and reads them and the others.
    pub(crate) async fn try_acquire(
        &mut self,
        caller: &Arc<Generation>,
        intent: Intent,
    ) -> Result<Attempt, Error> {
        let (replica, holding) = (self.replica.get(), &*self.holding);
        if holding.names.is_empty() {
            let values = replica.snapshot(caller, &self.also_read, intent.keeps_user);
            return values.await.map(Attempt::Values);
        }
        let (account, leased) = (&holding.link.place.account, holding.names.len());
        replica.backlog_flushed(account).await;
        self.may_be_held = true;
        loop {
            if intent.grows {
                replica.make_room_for_bytes().await?;
            }
            let step = send_acquire(replica, holding, &self.also_read, intent.grows);
            let reply = replica
                .touching(&holding.link, intent.keeps_user, step)
                .await?;
            match reply.status {
                Status::Ok if reply.items.len() == leased + self.also_read.len() => {
                    self.renewal = Some(replica.keep_renewing(&self.holding));
                    self.only_overwrites = reply.items[..leased].iter().all(Option::is_some);
                    let values = reply.items.into_iter().map(Stashed::from);
                    return Ok(Attempt::Values(values.collect()));
                }
                Status::Stale => return Err(replica.stale(caller).await),
                Status::Busy => {
                    let position = reply.texts().next().and_then(|text| text.parse().ok());
                    let position = position.filter(|position| *position < leased);
                    return position.map(Attempt::Held).ok_or_else(malformed);
                }
                Status::AccountBytes => {
                    Box::pin(replica.make_room(reply.status, account)).await?;
                }
                _ => return Err(malformed()),
            }
        }
    }

    /// Lets go, and writes nothing.
    pub(crate) async fn release(self, caller: &Arc<Generation>) -> Result<(), Error> {
        if !self.may_be_held {
            return Ok(());
        }
        self.commit(caller, &[]).await
    }

    /// Writes one change for each value, or none of them, and lets go.
    pub(crate) async fn commit(
        mut self,
        caller: &Arc<Generation>,
        changes: &[Change],
    ) -> Result<(), Error> {
        let reply = self.send(changes).await?;
        self.replica.get().check_committed(caller, &reply).await
    }

    /// Removes the one value, gives up `lock`, and waits for the hook.
    pub(crate) async fn reset<T>(mut self, caller: &Arc<Generation>, lock: T) -> Result<(), Error> {
        self.only_overwrites = false;
        let reply = self.send(&[Change::Reset]).await?;
        let replica = self.replica.get();
        replica.check_committed(caller, &reply).await?;
        drop(lock);
        replica
            .start_hooks(&self.holding.link.place.account, reply)
            .finished(replica)
            .await;
        Ok(())
    }

    /// If this is cancelled it can be called again, with the same changes.
    pub(super) async fn send(&mut self, changes: &[Change]) -> Result<Reply, Error> {
        self.may_be_held = true;
        let is_repeat = std::mem::replace(&mut self.may_be_committed, true);
        let script = if self.only_overwrites {
            &OVERWRITE
        } else {
            &CHANGE
        };
        let replica = self.replica.get();
        let reply = send_commit(replica, script, &self.holding, changes, is_repeat).await?;
        self.may_be_held = false;
        Ok(reply)
    }
}

impl Replica<'_> {
    pub(super) async fn check_committed(
        self,
        caller: &Arc<Generation>,
        reply: &Reply,
    ) -> Result<(), Error> {
        match reply.status {
            Status::Ok => Ok(()),
            Status::Stale => Err(self.stale(caller).await),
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

fn value_name(owner: &Generation, field: &str) -> String {
    format!("{}|{field}", owner.link().token)
}

/// Adds the name of each value's record of one `kind`.
fn add_records(command: &mut Cmd, kind: &str, names: &[String]) {
    for name in names {
        command.arg([kind, name].concat());
    }
}

async fn send_acquire(
    replica: Replica<'_>,
    holding: &Holding,
    also_read: &[String],
    grows: bool,
) -> Result<Reply, Error> {
    let account = &holding.link.place.account;
    let add_args = |command: &mut Cmd, _| {
        command
            .arg(&holding.holder)
            .arg(millis(replica.timing.lease));
        if grows {
            command.arg(replica.limits.max_bytes_per_user)
        } else {
            command.arg("")
        };
        command
            .arg(holding.names.len())
            .arg(holding.link.token.record())
            .arg(["b|", &account.name].concat());
        add_records(command, "m|", &holding.names);
        add_records(command, "v|", &holding.names);
        add_records(command, "v|", also_read);
    };
    let script = if grows { &ACQUIRE_TO_GROW } else { &ACQUIRE };
    replica.run_with(script, account.shard, add_args).await
}

async fn send_commit(
    replica: Replica<'_>,
    script: &Script,
    holding: &Holding,
    changes: &[Change],
    was_sent: bool,
) -> Result<Reply, Error> {
    let account = &holding.link.place.account;
    let add_args = |command: &mut Cmd, is_repeat: bool| {
        command
            .arg(&holding.holder)
            .arg(is_repeat || was_sent)
            .arg(&account.name)
            .arg(holding.link.token.record());
        add_records(command, "m|", &holding.names);
        for (index, name) in holding.names.iter().enumerate() {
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
        if self.may_be_held {
            // If this fails, the lease runs out.
            let (replica, holding) = (self.replica.clone(), Arc::clone(&self.holding));
            let release = async move {
                _ = send_commit(replica.get(), &OVERWRITE, &holding, &[], false).await;
            };
            self.runtime
                .spawn(self.replica.get().awaited_at_shutdown(release));
        }
    }
}
