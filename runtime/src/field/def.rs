//! A field and its values with their type erased, so that the logic on them is compiled once.

use std::any::Any;
use std::fmt;
use std::sync::Arc;

use super::owners::Owners;
use super::{BoxFuture, Tag};
use crate::cleanup::Hook;
use crate::value::Measurement;
use crate::{Dropped, Error, Run};

/// One field of one struct value and its clones. Dropping it releases the field's values.
pub struct FieldDef {
    pub(crate) tag: Tag,
    pub(crate) recipe: Arc<dyn Recipe>,
}

/// What a field and its values share.
pub(crate) struct FieldInfo {
    pub tag: Tag,
    pub label: Label,
    pub max_bytes: Option<usize>,
    #[cfg(feature = "valkey")]
    pub storage: Storage,
    pub(super) owners: Owners,
}

/// Where a field's values are when its sessions are in a shared store.
#[cfg(feature = "valkey")]
pub(crate) enum Storage {
    Undeclared,
    Local,
    /// In the store, under `struct.field`.
    Stored(Arc<str>),
}

/// A field's name in messages.
#[derive(Clone, Copy)]
pub(crate) struct Label {
    /// Empty for a plain `Scoped`, whose `name` is its value's type.
    pub owner: &'static str,
    pub name: &'static str,
}

pub(crate) trait Recipe: Send + Sync {
    fn info(&self) -> &FieldInfo;

    fn initial_value(self: Arc<Self>, run: &Run) -> Initial<'_>;

    #[cfg(feature = "valkey")]
    fn decode(self: Arc<Self>, bytes: &[u8]) -> Result<Arc<dyn Value>, Error>;
}

pub(crate) enum Initial<'a> {
    Ready(Arc<dyn Value>),
    Pending(BoxFuture<'a, Result<Arc<dyn Value>, Error>>),
}

/// A stored value, with the options of its field.
pub(crate) trait Value: Any + Send + Sync {
    fn field(&self) -> &FieldInfo;

    /// The bytes that it takes, inline and on the heap.
    fn measure(&self) -> Measurement;

    /// The same, but it shrinks a value whose size cannot be read as it stands.
    fn measure_mut(&mut self) -> Measurement;

    fn shrink(&mut self);

    /// False if the field has no `trim`.
    fn trim(&mut self) -> bool;

    /// A copy for a writer to work on. Only for plain and `#[user]` fields.
    fn draft(&self) -> Arc<dyn Value>;

    /// A copy for a child to start from. Only for `copy` fields.
    fn inherit(&self) -> Arc<dyn Value>;

    /// Text that is safe between the delimiters of an injection. `None` without `inject`.
    fn render(&self) -> Option<Result<String, Error>>;

    #[cfg(feature = "valkey")]
    fn encode(&self) -> Result<Vec<u8>, Error>;

    /// Only for fields with a hook. Those are resources, so nothing else refers to the value.
    fn into_hook(self: Arc<Self>, dropped: Dropped) -> Hook;
}

impl FieldDef {
    pub(crate) fn info(&self) -> &FieldInfo {
        self.recipe.info()
    }

    pub(crate) fn initial_value<'a>(&self, run: &'a Run) -> Initial<'a> {
        Arc::clone(&self.recipe).initial_value(run)
    }
}

#[cfg(feature = "valkey")]
impl FieldDef {
    pub(crate) fn is_stored(&self) -> bool {
        self.info().stored_name().is_some()
    }

    pub(crate) fn decode(&self, bytes: &[u8]) -> Result<Arc<dyn Value>, Error> {
        Arc::clone(&self.recipe).decode(bytes)
    }

    /// `None` for an `init_with`, which is not started.
    pub(crate) fn ready_initial_value(&self, run: &Run) -> Option<Arc<dyn Value>> {
        match self.initial_value(run) {
            Initial::Ready(value) => Some(value),
            Initial::Pending(_) => None,
        }
    }
}

#[cfg(feature = "valkey")]
impl FieldInfo {
    pub fn stored_name(&self) -> Option<&str> {
        if let Storage::Stored(name) = &self.storage {
            Some(name)
        } else {
            None
        }
    }
}

impl Drop for FieldDef {
    fn drop(&mut self) {
        self.info().release_all();
    }
}

impl fmt::Display for Label {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.owner {
            "" => write!(f, "`Scoped<{}>`", self.name),
            owner => write!(f, "`{owner}.{}`", self.name),
        }
    }
}
