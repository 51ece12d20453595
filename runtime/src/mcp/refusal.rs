//! Turns the library's errors into `isError` results, which a model gets to read.

use rmcp::ErrorData;
use rmcp::handler::server::tool::IntoCallToolResult;
use rmcp::model::{CallToolResponse, CallToolResult, ContentBlock};
use serde_json::json;

use super::ARGUMENT;
use super::life_cycle::START;
use crate::{Error, ErrorKind};

pub(super) type Reply = Result<CallToolResponse, ErrorData>;

/// The member of `ErrorData::data` that tells the library's errors from a tool's own.
const KIND: &str = "session-scoped/kind";

/// The error's message and, where that may be to start a session, how to do it here.
fn explain(error: &Error) -> String {
    let how = format!("call `{START}` and pass its result as the `{ARGUMENT}` argument");
    match error.kind() {
        ErrorKind::NoSession => {
            format!("{error}. If you have no handle from `{START}` yet, {how}.")
        }
        ErrorKind::Unknown | ErrorKind::Stale | ErrorKind::TooLarge => {
            format!("{error}. If you need a new session, {how}.")
        }
        _ => error.to_string(),
    }
}

fn error_result(message: impl Into<String>) -> CallToolResponse {
    CallToolResult::error(vec![ContentBlock::text(message)]).into()
}

/// Lets a tool return `Result<_, Error>`.
impl IntoCallToolResult for Error {
    fn into_call_tool_result(self) -> Reply {
        Ok(error_result(explain(&self)))
    }
}

/// Lets a tool return `Result<_, ErrorData>`. [`Server`](super::Server) still sends this as an
/// `isError` result, and not as a protocol error.
impl From<Error> for ErrorData {
    fn from(error: Error) -> Self {
        let data = json!({ KIND: format!("{:?}", error.kind()) });
        Self::internal_error(explain(&error), Some(data))
    }
}

/// Takes back out a library error that travelled as an `ErrorData`.
pub(super) fn surface(error: ErrorData) -> Reply {
    match &error.data {
        Some(data) if data.get(KIND).is_some() => Ok(error_result(error.message)),
        _ => Err(error),
    }
}

/// A refusal or a tool's own error, as rmcp would send it.
///
/// With one type for both, a tool's wrapper returns `Result<Json<T>, _>`, where `#[tool]` looks for
/// the output schema.
pub struct Failure(Box<Reply>);

impl Failure {
    /// Keeps what `error` means to rmcp: a protocol error stays one.
    pub fn new(error: impl IntoCallToolResult) -> Self {
        Self(Box::new(error.into_call_tool_result()))
    }
}

impl IntoCallToolResult for Failure {
    fn into_call_tool_result(self) -> Reply {
        *self.0
    }
}
