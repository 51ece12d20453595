//! Turning a writer's drafts into one commit.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use crate::Error;
use crate::call::Claim;
use crate::cleanup::discard_snapshot;
use crate::field::{Reach, Value};
use crate::registry::Generation;
use crate::slot::Entry;
use crate::valkey::{Change, Commit, Lease, Stashed, run_missed_hook};

/// What a writer needs in order to commit.
pub(in crate::call) struct Transaction {
    lease: Lease,
    /// For each leased value, the index of its claim and what the store had.
    before: Vec<(usize, Stashed)>,
}

impl Transaction {
    /// `None` if nothing is leased.
    pub(super) fn begin(lease: Lease, order: Vec<usize>, found: Vec<Stashed>) -> Option<Box<Self>> {
        let before: Vec<_> = order.into_iter().zip(found).take(lease.len()).collect();
        (!before.is_empty()).then(|| Box::new(Self { lease, before }))
    }

    /// Stores the writes of a call whose body has returned, or was stopped because it is stale.
    pub async fn commit(
        self: Box<Self>,
        caller: &Arc<Generation>,
        claims: &mut [Claim<'_>],
    ) -> Result<(), Error> {
        let is_live = caller.is_live();
        let commit = self.prepare(caller, is_live, claims);
        if !is_live {
            return Err(caller.stale());
        }
        let saved = async { commit?.send().await };
        saved.await.map_err(|error| caller.refuse(error))
    }

    /// The same for a call that was cancelled or has panicked, and so has nobody to tell of a failure.
    pub fn commit_later(self: Box<Self>, caller: &Arc<Generation>, claims: &mut [Claim<'_>]) {
        let prepare = AssertUnwindSafe(|| self.prepare(caller, caller.is_live(), claims));
        match catch_unwind(prepare) {
            Ok(Ok(commit)) => drop(commit),
            Ok(Err(error)) => Commit::report_loss(caller, error.own_message()),
            Err(_) => Commit::report_loss(caller, "serializing a value panicked"),
        }
    }

    fn prepare(
        self,
        caller: &Arc<Generation>,
        is_live: bool,
        claims: &mut [Claim<'_>],
    ) -> Result<Commit, Error> {
        let (mut changes, mut hooked) = (Vec::new(), Vec::new());
        for (at, before) in &self.before {
            let claim = &mut claims[*at];
            // A stale call's drafts are discarded. In memory it would have written its session's
            // resources in place, where their root or their hook would find what it did.
            let is_in_place = !claim.tag.is_plain() && claim.tag.reach() != Reach::User;
            let counts = claim.writes() && (is_live || is_in_place);
            let mut draft = counts.then(|| claim.take_draft()).flatten();
            let change = match (encode(&mut draft, caller)?, before) {
                (Change::Set { bytes, .. }, Stashed::Value(old)) if bytes == *old => Change::None,
                (change, _) => change,
            };
            let has_new_hook = claim.tag.has_hook() && matches!(change, Change::Set { .. });
            let is_too_late = !is_live && claim.owner.is_some_and(|owner| !owner.is_live());
            match draft.zip(claim.owner) {
                Some((draft, owner)) if has_new_hook && is_too_late => {
                    run_missed_hook(owner, draft);
                }
                Some((draft, owner)) if has_new_hook => hooked.push((Arc::clone(owner), draft)),
                // The claim drops it once the call has let go.
                Some((draft, _)) => claim.set_draft(draft),
                None => {}
            }
            changes.push(if is_too_late { Change::None } else { change });
        }
        // Only its root can still vouch for what a child that has ended wrote to a `share` field.
        let writer = if is_live { caller } else { caller.root() };
        Ok(Commit::new(self.lease, writer, changes, hooked))
    }
}

/// Trims and encodes a value.
pub(super) fn encode(
    value: &mut Option<Arc<dyn Value>>,
    caller: &Generation,
) -> Result<Change, Error> {
    let Some(mut entry) = value.take().map(Entry::new) else {
        return Ok(Change::None);
    };
    caller.measure(&mut entry);
    if let Err(too_deep) = entry.check_depth() {
        discard_snapshot(caller, entry.into_snapshot());
        return Err(too_deep);
    }
    Change::set(&**value.insert(entry.into_value()))
}
