//! Sessions in Valkey or Redis, shared by several replicas.
//!
//! The store decides what is live and holds the values. Each replica *mirrors* the generations that
//! it uses in an ordinary registry, which supplies cancellation, credentials, `local` fields and the
//! queue for each value. A mirror may lag, so every step checks the lineage in the store itself.

mod backlog;
mod catalogue;
mod codec;
mod commit;
mod connection;
mod hooks;
mod layout;
mod lease;
mod life_cycle;
mod mirrors;
mod news;
mod nodes;
mod reading;
mod renewal;
mod room;
mod script;
mod settings;
mod suitability;
mod totals;
mod touch;
mod turn;
mod upkeep;

use std::ops::Deref;
use std::sync::Arc;

pub(crate) use codec::{Codec, Persistence, Stashed};
pub(crate) use commit::{Commit, run_missed_hook};
pub(crate) use hooks::run_hook_here;
pub(crate) use layout::{Link, Token};
pub(crate) use lease::{Attempt, Change, Intent, Lease, pause};
pub(crate) use mirrors::Identity;
pub(crate) use settings::StoreSettings;
pub(crate) use turn::StoredTurn;

use self::backlog::Backlog;
use self::catalogue::Catalogue;
use self::connection::Connection;
use self::layout::Layout;
use self::mirrors::Mirrors;
use self::renewal::Leases;
use self::room::Exhausted;
use self::settings::Timing;
use self::totals::Totals;
use self::upkeep::Upkeep;
use crate::limits::Limits;
use crate::registry::Registry;

pub(crate) struct Store {
    connection: Connection,
    layout: Layout,
    /// Tells this replica's leases and news from the others'. Always 16 hex digits.
    id: String,
    /// The host's. The mirror's own are lifted.
    pub limits: Limits,
    timing: Timing,
    backlog: Backlog,
    catalogue: Catalogue,
    exhausted: Exhausted,
    leases: Leases,
    mirrors: Mirrors,
    totals: Totals,
    upkeep: Upkeep,
}

/// A registry that has a store.
#[derive(Clone, Copy)]
pub(crate) struct Replica<'a> {
    registry: &'a Arc<Registry>,
    store: &'a Store,
}

impl Registry {
    #[inline]
    pub(crate) fn replica(self: &Arc<Self>) -> Option<Replica<'_>> {
        self.store.as_deref().map(|store| Replica {
            registry: self,
            store,
        })
    }
}

impl Deref for Replica<'_> {
    type Target = Store;

    fn deref(&self) -> &Store {
        self.store
    }
}

/// A [`Replica`] for a task to own.
#[derive(Clone)]
struct OwnedReplica(Arc<Registry>);

impl OwnedReplica {
    fn get(&self) -> Replica<'_> {
        self.0.replica().expect("it was made from a replica")
    }
}

impl Replica<'_> {
    fn owned(self) -> OwnedReplica {
        OwnedReplica(Arc::clone(self.registry))
    }
}
