//! Secrets that end with their generation.

mod capability;
mod keyring;

use std::fmt;
use std::sync::Arc;

use secrecy::{ExposeSecret, SecretBox};

pub use capability::Capability;
pub(crate) use keyring::Keyring;

/// A named secret. It is never printed, and it is zeroed when it is dropped.
///
/// Publish it with [`Session::rotate`](crate::Session::rotate) or
/// [`Run::add_credential`](crate::Run::add_credential). Tools reach it through a [`Capability`].
pub struct Credential(Arc<Named>);

struct Named {
    name: String,
    /// A `String` is zeroed to its capacity; converting it to a `Box<str>` could leave a copy.
    secret: SecretBox<String>,
}

impl Credential {
    /// A credential that tools will ask for by `name`.
    pub fn new(name: impl Into<String>, secret: impl Into<String>) -> Self {
        Self(Arc::new(Named {
            name: name.into(),
            secret: SecretBox::new(Box::new(secret.into())),
        }))
    }

    /// Not `Clone`, so that a [`Capability`] lends the secret and cannot give it away.
    fn share(&self) -> Self {
        Self(Arc::clone(&self.0))
    }

    /// The name that it is published under.
    pub fn name(&self) -> &str {
        &self.0.name
    }

    /// The secret. A copy of it is an ordinary string, which no revocation can reach.
    pub fn expose(&self) -> &str {
        self.0.secret.expose_secret()
    }
}

impl fmt::Debug for Credential {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Credential")
            .field("name", &self.name())
            .finish_non_exhaustive()
    }
}
