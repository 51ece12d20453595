use std::fmt;
use std::sync::Arc;

use super::space::{Space, session_calls};
use crate::{Error, Sessions, sync};

/// One user's own namespace of sessions, from [`Sessions::user`]. Another user's session id is
/// simply unknown here.
#[derive(Clone)]
pub struct User {
    sessions: Sessions,
    id: Arc<str>,
}

impl User {
    pub(super) fn new(sessions: Sessions, id: &str) -> Self {
        Self {
            sessions,
            id: id.into(),
        }
    }

    #[inline]
    pub(crate) fn space(&self) -> Space<'_> {
        Space {
            registry: self.sessions.registry(),
            user: Some(&self.id),
        }
    }

    /// The user's id.
    pub fn id(&self) -> &str {
        &self.id
    }

    session_calls!();

    /// The ids of this user's sessions, sorted. Listing them neither holds nor refreshes them.
    ///
    /// # Errors
    ///
    /// `Closed`.
    pub async fn sessions(&self) -> Result<Vec<String>, Error> {
        sync::consume_budget().await;
        #[cfg(feature = "valkey")]
        if let Some(replica) = self.sessions.registry().replica() {
            return Box::pin(replica.session_ids(&self.id)).await;
        }
        self.sessions.registry().session_ids(&self.id)
    }

    /// Ends all of this user's sessions in one step, and waits for their hooks. `#[user]` values
    /// stay.
    ///
    /// # Errors
    ///
    /// `Closed`.
    pub async fn end_sessions(&self) -> Result<(), Error> {
        self.end(false).await
    }

    /// [`end_sessions`](Self::end_sessions), and drops the `#[user]` values too.
    ///
    /// # Errors
    ///
    /// `Closed`.
    pub async fn forget(&self) -> Result<(), Error> {
        self.end(true).await
    }

    async fn end(&self, forget: bool) -> Result<(), Error> {
        #[cfg(feature = "valkey")]
        if let Some(replica) = self.sessions.registry().replica() {
            return Box::pin(replica.end_user(&self.id, forget)).await;
        }

        self.sessions
            .registry()
            .end_user(&self.id, forget)?
            .finished()
            .await;
        Ok(())
    }
}

impl fmt::Debug for User {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("User").finish_non_exhaustive()
    }
}
