//! Who sent a request, and which session it names.

use std::sync::Arc;

use rmcp::RoleServer;
use rmcp::model::JsonObject;
use rmcp::service::RequestContext;
use serde_json::Value;

use super::ARGUMENT;
use super::connection::Connection;
use super::conversation::Keys;
use crate::handles::Space;
use crate::registry::Namespace;
use crate::{Error, ErrorKind, Run, Session, Sessions, User};

/// Whose sessions a request can reach.
#[derive(Clone)]
pub(super) enum Identity {
    Anonymous(Sessions),
    User(User),
}

impl Identity {
    pub fn space(&self) -> Space<'_> {
        match self {
            Self::Anonymous(sessions) => sessions.space(),
            Self::User(user) => user.space(),
        }
    }
}

/// What the server knows of a request, apart from the request's own words.
#[derive(Clone)]
pub(super) struct Caller {
    pub identity: Identity,
    /// `None` where anyone could claim anyone's key.
    pub keys: Option<Keys>,
    pub connection: Option<Arc<Connection>>,
}

/// A session that a request names. It has not been looked up yet.
pub(super) struct Target {
    pub identity: Identity,
    pub namespace: Namespace,
    pub id: String,
}

impl Caller {
    /// Takes the `session` argument out, so that the tool never sees it.
    pub fn target(
        self,
        arguments: Option<&mut JsonObject>,
        request: &RequestContext<RoleServer>,
    ) -> Result<Target, Error> {
        let refuse = |message: String| {
            let error = Error::new(ErrorKind::NoSession, message);
            self.identity.space().registry.refuse(None, error)
        };
        let handle = arguments.and_then(|arguments| arguments.remove(ARGUMENT));
        let (namespace, id) = if let Some(handle) = handle {
            let Value::String(id) = handle else {
                return Err(refuse(format!("the `{ARGUMENT}` argument is not a string")));
            };
            (Namespace::Minted, id)
        } else if let Some((key, value)) = self.keys.and_then(|keys| keys.find(request)) {
            let id = value
                .as_str()
                .ok_or_else(|| refuse(format!("the host's `{}` is not a string", key.name)))?;
            (key.namespace, id.to_owned())
        } else if let Some(connection) = &self.connection {
            (Namespace::Connection, connection.id()?.to_owned())
        } else {
            return Err(refuse(format!("this tool needs a `{ARGUMENT}` argument")));
        };
        Ok(Target {
            identity: self.identity,
            namespace,
            id,
        })
    }
}

impl Target {
    /// A handle has to be live. A conversation or a connection gets its session at first use.
    pub async fn open(&self) -> Result<Run, Error> {
        let (space, id) = (self.identity.space(), Some(self.id.as_str()));
        match self.namespace {
            Namespace::Minted => space.resume(id).await,
            namespace => space.run(namespace, id).await,
        }
    }

    pub async fn end(&self) -> Result<(), Error> {
        Session::of(&self.open().await?).end().await
    }
}
