//! How a [`Scoped`](super::Scoped)'s type leads to its options, so that every way in applies them.

use std::marker::PhantomData;

use super::{Options, Sizing};
use crate::SessionValue;

/// The second parameter of a [`Scoped`](super::Scoped): where its options come from.
pub trait Declaration<T> {
    #[doc(hidden)]
    fn options() -> Options<T>;
}

/// The options of a `Scoped<T>` written by hand: those of a bare `#[session]`.
#[derive(Debug)]
pub enum Plain {}

impl<T: SessionValue + Default> Declaration<T> for Plain {
    fn options() -> Options<T> {
        Options::new("", std::any::type_name::<T>(), Sizing::value()).init(T::default)
    }
}

/// The options of the `N`th scoped field of `S`.
pub struct Field<S: ?Sized, const N: usize>(PhantomData<fn(&S)>);

/// Implemented by the macro on a struct, once for each scoped field.
pub trait Declares<T, const N: usize> {
    /// What the field's attribute says.
    fn options() -> Options<T>;
}

impl<T, S: Declares<T, N> + ?Sized, const N: usize> Declaration<T> for Field<S, N> {
    fn options() -> Options<T> {
        S::options()
    }
}
