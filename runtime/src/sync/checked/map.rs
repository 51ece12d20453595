//! The real map behind a lock that shuttle knows, as if all keys shared a bucket.
//!
//! Without it, a task that is switched out inside a closure would block the real thread.

use std::hash::{BuildHasher, Hash};

use scc::Equivalent;
use shuttle::sync::RwLock;

pub(crate) struct HashMap<K, V, H: BuildHasher>(RwLock<scc::HashMap<K, V, H>>);

impl<K: Eq + Hash, V, H: BuildHasher> HashMap<K, V, H> {
    pub(crate) fn with_hasher(hasher: H) -> Self {
        Self(RwLock::new(scc::HashMap::with_hasher(hasher)))
    }

    pub(crate) fn read_sync<R>(
        &self,
        key: &(impl Equivalent<K> + Hash),
        read: impl FnOnce(&K, &V) -> R,
    ) -> Option<R> {
        self.0.read().unwrap().read_sync(key, read)
    }

    pub(crate) fn iter_sync(&self, visit: impl FnMut(&K, &V) -> bool) -> bool {
        self.0.read().unwrap().iter_sync(visit)
    }

    pub(crate) fn insert_sync(&self, key: K, value: V) -> Result<(), (K, V)> {
        self.0.write().unwrap().insert_sync(key, value)
    }

    pub(crate) fn update_sync<R>(
        &self,
        key: &(impl Equivalent<K> + Hash),
        update: impl FnOnce(&K, &mut V) -> R,
    ) -> Option<R> {
        self.0.write().unwrap().update_sync(key, update)
    }

    pub(crate) fn remove_sync(&self, key: &(impl Equivalent<K> + Hash)) -> Option<(K, V)> {
        self.0.write().unwrap().remove_sync(key)
    }
}
