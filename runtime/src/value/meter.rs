//! One walk over a value.

use std::collections::HashMap;

use super::SessionValue;

pub(crate) const MAX_DEPTH: usize = 256;

/// What one walk found.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Measurement {
    /// Heap bytes, without the value's own `size_of`.
    pub bytes: usize,
    /// Elements visited: what measuring again would cost.
    pub work: usize,
    /// The walk stopped at [`MAX_DEPTH`], so `bytes` is only a lower bound.
    pub too_deep: bool,
}

#[inline]
pub(crate) fn measure<T: SessionValue + ?Sized>(value: &T) -> Measurement {
    let mut meter = Meter::new();
    value.measure(&mut meter);
    meter.measurement()
}

/// Like [`measure`], but shrinks a value whose size cannot be read as it stands.
#[inline]
pub(crate) fn measure_mut<T: SessionValue>(value: &mut T) -> Measurement {
    let mut meter = Meter::new();
    value.measure(&mut meter);
    let first = meter.measurement();
    if meter.hidden_capacity && !first.too_deep {
        value.shrink();
        return measure(value);
    }
    first
}

/// Adds up the heap memory of a [`SessionValue`], and bounds how deep the walk goes.
#[derive(Debug)]
pub struct Meter {
    /// Too wide to overflow, so a walk needs no check at each element.
    bytes: u128,
    work: usize,
    depth: usize,
    deepest: usize,
    hidden_capacity: bool,
    /// The shared allocations already counted: from address to the levels below it.
    shared: Option<HashMap<usize, usize>>,
}

impl Meter {
    /// How many collections, `Box`es and `Arc`s may lie one inside another in a value.
    pub const MAX_DEPTH: usize = MAX_DEPTH;

    /// The heap bytes that `value` owns, or `None` if it is nested past [`Self::MAX_DEPTH`].
    ///
    /// ```
    /// # use session_scoped::Meter;
    /// assert_eq!(Meter::heap_size(&vec![0_u32; 10]), Some(40));
    /// ```
    pub fn heap_size<T: SessionValue + ?Sized>(value: &T) -> Option<usize> {
        let found = measure(value);
        (!found.too_deep).then_some(found.bytes)
    }

    /// Counts `bytes` of heap memory.
    #[inline]
    pub fn add(&mut self, bytes: usize) {
        self.bytes += bytes as u128;
    }

    /// Measures what a container's elements own, one level further down.
    ///
    /// The buffer that they lie in is for the container to [`add`](Self::add). A type that can
    /// contain itself must descend through this method, which enforces the depth limit.
    #[inline]
    pub fn elements<'a, T>(&mut self, elements: impl IntoIterator<Item = &'a T>)
    where
        T: SessionValue + ?Sized,
    {
        if T::HAS_HEAP {
            self.descend(elements, T::measure);
        }
    }

    /// Measures what a map's keys and values own, as [`elements`](Self::elements) does.
    #[inline]
    pub fn entries<'a, K, V>(&mut self, entries: impl IntoIterator<Item = (&'a K, &'a V)>)
    where
        K: SessionValue,
        V: SessionValue,
    {
        if K::HAS_HEAP || V::HAS_HEAP {
            self.descend(entries, |(key, value), meter| {
                key.measure(meter);
                value.measure(meter);
            });
        }
    }

    #[inline]
    fn descend<I: IntoIterator>(&mut self, items: I, mut visit: impl FnMut(I::Item, &mut Self)) {
        self.depth += 1;
        self.deepest = self.deepest.max(self.depth);
        if self.deepest <= MAX_DEPTH {
            let mut visited = 0;
            for item in items {
                visit(item, self);
                visited += 1;
            }
            self.add_work(visited);
        }
        self.depth -= 1;
    }

    /// Runs `visit` only the first time that this walk meets the allocation at `address`.
    pub(super) fn once(&mut self, address: usize, visit: impl FnOnce(&mut Self)) {
        // A table look-up costs about as much as visiting this many strings.
        self.add_work(16);
        let known = self.shared.as_ref().and_then(|seen| seen.get(&address));
        if let Some(levels) = known {
            // Cloning, printing and dropping do go down again, so the depth still counts.
            self.deepest = self.deepest.max(self.depth + levels);
            return;
        }
        if self.deepest > MAX_DEPTH {
            return;
        }
        let (deepest, hidden_capacity) = (self.deepest, self.hidden_capacity);
        self.deepest = self.depth;
        visit(self);
        let levels = self.deepest - self.depth;
        self.shared.get_or_insert_default().insert(address, levels);
        self.deepest = self.deepest.max(deepest);
        // Shrinking cannot reach into a shared allocation.
        self.hidden_capacity = hidden_capacity;
    }

    #[inline]
    pub(super) fn add_work(&mut self, elements: usize) {
        self.work = self.work.saturating_add(elements);
    }

    /// Notes a collection that may hold more memory than it shows, until it is shrunk.
    pub(super) fn suspect_hidden_capacity(&mut self) {
        self.hidden_capacity = true;
    }

    #[inline]
    fn new() -> Self {
        Self {
            bytes: 0,
            work: 0,
            depth: 0,
            deepest: 0,
            hidden_capacity: false,
            shared: None,
        }
    }

    #[inline]
    fn measurement(&self) -> Measurement {
        Measurement {
            bytes: self.bytes.try_into().unwrap_or(usize::MAX),
            work: self.work,
            too_deep: self.deepest > MAX_DEPTH,
        }
    }
}
