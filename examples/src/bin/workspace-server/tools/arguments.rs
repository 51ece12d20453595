//! What the tools take. The comments on the fields are what a model reads.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

#[derive(Deserialize, JsonSchema)]
pub struct NewTodo {
    /// What is to be done.
    pub text: String,
}

#[derive(Deserialize, JsonSchema)]
pub struct TodoId {
    /// The id from `todo_add` or `todo_list`.
    pub id: usize,
}

#[derive(Deserialize, JsonSchema)]
pub struct Location {
    /// Relative to the workspace's root, which is ".".
    pub path: String,
}

#[derive(Deserialize, JsonSchema)]
pub struct NewContent {
    /// Relative to the workspace's root.
    pub path: String,
    /// The whole content. Line endings are written as given.
    pub text: String,
}

/// Who shares it: this conversation alone, all of this user's, or everyone's.
#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[schemars(inline)]
pub enum Scope {
    Session,
    User,
    Global,
}

impl From<Scope> for session_scoped::Scope {
    fn from(scope: Scope) -> Self {
        match scope {
            Scope::Session => Self::Session,
            Scope::User => Self::User,
            Scope::Global => Self::Global,
        }
    }
}

#[derive(Deserialize, JsonSchema)]
pub struct Bucket {
    pub scope: Scope,
}

#[derive(Deserialize, JsonSchema)]
pub struct Key {
    pub scope: Scope,
    pub key: String,
}

#[derive(Deserialize, JsonSchema)]
pub struct Query {
    pub scope: Scope,
    pub key: String,
    /// What to return if nothing is stored.
    #[serde(default)]
    pub fallback: Value,
}

#[derive(Deserialize, JsonSchema)]
pub struct Entry {
    pub scope: Scope,
    pub key: String,
    /// Any JSON value.
    pub value: Value,
}
