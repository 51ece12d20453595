//! Keeping leases from running out while their holders are at work.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use futures_util::future::join_all;

use super::script::{RENEW, millis};
use super::{Link, OwnedReplica, Replica};
use crate::sync::Mutex;

/// The leases to renew.
#[derive(Default)]
pub(super) struct Leases {
    last: AtomicU64,
    held: Mutex<HashMap<u64, Arc<Holding>>>,
}

/// Who leases what.
#[derive(Clone)]
pub(super) struct Holding {
    /// The replica's id and a number.
    pub holder: String,
    pub link: Link,
    /// The names of `m|` records.
    pub names: Vec<String>,
}

impl Holding {
    pub fn new(replica: Replica<'_>, link: Link) -> Self {
        Self {
            holder: replica.unique_name(),
            link,
            names: Vec::new(),
        }
    }
}

/// A lease is renewed until this is dropped.
pub(super) struct Renewal(OwnedReplica, u64);

impl Drop for Renewal {
    fn drop(&mut self) {
        self.0.get().leases.held.lock().remove(&self.1);
    }
}

impl Replica<'_> {
    /// A name that no other step of any replica has. Always 32 hex digits, since receipts have no
    /// separator.
    pub(super) fn unique_name(self) -> String {
        format!("{}{:016x}", self.id, self.leases.last.fetch_add(1, Relaxed))
    }

    pub(super) fn keep_renewing(self, holding: &Arc<Holding>) -> Renewal {
        let number = self.leases.last.fetch_add(1, Relaxed);
        self.leases.held.lock().insert(number, Arc::clone(holding));
        Renewal(self.owned(), number)
    }

    pub(super) async fn renew_leases(self) {
        let held: Vec<_> = self.leases.held.lock().values().cloned().collect();
        let renew = |held: Arc<Holding>| async move {
            let args = (&held.holder, millis(self.timing.lease), &held.names);
            // If this keeps failing, the commit finds out.
            _ = self.run(&RENEW, held.link.place.account.shard, args).await;
        };
        join_all(held.into_iter().map(renew)).await;
    }
}
