//! How a tool gets its run.

use rmcp::ErrorData;
use rmcp::handler::server::common::FromContextPart;
use rmcp::handler::server::tool::ToolCallContext;

use super::caller::{Caller, Target};
use crate::{Error, ErrorKind, Run, Session};

/// The session that a call names.
///
/// rmcp runs extractors from left to right, so this comes first, before `Parameters` takes the
/// arguments. It never fails there, since that would be a protocol error.
pub struct Claim(Result<Target, Error>);

impl<S> FromContextPart<ToolCallContext<'_, S>> for Claim {
    fn from_context_part(call: &mut ToolCallContext<'_, S>) -> Result<Self, ErrorData> {
        let request = &call.request_context;
        Ok(Self(match request.extensions.get::<Caller>() {
            Some(caller) => caller.clone().target(call.arguments.as_mut(), request),
            None => Err(Error::new(
                ErrorKind::Backend,
                "this server is set up wrongly; tell its operator to serve these tools through \
                 `session_scoped::mcp::Server`",
            )),
        }))
    }
}

impl Claim {
    /// Looks the session up.
    ///
    /// # Errors
    ///
    /// Any refusal. The tool must not run then.
    pub async fn grant(self) -> Result<Granted, Error> {
        Ok(Granted(self.0?.open().await?))
    }
}

/// The session of a call.
pub struct Granted(Run);

impl Granted {
    /// For a tool that takes a `&Run`.
    pub fn run(&self) -> &Run {
        &self.0
    }

    /// For a tool that takes a `&Session`.
    pub fn session(&self) -> Session {
        Session::of(&self.0)
    }
}
