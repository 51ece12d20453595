//! `HashMap` and `HashSet`, which are hashbrown tables: a power of two of buckets, each with one
//! control byte.

use std::collections::{HashMap, HashSet};
use std::ptr;

use super::Meter;

/// How many control bytes hashbrown reads at once. A table ends with that many spare ones.
const GROUP: usize = if cfg!(target_feature = "sse2") { 16 } else { 8 };

/// The capacity of the largest table that is too small to hide much.
const FEW: usize = 14;

/// The shape of a table.
#[derive(Clone, Copy)]
pub(super) struct Table {
    buckets: usize,
}

impl Table {
    /// The smallest table with room for `entries`.
    #[inline]
    pub(super) fn holding(entries: usize) -> Self {
        let buckets = match entries {
            0 => 0,
            1..4 => 4,
            4..8 => 8,
            _ => (entries + entries / 7).next_power_of_two(),
        };
        Self { buckets }
    }

    /// Seven eighths of the buckets, and always one less than all of them.
    #[inline]
    pub(super) fn capacity(self) -> usize {
        self.buckets - self.buckets.div_ceil(8)
    }

    #[inline]
    pub(super) fn bytes<Entry>(self) -> usize {
        if self.buckets == 0 {
            return 0;
        }
        let entries = self.buckets * size_of::<Entry>();
        entries.next_multiple_of(GROUP.max(align_of::<Entry>())) + self.buckets + GROUP
    }
}

#[inline]
fn measure_table<'a, K: 'a, V>(
    capacity: usize,
    keys: impl ExactSizeIterator<Item = &'a K>,
    meter: &mut Meter,
) {
    let mut table = Table::holding(capacity);
    if table.capacity() != capacity {
        // Removals have left tombstones, which `capacity()` leaves out, so the table may be
        // several sizes larger. It is at least as wide as its entries lie apart.
        let len = keys.len();
        let spanned = span(keys) / size_of::<(K, V)>().max(1) + 1;
        table.buckets = table.buckets.max(spanned.next_power_of_two());
        meter.add_work(capacity);

        // Evenly spread entries leave about two average gaps free at the table's ends. If these
        // leave far more, or are too few to tell, they may fill only a corner of it.
        let is_spread = len > FEW && table.buckets - spanned <= 8 * table.buckets.div_ceil(len);
        if !is_spread && capacity > FEW {
            meter.suspect_hidden_capacity();
        }
    }
    meter.add(table.bytes::<(K, V)>());
}

/// The distance in bytes from the first key to the last. Tables iterate in bucket order.
fn span<'a, K: 'a>(keys: impl Iterator<Item = &'a K>) -> usize {
    let mut addresses = keys.map(|key| ptr::from_ref(key).addr());
    let ends = addresses.next().zip(addresses.last());
    ends.map_or(0, |(first, last)| first.abs_diff(last))
}

/// Implements the trait for a hashed map and its set, given how to measure their own buffers.
///
/// Keys can only be shrunk by taking them out and putting them back.
macro_rules! hashed {
    ($Map:ident, $Set:ident, $measure:ident, drain($($all:expr)?)) => {
        #[diagnostic::do_not_recommend]
        impl<K, V, S> $crate::SessionValue for $Map<K, V, S>
        where
            K: $crate::SessionValue + Eq + std::hash::Hash,
            V: $crate::SessionValue,
            S: std::hash::BuildHasher + Send + Sync + 'static,
        {
            $crate::value::contains!(K, V);

            #[inline]
            fn measure(&self, meter: &mut $crate::Meter) {
                $measure::<K, V>(self.capacity(), self.keys(), meter);
                meter.entries(self);
            }

            fn shrink(&mut self) {
                if K::HAS_HEAP {
                    let entries: Vec<_> = self.drain($($all)?).map($crate::value::shrunk).collect();
                    self.extend(entries);
                } else {
                    $crate::value::shrink_each(self.values_mut());
                }
                self.shrink_to_fit();
            }
        }

        #[diagnostic::do_not_recommend]
        impl<T, S> $crate::SessionValue for $Set<T, S>
        where
            T: $crate::SessionValue + Eq + std::hash::Hash,
            S: std::hash::BuildHasher + Send + Sync + 'static,
        {
            $crate::value::contains!(T);

            #[inline]
            fn measure(&self, meter: &mut $crate::Meter) {
                $measure::<T, ()>(self.capacity(), self.iter(), meter);
                meter.elements(self);
            }

            fn shrink(&mut self) {
                if T::HAS_HEAP {
                    let elements: Vec<_> = self.drain($($all)?).map($crate::value::shrunk).collect();
                    self.extend(elements);
                }
                self.shrink_to_fit();
            }
        }
    };
}
#[cfg(feature = "indexmap")]
pub(super) use hashed;

hashed!(HashMap, HashSet, measure_table, drain());
