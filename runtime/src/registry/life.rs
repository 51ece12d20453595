use std::sync::Arc;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};

use super::activity::Activity;
use super::clock::Micros;
use super::id_text::IdText;
use super::{Address, Generation, Namespace, Registry};
use crate::sync::{AtomicBool, AtomicU32, AtomicU64, AtomicUsize};

/// One root session from open to end, across its generations; or one user until `forget`.
pub(crate) struct Life {
    pub registry: Arc<Registry>,
    pub id: IdText,
    pub namespace: Namespace,
    /// The generation that holds the `#[user]` values.
    pub user: Option<Arc<Generation>>,
    pub(super) activity: Activity,
    /// Breaks ties in the idle order, oldest first.
    pub(super) birth_order: u32,
    /// Where the idle order has it. Written under the ledger.
    pub(super) filed_at: AtomicU64,
    /// The janitor has a `Chore::Refile` for it.
    pub(super) refile_queued: AtomicBool,
    /// Set aside by eviction because of a live handle, whose release must put it back.
    pub(super) parked: AtomicBool,
    pub(super) session_handles: AtomicU32,
    /// What [`Self::account`] charges here. Written under the ledger.
    pub(super) sessions: AtomicU32,
    pub(super) bytes: AtomicUsize,
}

impl Life {
    pub(super) fn new(
        registry: &Arc<Registry>,
        address: Address<'_>,
        user: Option<Arc<Generation>>,
        birth_order: u32,
        now: Micros,
    ) -> Arc<Self> {
        Arc::new(Self {
            registry: Arc::clone(registry),
            id: address.id.into(),
            namespace: address.namespace,
            user,
            activity: Activity::new(now),
            birth_order,
            filed_at: AtomicU64::new(now),
            refile_queued: AtomicBool::new(false),
            parked: AtomicBool::new(false),
            session_handles: AtomicU32::new(0),
            sessions: AtomicU32::new(0),
            bytes: AtomicUsize::new(0),
        })
    }

    #[inline]
    pub(crate) fn address(&self) -> Address<'_> {
        let user = self.user.as_ref().map(|user| &*user.life.id);
        Address {
            namespace: self.namespace,
            user,
            id: &self.id,
        }
    }

    pub(crate) fn is_user(&self) -> bool {
        self.namespace == Namespace::User
    }

    /// The life that the per-user limits apply to: the user's, or this one if there is no user.
    #[inline]
    pub(super) fn account(self: &Arc<Self>) -> &Arc<Self> {
        self.user.as_ref().map_or(self, |user| &user.life)
    }

    pub(super) fn session_count(&self) -> usize {
        self.sessions.load(Relaxed) as usize
    }

    pub(crate) fn add_session_handle(&self) {
        self.session_handles.fetch_add(1, SeqCst);
    }

    pub(crate) fn remove_session_handle(self: &Arc<Self>) {
        if self.session_handles.fetch_sub(1, SeqCst) == 1 {
            self.may_be_unheld();
        }
    }

    /// Call after anything that may have been the last live handle has gone.
    #[inline]
    pub(crate) fn may_be_unheld(self: &Arc<Self>) {
        if self.parked.load(SeqCst) {
            self.registry.unpark(self);
        }
    }
}
