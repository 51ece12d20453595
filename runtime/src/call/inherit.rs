//! What a new child inherits: one consistent copy of every `copy` field, in every struct.

use std::sync::Arc;

use super::claim::{Claim, Mode};
use super::waiter::Waiter;
use super::{Mark, is_reentrant};
use crate::field::{Reach, Tag};
use crate::registry::Generation;
use crate::slot::Slot;
use crate::{Error, ErrorKind};

fn slots_of(owner: &Generation, reach: Reach) -> impl Iterator<Item = (&Slot, Tag)> {
    let tagged = owner.slots.in_use().map(|slot| (slot, slot.tag()));
    tagged.filter(move |(_, tag)| tag.reach() == reach)
}

/// A child could never get at a value that the handler making it holds.
pub(crate) fn check_may_fork(parent: &Arc<Generation>) -> Result<(), Error> {
    let mut inherited = slots_of(parent, Reach::Copy).chain(slots_of(parent.root(), Reach::Share));
    if inherited.any(|(slot, tag)| is_reentrant(Mark::of_slot(slot, Mode::to_read(tag)))) {
        let message = "`run.child()` was called while a handler holds a `copy` or `share` field; \
                       make the child in a handler that names no such field";
        return Err(parent.refuse(Error::new(ErrorKind::Reentrant, message)));
    }
    Ok(())
}

/// A parent's `copy` values, as they were at one instant.
pub(crate) struct Inheritance<'a>(Vec<Claim<'a>>);

impl<'a> Inheritance<'a> {
    pub(crate) async fn take(parent: &'a Arc<Generation>) -> Result<Self, Error> {
        let tags = || slots_of(parent, Reach::Copy).map(|(_, tag)| tag);
        let mut waiter = Waiter::new(parent);
        loop {
            let claim = |tag| Claim::new(Some(parent), tag, Mode::to_read(tag));
            let mut claims: Vec<_> = tags().map(claim).collect();
            waiter.take(&mut claims, |_| "a `copy` field").await?;
            // Meanwhile a field may have been used for the first time, or its struct dropped.
            if tags().eq(claims.iter().map(|claim| claim.tag)) {
                let checked = claims.iter().try_for_each(Claim::check_depth);
                checked.map_err(|error| parent.refuse(error))?;
                return Ok(Self(claims));
            }
        }
    }

    pub(crate) async fn copy_into(self, child: &Arc<Generation>) -> Result<(), Error> {
        for value in self.0.iter().filter_map(Claim::value) {
            let field = value.field();
            let mut claims = [Claim::new(Some(child), field.tag, Mode::Exclusive)];
            claims[0].add_slot(field);
            // No call can reach the child yet, but expiry and clean-up lock its slots for a moment.
            Waiter::new(child)
                .take(&mut claims, |_| field.label)
                .await?;
            if let Some(lock) = claims[0].lock.as_mut()
                && lock.slot().tag() == field.tag
            {
                lock.fill(value.inherit());
            }
        }
        Ok(())
    }
}
