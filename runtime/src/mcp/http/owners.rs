//! Binds rmcp's protocol sessions to users.
//!
//! Without this, whoever learns an `Mcp-Session-Id` could replay that client's results, answer its
//! elicitations or close it.

use std::collections::HashMap;
use std::sync::{Arc, OnceLock};

use http::request::Parts;
use http::{HeaderMap, HeaderName, HeaderValue};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer};

use crate::mcp::caller::Identity;
use crate::sync::Mutex;
use crate::{Error, id};

const SESSION_ID: HeaderName = HeaderName::from_static("mcp-session-id");

/// The user id, if any, behind each open protocol session.
#[derive(Clone, Default)]
pub(super) struct Owners(Arc<Mutex<HashMap<HeaderValue, Option<Box<str>>>>>);

impl Owners {
    /// Swaps an id that was not issued to `identity` for one that nobody has.
    ///
    /// rmcp then answers as for any unknown id, and a tool that reads the header cannot be misled.
    pub fn screen(&self, request: &mut HeaderMap, identity: &Identity) -> Result<(), Error> {
        let is_own = |id| {
            let owners = self.0.lock();
            owners.get(id).map(Option::as_deref) == Some(identity.space().user)
        };
        if !request.get_all(SESSION_ID).iter().all(is_own) {
            let unknown = format!("unknown-{:032x}", id::random()?);
            request.insert(SESSION_ID, unknown.try_into().expect("it is ASCII"));
        }
        Ok(())
    }

    /// Notes the id, if any, that `response` issues.
    pub fn record(&self, response: &HeaderMap, visit: &Visit) {
        if let Some(id) = response.get(SESSION_ID) {
            let user = visit.identity.space().user.map(Box::from);
            self.0.lock().insert(id.clone(), user);
            visit.issued.get_or_init(|| (self.clone(), id.clone()));
        }
    }
}

/// Goes with one HTTP request. A protocol session's handler keeps that of its `initialize`, so the
/// owner is known for exactly as long as the session lasts.
pub(in crate::mcp) struct Visit {
    pub identity: Identity,
    issued: OnceLock<(Owners, HeaderValue)>,
}

impl Visit {
    pub(super) fn new(identity: Identity) -> Arc<Self> {
        let issued = OnceLock::new();
        Arc::new(Self { identity, issued })
    }

    pub fn of(request: &RequestContext<RoleServer>) -> Result<&Arc<Self>, ErrorData> {
        let parts = request.extensions.get::<Parts>();
        parts
            .and_then(|parts| parts.extensions.get())
            .ok_or_else(|| ErrorData::internal_error("the request has no known sender", None))
    }
}

impl Drop for Visit {
    fn drop(&mut self) {
        if let Some((owners, id)) = self.issued.get() {
            owners.0.lock().remove(id);
        }
    }
}
