//! Keeping expiry and eviction away from a session that a call is using, or about to use.

use std::ops::Deref;
use std::sync::Arc;
use std::sync::atomic::Ordering::SeqCst;

use super::Generation;

/// Keeps a session from expiring. A call that has locked one of the session's values needs none:
/// that lock says the same.
pub(crate) struct InFlight<G: Deref<Target = Generation>>(G);

impl<G: Deref<Target = Generation>> InFlight<G> {
    /// Check that the generation is live after this, not before.
    pub(crate) fn new(generation: G) -> Self {
        generation.calls.fetch_add(1, SeqCst);
        if !generation.is_open() && generation.is_live() {
            drop(generation.registry().ledger.lock());
        }
        Self(generation)
    }
}

impl<G: Deref<Target = Generation>> Drop for InFlight<G> {
    fn drop(&mut self) {
        let generation = &*self.0;
        if generation.is_live() {
            generation.life.touch();
        } else if let Some(user) = &generation.life.user {
            // The user may have been kept only for a value that this call was about to make.
            user.forget_if_empty_user();
        }
        generation.calls.fetch_sub(1, SeqCst);
    }
}

impl Generation {
    /// Under the ledger: asks `may_close` about this tree while no call can start in it unnoticed.
    /// Whoever starts one meanwhile finds it not open, and waits on the ledger for the outcome.
    pub(super) fn close_if(self: &Arc<Self>, may_close: impl FnOnce(&[Arc<Self>]) -> bool) -> bool {
        let mut tree = Vec::new();
        self.collect_tree(&mut tree);
        for member in &tree {
            member.set_closing(true);
        }
        let closed = may_close(&tree);
        if !closed {
            for member in &tree {
                member.set_closing(false);
            }
        }
        closed
    }

    pub(crate) fn has_call_in_flight(self: &Arc<Self>) -> bool {
        let is_locked = |slot| self.try_lock_first(slot).is_none();
        self.calls.load(SeqCst) != 0 || self.slots.in_use().any(is_locked)
    }
}
