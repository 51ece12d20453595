use std::sync::OnceLock;

use super::caller::{Identity, Target};
use crate::registry::Namespace;
use crate::{Error, id, sync};

/// A connection that stands for a session. Dropping it ends that session.
///
/// rmcp keeps a connection's handler until its last call returns, so no late call can open the
/// session again.
pub(super) struct Connection {
    identity: Identity,
    /// Drawn here and never taken from the client, so there is nothing to forge.
    id: OnceLock<String>,
}

impl Connection {
    pub fn new(identity: Identity) -> Self {
        Self {
            identity,
            id: OnceLock::new(),
        }
    }

    pub fn id(&self) -> Result<&str, Error> {
        if let Some(id) = self.id.get() {
            return Ok(id);
        }
        let drawn = format!("connection-{:032x}", id::random()?);
        Ok(self.id.get_or_init(|| drawn))
    }
}

impl Drop for Connection {
    fn drop(&mut self) {
        let Some(id) = self.id.take() else { return };
        let session = Target {
            identity: self.identity.clone(),
            namespace: Namespace::Connection,
            id,
        };
        // The registry has logged any refusal, and a session that is left behind expires.
        sync::spawn(async move { _ = session.end().await });
    }
}
