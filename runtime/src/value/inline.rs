//! Types that allocate nothing themselves: scalars, and wrappers that hold their contents inline.

use std::hash::{BuildHasherDefault, RandomState};
use std::marker::PhantomData;
use std::num::{NonZero, Saturating, Wrapping};
use std::ops::{Bound, Range, RangeFrom, RangeFull, RangeInclusive, RangeTo, RangeToInclusive};
use std::{cmp, convert, io, net, process, time};

use super::{Meter, SessionValue, contains, no_heap};

macro_rules! integers {
    ($($int:ty),+) => { no_heap!($($int, NonZero<$int>),+); };
}
integers!(u8, u16, u32, u64, u128, usize);
integers!(i8, i16, i32, i64, i128, isize);

no_heap!((), bool, char, f32, f64, RangeFull, RandomState);
no_heap!(cmp::Ordering, convert::Infallible);
no_heap!(io::ErrorKind, process::ExitStatus);
no_heap!(time::Duration, time::Instant, time::SystemTime);
no_heap!(tokio::time::Instant);
no_heap!(net::IpAddr, net::Ipv4Addr, net::Ipv6Addr);
no_heap!(net::SocketAddr, net::SocketAddrV4, net::SocketAddrV6);

#[diagnostic::do_not_recommend]
impl<T: ?Sized> SessionValue for PhantomData<T>
where
    Self: Send + Sync + 'static,
{
    const HAS_HEAP: bool = false;

    fn measure(&self, _: &mut Meter) {}
}

#[diagnostic::do_not_recommend]
impl<H: 'static> SessionValue for BuildHasherDefault<H> {
    const HAS_HEAP: bool = false;

    fn measure(&self, _: &mut Meter) {}
}

/// Implements the trait for a type from the patterns that bind its parts.
macro_rules! composite {
    ($(<$($param:ident),+> $ty:ty { $($pattern:pat => [$($part:ident),*]),+ })+) => {$(
        #[diagnostic::do_not_recommend]
        impl<$($param: SessionValue),+> SessionValue for $ty {
            contains!($($param),+);

            const HAS_HEAP: bool = $($param::HAS_HEAP)||+;

            #[inline]
            fn measure(&self, meter: &mut Meter) {
                match self {
                    $($pattern => { $($part.measure(meter);)* })+
                }
            }

            fn shrink(&mut self) {
                match self {
                    $($pattern => { $($part.shrink();)* })+
                }
            }
        }
    )+};
}

composite! {
    <T> Option<T> { Some(value) => [value], None => [] }
    <T, E> Result<T, E> { Ok(value) => [value], Err(error) => [error] }
    <T> Wrapping<T> { Self(value) => [value] }
    <T> Saturating<T> { Self(value) => [value] }
    <T> cmp::Reverse<T> { Self(value) => [value] }
    <T> Bound<T> { Self::Included(at) | Self::Excluded(at) => [at], Self::Unbounded => [] }
    <T> Range<T> { Self { start, end } => [start, end] }
    <T> RangeFrom<T> { Self { start } => [start] }
    <T> RangeTo<T> { Self { end } => [end] }
    <T> RangeToInclusive<T> { Self { end } => [end] }
}

macro_rules! tuples {
    () => {};
    ($first:ident $First:ident $(, $part:ident $Part:ident)*) => {
        composite! {
            <$First $(, $Part)*> ($First, $($Part),*) { ($first, $($part),*) => [$first $(, $part)*] }
        }
        tuples!($($part $Part),*);
    };
}
tuples!(a A, b B, c C, d D, e E, f F, g G, h H, i I, j J, k K, l L);

// Its ends cannot be borrowed mutably, so it does not shrink.
#[diagnostic::do_not_recommend]
impl<T: SessionValue> SessionValue for RangeInclusive<T> {
    contains!(T);

    const HAS_HEAP: bool = T::HAS_HEAP;

    fn measure(&self, meter: &mut Meter) {
        self.start().measure(meter);
        self.end().measure(meter);
    }
}
