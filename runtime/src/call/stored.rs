//! A call's fields when they are in a shared store.
//!
//! The call takes its slots as usual, which queues this replica's callers and catches re-entry. The
//! slots of stored fields stay empty: the call works on decoded copies.

use std::sync::Arc;

use super::acquire::{lock_slot, reachable_owner, take_all};
use super::{Access, Frame, Hold, Mark, unless_stale};
use crate::field::{FieldDef, Reach, Value};
use crate::registry::Generation;
use crate::slot::{Entry, Mode};
use crate::valkey::{Change, Intent, Lease, Replica, Stashed, run_hook_here};
use crate::{DropReason, Error, ErrorKind, Run};

/// What a writer needs in order to commit.
pub(super) struct Draft {
    lease: Lease,
    /// What each stored field had, so that only changes are sent.
    before: Vec<Stashed>,
}

fn stored<'h, 'a>(holds: &'h mut [Hold<'a>]) -> impl Iterator<Item = &'h mut Hold<'a>> {
    holds
        .iter_mut()
        .filter(|hold| hold.lock.is_some() && hold.field.is_stored())
}

/// A lease on `fields`, not yet acquired.
fn lease_for<'a>(
    replica: Replica<'_>,
    caller: &Arc<Generation>,
    fields: impl Iterator<Item = &'a FieldDef>,
) -> Lease {
    let mut lease = Lease::new(replica, caller.link().clone());
    for field in fields {
        if let Some((owner, name)) = field.owner(caller).zip(field.info().stored_name()) {
            lease.add(owner, name);
        }
    }
    lease
}

pub(super) async fn take_and_load<'a>(
    replica: Replica<'_>,
    run: &'a Run,
    access: Access,
    holds: &mut [Hold<'a>],
) -> Result<Option<Box<Draft>>, Error> {
    let caller = run.generation();
    let refuse = |error| caller.refuse(error);
    holds
        .iter()
        .try_for_each(|hold| replica.admit(hold.field))
        .map_err(refuse)?;
    let keeps_user = access.creates()
        && holds
            .iter()
            .any(|hold| hold.field.tag.reach() == Reach::User && !hold.field.is_stored());
    loop {
        take_all(run, access, holds).await?;
        let subject = stored(holds).next().map(|hold| hold.field.info().label);
        let intent = Intent {
            writes: access.writes(),
            grows: access.grows() && subject.is_some(),
            keeps_user,
        };
        let mut lease = lease_for(replica, caller, stored(holds).map(|hold| hold.field));
        let before = lease
            .acquire(caller, intent, subject)
            .await
            .map_err(refuse)?;

        let Some(missing) = load(run, access, holds, &before).map_err(refuse)? else {
            return Ok(
                (intent.writes && !before.is_empty()).then(|| Box::new(Draft { lease, before }))
            );
        };
        if intent.writes {
            lease.commit(caller, &[]).await.map_err(refuse)?;
        }
        holds.iter_mut().for_each(Hold::release);
        Box::pin(create(replica, run, missing)).await?;
    }
}

/// Decodes the values, unless one must be created first.
fn load<'a>(
    run: &Run,
    access: Access,
    holds: &mut [Hold<'a>],
    found: &[Stashed],
) -> Result<Option<&'a FieldDef>, Error> {
    for (hold, found) in stored(holds).zip(found) {
        let field = hold.field;
        hold.copy = match found {
            Stashed::Value(bytes) if access.grows() => {
                let entry = Entry::unbudgeted(field.decode(bytes)?, run.generation());
                entry.check_writable()?;
                Some(entry.value)
            }
            Stashed::Value(bytes) => Some(field.decode(bytes)?),
            Stashed::Nothing if !access.creates() => None,
            // It is stored with the call's other writes, unless a hook must know that it was made.
            Stashed::Nothing if access.writes() && !field.tag.has_hook() => {
                match field.ready_initial_value(run) {
                    None => return Ok(Some(field)),
                    value => value,
                }
            }
            Stashed::Nothing | Stashed::Seed(_) => return Ok(Some(field)),
        };
    }
    Ok(None)
}

/// Makes and stores the value, unless a parallel call on any replica gets there first.
async fn create(replica: Replica<'_>, run: &Run, field: &FieldDef) -> Result<(), Error> {
    let caller = run.generation();
    let refuse = |error| caller.refuse(error);
    let owner = reachable_owner(caller, field)?;
    let turn = lock_slot(caller, owner, field.info(), Mode::Exclusive).await?;
    let mut lease = lease_for(replica, caller, [field].into_iter());
    let intent = Intent {
        writes: true,
        grows: true,
        keeps_user: false,
    };
    let value = match lease
        .acquire(caller, intent, Some(field.info().label))
        .await
        .map_err(refuse)?
        .pop()
    {
        Some(Stashed::Value(_)) => return lease.commit(caller, &[]).await.map_err(refuse),
        Some(Stashed::Seed(bytes)) => field.decode(&bytes).map_err(refuse)?.duplicate(),
        _ => {
            let held = turn
                .as_ref()
                .map_or(Mark::NONE, |lock| Mark::of(lock.slot()));
            super::acquire::initialize(run, owner, field, held).await?
        }
    };
    let mut unsaved = Unsaved {
        replica,
        owner,
        value: Some(value),
    };
    let change = seal(&mut unsaved.value, caller).inspect_err(|_| {
        // It cannot be stored, so nothing else will ever see it.
        let value = unsaved.value.take();
        value.map(|value| run_hook_here(owner, value, DropReason::Reset));
    });
    let changes = [change.map_err(refuse)?];
    lease.commit(caller, &changes).await.map_err(refuse)?;
    unsaved.value = None;
    Ok(())
}

/// A new value, until the store says that it has it.
struct Unsaved<'a> {
    replica: Replica<'a>,
    owner: &'a Arc<Generation>,
    value: Option<Box<dyn Value>>,
}

impl Drop for Unsaved<'_> {
    fn drop(&mut self) {
        if let Some(value) = self.value.take_if(|value| value.field().tag.has_hook()) {
            self.replica.keep_spare(self.owner, value);
        }
    }
}

/// Why `owner` has ended, if it is sure to have ended in the store too.
fn final_reason(owner: &Arc<Generation>) -> Option<DropReason> {
    // After a shutdown the session goes on elsewhere.
    let is_detached = owner.root().end_reason() == Some(DropReason::Shutdown);
    // A user's mirror also ends with its last session here, while the user lives on.
    let may_live_on = is_detached || owner.life.is_user();
    owner.end_reason().filter(|_| !may_live_on)
}

/// Trims and encodes a value.
fn seal(copy: &mut Option<Box<dyn Value>>, caller: &Generation) -> Result<Change, Error> {
    let Some(value) = copy.take() else {
        return Ok(Change::None);
    };
    let entry = Entry::unbudgeted(value, caller);
    if let Err(too_deep) = entry.check_walkable() {
        entry.discard(caller);
        return Err(too_deep);
    }
    Change::set(&**copy.insert(entry.value))
}

impl Draft {
    fn changes(&self, holds: &mut [Hold<'_>], caller: &Generation) -> Result<Vec<Change>, Error> {
        let change = |(hold, before): (&mut Hold<'_>, &Stashed)| {
            Ok(match (seal(&mut hold.copy, caller)?, before) {
                (Change::Set { bytes, .. }, Stashed::Value(old)) if bytes == *old => Change::None,
                (change, _) => change,
            })
        };
        stored(holds).zip(&self.before).map(change).collect()
    }
}

impl<'a> Frame<'a> {
    /// Stores the writes of a call whose body has `returned`.
    pub(super) async fn commit(
        &self,
        draft: Box<Draft>,
        holds: &mut [Hold<'a>],
        returned: bool,
    ) -> Result<(), Error> {
        let caller = self.run.generation();
        let changes = draft
            .changes(holds, caller)
            .map_err(|error| caller.refuse(error))?;
        let saved = if returned && caller.is_live() {
            draft
                .lease
                .commit(caller, &changes)
                .await
                .map_err(|error| caller.refuse(error))
        } else {
            Err(caller.stale())
        };
        if saved
            .as_ref()
            .is_err_and(|error| error.kind() == ErrorKind::Stale)
        {
            // The store's job has the value as it was before this call, which may have put a folder
            // or some other resource in it since.
            for (hold, change) in stored(holds).zip(changes) {
                if let Change::Set { .. } = change
                    && let Some(owner) = hold.field.owner(caller)
                    && let Some((reason, value)) = final_reason(owner).zip(hold.copy.take())
                {
                    run_hook_here(owner, value, reason);
                }
            }
        }
        saved
    }
}

/// Drops the stored value of `field`, without decoding it. A `local` one is left to the caller.
pub(super) async fn reset(
    replica: Replica<'_>,
    caller: &Arc<Generation>,
    field: &FieldDef,
) -> Result<(), Error> {
    let refuse = |error| caller.refuse(error);
    replica.admit(field).map_err(refuse)?;
    if !field.is_stored() {
        return replica.confirm(caller).await;
    }
    let owner = reachable_owner(caller, field)?;
    let mut lease = lease_for(replica, caller, [field].into_iter());
    let acquire = async {
        let turn = lock_slot(caller, owner, field.info(), Mode::Exclusive).await?;
        let intent = Intent {
            writes: true,
            ..Intent::default()
        };
        lease
            .acquire(caller, intent, Some(field.info().label))
            .await
            .map_err(refuse)?;
        Ok::<_, Error>(turn)
    };
    let turn = unless_stale(caller, &[], acquire)
        .await
        .ok_or_else(|| caller.stale())??;
    lease.reset(caller, turn).await.map_err(refuse)
}
