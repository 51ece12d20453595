use super::acquire::check_reachable;
use super::claim::{Claim, Mode};
use super::unless_stale;
use super::waiter::Waiter;
use crate::cleanup::{Cleanup, Disposal};
use crate::field::FieldDef;
use crate::registry::InFlight;
use crate::{DropReason, Error, Run, sync};

/// Drops one value and waits for its hook.
pub(crate) async fn reset(run: &Run, field: &FieldDef) -> Result<(), Error> {
    sync::consume_budget().await;
    let caller = run.generation();
    let _in_flight = InFlight::new(&**caller);
    caller.check_live()?;
    let mut claims = [Claim::new(
        caller.owner_of(field.tag),
        field.tag,
        Mode::Exclusive,
    )];
    check_reachable(caller, field, &claims[0])?;
    let mut waiter = Waiter::new(caller);
    #[cfg(feature = "valkey")]
    if let Some(replica) = caller.registry().replica() {
        let stored = super::stored::reset(replica, caller, field, &mut claims, &mut waiter);
        Box::pin(stored).await?;
        if field.is_stored() {
            return Ok(());
        }
    }
    unless_stale(
        caller,
        &[],
        waiter.take(&mut claims, |_| field.info().label),
    )
    .await
    .ok_or_else(|| caller.stale())??;
    dispose(&mut claims[0], DropReason::Reset).finished().await;
    Ok(())
}

/// Empties the slot that `claim` has locked, unlocks it and starts the value's hook.
pub(super) fn dispose(claim: &mut Claim<'_>, reason: DropReason) -> Cleanup {
    let mut disposal = Disposal::default();
    let taken = claim
        .lock
        .take()
        .and_then(|mut lock| Some((lock.owner(), lock.take()?)));
    if let Some((owner, entry)) = taken {
        disposal.add(owner, entry, reason);
    }
    disposal.start()
}
