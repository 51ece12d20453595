//! Expressions that type-check and never run.
//!
//! They stand where the macro has reported a mistake, so that no second error follows from it, and
//! in dead code that only guides type inference.

use crate::Scoped;

/// A value of any type.
pub fn placeholder<T>() -> T {
    unreachable!("the macro uses a placeholder only in code that cannot run")
}

/// Write access to anything.
pub fn placeholder_mut<'a, T: ?Sized>(_value: &T) -> &'a mut T {
    placeholder()
}

/// Write access to a field that is not held.
pub fn placeholder_value<'a, T, O>(_field: &Scoped<T, O>) -> &'a mut T {
    placeholder()
}
