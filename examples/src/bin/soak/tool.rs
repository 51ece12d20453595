//! A tool whose every value says whose it is.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use session_scoped::{DropReason, Dropped, Error, Key, Run, SessionValue, session_scoped};
use tokio::task::yield_now;

use crate::audit::AUDIT;

/// Whom a caller means to reach. The numbers are the load's own, and owe nothing to the runtime.
#[derive(Clone, Copy, PartialEq)]
pub struct Owner {
    pub number: u64,
    /// `None` for a user.
    pub generation: Option<Key>,
}

#[derive(Clone, SessionValue)]
pub struct Tagged {
    /// Its first user claims it.
    #[session_value(opaque)]
    owner: Option<Owner>,
    updates: u64,
    /// Shared with the copy that a `#[user]` write works on, since the two are one value.
    #[session_value(opaque)]
    hook_ran: Arc<AtomicBool>,
}

impl Default for Tagged {
    fn default() -> Self {
        AUDIT.values_made.add(1);
        Self {
            owner: None,
            updates: 0,
            hook_ran: Arc::default(),
        }
    }
}

impl Tagged {
    pub fn check(&self, expected: Owner) {
        let is_foreign = self.owner.is_some_and(|owner| owner != expected);
        AUDIT.foreign_reads.add_if(is_foreign);
    }

    fn claim(&mut self, owner: Owner) -> &mut u64 {
        self.check(owner);
        self.owner = Some(owner);
        &mut self.updates
    }

    /// The parent's updates are counted in the parent.
    fn for_child(&self) -> Self {
        Self {
            owner: self.owner,
            ..Self::default()
        }
    }

    fn render(&self) -> String {
        self.owner.map_or_else(String::new, Owner::secret)
    }
}

impl Owner {
    pub fn secret(self) -> String {
        format!("[{}]", self.number)
    }
}

/// Async, since a sync hook would take a third thread.
async fn settle(value: Tagged, dropped: Dropped) {
    if value.hook_ran.swap(true, Relaxed) {
        return AUDIT.repeated_hooks.add(1);
    }
    AUDIT.hooks.add(1);
    AUDIT
        .expiry_hooks
        .add_if(dropped.reason == DropReason::Expired);
    let balance = match dropped.session_id() {
        Some(_) => &AUDIT.session_updates,
        None => &AUDIT.user_updates,
    };
    balance.found.add(value.updates);
    // A child's copy bears its parent's tag until the child writes to it.
    let generation = value.owner.and_then(|owner| owner.generation);
    let is_foreign = value.updates != 0 && generation.is_some_and(|key| key != dropped.key());
    AUDIT.foreign_reads.add_if(is_foreign);
}

#[session_scoped]
#[derive(Default)]
pub struct Tool {
    #[session(inherit = copy, copy_with = Tagged::for_child, inject = Tagged::render, on_drop = settle)]
    pub copied: Tagged,
    #[session(on_drop = settle)]
    pub own: Tagged,
    #[session(inherit = share, on_drop = settle)]
    shared: Tagged,
    #[user(on_drop = settle)]
    profile: Tagged,
}

#[session_scoped]
impl Tool {
    pub async fn read(&self, run: &Run, owner: Owner) -> Result<(), Error> {
        self.copied.check(owner);
        Ok(())
    }

    pub async fn write(&mut self, run: &Run, owner: Owner) -> Result<(), Error> {
        *self.copied.claim(owner) += 1;
        AUDIT.session_updates.made.add(1);
        Ok(())
    }

    /// Loses an update unless the call really has its fields to itself.
    pub async fn write_slowly(
        &mut self,
        run: &Run,
        owner: Owner,
        root: Owner,
    ) -> Result<(), Error> {
        let (own, shared) = (*self.own.claim(owner), *self.shared.claim(root));
        yield_now().await;
        (self.own.updates, self.shared.updates) = (own + 1, shared + 1);
        AUDIT.session_updates.made.add(2);
        Ok(())
    }

    pub async fn take_over(&mut self, run: &Run, parent: Owner, child: Owner) -> Result<(), Error> {
        self.copied.check(parent);
        self.copied.owner = Some(child);
        Ok(())
    }

    /// The caller counts this one, because it must vanish if the call turns out stale.
    #[writes(profile)]
    pub async fn write_profile(&mut self, run: &Run, user: Owner) -> Result<(), Error> {
        *self.profile.claim(user) += 1;
        yield_now().await;
        Ok(())
    }
}
