//! The tools `session_start` and `session_end`.

use std::sync::Arc;
use std::time::Duration;

use rmcp::RoleServer;
use rmcp::model::{
    CallToolRequestParams, CallToolResult, ContentBlock, JsonObject, Tool, ToolAnnotations, object,
};
use rmcp::service::RequestContext;
use serde_json::json;

use super::caller::Caller;
use super::{ARGUMENT, schema};
use crate::Error;
use crate::limits::Limits;

pub(super) const START: &str = "session_start";
pub(super) const END: &str = "session_end";

pub(super) async fn start(caller: Caller) -> Result<CallToolResult, Error> {
    let session = caller.identity.space().create().await?;
    Ok(CallToolResult::structured(
        json!({ ARGUMENT: session.id() }),
    ))
}

pub(super) async fn end(
    caller: Caller,
    mut call: CallToolRequestParams,
    request: &RequestContext<RoleServer>,
) -> Result<CallToolResult, Error> {
    let target = caller.target(call.arguments.as_mut(), request)?;
    target.end().await?;
    let text = ContentBlock::text("The session has ended, and its state is gone.");
    Ok(CallToolResult::success(vec![text]))
}

pub(super) fn collision(name: &str) -> String {
    format!("the server adds a tool `{name}` itself; rename yours")
}

pub(super) fn tools(limits: &Limits) -> [Tool; 2] {
    let no_arguments = || object(json!({ "type": "object", "properties": {} }));
    let hints = ToolAnnotations::new().read_only(false).open_world(false);

    let purpose = format!(
        "Starts an empty session and returns its handle. Call it once for a conversation, and pass \
         the handle to every tool that has a `{ARGUMENT}` argument. {}",
        retention(limits)
    );
    let handle: JsonObject = object(json!({
        "type": "object",
        "properties": { ARGUMENT: { "type": "string" } },
        "required": [ARGUMENT],
    }));
    let start = Tool::new(START, purpose, no_arguments())
        .with_raw_output_schema(Arc::new(handle))
        .with_annotations(hints.clone().destructive(false));

    let mut arguments = no_arguments();
    schema::add_argument(&mut arguments);
    let purpose = "Ends a session and discards its state. Its handle stops working.";
    let end = Tool::new(END, purpose, arguments).with_annotations(hints.destructive(true));
    [start, end]
}

fn retention(limits: &Limits) -> String {
    let mut text = format!("The session's state is kept until you call `{END}`");
    if limits.idle_ttl != Duration::MAX {
        text += " or leave it unused for ";
        text += &in_words(limits.idle_ttl);
    }
    if limits.evict_after < limits.idle_ttl {
        text += ". A full server may drop a session that has been unused for ";
        text += &in_words(limits.evict_after);
    }
    text + "."
}

/// In the largest unit that is exact.
fn in_words(duration: Duration) -> String {
    const UNITS: [(u128, &str); 3] = [(3_600_000, "hour"), (60_000, "minute"), (1000, "second")];
    let millis = duration.as_millis();
    let exact = UNITS.iter().find(|(size, _)| millis.is_multiple_of(*size));
    let (size, unit) = exact.unwrap_or(&(1, "millisecond"));
    match millis / size {
        0 => "any time".to_owned(),
        1 => format!("1 {unit}"),
        count => format!("{count} {unit}s"),
    }
}
