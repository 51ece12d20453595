use std::fmt;
use std::sync::Arc;

use super::space::{Space, session_calls};
use crate::id::Subject;
use crate::registry::Registry;
use crate::{Builder, Error, IntoId, Persistent, Stats, User, sync};

/// The registry of sessions. Clones are cheap and reach the same sessions; two registries share
/// nothing.
///
/// It needs a tokio runtime with time enabled. When the last clone is dropped, each session lasts
/// for as long as it has a handle, and then ends with [`Shutdown`](crate::DropReason::Shutdown).
///
/// ```
/// # #[tokio::main(flavor = "current_thread")]
/// # async fn main() -> Result<(), session_scoped::Error> {
/// let sessions = session_scoped::Sessions::new();
/// let session = sessions.open("chat-1").await?;
/// let run = session.run().await?;
///
/// session.end().await?;
/// assert!(!run.is_live());
/// # Ok(()) }
/// ```
#[derive(Clone)]
pub struct Sessions(Arc<Owner>);

/// Sessions point at their registry, so it takes this to notice that the host has let go.
struct Owner(Arc<Registry>);

impl Drop for Owner {
    fn drop(&mut self) {
        self.0.orphan();
    }
}

impl Sessions {
    /// A registry with the default limits.
    ///
    /// # Panics
    ///
    /// If the operating system has no source of random bytes.
    pub fn new() -> Self {
        Self::builder().build()
    }

    /// Starts from the default limits.
    pub fn builder() -> Builder {
        Builder::default()
    }

    pub(crate) fn from_registry(registry: Registry) -> Self {
        Self(Arc::new(Owner(Arc::new(registry))))
    }

    #[inline]
    pub(crate) fn registry(&self) -> &Arc<Registry> {
        &self.0.0
    }

    #[inline]
    pub(crate) fn space(&self) -> Space<'_> {
        Space {
            registry: self.registry(),
            user: None,
        }
    }

    session_calls!();

    /// One user's own sessions. This stores nothing.
    ///
    /// # Errors
    ///
    /// `NoUser` for an [unusable id](IntoId).
    #[expect(
        clippy::needless_pass_by_value,
        reason = "it takes the same ids as the other calls"
    )]
    pub fn user(&self, id: impl IntoId) -> Result<User, Error> {
        let id = id.id_text();
        Ok(User::new(
            self.clone(),
            self.registry().check_id(id.as_deref(), Subject::User)?,
        ))
    }

    /// Makes a struct known to a shared store before its first use, so that this replica runs its
    /// hooks from the start, and a clash of names shows at start-up. In memory it does nothing.
    ///
    /// # Errors
    ///
    /// `Conflict` if a separately built value has the same stored name.
    pub fn register(&self, tool: &impl Persistent) -> Result<(), Error> {
        #[cfg(feature = "valkey")]
        if let Some(replica) = self.registry().replica() {
            for field in tool.fields() {
                replica
                    .admit(field)
                    .map_err(|error| self.registry().refuse(None, error))?;
            }
        }
        tool.registered(self)
    }

    /// The current size and the counters.
    pub fn stats(&self) -> Stats {
        #[cfg_attr(not(feature = "valkey"), expect(unused_mut))]
        let mut stats = self.registry().stats();
        #[cfg(feature = "valkey")]
        if let Some(replica) = self.registry().replica() {
            replica.add_to(&mut stats);
        }
        stats
    }

    /// Does now what the background task would: counts bytes, expires, evicts, and waits for the queued
    /// hooks, at most `hook_timeout`.
    pub async fn sweep(&self) {
        sync::consume_budget().await;
        let registry = self.registry();
        registry.revive();
        registry.tidy().await;
        #[cfg(feature = "valkey")]
        if let Some(replica) = registry.replica() {
            Box::pin(replica.sweep()).await;
        }

        registry.hooks.drain(registry).await;
    }

    /// Ends every session and user, and waits for the hooks, at most `hook_timeout`. From then on,
    /// calls get [`Closed`](crate::ErrorKind::Closed).
    ///
    /// On a shared store it only detaches this replica, and the sessions go on without it.
    pub async fn shutdown(&self) {
        let registry = self.registry();
        #[cfg(feature = "valkey")]
        if let Some(replica) = registry.replica() {
            return Box::pin(replica.detach()).await;
        }
        registry.close();
        registry.hooks.drain(registry).await;
    }
}

impl Default for Sessions {
    fn default() -> Self {
        Self::new()
    }
}

impl fmt::Debug for Sessions {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Sessions").field(&self.stats()).finish()
    }
}
