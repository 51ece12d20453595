//! `BTreeMap` and `BTreeSet`.
//!
//! Their nodes are anywhere from 45% to 100% full, depending on the order of past insertions and
//! removals, so the length does not give the size. The keys' addresses do: a node keeps its keys
//! side by side.

use std::collections::{BTreeMap, BTreeSet};
use std::{mem, ptr};

use super::{Meter, SessionValue, contains, shrunk};

/// The entries that a node has room for.
const CAPACITY: usize = 11;

/// With six children or more to a node, no tree in a 64-bit address space is taller.
const MAX_HEIGHT: usize = 26;

/// The fields of std's nodes: the entries, the parent, the position in it, and the length.
type Leaf<K, V> = ([K; CAPACITY], [V; CAPACITY], usize, u16, u16);
type Branch<K, V> = (Leaf<K, V>, [usize; CAPACITY + 1]);

#[inline]
pub(super) fn measure_nodes<'a, K: 'a, V>(
    keys: impl ExactSizeIterator<Item = &'a K>,
    meter: &mut Meter,
) {
    let (leaves, branches) = match keys.len() {
        0 => (0, 0),
        // The smallest tree of two levels has five keys on either side of one.
        1..CAPACITY => (1, 0),
        len => {
            meter.add_work(len);
            count_nodes(keys)
        }
    };
    meter.add(leaves * size_of::<Leaf<K, V>>() + branches * size_of::<Branch<K, V>>());
}

/// Counts leaves and branches from the keys in order.
///
/// A key that does not follow on in the current node of a level ends that node, and belongs to a
/// level above. The next key to reach the level starts a new node.
fn count_nodes<'a, K: 'a>(keys: impl Iterator<Item = &'a K>) -> (usize, usize) {
    let (mut leaves, mut branches) = (0, 0);
    let mut next_slots = [None; MAX_HEIGHT];
    for key in keys {
        let address = ptr::from_ref(key).addr();
        for (level, next_slot) in next_slots.iter_mut().enumerate() {
            match next_slot.take() {
                Some(slot) if slot != address => continue,
                Some(_) => {}
                None if level == 0 => leaves += 1,
                None => branches += 1,
            }
            *next_slot = Some(address + size_of::<K>());
            break;
        }
    }
    (leaves, branches)
}

#[diagnostic::do_not_recommend]
impl<K: SessionValue + Ord, V: SessionValue> SessionValue for BTreeMap<K, V> {
    contains!(K, V);

    #[inline]
    fn measure(&self, meter: &mut Meter) {
        measure_nodes::<K, V>(self.keys(), meter);
        meter.entries(self);
    }

    // Collecting builds full nodes.
    fn shrink(&mut self) {
        *self = mem::take(self).into_iter().map(shrunk).collect();
    }
}

#[diagnostic::do_not_recommend]
impl<T: SessionValue + Ord> SessionValue for BTreeSet<T> {
    contains!(T);

    #[inline]
    fn measure(&self, meter: &mut Meter) {
        measure_nodes::<T, ()>(self.iter(), meter);
        meter.elements(self);
    }

    fn shrink(&mut self) {
        *self = mem::take(self).into_iter().map(shrunk).collect();
    }
}
