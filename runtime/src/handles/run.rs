use std::fmt;
use std::sync::Arc;

use crate::call::{Inheritance, check_may_fork, unless_stale};
use crate::registry::{Generation, InFlight};
use crate::{Child, Error, Key, sync};

/// What a tool gets: one session, at the generation that was live when it was sampled.
///
/// A run cannot become a [`Session`](crate::Session) or a later generation. Once its generation has
/// ended, every call made with it gives [`Stale`](crate::ErrorKind::Stale), so a late writer has no
/// way into the new one.
pub struct Run(Arc<Generation>);

impl Run {
    #[inline]
    pub(crate) fn new(generation: Arc<Generation>) -> Self {
        generation.add_run_handle();
        Self(generation)
    }

    #[inline]
    pub(crate) fn generation(&self) -> &Arc<Generation> {
        &self.0
    }

    /// Whether this run's generation is still the live one.
    #[inline]
    pub fn is_live(&self) -> bool {
        let is_live = self.0.is_live();
        if !is_live {
            self.0.wait_for_ancestors();
        }
        is_live
    }

    /// Resolves once this run's generation has ended. Use it to stop spawned work.
    pub async fn stale(&self) {
        self.0.ended().await;
    }

    /// The id of the session. A child has none of its own, and gives its root's.
    pub fn session_id(&self) -> &str {
        &self.0.life.id
    }

    /// The id of the session's user, if it has one.
    pub fn user_id(&self) -> Option<&str> {
        self.0.life.address().user
    }

    /// Unique to this generation of this session or child: name files and other resources by it.
    pub fn key(&self) -> Key {
        self.0.key()
    }

    /// Starts a sub-agent's session, which inherits each field as its `inherit` option says.
    ///
    /// # Errors
    ///
    /// `Stale`; `Full` at a limit on depth, sessions or bytes; `Reentrant` inside a handler that
    /// holds a `copy` or `share` field; `Busy` if a `copy` field is a resource, and another call
    /// holds it for too long.
    pub async fn child(&self) -> Result<Child, Error> {
        sync::consume_budget().await;
        let parent = &self.0;
        let _in_flight = InFlight::new(&**parent);
        parent.check_live()?;
        check_may_fork(parent)?;
        parent.registry().check_depth(parent)?;
        parent.make_room()?;
        let fork = async {
            let inheritance = Inheritance::take(parent).await?;
            let child = self.open_child().await?;
            inheritance.copy_into(child.generation()).await?;
            child.generation().check_live().map(|()| child)
        };
        unless_stale(parent, &[], fork)
            .await
            .ok_or_else(|| parent.stale())?
    }

    #[cfg_attr(not(feature = "valkey"), expect(clippy::unused_async))]
    async fn open_child(&self) -> Result<Child, Error> {
        #[cfg(feature = "valkey")]
        if let Some(replica) = self.0.registry().replica() {
            return Box::pin(replica.fork(&self.0)).await;
        }
        self.0
            .registry()
            .open_child(&self.0, |_| ())
            .map(Child::new)
    }
}

impl Clone for Run {
    #[inline]
    fn clone(&self) -> Self {
        Self::new(Arc::clone(&self.0))
    }
}

impl Drop for Run {
    #[inline]
    fn drop(&mut self) {
        self.0.remove_run_handle();
    }
}

/// Does not print the session's id, which may be all it takes to resume the session.
impl fmt::Debug for Run {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Run")
            .field("key", &self.key())
            .field("is_live", &self.is_live())
            .finish()
    }
}
