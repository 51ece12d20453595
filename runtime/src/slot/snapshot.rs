use std::sync::Arc;

use crate::Error;
use crate::field::Value;
use crate::value::MAX_DEPTH;

/// A committed value, which no writer can change while this exists.
///
/// Dropping the last one runs the value's destructor, which is user code.
#[derive(Clone)]
pub(crate) struct Snapshot {
    pub(super) value: Arc<dyn Value>,
    pub(super) is_too_deep: bool,
}

impl Snapshot {
    #[inline]
    pub fn value(&self) -> &dyn Value {
        &*self.value
    }

    /// Copying, rendering or dropping such a value could overflow the stack.
    #[inline]
    pub fn is_too_deep(&self) -> bool {
        self.is_too_deep
    }

    pub fn check_depth(&self) -> Result<(), Error> {
        if self.is_too_deep {
            return Err(too_deep(self.value()));
        }
        Ok(())
    }

    pub fn is_same_commit(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.value, &other.value)
    }
}

pub(super) fn too_deep(value: &dyn Value) -> Error {
    let flaw = format!("is nested more than {MAX_DEPTH} levels deep");
    super::entry::too_large(value, &flaw)
}
