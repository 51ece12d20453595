use indexmap::{IndexMap, IndexSet};

use super::index_map_bytes;
use crate::Meter;
use crate::value::hash::{Table, hashed};

#[inline]
#[expect(
    clippy::needless_pass_by_value,
    reason = "`hashed!` sets the signature"
)]
fn measure_buffers<'a, K: 'a, V>(
    capacity: usize,
    keys: impl ExactSizeIterator<Item = &'a K>,
    meter: &mut Meter,
) {
    // Growth leaves a capacity that fills a table, and shrinking one that equals the length. Any
    // other may have been lowered by tombstones, which only a rebuild clears.
    if capacity != keys.len() && capacity != Table::holding(capacity).capacity() {
        meter.add_work(capacity);
        meter.suspect_hidden_capacity();
    }
    meter.add(index_map_bytes::<K, V>(capacity));
}

hashed!(IndexMap, IndexSet, measure_buffers, drain(..));
