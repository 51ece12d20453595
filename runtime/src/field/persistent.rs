use super::FieldDef;
use crate::{Error, Sessions};

/// A struct whose state can live in a shared store: one marked
/// `#[session_scoped(persist = "name")]`, which implements this.
#[diagnostic::on_unimplemented(
    message = "`{Self}` has no stored name",
    note = "mark the struct `#[session_scoped(persist = \"name\")]`"
)]
pub trait Persistent {
    #[doc(hidden)]
    fn fields(&self) -> Vec<&FieldDef>;

    #[doc(hidden)]
    fn registered(&self, _: &Sessions) -> Result<(), Error> {
        Ok(())
    }
}
