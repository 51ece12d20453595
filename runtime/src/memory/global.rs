//! The shared bucket when sessions are in a store: the value of one session that never expires.

use std::sync::{Arc, Weak};

use super::Memory;
use crate::registry::{Address, IfAbsent, Namespace, Registry};
use crate::sync::Mutex;
use crate::{Error, ErrorKind, Run};

/// The store for calls that come with no run.
#[derive(Default)]
pub(super) struct Home(Mutex<Weak<Registry>>);

impl Memory {
    pub(super) fn move_in(&self, registry: &Arc<Registry>) -> Result<(), Error> {
        if registry.replica().is_none() {
            return Ok(());
        }
        if self.shared.lock().bytes() != 0 {
            let message = "global memory was written to this process before it knew of the shared \
                           store; call `sessions.register(&memory)` at start-up";
            return Err(registry.refuse(None, Error::new(ErrorKind::Conflict, message)));
        }
        *self.home.0.lock() = Arc::downgrade(registry);
        Ok(())
    }

    /// The run that the shared bucket belongs to, if it is in a store.
    pub(super) async fn global_run(&self, caller: Option<&Run>) -> Result<Option<Run>, Error> {
        let registry = match caller.map(Run::generation) {
            Some(caller) => {
                caller.confirm_live().await?;
                Some(Arc::clone(caller.registry()))
            }
            None => self.home.0.lock().upgrade(),
        };
        let Some(replica) = registry.as_ref().and_then(Registry::replica) else {
            return Ok(None);
        };
        let address = Address {
            namespace: Namespace::Global,
            user: None,
            id: "memory",
        };
        Box::pin(replica.open(address, IfAbsent::Create)).await
    }
}
