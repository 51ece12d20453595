//! Pointers to plain data.

use std::alloc::Layout;
use std::borrow::Cow;
use std::sync::Arc;

use super::{Meter, SessionValue, contains};

#[diagnostic::do_not_recommend]
impl<T: SessionValue + ?Sized> SessionValue for &'static T {
    contains!(T);

    const HAS_HEAP: bool = false;

    fn measure(&self, _: &mut Meter) {}
}

#[diagnostic::do_not_recommend]
impl<T> SessionValue for Cow<'static, T>
where
    T: SessionValue + ToOwned<Owned: SessionValue> + ?Sized,
{
    contains!(T::Owned);

    #[inline]
    fn measure(&self, meter: &mut Meter) {
        if let Cow::Owned(owned) = self {
            owned.measure(meter);
        }
    }

    fn shrink(&mut self) {
        if let Cow::Owned(owned) = self {
            owned.shrink();
        }
    }
}

#[diagnostic::do_not_recommend]
impl<T: SessionValue + ?Sized> SessionValue for Box<T> {
    contains!(T);

    #[inline]
    fn measure(&self, meter: &mut Meter) {
        meter.add(size_of_val::<T>(self));
        meter.elements::<T>([&**self]);
    }

    fn shrink(&mut self) {
        T::shrink(self);
    }
}

#[diagnostic::do_not_recommend]
impl<T: SessionValue + ?Sized> SessionValue for Arc<T> {
    contains!(T);

    #[inline]
    fn measure(&self, meter: &mut Meter) {
        let visit = |meter: &mut Meter| {
            let counts = Layout::new::<[usize; 2]>();
            let block = counts.extend(Layout::for_value::<T>(self));
            meter.add(block.map_or(usize::MAX, |(block, _)| block.pad_to_align().size()));
            meter.elements::<T>([&**self]);
        };
        // A sole owner cannot be met twice, whatever other threads do meanwhile.
        if Arc::strong_count(self) == 1 {
            visit(meter);
        } else {
            meter.once(Arc::as_ptr(self).addr(), visit);
        }
    }

    fn shrink(&mut self) {
        if let Some(value) = Arc::get_mut(self) {
            value.shrink();
        }
    }
}
