//! Making a field's first value in a shared store.

use std::sync::Arc;

use super::Request;
use super::transaction::encode;
use crate::call::Claim;
use crate::call::acquire::{initialize, keep_place_if_contended};
use crate::call::waiter::Waiter;
use crate::field::{FieldDef, Value};
use crate::registry::Generation;
use crate::valkey::{Intent, Replica, Stashed, run_hook_here};
use crate::{DropReason, Error, Run};

/// Makes and stores the value, unless another call on any replica has it or may be making it.
///
/// It asks only once, and the caller then reads again. A reader that waited here for the lease could
/// be waiting for a slow writer who had made the value long ago.
pub(super) async fn create<'a>(
    replica: Replica<'_>,
    run: &Run,
    field: &FieldDef,
    claim: Claim<'a>,
    waiter: &mut Waiter<'a>,
) -> Result<(), Error> {
    let caller = run.generation();
    let refuse = |error| caller.refuse(error);
    let (fields, mut claims, label) = ([field], [claim], field.info().label);
    waiter.take(&mut claims, |_| label).await?;
    if claims[0].lock.is_none() {
        return waiter.pause(label).await;
    }
    let mut request = Request::new(replica, caller, &fields, &claims);
    let intent = Intent {
        grows: true,
        keeps_user: false,
    };
    let found = request
        .try_send(caller, intent, &mut claims, waiter)
        .await?;
    let (Some([found]), Some(lock)) = (found.as_deref(), &mut claims[0].lock) else {
        return Ok(());
    };
    waiter.stop_clock();
    let value = match found {
        Stashed::Value(_) => None,
        Stashed::Seed(bytes) => Some(field.decode(bytes).map_err(refuse)?.inherit()),
        Stashed::Nothing => Some(initialize(run, field, lock).await?),
    };
    let mut unsaved = Unsaved {
        replica,
        owner: lock.owner(),
        value,
    };
    let change = encode(&mut unsaved.value, caller).inspect_err(|_| {
        // It cannot be stored, so nothing else will ever see it.
        let value = unsaved.value.take();
        value.map(|value| run_hook_here(unsaved.owner, value, DropReason::Reset));
    });
    let changes = [change.map_err(refuse)?];
    request
        .lease
        .commit(caller, &changes)
        .await
        .map_err(refuse)?;
    unsaved.value = None;
    keep_place_if_contended(waiter, &claims[0]);
    Ok(())
}

/// A new value, until the store says that it has it.
struct Unsaved<'a> {
    replica: Replica<'a>,
    owner: &'a Arc<Generation>,
    value: Option<Arc<dyn Value>>,
}

impl Drop for Unsaved<'_> {
    fn drop(&mut self) {
        if let Some(value) = self.value.take_if(|value| value.field().tag.has_hook()) {
            self.replica.keep_spare(self.owner, value);
        }
    }
}
