//! Plain data whose heap size is known.

mod btree;
mod foreign;
mod hash;
mod inline;
mod meter;
mod opaque;
mod parts;
mod pointer;
mod sequence;
#[cfg(test)]
mod tests;
mod text;

pub use meter::Meter;
pub(crate) use meter::{MAX_DEPTH, Measurement, measure, measure_mut};
pub use opaque::{NotAHandle, Opaque};
pub use parts::Parts;

use self::parts::contains;

/// Plain data whose heap size is known: what a scoped field may hold.
///
/// A clone of such a value shares nothing mutable with the original, and its growth counts
/// against the registry's byte limits. So the trait is not implemented for locks, cells or
/// atomics, nor for runs, sessions, capabilities or credentials.
///
/// Derive it for your own types. A container that the derive cannot see into implements it by
/// hand:
///
/// ```
/// use session_scoped::{Meter, SessionValue};
///
/// struct Stack<T>(Vec<T>);
///
/// impl<T: SessionValue> SessionValue for Stack<T> {
///     fn measure(&self, meter: &mut Meter) {
///         meter.add(self.0.capacity() * size_of::<T>());
///         meter.elements(&self.0);
///     }
/// }
///
/// let stack = Stack(vec![String::from("four")]);
/// assert_eq!(Meter::heap_size(&stack), Some(size_of::<String>() + 4));
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a `SessionValue`: plain data whose heap size is known",
    label = "this type, or one inside it, is not a `SessionValue`",
    note = "for a type of your own, add `#[derive(SessionValue)]`",
    note = "for another crate's type, turn on its feature of `session-scoped`, or mark the field `opaque` or `size = path`",
    note = "session state needs no lock, cell or atomic, and cannot hold a `Run`, `Session`, `Capability` or `Credential`"
)]
pub trait SessionValue: Send + Sync + 'static {
    /// Whether a value of this type can own heap memory. Containers skip elements that cannot.
    const HAS_HEAP: bool = true;

    /// Reports the heap memory that this value owns, spare capacity included.
    ///
    /// The value's own `size_of` is left out: whatever holds the value counts that.
    fn measure(&self, meter: &mut Meter);

    /// Gives spare capacity back to the allocator, at every level. The value stays equal.
    ///
    /// The registry never calls this on a value that is nested past [`Meter::MAX_DEPTH`].
    fn shrink(&mut self) {}

    /// Visits the types inside this one. An impl written by hand vouches for its own.
    #[doc(hidden)]
    fn parts(_: &mut Parts) {}
}

/// Implements [`SessionValue`] for types that own no heap memory.
///
/// Every impl in this module is `do_not_recommend`, or rustc would bury the advice above under a
/// list of them.
macro_rules! no_heap {
    ($($ty:ty),+ $(,)?) => {$(
        #[diagnostic::do_not_recommend]
        impl $crate::SessionValue for $ty {
            const HAS_HEAP: bool = false;

            #[inline]
            fn measure(&self, _: &mut $crate::Meter) {}
        }
    )+};
}
use no_heap;

fn shrink_each<'a, T: SessionValue>(elements: impl IntoIterator<Item = &'a mut T>) {
    if T::HAS_HEAP {
        elements.into_iter().for_each(T::shrink);
    }
}

/// For keys, which a collection only gives up by value.
fn shrunk<T: SessionValue>(mut value: T) -> T {
    value.shrink();
    value
}
