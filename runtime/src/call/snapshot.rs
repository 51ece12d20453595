//! What a new child inherits: one consistent copy of every `copy` field, in every struct.

use std::sync::Arc;
use std::time::Duration;

use super::acquire::lock_slot;
use super::{Mark, is_enclosed_by, wait_at_most};
use crate::field::Reach;
use crate::registry::Generation;
use crate::slot::{Lock, Mode, Slot};
use crate::{Error, ErrorKind, sync};

const FIRST_PATIENCE: Duration = Duration::from_millis(2);

fn copy_slots(owner: &Generation) -> impl Iterator<Item = &Slot> {
    owner
        .slots
        .in_use()
        .filter(|slot| slot.tag().reach() == Reach::Copy)
}

/// A child could never get at a value that the handler making it holds.
pub(crate) fn check_may_fork(parent: &Arc<Generation>) -> Result<(), Error> {
    let shared = parent
        .root()
        .slots
        .in_use()
        .filter(|slot| slot.tag().reach() == Reach::Share);
    if copy_slots(parent)
        .chain(shared)
        .map(Mark::of)
        .any(is_enclosed_by)
    {
        let message = "`run.child()` was called while a handler holds a `copy` or `share` field; \
                       make the child in a handler that names no such field";
        return Err(parent.refuse(Error::new(ErrorKind::Reentrant, message)));
    }
    Ok(())
}

/// A parent's `copy` values, held still.
pub(crate) struct Snapshot<'a>(Vec<Lock<'a>>);

impl<'a> Snapshot<'a> {
    pub(crate) async fn take(parent: &'a Arc<Generation>) -> Result<Self, Error> {
        let locks = match try_lock_all(parent) {
            Some(locks) => locks,
            None => Box::pin(wait_at_most(parent, "a `copy` field", lock_all(parent))).await?,
        };
        for entry in locks.iter().filter_map(Lock::entry) {
            entry
                .check_walkable()
                .map_err(|error| parent.refuse(error))?;
        }
        Ok(Self(locks))
    }

    pub(crate) async fn copy_into(self, child: &Arc<Generation>) -> Result<(), Error> {
        for entry in self.0.iter().filter_map(Lock::entry) {
            if let Some(mut lock) =
                lock_slot(child, child, entry.value.field(), Mode::Exclusive).await?
            {
                lock.fill(entry.value.duplicate());
            }
        }
        Ok(())
    }
}

/// Whether `locks` are just the `copy` slots, which can come and go while they are being locked.
fn covers(locks: &[Lock<'_>], parent: &Generation) -> bool {
    let is_locked = |slot: &Slot| locks.iter().any(|lock| std::ptr::eq(lock.slot(), slot));
    locks
        .iter()
        .all(|lock| lock.slot().tag().reach() == Reach::Copy)
        && copy_slots(parent).all(is_locked)
}

fn try_lock_all(parent: &Arc<Generation>) -> Option<Vec<Lock<'_>>> {
    let locks = copy_slots(parent).map(|slot| slot.try_lock(parent, Mode::Shared));
    locks
        .collect::<Option<Vec<_>>>()
        .filter(|locks| covers(locks, parent))
}

/// Handlers that nest across structs follow no common order, so a snapshot that held on to one
/// value while waiting for another could deadlock with them. It lets go and starts over instead,
/// with more patience each time, so that a stream of writers cannot starve it.
async fn lock_all(parent: &Arc<Generation>) -> Vec<Lock<'_>> {
    let mut slots: Vec<&Slot> = Vec::new();
    let mut patience = FIRST_PATIENCE;
    loop {
        // The slot that was worth waiting for last time stays first.
        slots.retain(|slot| slot.tag().reach() == Reach::Copy);
        for slot in copy_slots(parent) {
            if !slots.iter().any(|known| std::ptr::eq(*known, slot)) {
                slots.push(slot);
            }
        }
        let mut locks = Vec::new();
        for slot in &slots {
            let limit = if locks.is_empty() {
                Duration::MAX
            } else {
                patience
            };
            let Ok(lock) = sync::timeout(limit, slot.lock(parent, Mode::Shared)).await else {
                break;
            };
            locks.push(lock);
        }
        if covers(&locks, parent) {
            return locks;
        }
        if let Some(upto_contended) = slots.get_mut(..=locks.len()) {
            upto_contended.rotate_right(1);
        }
        patience = patience.saturating_mul(2);
    }
}
