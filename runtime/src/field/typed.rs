//! The typed side of [`super::def`].

use std::any::Any;
use std::sync::Arc;

use super::def::{Initial, Recipe};
use super::options::{Init, Method, Render};
use super::owners::Owners;
use super::tag::Traits;
use super::{FieldDef, FieldInfo, Options, Tag, Value};
use crate::cleanup::Hook;
use crate::value::Measurement;
use crate::{Dropped, Error, ErrorKind, Run, inject};
#[cfg(feature = "valkey")]
use crate::{
    field::Storage,
    valkey::{Codec, Persistence},
};

struct Typed<T> {
    info: FieldInfo,
    options: Options<T>,
}

pub(crate) struct Stored<T> {
    value: T,
    field: Arc<Typed<T>>,
}

impl FieldDef {
    pub(super) fn new<T: Send + Sync + 'static>(options: Options<T>) -> Self {
        let traits = Traits {
            is_plain: options.is_plain(),
            has_hook: options.on_drop.is_some(),
            has_fixed_size: matches!(options.sizing.method, Method::NoHeap),
        };
        let tag = Tag::unique(options.reach, traits);
        let Options {
            label, max_bytes, ..
        } = options;
        let info = FieldInfo {
            tag,
            label,
            max_bytes,
            #[cfg(feature = "valkey")]
            storage: match options.persistence {
                Persistence::Undeclared => Storage::Undeclared,
                Persistence::Local => Storage::Local,
                Persistence::Stored { struct_name, .. } => {
                    Storage::Stored(format!("{struct_name}.{}", label.name).into())
                }
            },
            owners: Owners::default(),
        };
        Self {
            tag,
            recipe: Arc::new(Typed { info, options }),
        }
    }
}

impl<T: Send + Sync + 'static> Recipe for Typed<T> {
    fn info(&self) -> &FieldInfo {
        &self.info
    }

    #[cfg(feature = "valkey")]
    fn decode(self: Arc<Self>, bytes: &[u8]) -> Result<Arc<dyn Value>, Error> {
        // The decoder's own error is left out, since it can quote the value.
        let value = (self.codec().decode)(bytes).map_err(|_| {
            let message = format!(
                "the stored value of {} does not decode as its type, and was left as it is; \
                 run a version that can read it, or reset the field",
                self.info.label
            );
            Error::new(ErrorKind::Encoding, message)
        })?;
        Ok(Arc::new(Stored { value, field: self }))
    }

    fn initial_value(self: Arc<Self>, run: &Run) -> Initial<'_> {
        let pending = match &self.options.init {
            Some(Init::Now(init)) => {
                return Initial::Ready(Arc::new(Stored {
                    value: init(),
                    field: self,
                }));
            }
            Some(Init::Async(init)) => init(run),
            None => Box::pin(async {
                Err("its struct was built without `Scoped::new().init_with(..)`".into())
            }),
        };
        Initial::Pending(Box::pin(async move {
            match pending.await {
                Ok(value) => Ok(Arc::new(Stored { value, field: self }) as Arc<dyn Value>),
                Err(cause) => {
                    let message = format!("{} could not be set up", self.info.label);
                    Err(Error::caused(ErrorKind::Init, message, cause))
                }
            }
        }))
    }
}

#[cfg(feature = "valkey")]
impl<T> Typed<T> {
    fn codec(&self) -> &Codec<T> {
        let Persistence::Stored { codec, .. } = &self.options.persistence else {
            unreachable!("only a field with a stored name gets to a store")
        };
        codec
    }
}

const SAME_TYPE: &str = "a slot holds a value of the field whose tag it has";

impl<T: 'static> Stored<T> {
    #[inline]
    pub(crate) fn get(value: &dyn Value) -> &T {
        &(value as &dyn Any)
            .downcast_ref::<Self>()
            .expect(SAME_TYPE)
            .value
    }

    #[inline]
    pub(crate) fn get_mut(value: &mut dyn Value) -> &mut T {
        &mut (value as &mut dyn Any)
            .downcast_mut::<Self>()
            .expect(SAME_TYPE)
            .value
    }
}

impl<T: Send + Sync + 'static> Value for Stored<T> {
    fn field(&self) -> &FieldInfo {
        &self.field.info
    }

    fn measure(&self) -> Measurement {
        with_inline_size::<T>(match self.field.options.sizing.method {
            Method::NoHeap => Measurement::default(),
            Method::Walk { measure, .. } => measure(&self.value),
            Method::Ask(size) => Measurement {
                bytes: size(&self.value),
                ..Measurement::default()
            },
        })
    }

    fn measure_mut(&mut self) -> Measurement {
        match self.field.options.sizing.method {
            Method::Walk { measure_mut, .. } => with_inline_size::<T>(measure_mut(&mut self.value)),
            Method::NoHeap | Method::Ask(_) => self.measure(),
        }
    }

    fn shrink(&mut self) {
        if let Method::Walk { shrink, .. } = self.field.options.sizing.method {
            shrink(&mut self.value);
        }
    }

    fn trim(&mut self) -> bool {
        self.field
            .options
            .trim
            .map(|trim| trim(&mut self.value))
            .is_some()
    }

    fn draft(&self) -> Arc<dyn Value> {
        self.copy_by(self.field.options.clone)
    }

    fn inherit(&self) -> Arc<dyn Value> {
        self.copy_by(self.field.options.inherit)
    }

    fn render(&self) -> Option<Result<String, Error>> {
        Some(match self.field.options.render.as_ref()? {
            Render::Json(json) => json(&self.value, self.field.info.label),
            Render::Text(text) => Ok(inject::escape_text(text(&self.value))),
        })
    }

    #[cfg(feature = "valkey")]
    fn encode(&self) -> Result<Vec<u8>, Error> {
        (self.field.codec().encode)(&self.value).map_err(|cause| {
            let message = format!(
                "{} cannot be serialized, so this call's changes were not saved",
                self.field.info.label
            );
            Error::caused(ErrorKind::Encoding, message, cause)
        })
    }

    fn into_hook(self: Arc<Self>, dropped: Dropped) -> Hook {
        let Self { value, field } = Arc::into_inner(self).expect("a resource has no snapshot");
        let on_drop = field.options.on_drop.as_ref();
        on_drop.expect("the tag says it has a hook")(value, dropped)
    }
}

impl<T: Send + Sync + 'static> Stored<T> {
    fn copy_by(&self, copy: Option<fn(&T) -> T>) -> Arc<dyn Value> {
        let copy = copy.expect("the tag says that it can be copied");
        Arc::new(Self {
            value: copy(&self.value),
            field: Arc::clone(&self.field),
        })
    }
}

fn with_inline_size<T>(heap: Measurement) -> Measurement {
    Measurement {
        bytes: heap.bytes.saturating_add(size_of::<T>()),
        ..heap
    }
}
