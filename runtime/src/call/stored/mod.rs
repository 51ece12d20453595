//! A call's fields when they are in a shared store.
//!
//! The call takes its slots as usual, which orders this replica's callers and catches re-entry, and
//! then leases in the store what it has locked exclusively. If another replica has one of those, the
//! call lets go of its slots while it waits, so it never holds one value and waits for another.

mod create;
mod transaction;

use std::sync::Arc;

pub(super) use transaction::Transaction;

use super::acquire::{release_to_initialize, take_values};
use super::claim::{self, Claim, Mode};
use super::waiter::Waiter;
use super::{Access, unless_stale};
use crate::field::{FieldDef, Reach};
use crate::registry::Generation;
use crate::slot::Entry;
use crate::valkey::{Attempt, Intent, Lease, Replica, Stashed};
use crate::{Error, Run};

/// What a call asks of the store, and which of its claims each value is for.
struct Request<'f> {
    lease: Lease,
    fields: &'f [&'f FieldDef],
    /// Indices of `fields`, in the order of the store's answer: the leased ones, then the others.
    order: Vec<usize>,
}

impl<'f> Request<'f> {
    fn new(
        replica: Replica<'_>,
        caller: &Generation,
        fields: &'f [&'f FieldDef],
        claims: &[Claim<'_>],
    ) -> Self {
        let is_leased = |&at: &usize| matches!(claims[at].mode, Mode::Exclusive | Mode::Initialize);
        let mut order: Vec<_> = (0..fields.len())
            .filter(|&at| fields[at].is_stored() && claims[at].owner.is_some())
            .collect();
        order.sort_by_key(|at| !is_leased(at));
        let mut lease = Lease::new(replica, caller.link().clone());
        for at in &order {
            match claims[*at].owner.zip(fields[*at].info().stored_name()) {
                Some((owner, name)) if is_leased(at) => lease.add(owner, name),
                Some((owner, name)) => lease.add_read(owner, name),
                None => {}
            }
        }
        Self {
            lease,
            fields,
            order,
        }
    }

    /// Asks once, with the slots taken. If a value is leased elsewhere, this lets go of the slots,
    /// waits a little and gives `None`.
    async fn try_send<'a>(
        &mut self,
        caller: &Arc<Generation>,
        intent: Intent,
        claims: &mut [Claim<'a>],
        waiter: &mut Waiter<'a>,
    ) -> Result<Option<Vec<Stashed>>, Error> {
        for claim in claims.iter_mut().filter(|claim| claim.tag.is_plain()) {
            if let Some(lock) = &mut claim.lock {
                lock.publish();
            }
        }
        let attempt = self.lease.try_acquire(caller, intent).await;
        let held = match attempt.map_err(|error| caller.refuse(error))? {
            Attempt::Values(values) => return Ok(Some(values)),
            Attempt::Held(position) => self.order[position],
        };
        if let (Mode::Exclusive, Some(slot)) = (claims[held].mode, claims[held].slot) {
            waiter.keep_place(slot);
        }
        claim::release_all(claims);
        waiter.pause(self.fields[held].info().label).await?;
        Ok(None)
    }
}

/// Takes the slots and gives each claim its value. A call that has leased any gets its transaction.
pub(super) async fn load<'a>(
    replica: Replica<'_>,
    run: &'a Run,
    access: Access,
    fields: &[&'a FieldDef],
    claims: &mut [Claim<'a>],
    waiter: &mut Waiter<'a>,
) -> Result<Option<Box<Transaction>>, Error> {
    let caller = run.generation();
    let refuse = |error| caller.refuse(error);
    let mut intent = Intent::default();
    for (field, claim) in fields.iter().zip(&*claims) {
        replica.admit(field).map_err(refuse)?;
        if field.is_stored() {
            claim.add_slot(field.info());
            intent.grows |= access.may_grow() && claim.writes();
        } else {
            intent.keeps_user |= access.creates() && field.tag.reach() == Reach::User;
        }
    }
    loop {
        let mut request = Request::new(replica, caller, fields, claims);
        let found = loop {
            take_values(run, access, fields, claims, waiter).await?;
            if let Some(found) = request.try_send(caller, intent, claims, waiter).await? {
                break found;
            }
        };
        let Some(missing) = decode(run, access, &request, claims, &found).map_err(refuse)? else {
            let Request { lease, order, .. } = request;
            return Ok(Transaction::begin(lease, order, found));
        };
        request.lease.release(caller).await.map_err(refuse)?;
        let first_use = release_to_initialize(waiter, claims, missing);
        Box::pin(create::create(
            replica,
            run,
            fields[missing],
            first_use,
            waiter,
        ))
        .await?;
    }
}

/// Gives each claim its value, or says which must be created first.
fn decode(
    run: &Run,
    access: Access,
    request: &Request<'_>,
    claims: &mut [Claim<'_>],
    found: &[Stashed],
) -> Result<Option<usize>, Error> {
    for (&at, found) in request.order.iter().zip(found) {
        let (field, claim) = (request.fields[at], &mut claims[at]);
        let value = match found {
            Stashed::Value(bytes) if access.may_grow() && claim.writes() => {
                let mut entry = Entry::new(field.decode(bytes)?);
                run.generation().measure(&mut entry);
                entry.check_writable()?;
                entry.into_value()
            }
            Stashed::Value(bytes) => field.decode(bytes)?,
            Stashed::Nothing if !access.creates() => continue,
            // A quick writer stores the first value with its writes. That will not do if a reader
            // could need it meanwhile, or if a hook must know that it was made.
            Stashed::Nothing if claim.writes() && !access.suspends() && !field.tag.has_hook() => {
                match field.ready_initial_value(run) {
                    Some(value) => value,
                    None => return Ok(Some(at)),
                }
            }
            Stashed::Nothing | Stashed::Seed(_) => return Ok(Some(at)),
        };
        claim.set_draft(value);
    }
    Ok(None)
}

/// Drops the stored value of `field`, without decoding it. A `local` one is left to the caller.
pub(super) async fn reset<'a>(
    replica: Replica<'_>,
    caller: &Arc<Generation>,
    field: &FieldDef,
    claims: &mut [Claim<'a>; 1],
    waiter: &mut Waiter<'a>,
) -> Result<(), Error> {
    let refuse = |error| caller.refuse(error);
    replica.admit(field).map_err(refuse)?;
    if !field.is_stored() {
        return replica.confirm(caller).await;
    }
    claims[0].add_slot(field.info());
    let fields = [field];
    let mut request = Request::new(replica, caller, &fields, claims);
    let acquire = async {
        loop {
            waiter.take(claims, |_| field.info().label).await?;
            let attempt = request.try_send(caller, Intent::default(), claims, waiter);
            if attempt.await?.is_some() {
                return Ok::<_, Error>(());
            }
        }
    };
    unless_stale(caller, &[], acquire)
        .await
        .ok_or_else(|| caller.stale())??;
    let lock = claims[0].lock.take();
    request.lease.reset(caller, lock).await.map_err(refuse)
}
