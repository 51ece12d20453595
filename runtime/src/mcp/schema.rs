//! Adds the `session` argument to the tools that need it.
//!
//! rmcp may build its router for every request, so the macro only marks such a tool. The schema is
//! changed when a client lists the tools.

use std::any::{Any, type_name};
use std::sync::Arc;

use rmcp::handler::server::tool::schema_for_input;
use rmcp::model::{JsonObject, MetaObject, Tool};
use rmcp::schemars::JsonSchema;
use serde_json::{Value, json};

use super::ARGUMENT;
use super::life_cycle::START;

/// The key in a tool's `_meta` that marks it. Clients never see it.
const MARK: &str = "session-scoped/needs-session";

/// The keywords whose subschemas describe the same object as their parent.
const BRANCHES: [&str; 3] = ["allOf", "anyOf", "oneOf"];

/// Adds the mark to a tool's own `meta`.
pub fn mark(meta: Option<MetaObject>) -> MetaObject {
    let mut meta = meta.unwrap_or_default();
    meta.insert(MARK.to_owned(), Value::Null);
    meta
}

/// The input schema that `#[tool]` would derive from `P`.
///
/// # Panics
///
/// If `P` is no object, as `#[tool]` does.
pub fn schema_of<P: JsonSchema + Any>() -> Arc<JsonObject> {
    schema_for_input::<P>()
        .unwrap_or_else(|flaw| panic!("invalid input schema for `{}`: {flaw}", type_name::<P>()))
}

/// Passes on the input schema of `tool`.
///
/// # Panics
///
/// If it has a `session` argument of its own.
#[track_caller]
pub fn checked_schema(tool: &str, schema: impl Into<Arc<JsonObject>>) -> Arc<JsonObject> {
    let schema = schema.into();
    assert!(
        !declares_argument(&schema, &schema, &mut Vec::new()),
        "the tool `{tool}` has an argument `{ARGUMENT}`, which is where the server puts the \
         session's handle; rename the argument"
    );
    schema
}

fn declares_argument<'a>(
    schema: &'a JsonObject,
    root: &'a JsonObject,
    followed: &mut Vec<&'a str>,
) -> bool {
    let properties = schema.get("properties");
    if properties.is_some_and(|properties| properties.get(ARGUMENT).is_some()) {
        return true;
    }
    let referenced = schema.get("$ref").and_then(|reference| {
        let path = reference.as_str().filter(|path| !followed.contains(path))?;
        followed.push(path);
        let (section, name) = path.strip_prefix("#/")?.split_once('/')?;
        root.get(section)?.get(name)
    });
    let branches = BRANCHES
        .iter()
        .filter_map(|keyword| schema.get(*keyword)?.as_array());
    branches
        .flatten()
        .chain(referenced)
        .filter_map(Value::as_object)
        .any(|schema| declares_argument(schema, root, followed))
}

/// Turns the mark into the argument, and says whether `tool` had it.
pub(super) fn resolve_mark(tool: &mut Tool) -> bool {
    let mark = tool.meta.as_mut().and_then(|meta| meta.remove(MARK));
    if mark.is_some() {
        tool.meta.take_if(|meta| meta.is_empty());
        add_argument(Arc::make_mut(&mut tool.input_schema));
    }
    mark.is_some()
}

/// The argument is optional, because a host may name the conversation in its place.
pub(super) fn add_argument(schema: &mut JsonObject) {
    let description = format!(
        "This conversation's handle from `{START}`. Once you have one, pass it in every call."
    );
    allow_argument(
        schema,
        json!({ "type": "string", "description": description }),
    );
}

fn allow_argument(schema: &mut JsonObject, property: Value) {
    let properties = schema.entry("properties").or_insert_with(|| json!({}));
    if let Some(properties) = properties.as_object_mut() {
        properties.insert(ARGUMENT.to_owned(), property);
    }
    open_branches(schema);
}

/// A branch that refuses unknown properties would refuse the argument.
fn open_branches(schema: &mut JsonObject) {
    let branches = schema
        .iter_mut()
        .filter(|(keyword, _)| BRANCHES.contains(&keyword.as_str()))
        .filter_map(|(_, branches)| branches.as_array_mut());
    for branch in branches.flatten().filter_map(Value::as_object_mut) {
        let closing = ["additionalProperties", "unevaluatedProperties"];
        if closing.iter().any(|keyword| branch.contains_key(*keyword)) {
            allow_argument(branch, json!({ "type": "string" }));
        } else {
            open_branches(branch);
        }
    }
}
