//! Taking a call's fields when that means waiting, creating or refusing.

use std::sync::Arc;

use super::claim::{self, Claim, Mode};
use super::waiter::Waiter;
use super::{Access, Frame, Mark, is_reentrant, unless_stale};
use crate::field::{FieldDef, Initial, Reach, Value};
use crate::registry::{Generation, InFlight, Lock};
use crate::{Error, ErrorKind, Run};

impl<'a> Frame<'a> {
    pub(super) async fn enter(
        &mut self,
        fields: &[&'a FieldDef],
        claims: &mut [Claim<'a>],
    ) -> Result<(), Error> {
        let (run, access) = (self.run, self.access);
        let caller = run.generation();
        claim::release_all(claims);
        self.in_flight
            .get_or_insert_with(|| InFlight::new(&**caller));
        let take = async {
            for (field, claim) in fields.iter().zip(&*claims) {
                if claim.owner.is_some() || access.needs_user() {
                    check_reachable(caller, field, claim)?;
                }
            }
            let mut waiter = Waiter::new(caller);
            #[cfg(feature = "valkey")]
            if let Some(replica) = caller.registry().replica() {
                let load = super::stored::load(replica, run, access, fields, claims, &mut waiter);
                self.transaction = Box::pin(load).await?;
                return Ok(());
            }
            take_values(run, access, fields, claims, &mut waiter).await
        };
        let taken = unless_stale(caller, &[], take).await;
        caller.check_live()?;
        taken.expect("only the end of the generation cancels it")
    }
}

/// Refuses a claim that no amount of waiting could satisfy.
pub(super) fn check_reachable(
    caller: &Generation,
    field: &FieldDef,
    claim: &Claim<'_>,
) -> Result<(), Error> {
    let label = field.info().label;
    let error = if claim.owner.is_none() {
        let message =
            format!("{label} belongs to a user, and this session has none; sign in first");
        Error::new(ErrorKind::NoUser, message)
    } else if is_reentrant(claim.wanted_mark()) {
        let message = format!(
            "{label} is in use by the handler that made this call; \
             share the code in a `#[helper]`, or call after that handler returns"
        );
        Error::new(ErrorKind::Reentrant, message)
    } else {
        return Ok(());
    };
    Err(caller.refuse(error))
}

/// Takes the slots, makes the values that are missing from them, and checks the byte limits.
pub(super) async fn take_values<'a>(
    run: &'a Run,
    access: Access,
    fields: &[&'a FieldDef],
    claims: &mut [Claim<'a>],
    waiter: &mut Waiter<'a>,
) -> Result<(), Error> {
    let caller = run.generation();
    let is_missing = |(field, claim): (&&FieldDef, &Claim<'_>)| {
        access.creates() && claim.value().is_none() && !caller.registry().stores(field)
    };
    loop {
        waiter.take(claims, |at| fields[at].info().label).await?;
        let Some(missing) = fields.iter().zip(&*claims).position(is_missing) else {
            break;
        };
        let first_use = release_to_initialize(waiter, claims, missing);
        create(run, fields[missing], first_use, waiter).await?;
    }
    if access.grows(claims) {
        let written = claims.iter().filter(|claim| claim.writes());
        for entry in written.filter_map(Claim::entry) {
            entry
                .check_writable()
                .map_err(|error| caller.refuse(error))?;
        }
        caller.make_room()?;
    }
    Ok(())
}

/// Trades all the claims for one that makes the first value of the field at `missing`.
///
/// An initializer runs with nothing else held, so that it may use the other fields.
pub(super) fn release_to_initialize<'a>(
    waiter: &mut Waiter<'a>,
    claims: &mut [Claim<'a>],
    missing: usize,
) -> Claim<'a> {
    let first_use = claims[missing].to_initialize();
    keep_place_if_contended(waiter, &claims[missing]);
    claim::release_all(claims);
    first_use
}

/// A call that makes a value lets go of it in between, and must not lose its turn by that.
pub(super) fn keep_place_if_contended<'a>(waiter: &mut Waiter<'a>, claim: &Claim<'a>) {
    if let (Mode::Shared | Mode::Exclusive, Some(slot)) = (claim.mode, claim.slot)
        && slot.has_waiters()
    {
        waiter.keep_place(slot);
    }
}

/// Makes the value, unless a parallel call gets there first.
async fn create<'a>(
    run: &Run,
    field: &FieldDef,
    claim: Claim<'a>,
    waiter: &mut Waiter<'a>,
) -> Result<(), Error> {
    let caller = run.generation();
    caller.make_room()?;
    let mut claims = [claim];
    claims[0].add_slot(field.info());
    waiter.take(&mut claims, |_| field.info().label).await?;
    let [claim] = &mut claims;
    if let Some(lock) = claim.lock.as_mut().filter(|lock| lock.entry().is_none()) {
        waiter.stop_clock();
        let value = initialize(run, field, lock).await?;
        lock.fill(value);
        if let Some(reason) = caller.end_reason()
            && field.tag.reach() == Reach::User
        {
            // It was made with a stale run, and such a call leaves no trace in a user's values.
            super::reset::dispose(claim, reason);
        }
    }
    keep_place_if_contended(waiter, claim);
    caller.check_live()
}

/// Runs the initializer of `field`, under the lock of its slot.
pub(super) async fn initialize(
    run: &Run,
    field: &FieldDef,
    lock: &mut Lock<'_>,
) -> Result<Arc<dyn Value>, Error> {
    let caller = run.generation();
    // What a shared value names by its run's key must last as long as the root does.
    let root_run = (field.tag.reach() == Reach::Share).then(|| Run::new(Arc::clone(lock.owner())));
    let held = [Mark::of_slot(lock.slot(), Mode::Initialize)];
    let initial = async {
        match field.initial_value(root_run.as_ref().unwrap_or(run)) {
            Initial::Ready(value) => Ok(value),
            Initial::Pending(value) => {
                lock.publish_initializing();
                value.await
            }
        }
    };
    let value = unless_stale(caller, &held, initial).await;
    value
        .ok_or_else(|| caller.stale())?
        .map_err(|error| caller.refuse(error))
}
