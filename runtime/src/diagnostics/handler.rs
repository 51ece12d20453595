//! What a handler requires of its return type.

use std::marker::PhantomData;

use crate::Error;

/// A return type that can carry the runtime's refusal.
#[diagnostic::on_unimplemented(
    message = "a handler cannot return `{Self}`",
    label = "must be a `Result` whose error is `From<session_scoped::Error>`",
    note = "any call can be refused, for instance because its session has ended",
    note = "return `Result<_, session_scoped::Error>`, or give your own error type `impl From<session_scoped::Error>`"
)]
pub trait HandlerResult {
    /// What the handler returns in place of its own result.
    fn refuse(error: Error) -> Self;
}

#[diagnostic::do_not_recommend]
impl<T, E: From<Error>> HandlerResult for Result<T, E> {
    fn refuse(error: Error) -> Self {
        Err(error.into())
    }
}

/// Tells whether `R`, which may be an alias, is a [`HandlerResult`].
///
/// The inherent `REFUSE` applies if it is, and that of [`NotAResult`] otherwise.
pub struct Output<R>(PhantomData<R>);

impl<R: HandlerResult> Output<R> {
    /// [`HandlerResult::refuse`].
    pub const REFUSE: Option<fn(Error) -> R> = Some(R::refuse);
}

/// The fallback of [`Output`].
pub trait NotAResult<R> {
    /// Nothing: the type cannot carry a refusal.
    const REFUSE: Option<fn(Error) -> R> = None;
}

impl<R> NotAResult<R> for Output<R> {}
