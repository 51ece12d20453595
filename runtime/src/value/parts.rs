//! Finding out whether a type has anything `opaque` inside.

use std::any::TypeId;

use super::SessionValue;

/// A walk over the types that a value can contain.
#[derive(Default)]
pub struct Parts {
    any_opaque: bool,
    /// The derived types that have been entered. Only those can contain themselves.
    entered: Vec<TypeId>,
}

impl Parts {
    pub(crate) fn of<T: SessionValue>() -> Self {
        let mut parts = Self::default();
        T::parts(&mut parts);
        parts
    }

    pub(crate) fn any_opaque(&self) -> bool {
        self.any_opaque
    }

    /// Notes a field that the library cannot see into.
    pub fn add_opaque(&mut self) {
        self.any_opaque = true;
    }

    /// True the first time that the walk comes to `T`.
    pub fn enter<T: ?Sized + 'static>(&mut self) -> bool {
        let is_new = !self.entered.contains(&TypeId::of::<T>());
        if is_new {
            self.entered.push(TypeId::of::<T>());
        }
        is_new
    }
}

/// Implements [`SessionValue::parts`] for a container of the types given.
macro_rules! contains {
    ($($part:ty),+) => {
        fn parts(parts: &mut $crate::value::Parts) {
            $(<$part as $crate::SessionValue>::parts(parts);)+
        }
    };
}
pub(super) use contains;
