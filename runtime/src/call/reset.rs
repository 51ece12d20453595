use super::acquire::{lock_value, reachable_owner};
use super::unless_stale;
use crate::cleanup::{Cleanup, Disposal};
use crate::field::FieldDef;
use crate::registry::InFlight;
use crate::slot::{Lock, Mode};
use crate::{DropReason, Error, Run};

/// Drops one value and waits for its hook.
pub(crate) async fn reset(run: &Run, field: &FieldDef) -> Result<(), Error> {
    let caller = run.generation();
    let _in_flight = InFlight::new(caller);
    caller.check_live()?;
    #[cfg(feature = "valkey")]
    if let Some(replica) = caller.registry().replica() {
        Box::pin(super::stored::reset(replica, caller, field)).await?;
        if field.is_stored() {
            return Ok(());
        }
    }
    let owner = reachable_owner(caller, field)?;
    let locked = lock_value(caller, owner, field.info(), Mode::Exclusive);
    if let Some(lock) = unless_stale(caller, &[], locked)
        .await
        .ok_or_else(|| caller.stale())??
    {
        dispose(lock, DropReason::Reset).finished().await;
    }
    Ok(())
}

pub(super) fn dispose(mut lock: Lock<'_>, reason: DropReason) -> Cleanup {
    let owner = lock.owner();
    let mut disposal = Disposal::default();
    let entry = lock.take();
    drop(lock);
    if let Some(entry) = entry {
        disposal.add(owner, entry, reason);
    }
    disposal.start()
}
