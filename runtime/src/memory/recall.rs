use std::fmt;

use serde::ser::{Serialize, SerializeStruct, Serializer};
use serde_json::Value;

use super::Scope;

/// The answer of [`Memory::get`](super::Memory::get). It serializes as an object with these fields.
#[derive(Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Recall {
    /// The stored value, or the caller's fallback.
    pub value: Value,
    /// Whether `value` was stored.
    pub found: bool,
    /// The scope that was asked for.
    pub scope: Scope,
    /// The id of the session or user. Empty for the shared bucket, and for a refusal.
    pub resolved_scope_id: String,
}

impl Serialize for Recall {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut object = serializer.serialize_struct("Recall", 4)?;
        object.serialize_field("value", &self.value)?;
        object.serialize_field("found", &self.found)?;
        object.serialize_field("scope", &self.scope)?;
        object.serialize_field("resolved_scope_id", &self.resolved_scope_id)?;
        object.end()
    }
}

/// Prints neither the value nor the id.
impl fmt::Debug for Recall {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Recall")
            .field("found", &self.found)
            .field("scope", &self.scope)
            .finish_non_exhaustive()
    }
}
