use std::hash::{BuildHasher, Hash};

use indexmap::{IndexMap, IndexSet};

use super::index_map_bytes;
use crate::value::hash::Table;
use crate::value::{shrink_each, shrunk};
use crate::{Meter, SessionValue};

#[inline]
fn measure_buffers<K, V>(len: usize, capacity: usize, meter: &mut Meter) {
    // Growth leaves a capacity that fills a table, and shrinking one that equals the length. Any
    // other may have been lowered by tombstones, which only a rebuild clears.
    if capacity != len && capacity != Table::holding(capacity).capacity() {
        meter.add_work(capacity);
        meter.suspect_hidden_capacity();
    }
    meter.add(index_map_bytes::<K, V>(capacity));
}

#[diagnostic::do_not_recommend]
impl<K, V, S> SessionValue for IndexMap<K, V, S>
where
    K: SessionValue + Eq + Hash,
    V: SessionValue,
    S: BuildHasher + Send + Sync + 'static,
{
    #[inline]
    fn measure(&self, meter: &mut Meter) {
        measure_buffers::<K, V>(self.len(), self.capacity(), meter);
        meter.entries(self);
    }

    fn shrink(&mut self) {
        if K::HAS_HEAP {
            let entries: Vec<_> = self.drain(..).map(shrunk).collect();
            self.extend(entries);
        } else {
            shrink_each(self.values_mut());
        }
        self.shrink_to_fit();
    }
}

#[diagnostic::do_not_recommend]
impl<T, S> SessionValue for IndexSet<T, S>
where
    T: SessionValue + Eq + Hash,
    S: BuildHasher + Send + Sync + 'static,
{
    #[inline]
    fn measure(&self, meter: &mut Meter) {
        measure_buffers::<T, ()>(self.len(), self.capacity(), meter);
        meter.elements(self);
    }

    fn shrink(&mut self) {
        if T::HAS_HEAP {
            let elements: Vec<_> = self.drain(..).map(shrunk).collect();
            self.extend(elements);
        }
        self.shrink_to_fit();
    }
}
