//! Scoped fields: how they are declared, and the type-erased form that the rest of the crate uses.

mod callbacks;
mod declaration;
mod def;
mod options;
mod owners;
mod persistent;
mod scoped;
mod tag;
mod typed;

pub(crate) use callbacks::BoxFuture;
pub use callbacks::{DropHook, InitWith};
pub use declaration::{Declaration, Declares, Field, Plain};
pub use def::FieldDef;
pub(crate) use def::{FieldInfo, Initial, Label, Value};
#[cfg(feature = "valkey")]
pub(crate) use def::{Recipe, Storage};
pub use options::{Options, Sizing};
pub use persistent::Persistent;
pub use scoped::{Scoped, field};
pub(crate) use tag::{Reach, Tag};
pub(crate) use typed::Stored;
