//! The credentials of one root generation.

use std::sync::Arc;

use crate::registry::Generation;
use crate::sync::{Mutex, consume_budget};
use crate::{Capability, Credential, Error, ErrorKind, Run};

/// Credentials are not counted in bytes, so their number is what bounds them.
const MAX_CREDENTIALS: usize = 256;

/// Every change checks under the lock that the generation is live, and the end of the generation
/// empties it under the same lock. So nothing is ever added behind a revocation.
#[derive(Default)]
pub(crate) struct Keyring(Mutex<Vec<Published>>);

pub(super) struct Published {
    pub credential: Credential,
    /// Held while the secret is being refreshed.
    pub refreshing: Arc<tokio::sync::Mutex<()>>,
}

impl Published {
    pub fn share(&self) -> Self {
        Self {
            credential: self.credential.share(),
            refreshing: Arc::clone(&self.refreshing),
        }
    }

    fn new(credential: Credential) -> Self {
        Self {
            credential,
            refreshing: Arc::default(),
        }
    }
}

impl Keyring {
    pub(crate) fn put(&self, credential: Credential) {
        put(&mut self.0.lock(), credential);
    }

    #[cfg(feature = "valkey")]
    pub(crate) fn is_empty(&self) -> bool {
        self.0.lock().is_empty()
    }

    pub(crate) fn clear(&self) {
        *self.0.lock() = Vec::new();
    }
}

fn put(keyring: &mut Vec<Published>, credential: Credential) {
    keyring.retain(|it| it.credential.name() != credential.name());
    keyring.push(Published::new(credential));
}

impl Generation {
    /// For `clear`, once this generation is marked as ended.
    pub(crate) fn pass_credentials_to(&self, next: &Self) {
        let credentials = std::mem::take(&mut *self.extras().keyring.0.lock());
        for published in credentials {
            next.extras().keyring.put(published.credential);
        }
    }
}

impl Run {
    /// Publishes a credential, if this run's generation is still live. So a slow login cannot undo
    /// a later [`revoke`](crate::Session::revoke).
    ///
    /// # Errors
    ///
    /// `Stale`; `NotRoot` in a child; `Conflict` if the name is taken, since switching accounts is
    /// [`rotate`](crate::Session::rotate); `Full` past 256 credentials.
    pub async fn add_credential(&self, credential: Credential) -> Result<(), Error> {
        consume_budget().await;
        self.generation().confirm_live().await?;
        self.with_keyring(|keyring| {
            let name = credential.name();
            let (kind, message) = if self.generation().parent().is_some() {
                let message = "a sub-agent cannot add a credential; sign in from its root session";
                (ErrorKind::NotRoot, message.to_owned())
            } else if keyring.iter().any(|it| it.credential.name() == name) {
                let advice = "to switch accounts, `rotate`; for a new secret, `refresh`";
                (
                    ErrorKind::Conflict,
                    format!("the session already has a credential {name:?}; {advice}"),
                )
            } else if keyring.len() >= MAX_CREDENTIALS {
                let limit = format!("its limit of {MAX_CREDENTIALS} credentials");
                (
                    ErrorKind::Full,
                    format!("the session has reached {limit}; sign out first"),
                )
            } else {
                keyring.push(Published::new(credential));
                return Ok(());
            };
            Err(Error::new(kind, message))
        })?;
        self.generation().life.touch();
        tracing::debug!(key = %self.key(), "credential added");
        Ok(())
    }

    /// For `rotate` on a store, where the mirror can exist before its credential does.
    #[cfg(feature = "valkey")]
    pub(crate) fn publish(&self, credential: Credential) {
        let mut keyring = self.generation().extras().keyring.0.lock();
        if self.generation().is_live() {
            put(&mut keyring, credential);
        }
    }

    /// The only way to the secret named `name`, bound to this generation. A child uses its root's.
    ///
    /// # Errors
    ///
    /// `Stale`; `NoCredential`.
    pub fn capability(&self, name: &str) -> Result<Capability, Error> {
        self.with_published(name, |_| ())?;
        Ok(Capability::new(self.clone(), name))
    }

    pub(super) fn with_published<R>(
        &self,
        name: &str,
        use_it: impl FnOnce(&mut Published) -> R,
    ) -> Result<R, Error> {
        self.with_keyring(|keyring| {
            keyring
                .iter_mut()
                .find(|it| it.credential.name() == name)
                .map(use_it)
                .ok_or_else(|| {
                    let message = format!("the session has no credential {name:?}; sign in first");
                    Error::new(ErrorKind::NoCredential, message)
                })
        })
    }

    fn with_keyring<R>(
        &self,
        use_it: impl FnOnce(&mut Vec<Published>) -> Result<R, Error>,
    ) -> Result<R, Error> {
        let generation = self.generation();
        let mut keyring = generation.root().extras().keyring.0.lock();
        let outcome = generation.is_live().then(|| use_it(&mut keyring));
        drop(keyring);
        outcome
            .ok_or_else(|| generation.stale())?
            .map_err(|error| generation.refuse(error))
    }
}
