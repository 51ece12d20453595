//! Slices, arrays and the collections that hold a sequence.

use std::collections::{BinaryHeap, LinkedList, VecDeque};
use std::mem;

use super::{Meter, SessionValue, contains, shrink_each};

// The elements of a slice or array lie inline, so they are no level of their own.
#[diagnostic::do_not_recommend]
impl<T: SessionValue> SessionValue for [T] {
    contains!(T);

    const HAS_HEAP: bool = T::HAS_HEAP;

    #[inline]
    fn measure(&self, meter: &mut Meter) {
        if T::HAS_HEAP {
            meter.add_work(self.len());
            for element in self {
                element.measure(meter);
            }
        }
    }

    fn shrink(&mut self) {
        shrink_each(self);
    }
}

#[diagnostic::do_not_recommend]
impl<T: SessionValue, const N: usize> SessionValue for [T; N] {
    contains!(T);

    const HAS_HEAP: bool = T::HAS_HEAP;

    #[inline]
    fn measure(&self, meter: &mut Meter) {
        self.as_slice().measure(meter);
    }

    fn shrink(&mut self) {
        shrink_each(self);
    }
}

macro_rules! buffers {
    ($($ty:ident),+) => {$(
        #[diagnostic::do_not_recommend]
        impl<T: SessionValue> SessionValue for $ty<T> {
            contains!(T);

            #[inline]
            fn measure(&self, meter: &mut Meter) {
                meter.add(self.capacity() * size_of::<T>());
                meter.elements(self);
            }

            fn shrink(&mut self) {
                self.shrink_to_fit();
                shrink_each(self);
            }
        }
    )+};
}
buffers!(Vec, VecDeque);

#[diagnostic::do_not_recommend]
impl<T: SessionValue + Ord> SessionValue for BinaryHeap<T> {
    contains!(T);

    #[inline]
    fn measure(&self, meter: &mut Meter) {
        meter.add(self.capacity() * size_of::<T>());
        meter.elements(self);
    }

    fn shrink(&mut self) {
        let mut elements = mem::take(self).into_vec();
        elements.shrink();
        *self = elements.into();
    }
}

#[diagnostic::do_not_recommend]
impl<T: SessionValue> SessionValue for LinkedList<T> {
    contains!(T);

    #[inline]
    fn measure(&self, meter: &mut Meter) {
        meter.add(self.len() * size_of::<(T, [usize; 2])>());
        meter.elements(self);
    }

    fn shrink(&mut self) {
        shrink_each(self);
    }
}
