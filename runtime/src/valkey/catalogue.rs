//! The stored fields that this replica knows, and so can copy and run the hooks of.

use std::collections::HashMap;
use std::sync::{Arc, Weak};

use super::Replica;
use crate::field::{FieldDef, FieldInfo, Recipe, Storage};
use crate::sync::Mutex;
use crate::{Error, ErrorKind};

#[derive(Default)]
pub(super) struct Catalogue(Mutex<HashMap<Arc<str>, Weak<dyn Recipe>>>);

impl Catalogue {
    pub fn find(&self, name: &str) -> Option<Arc<dyn Recipe>> {
        self.0.lock().get(name)?.upgrade()
    }

    pub fn names(&self, wanted: impl Fn(&FieldInfo) -> bool) -> Vec<String> {
        let known: Vec<_> = self.0.lock().values().filter_map(Weak::upgrade).collect();
        let wanted = known
            .iter()
            .map(|recipe| recipe.info())
            .filter(|field| wanted(field));
        wanted
            .filter_map(FieldInfo::stored_name)
            .map(str::to_owned)
            .collect()
    }
}

impl Replica<'_> {
    /// Refuses a field whose state could silently differ between replicas.
    pub(crate) fn admit(self, field: &FieldDef) -> Result<(), Error> {
        let FieldInfo { label, storage, .. } = field.info();
        let name = match storage {
            Storage::Stored(name) => name,
            Storage::Local => return Ok(()),
            Storage::Undeclared => {
                let message = format!(
                    "{label} has no stored name, and these sessions are in a shared store; \
                     put it in a struct marked `#[session_scoped(persist = \"name\")]`"
                );
                return Err(Error::new(ErrorKind::Backend, message));
            }
        };
        let mut known = self.catalogue.0.lock();
        let holder = match known.get(name) {
            Some(holder) if std::ptr::addr_eq(holder.as_ptr(), Arc::as_ptr(&field.recipe)) => {
                return Ok(());
            }
            holder => holder.and_then(Weak::upgrade),
        };
        let is_taken = holder
            .as_ref()
            .is_some_and(|holder| !holder.info().is_released());
        if !is_taken {
            known.insert(Arc::clone(name), Arc::downgrade(&field.recipe));
        }
        // Before `holder`, whose closures are user code.
        drop(known);
        if is_taken {
            let message = format!(
                "two separately built values use the stored name {name:?} of {label}; \
                 build the struct once and clone it, or give the other a `persist` name of its own"
            );
            return Err(Error::new(ErrorKind::Conflict, message));
        }
        Ok(())
    }
}
