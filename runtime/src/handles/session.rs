use std::fmt;
use std::sync::Arc;

use crate::registry::Life;
use crate::{Credential, DropReason, Error, Run, sync};

/// The host's control of one session, across its generations. Tools get a [`Run`] instead.
///
/// [`rotate`](Self::rotate), [`revoke`](Self::revoke), [`clear`](Self::clear) and
/// [`end`](Self::end) each end the live generation, with its values and children, in one atomic
/// step. They then wait for the drop hooks, at most `hook_timeout`; cancelling that wait undoes
/// nothing.
///
/// A session that has a handle is never evicted, but it still expires.
pub struct Session(Arc<Life>);

impl Session {
    /// Only for the run of a root that was just looked up: a tool's run must never lead here.
    pub(crate) fn of(run: &Run) -> Self {
        Self::new(&run.generation().life)
    }

    fn new(life: &Arc<Life>) -> Self {
        life.add_session_handle();
        Self(Arc::clone(life))
    }

    /// The id that it was opened or minted under.
    pub fn id(&self) -> &str {
        &self.0.id
    }

    /// Samples the live generation.
    ///
    /// # Errors
    ///
    /// `Stale` once the session has ended, even if its id was opened again; `Closed`.
    pub async fn run(&self) -> Result<Run, Error> {
        sync::consume_budget().await;
        #[cfg(feature = "valkey")]
        if let Some(replica) = self.0.registry.replica() {
            return Box::pin(replica.sample(&self.0)).await;
        }
        self.0.registry.sample(&self.0)
    }

    /// Switches account: drops the state, the children and the credentials, and publishes
    /// `credential`.
    ///
    /// # Errors
    ///
    /// As for [`run`](Self::run).
    pub async fn rotate(&self, credential: Credential) -> Result<Run, Error> {
        self.renew(DropReason::Revoked, Some(credential)).await
    }

    /// Signs out: drops the state, the children and the credentials. The session stays open.
    ///
    /// # Errors
    ///
    /// As for [`run`](Self::run).
    pub async fn revoke(&self) -> Result<Run, Error> {
        self.renew(DropReason::Revoked, None).await
    }

    /// Resets the conversation: drops the state and the children, and keeps the credentials.
    ///
    /// # Errors
    ///
    /// As for [`run`](Self::run).
    pub async fn clear(&self) -> Result<Run, Error> {
        self.renew(DropReason::Cleared, None).await
    }

    async fn renew(
        &self,
        reason: DropReason,
        credential: Option<Credential>,
    ) -> Result<Run, Error> {
        #[cfg(feature = "valkey")]
        if let Some(replica) = self.0.registry.replica() {
            return Box::pin(replica.renew(&self.0, reason, credential)).await;
        }
        let (run, cleanup) = self.0.registry.renew(&self.0, reason, credential)?;
        cleanup.finished().await;
        Ok(run)
    }

    /// Ends the session. A repeat returns at once.
    ///
    /// # Errors
    ///
    /// None in memory; `Backend` on a shared store.
    pub async fn end(&self) -> Result<(), Error> {
        #[cfg(feature = "valkey")]
        if let Some(replica) = self.0.registry.replica() {
            return Box::pin(replica.end_session(&self.0)).await;
        }
        self.0.registry.end_session(&self.0).finished().await;
        Ok(())
    }
}

impl Clone for Session {
    fn clone(&self) -> Self {
        Self::new(&self.0)
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        self.0.remove_session_handle();
    }
}

/// Does not print the id, which may be all it takes to resume the session.
impl fmt::Debug for Session {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Session").finish_non_exhaustive()
    }
}
