//! A call's writes on their way to the store, which they reach even if the call is dropped.

use std::sync::Arc;

use super::script::Reply;
use super::{Change, Lease, run_hook_here};
use crate::field::Value;
use crate::registry::Generation;
use crate::{DropReason, Error, ErrorKind};

/// Dropping it before the store has answered sends it in the background.
pub(crate) struct Commit(Option<Writes>);

struct Writes {
    lease: Lease,
    /// The generation that must be live for them to land.
    writer: Arc<Generation>,
    changes: Vec<Change>,
    /// The changed values that have a hook, and their owners.
    hooked: Vec<(Arc<Generation>, Arc<dyn Value>)>,
}

impl Commit {
    pub fn new(
        mut lease: Lease,
        writer: &Arc<Generation>,
        changes: Vec<Change>,
        hooked: Vec<(Arc<Generation>, Arc<dyn Value>)>,
    ) -> Self {
        lease.hand_to(writer);
        Self(Some(Writes {
            lease,
            writer: Arc::clone(writer),
            changes,
            hooked,
        }))
    }

    pub async fn send(mut self) -> Result<(), Error> {
        let writes = self.0.as_mut().expect("it is sent once");
        let reply = writes.lease.send(&writes.changes).await;
        let outcome = writes.outcome(reply).await;
        if let Some(writes) = self.0.take() {
            writes.run_missed_hooks(&outcome);
        }
        outcome
    }

    pub fn report_loss(writer: &Generation, reason: &str) {
        tracing::error!(key = %writer.key(), reason, "an interrupted call's writes were not saved");
    }
}

impl Drop for Commit {
    fn drop(&mut self) {
        let Some(mut writes) = self.0.take() else {
            return;
        };
        let (replica, runtime) = (writes.lease.replica.clone(), writes.lease.runtime.clone());
        let pending = (replica.get()).add_to_backlog(&writes.lease.holding.link.place.account);
        runtime.spawn(replica.get().awaited_at_shutdown(async move {
            let reply = writes.lease.send(&writes.changes).await;
            drop(pending);
            let outcome = writes.outcome(reply).await;
            if let Err(error) = &outcome
                && error.kind() != ErrorKind::Stale
            {
                Self::report_loss(&writes.writer, error.own_message());
            }
            writes.run_missed_hooks(&outcome);
        }));
    }
}

impl Writes {
    async fn outcome(&self, reply: Result<Reply, Error>) -> Result<(), Error> {
        let replica = self.lease.replica.get();
        replica.check_committed(&self.writer, &reply?).await
    }

    fn run_missed_hooks(self, outcome: &Result<(), Error>) {
        if outcome
            .as_ref()
            .is_err_and(|error| error.kind() == ErrorKind::Stale)
        {
            for (owner, value) in self.hooked {
                run_missed_hook(&owner, value);
            }
        }
    }
}

/// For a value that was changed too late to be stored. The store's hook job has it as it was before,
/// and the call may have put a folder or some other resource in it since.
pub(crate) fn run_missed_hook(owner: &Arc<Generation>, value: Arc<dyn Value>) {
    // After a shutdown the session goes on elsewhere.
    let is_detached = owner.root().end_reason() == Some(DropReason::Shutdown);
    // A user's mirror also ends with its last session here, while the user lives on.
    let may_live_on = is_detached || owner.life.is_user();
    if let Some(reason) = owner.end_reason().filter(|_| !may_live_on) {
        run_hook_here(owner, value, reason);
    }
}
