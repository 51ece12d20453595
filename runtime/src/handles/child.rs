use std::ops::Deref;

use crate::{Error, Run};

/// A sub-agent's session, from [`Run::child`]. It dereferences to its own [`Run`].
///
/// No id reaches it. It ends when it is dropped, on [`end`](Self::end), or with its parent's
/// generation; its descendants and the clones of its run then go stale.
#[derive(Debug)]
#[must_use = "a child ends when it is dropped"]
pub struct Child(Run);

impl Child {
    pub(crate) fn new(run: Run) -> Self {
        Self(run)
    }

    /// Ends the child and, unlike dropping it, waits for its hooks, at most `hook_timeout`.
    ///
    /// # Errors
    ///
    /// None in memory; `Backend` on a shared store.
    pub async fn end(self) -> Result<(), Error> {
        let child = self.0.generation();
        if !child.is_live() {
            return Ok(());
        }
        let cleanup = child.registry().end_child(child);
        #[cfg(feature = "valkey")]
        if let Some(replica) = child.registry().replica() {
            Box::pin(replica.end_child(child.link())).await?;
        }
        cleanup.finished().await;
        Ok(())
    }
}

impl Deref for Child {
    type Target = Run;

    fn deref(&self) -> &Run {
        &self.0
    }
}

impl Drop for Child {
    fn drop(&mut self) {
        let child = self.0.generation();
        if child.is_live() {
            child.registry().end_child(child);
            #[cfg(feature = "valkey")]
            if let Some(replica) = child.registry().replica() {
                replica.end_child_soon(child.link().clone());
            }
        }
    }
}
