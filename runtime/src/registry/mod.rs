//! The shared core behind every handle.
//!
//! A [`Life`] is one session from open to end. Its state hangs off a [`Generation`], and the
//! registry's map leads from the session's address to the live one. Calls read that map and touch
//! nothing else that sessions share. Every change of structure goes through the [`Ledger`].
//!
//! Locks nest in one order: the ledger, then a map bucket or any other mutex. User code, destructors
//! included, runs under none of them.

mod activity;
mod address;
mod budget;
mod clock;
mod ending;
mod generation;
mod id_text;
mod idle_order;
mod in_flight;
mod janitor;
mod ledger;
mod life;
mod lock;
#[cfg(feature = "valkey")]
mod mirror;
mod opening;
mod reaping;
mod stopwatch;
mod turns;

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

pub(crate) use address::{Address, Namespace};
pub(crate) use generation::Generation;
pub(crate) use in_flight::InFlight;
pub(crate) use janitor::Chore;
pub(crate) use life::Life;
pub(crate) use lock::Lock;
pub(crate) use opening::IfAbsent;
#[cfg(feature = "valkey")]
pub(crate) use opening::session_ended;
pub(crate) use turns::TurnPlace;

use self::address::{Addressed, KeyedHasher, keyed_hasher};
use self::clock::Clock;
use self::janitor::Janitor;
use self::ledger::Ledger;
use crate::cleanup::HookQueue;
use crate::field::FieldDef;
use crate::id::{self, Predicate, Subject};
use crate::limits::Limits;
use crate::sync::{AtomicUsize, HashMap, Mutex};
use crate::{Builder, Error, Key, Stats};

pub(crate) struct Registry {
    pub limits: Limits,
    pub hooks: HookQueue,
    pub janitor: Janitor,
    pub counters: Counters,
    #[cfg(feature = "valkey")]
    pub store: Option<Box<crate::valkey::Store>>,
    refused_ids: Vec<Predicate>,
    require_user: bool,
    /// Random, so that keys differ between registries.
    first_key: u128,
    clock: Clock,
    roots: HashMap<Addressed, Arc<Generation>, KeyedHasher>,
    ledger: Mutex<Ledger>,
}

/// Aligned so that counting does not slow down readers of the settings.
#[derive(Default)]
#[repr(align(128))]
pub(crate) struct Counters {
    bytes: AtomicUsize,
    values: AtomicUsize,
    refusals: AtomicUsize,
    evictions: AtomicUsize,
    pub failed_hooks: AtomicUsize,
}

impl Registry {
    pub(crate) fn new(settings: Builder) -> Self {
        Self {
            clock: Clock::new(&settings.limits),
            limits: settings.limits,
            hooks: HookQueue::default(),
            janitor: Janitor::default(),
            counters: Counters::default(),
            #[cfg(feature = "valkey")]
            store: None,
            refused_ids: settings.refused_ids,
            require_user: settings.require_user,
            first_key: random(),
            roots: HashMap::with_hasher(keyed_hasher()),
            ledger: Mutex::default(),
        }
    }

    pub(crate) fn stats(&self) -> Stats {
        let ledger = self.ledger.lock();
        Stats {
            sessions: ledger.sessions,
            users: ledger.users.len(),
            values: self.counters.values.load(Relaxed),
            bytes: self.counters.bytes.load(Relaxed),
            refusals: self.counters.refusals.load(Relaxed),
            evictions: self.counters.evictions.load(Relaxed),
            failed_hooks: self.counters.failed_hooks.load(Relaxed),
        }
    }

    /// The limits that the host set. A mirror's own are lifted.
    #[cfg(feature = "mcp")]
    pub(crate) fn stated_limits(&self) -> &Limits {
        #[cfg(feature = "valkey")]
        if let Some(store) = &self.store {
            return &store.limits;
        }
        &self.limits
    }

    pub(crate) fn count_eviction(&self) {
        self.counters.evictions.fetch_add(1, Relaxed);
    }

    /// Whether the sessions are in a shared store, and this registry only mirrors them.
    #[inline]
    #[cfg_attr(not(feature = "valkey"), expect(clippy::unused_self))]
    pub(crate) fn is_mirror(&self) -> bool {
        #[cfg(feature = "valkey")]
        return self.store.is_some();
        #[cfg(not(feature = "valkey"))]
        false
    }

    /// Whether the values of `field` are in a shared store, and not in their slots.
    #[cfg_attr(not(feature = "valkey"), expect(clippy::unused_self, unused_variables))]
    pub(crate) fn stores(&self, field: &FieldDef) -> bool {
        #[cfg(feature = "valkey")]
        return self.is_mirror() && field.is_stored();
        #[cfg(not(feature = "valkey"))]
        false
    }

    pub(crate) fn check_id<'a>(
        &self,
        id: Option<&'a str>,
        subject: Subject,
    ) -> Result<&'a str, Error> {
        id::check(id, subject, &self.refused_ids).map_err(|error| self.refuse(None, error))
    }

    /// Counts and traces an error on its way to the caller.
    #[cold]
    pub(crate) fn refuse(&self, key: Option<Key>, error: Error) -> Error {
        if !error.is_first_report() {
            return error;
        }
        self.counters.refusals.fetch_add(1, Relaxed);
        let key = key.map(tracing::field::display);
        tracing::debug!(key, kind = ?error.kind(), reason = error.own_message(), "refused");
        error
    }
}

fn random() -> u128 {
    id::random().expect("a registry needs random bytes")
}
