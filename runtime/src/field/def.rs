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
    pub(super) recipe: Arc<dyn Recipe>,
}

/// What a field and its values share.
pub(crate) struct FieldInfo {
    pub tag: Tag,
    pub label: Label,
    pub max_bytes: Option<usize>,
    pub(super) owners: Owners,
}

/// A field's name in messages.
#[derive(Clone, Copy)]
pub(crate) struct Label {
    /// Empty for a plain `Scoped`, whose `name` is its value's type.
    pub owner: &'static str,
    pub name: &'static str,
}

pub(super) trait Recipe: Send + Sync {
    fn info(&self) -> &FieldInfo;

    fn initial_value(self: Arc<Self>, run: &Run) -> Initial<'_>;
}

pub(super) enum Initial<'a> {
    Ready(Box<dyn Value>),
    Pending(BoxFuture<'a, Result<Box<dyn Value>, Error>>),
}

/// A stored value, with the options of its field.
pub(crate) trait Value: Any + Send + Sync {
    fn field(&self) -> &FieldInfo;

    /// The bytes that it takes, inline and on the heap.
    fn measure(&mut self) -> Measurement;

    fn shrink(&mut self);

    /// False if the field has no `trim`.
    fn trim(&mut self) -> bool;

    /// Only for `copy` and `#[user]` fields.
    fn duplicate(&self) -> Box<dyn Value>;

    /// Text that is safe between the delimiters of an injection. `None` without `inject`.
    fn render(&self) -> Option<Result<String, Error>>;

    /// Only for fields with a hook.
    fn into_hook(self: Box<Self>, dropped: Dropped) -> Hook;
}

impl FieldDef {
    pub(crate) fn info(&self) -> &FieldInfo {
        self.recipe.info()
    }

    pub(crate) async fn initial_value(&self, run: &Run) -> Result<Box<dyn Value>, Error> {
        match Arc::clone(&self.recipe).initial_value(run) {
            Initial::Ready(value) => Ok(value),
            Initial::Pending(value) => value.await,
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
