//! Steps that outlive their caller: the commit of a cancelled call, and the release of a turn.
//!
//! In memory those take effect as the call or the turn is dropped. To look the same, this replica's
//! later steps on the account wait until the store has answered them.

use std::collections::HashMap;

use tokio::sync::watch;

use super::layout::Account;
use super::{OwnedReplica, Replica};
use crate::sync::{Mutex, timeout};

#[derive(Default)]
pub(super) struct Backlog(Mutex<HashMap<Account, Vec<watch::Receiver<()>>>>);

/// A step is in the backlog until this is dropped.
pub(super) struct Pending {
    replica: OwnedReplica,
    account: Account,
    /// Dropping it wakes those who wait.
    done: watch::Sender<()>,
}

impl Replica<'_> {
    /// Resolves once the steps that are pending now have been answered, or have failed.
    pub(super) fn backlog_flushed(self, account: &Account) -> impl Future<Output = ()> + use<> {
        let pending = self.store.backlog.0.lock().get(account).cloned();
        // A commit and then a turn's release take no longer, unless their runtime has stopped.
        let limit = 2 * self.store.connection.timeout;
        async move {
            let Some(steps) = pending else { return };
            let answered = async {
                for mut step in steps {
                    _ = step.changed().await;
                }
            };
            _ = timeout(limit, answered).await;
        }
    }

    pub(super) fn add_to_backlog(self, account: &Account) -> Pending {
        let (done, is_done) = watch::channel(());
        let mut backlog = self.store.backlog.0.lock();
        backlog.entry(account.clone()).or_default().push(is_done);
        Pending {
            replica: self.owned(),
            account: account.clone(),
            done,
        }
    }
}

impl Drop for Pending {
    fn drop(&mut self) {
        let own = self.done.subscribe();
        let mut backlog = self.replica.get().store.backlog.0.lock();
        if let Some(steps) = backlog.get_mut(&self.account) {
            steps.retain(|step| !step.same_channel(&own));
            if steps.is_empty() {
                backlog.remove(&self.account);
            }
        }
    }
}
