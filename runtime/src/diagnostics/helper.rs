//! How a handler lends its fields to a `#[helper]`, and why nothing else can call one.

use std::any::Any;

use crate::Scoped;

/// A field's value on its way to a helper, whose signature cannot name the type.
pub type Lent = dyn Any + Send + Sync;

const SAME_FIELD: &str = "the macro passes each field in its own position";

/// The value of `_field` that a helper was lent.
///
/// # Panics
///
/// If `value` is another field's.
#[inline]
pub fn lent<'a, T: 'static, O>(_field: &Scoped<T, O>, value: &'a Lent) -> &'a T {
    value.downcast_ref().expect(SAME_FIELD)
}

/// [`lent`] for a `&mut self` helper.
///
/// # Panics
///
/// If `value` is another field's.
#[inline]
pub fn lent_mut<'a, T: 'static, O>(_field: &Scoped<T, O>, value: &'a mut Lent) -> &'a mut T {
    value.downcast_mut().expect(SAME_FIELD)
}

/// Never implemented. It bounds the method that has a helper's name.
#[diagnostic::on_unimplemented(
    message = "this method is a `#[helper]`, and cannot be called from here",
    label = "no handler lends it the session's fields",
    note = "a helper is called as `self.name(..)`, by a handler or a helper in its own `impl` block",
    note = "move this call to that block, or add a handler there that makes it"
)]
pub trait CalledByItsOwnBlock {}
