use super::acquire::{lock_value, reachable_owner};
use super::unless_stale;
use crate::cleanup::{Cleanup, Disposal};
use crate::field::{FieldDef, Tag};
use crate::registry::InFlight;
use crate::slot::{Lock, Mode};
use crate::{DropReason, Error, Run};

/// Drops one value and waits for its hook.
pub(crate) async fn reset(run: &Run, field: &FieldDef) -> Result<(), Error> {
    let caller = run.generation();
    let _in_flight = InFlight::new(&caller.life);
    caller.check_live()?;
    let owner = reachable_owner(caller, field)?;
    let locked = lock_value(caller, owner, field.info(), Mode::Exclusive);
    if let Some(lock) = unless_stale(caller, &[], locked)
        .await
        .ok_or_else(|| caller.stale())??
    {
        dispose(lock, field.tag, DropReason::Reset).finished().await;
    }
    Ok(())
}

pub(super) fn dispose(lock: Lock<'_>, tag: Tag, reason: DropReason) -> Cleanup {
    let owner = lock.owner();
    let mut disposal = Disposal::default();
    if let Some(entry) = lock.take(tag) {
        disposal.add(owner, entry, reason);
    }
    disposal.start()
}
