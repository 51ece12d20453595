//! Taking a call's fields when that means waiting, creating or refusing.

use std::fmt::Display;
use std::sync::Arc;
use std::time::Duration;

use super::{Access, Frame, Hold, Mark, is_enclosed_by, unless_stale};
use crate::field::{FieldDef, FieldInfo, Reach, Value};
use crate::registry::{Generation, InFlight};
use crate::slot::{Lock, Mode, Slot};
use crate::{Error, ErrorKind, Run, sync};

impl<'a> Frame<'a> {
    pub(super) async fn enter_slowly(&mut self, holds: &mut [Hold<'a>]) -> Result<(), Error> {
        let generation = self.run.generation();
        holds.iter_mut().for_each(Hold::release);
        self.in_flight
            .get_or_insert_with(|| InFlight::new(generation));
        let take = async {
            #[cfg(feature = "valkey")]
            if let Some(replica) = generation.registry().replica() {
                self.draft = Box::pin(super::stored::take_and_load(
                    replica,
                    self.run,
                    self.access,
                    holds,
                ))
                .await?;
                return Ok(());
            }
            take_all(self.run, self.access, holds).await
        };
        let taken = unless_stale(generation, &[], take).await;
        generation.check_live()?;
        taken.expect("only the end of the generation cancels it")?;
        if self.access.works_on_a_copy() {
            holds.iter_mut().for_each(Hold::copy_if_user);
        }
        Ok(())
    }
}

pub(super) async fn take_all<'a>(
    run: &'a Run,
    access: Access,
    holds: &mut [Hold<'a>],
) -> Result<(), Error> {
    let generation = run.generation();
    let is_skipped = |field: &FieldDef| !access.needs_user() && field.owner(generation).is_none();
    for hold in holds.iter().filter(|hold| !is_skipped(hold.field)) {
        reachable_owner(generation, hold.field)?;
    }
    let mut next = 0;
    while let Some(hold) = holds.get_mut(next) {
        let field = hold.field;
        next += 1;
        if is_skipped(field) {
            continue;
        }
        let owner = reachable_owner(generation, field)?;
        #[cfg(feature = "valkey")]
        if generation.registry().is_mirror() && field.is_stored() {
            hold.lock = lock_slot(generation, owner, field.info(), access.mode()).await?;
            continue;
        }
        hold.lock = lock_value(generation, owner, field.info(), access.mode()).await?;
        if hold.lock.is_none() && access.creates() {
            // An initializer runs with nothing else held, so it may use the other fields.
            holds.iter_mut().for_each(Hold::release);
            create(run, owner, field).await?;
            next = 0;
        }
    }
    if access.grows() && !holds.is_empty() {
        for entry in holds.iter().filter_map(Hold::entry) {
            entry
                .check_writable()
                .map_err(|error| generation.refuse(error))?;
        }
        generation.make_room()?;
    }
    Ok(())
}

/// The owner of the value that `generation` sees, if waiting for that value can ever succeed.
pub(super) fn reachable_owner<'a>(
    generation: &'a Arc<Generation>,
    field: &FieldDef,
) -> Result<&'a Arc<Generation>, Error> {
    let label = field.info().label;
    let is_held_by_enclosing = |owner: &Generation| {
        owner
            .slots
            .find(field.tag)
            .map(Mark::of)
            .is_some_and(is_enclosed_by)
    };
    let (kind, message) = match field.owner(generation) {
        None => (
            ErrorKind::NoUser,
            format!("{label} belongs to a user, and this session has none; sign in first"),
        ),
        Some(owner) if is_held_by_enclosing(owner) => (
            ErrorKind::Reentrant,
            format!(
                "{label} is held by the handler that made this call; \
                 share the code in a `#[helper]`, or call after that handler returns"
            ),
        ),
        Some(owner) => return Ok(owner),
    };
    Err(generation.refuse(Error::new(kind, message)))
}

/// Locks the value of `field` in `owner`. `None` if there is none.
pub(super) async fn lock_value<'a>(
    caller: &Generation,
    owner: &'a Arc<Generation>,
    field: &FieldInfo,
    mode: Mode,
) -> Result<Option<Lock<'a>>, Error> {
    let Some(slot) = owner.slots.find(field.tag) else {
        return Ok(None);
    };
    let lock = lock_in_time(caller, owner, slot, field, mode).await?;
    Ok(lock.entry().is_some().then_some(lock))
}

/// Locks the slot of `field` in `owner`, which is added if need be. `None` if the struct was dropped.
pub(super) async fn lock_slot<'a>(
    caller: &Generation,
    owner: &'a Arc<Generation>,
    field: &FieldInfo,
    mode: Mode,
) -> Result<Option<Lock<'a>>, Error> {
    let Some(slot) = owner
        .slots
        .find(field.tag)
        .or_else(|| field.claim_slot(owner))
    else {
        return Ok(None);
    };
    let lock = lock_in_time(caller, owner, slot, field, mode).await?;
    Ok((slot.tag() == field.tag).then_some(lock))
}

/// Once this returns a lock, whoever ends `owner` is sure to find it held or to get it later.
async fn lock_in_time<'a>(
    caller: &Generation,
    owner: &'a Arc<Generation>,
    slot: &'a Slot,
    field: &FieldInfo,
    mode: Mode,
) -> Result<Lock<'a>, Error> {
    let lock = match slot.try_lock(owner, mode) {
        Some(lock) => lock,
        None => Box::pin(wait_at_most(caller, field.label, slot.lock(owner, mode))).await?,
    };
    caller.check_live()?;
    Ok(lock)
}

/// Waits for `subject` until `lock_timeout`.
pub(crate) async fn wait_at_most<T>(
    caller: &Generation,
    subject: impl Display,
    wait: impl Future<Output = T>,
) -> Result<T, Error> {
    let limit = caller.registry().limits.lock_timeout;
    sync::timeout(limit, wait)
        .await
        .map_err(|_| caller.refuse(busy(subject, limit)))
}

pub(crate) fn busy(subject: impl Display, limit: Duration) -> Error {
    let message = format!(
        "{subject} is still in use by another call after {limit:?} (`lock_timeout`); \
         try again when that call has finished"
    );
    Error::new(ErrorKind::Busy, message)
}

/// Makes the value, unless a parallel call gets there first.
async fn create(run: &Run, owner: &Arc<Generation>, field: &FieldDef) -> Result<(), Error> {
    let caller = run.generation();
    caller.make_room()?;
    let lock = lock_slot(caller, owner, field.info(), Mode::Exclusive).await?;
    let mut lock = lock.expect("the caller borrows the struct");
    if lock.entry().is_some() {
        return Ok(());
    }
    let value = initialize(run, owner, field, Mark::of(lock.slot())).await?;
    lock.fill(value);
    if let Some(reason) = caller.end_reason()
        && field.tag.reach() == Reach::User
    {
        // It was made with a stale run, and such a call leaves no trace in a user's values.
        super::reset::dispose(lock, reason);
    }
    caller.check_live()
}

/// Runs the initializer of `field`, whose slot is `held`.
pub(super) async fn initialize(
    run: &Run,
    owner: &Arc<Generation>,
    field: &FieldDef,
    held: Mark,
) -> Result<Box<dyn Value>, Error> {
    let caller = run.generation();
    // What a shared value names by its run's key must last as long as the root does.
    let root_run = (field.tag.reach() == Reach::Share).then(|| Run::new(Arc::clone(owner)));
    let initial = field.initial_value(root_run.as_ref().unwrap_or(run));
    let value = unless_stale(caller, &[held], initial).await;
    value
        .ok_or_else(|| caller.stale())?
        .map_err(|error| caller.refuse(error))
}
