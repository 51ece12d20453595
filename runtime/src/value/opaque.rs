//! Keeps the library's own handles out of `opaque` and `size = path` fields.
//!
//! Generated code calls `Opaque::<T>::check()` with [`NotAHandle`] in scope. For a handle, that
//! finds the inherent function, whose bound never holds; for any other type, the trait's. So the
//! test is by type, and another crate's `Session` passes.

use std::marker::PhantomData;

/// A type that gives access to a session or its secrets.
pub trait Handle {}

impl Handle for crate::Capability {}
impl Handle for crate::Child {}
impl Handle for crate::Credential {}
impl Handle for crate::Run {}
impl Handle for crate::Session {}
impl Handle for crate::Sessions {}
impl Handle for crate::Turn {}
impl Handle for crate::User {}

/// Implemented for nothing.
#[diagnostic::on_unimplemented(
    message = "session state cannot hold a `{Self}`, even in an `opaque` or `size = path` field",
    label = "this would outlive its call, or reach a child or another session",
    note = "take the `&Run` as an argument, and ask it for `run.capability(name)` when you need a secret"
)]
pub trait Storable {}

/// The question whether `T` may be stored unmeasured.
pub struct Opaque<T: ?Sized>(PhantomData<T>);

impl<T: Handle + ?Sized> Opaque<T> {
    /// Does not compile.
    pub fn check()
    where
        T: Storable,
    {
    }
}

/// The answer for every type that is not a handle.
pub trait NotAHandle {
    /// Does nothing.
    fn check() {}
}

impl<T: ?Sized> NotAHandle for Opaque<T> {}
