//! Comparisons with what the allocator really handed to this thread.

use std::fmt::Debug;

use session_scoped::{Meter, SessionValue};

/// Lengths on both sides of the points where tables and trees grow.
pub const LENGTHS: [usize; 16] = [
    0, 1, 2, 3, 4, 7, 8, 11, 12, 14, 15, 29, 100, 896, 897, 20_000,
];

/// The value, and the bytes that building it left allocated.
pub fn allocated<T>(build: impl FnOnce() -> T) -> (T, usize) {
    let mut value = None;
    let info = allocation_counter::measure(|| value = Some(build()));
    (value.unwrap(), info.bytes_current.try_into().unwrap())
}

pub fn counted<T: SessionValue>(value: &T) -> usize {
    Meter::heap_size(value).expect("within the depth limit")
}

#[track_caller]
pub fn assert_exact<T: SessionValue>(build: impl FnOnce() -> T) {
    let (value, real) = allocated(build);
    assert_eq!(counted(&value), real, "{}", std::any::type_name::<T>());
}

/// Within 15%, for sizes that rest on another crate's private layout.
#[track_caller]
pub fn assert_close<T: SessionValue>(build: impl FnOnce() -> T) {
    let (value, real) = allocated(build);
    let counted = counted(&value);
    assert!(
        counted.abs_diff(real) * 100 <= real * 15,
        "{}: counted {counted} of {real} bytes",
        std::any::type_name::<T>(),
    );
}

/// `build` must leave a [`roomy`] string inside, or as much other spare capacity.
#[track_caller]
pub fn assert_shrinks<T: SessionValue + PartialEq + Debug>(build: impl Fn() -> T) {
    let build_shrunk = || {
        let mut value = build();
        value.shrink();
        value
    };
    let ((before, roomy), (after, tight)) = (allocated(&build), allocated(build_shrunk));
    assert_eq!(before, after);
    assert!(tight * 10 < roomy, "{roomy} bytes only shrank to {tight}");
    assert_close(build_shrunk);
}

pub fn roomy(text: &str) -> String {
    let mut string = String::with_capacity(100_000);
    string.push_str(text);
    string
}

/// `len` distinct numbers in a fixed, scrambled order.
pub fn scrambled(len: usize) -> impl Iterator<Item = u64> {
    (0..len as u64).map(|n| {
        let mixed = n.wrapping_mul(0x9E37_79B9_7F4A_7C15);
        (mixed ^ (mixed >> 29)).wrapping_mul(0xBF58_476D_1CE4_E5B9)
    })
}

pub fn words(len: usize) -> impl Iterator<Item = String> {
    scrambled(len).map(|n| format!("word {n:x}"))
}
