//! A field's attribute, as generated code spells it.

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::callbacks::{AsyncInit, OnDrop, erase_init};
use super::{DropHook, InitWith, Label, Reach};
#[cfg(feature = "valkey")]
use crate::valkey::{Codec, Persistence};
use crate::value::{Measurement, Parts, measure, measure_mut};
use crate::{Error, SessionValue, inject};

/// The options of one field.
#[must_use]
pub struct Options<T> {
    pub(super) label: Label,
    pub(super) reach: Reach,
    pub(super) sizing: Sizing<T>,
    pub(super) init: Option<Init<T>>,
    /// Makes a draft.
    pub(super) clone: Option<fn(&T) -> T>,
    /// Makes a child's first value.
    pub(super) inherit: Option<fn(&T) -> T>,
    is_clone: bool,
    is_local: bool,
    pub(super) on_drop: Option<OnDrop<T>>,
    pub(super) render: Option<Render<T>>,
    pub(super) max_bytes: Option<usize>,
    pub(super) trim: Option<fn(&mut T)>,
    #[cfg(feature = "valkey")]
    pub(super) persistence: Persistence<T>,
}

pub(super) enum Init<T> {
    Now(fn() -> T),
    Async(AsyncInit<T>),
}

pub(super) enum Render<T> {
    Json(fn(&T, Label) -> Result<String, Error>),
    Text(fn(&T) -> String),
}

/// How a field's heap bytes are found.
pub struct Sizing<T> {
    pub(super) method: Method<T>,
    /// Some part of the value is hidden from the library, and so may be shared with a clone.
    has_opaque_part: bool,
}

pub(super) enum Method<T> {
    NoHeap,
    Walk {
        measure: fn(&T) -> Measurement,
        measure_mut: fn(&mut T) -> Measurement,
        shrink: fn(&mut T),
    },
    Ask(fn(&T) -> usize),
}

impl<T> Sizing<T> {
    /// By [`SessionValue`].
    pub fn value() -> Self
    where
        T: SessionValue,
    {
        let walk = Method::Walk {
            measure,
            measure_mut,
            shrink: T::shrink,
        };
        Self {
            method: if T::HAS_HEAP { walk } else { Method::NoHeap },
            has_opaque_part: Parts::of::<T>().any_opaque(),
        }
    }

    /// `opaque`
    pub fn opaque() -> Self {
        Self {
            method: Method::NoHeap,
            has_opaque_part: true,
        }
    }

    /// `size = path`
    pub fn with(size: fn(&T) -> usize) -> Self {
        Self {
            method: Method::Ask(size),
            has_opaque_part: true,
        }
    }
}

impl<T: Send + Sync + 'static> Options<T> {
    /// A `#[session]` field with no initial value yet.
    pub fn new(owner: &'static str, name: &'static str, sizing: Sizing<T>) -> Self {
        Self {
            label: Label { owner, name },
            reach: Reach::Isolate,
            sizing,
            init: None,
            clone: None,
            inherit: None,
            is_clone: false,
            is_local: false,
            on_drop: None,
            render: None,
            max_bytes: None,
            trim: None,
            #[cfg(feature = "valkey")]
            persistence: Persistence::Undeclared,
        }
    }

    /// The type's `Clone::clone`, if it is known to have one.
    pub fn clone_with(self, clone: Option<fn(&T) -> T>) -> Self {
        Self {
            clone: self.clone.or(clone),
            is_clone: clone.is_some(),
            ..self
        }
    }

    /// Whether a clone can stand in for a value, so that readers need not wait for writers.
    pub(super) fn is_plain(&self) -> bool {
        self.is_clone && !self.sizing.has_opaque_part && self.on_drop.is_none() && !self.is_local
    }

    /// `init = expr`, or the default.
    pub fn init(self, init: fn() -> T) -> Self {
        Self {
            init: Some(Init::Now(init)),
            ..self
        }
    }

    /// `init_with = path`
    pub fn init_with(self, init: impl for<'a> InitWith<'a, T>) -> Self {
        Self {
            init: Some(Init::Async(erase_init(init))),
            ..self
        }
    }

    /// `#[user]`
    pub fn user(self, copy: fn(&T) -> T) -> Self {
        Self {
            reach: Reach::User,
            clone: Some(copy),
            ..self
        }
    }

    /// `inherit = copy`
    pub fn copy(self, copy: fn(&T) -> T) -> Self {
        Self {
            reach: Reach::Copy,
            inherit: Some(copy),
            ..self
        }
    }

    /// `inherit = share`
    pub fn share(self) -> Self {
        Self {
            reach: Reach::Share,
            ..self
        }
    }

    /// `on_drop = path`
    pub fn on_drop<Marker>(self, hook: impl DropHook<T, Marker>) -> Self {
        Self {
            on_drop: Some(hook.erase()),
            ..self
        }
    }

    /// `inject`
    pub fn inject_json(self) -> Self
    where
        T: Serialize,
    {
        Self {
            render: Some(Render::Json(inject::json)),
            ..self
        }
    }

    /// `inject = path`
    pub fn inject_with(self, render: fn(&T) -> String) -> Self {
        Self {
            render: Some(Render::Text(render)),
            ..self
        }
    }

    /// `max_bytes = expr`
    pub fn max_bytes(self, max_bytes: usize) -> Self {
        Self {
            max_bytes: Some(max_bytes),
            ..self
        }
    }

    /// `trim = path`
    pub fn trim(self, trim: fn(&mut T)) -> Self {
        Self {
            trim: Some(trim),
            ..self
        }
    }

    /// A stored field of a struct with `persist = "name"`.
    #[cfg_attr(not(feature = "valkey"), expect(unused_variables))]
    pub fn persist(self, struct_name: &'static str) -> Self
    where
        T: Serialize + DeserializeOwned,
    {
        Self {
            #[cfg(feature = "valkey")]
            persistence: Persistence::Stored {
                struct_name,
                codec: Codec::new(),
            },
            ..self
        }
    }

    /// `local`
    pub fn local(self) -> Self {
        Self {
            #[cfg(feature = "valkey")]
            persistence: Persistence::Local,
            is_local: true,
            ..self
        }
    }
}
