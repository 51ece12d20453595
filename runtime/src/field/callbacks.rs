//! The shapes of `on_drop` and `init_with`.

use std::pin::Pin;
use std::sync::Arc;

use crate::cleanup::Hook;
use crate::error::BoxError;
use crate::{Dropped, Run};

pub(crate) type BoxFuture<'a, T> = Pin<Box<dyn Future<Output = T> + Send + 'a>>;
pub(super) type OnDrop<T> = Arc<dyn Fn(T, Dropped) -> Hook + Send + Sync>;
pub(super) type AsyncInit<T> =
    Arc<dyn for<'a> Fn(&'a Run) -> BoxFuture<'a, Result<T, BoxError>> + Send + Sync>;

/// A drop hook: `fn(T, Dropped)`, its `async` form, or a closure of either shape.
///
/// `Marker` tells the two forms apart, and is inferred.
#[diagnostic::on_unimplemented(
    message = "this is not a drop hook for a `{T}`",
    label = "expected `fn({T}, Dropped)` or `async fn({T}, Dropped)`",
    note = "a hook takes the value itself, not a reference, and returns nothing"
)]
pub trait DropHook<T, Marker>: Clone + Send + Sync + 'static {
    #[doc(hidden)]
    fn erase(self) -> OnDrop<T>;
}

pub enum Blocking {}
pub enum Async {}

// The hook is cloned inside its job, where a panic is caught.

#[diagnostic::do_not_recommend]
impl<T: Send + 'static, F> DropHook<T, Blocking> for F
where
    F: FnOnce(T, Dropped) + Clone + Send + Sync + 'static,
{
    fn erase(self) -> OnDrop<T> {
        let hook = Arc::new(self);
        Arc::new(move |value, dropped| {
            let hook = Arc::clone(&hook);
            Hook::Blocking(Box::new(move || F::clone(&hook)(value, dropped)))
        })
    }
}

#[diagnostic::do_not_recommend]
impl<T: Send + 'static, F, Fut> DropHook<T, Async> for F
where
    F: FnOnce(T, Dropped) -> Fut + Clone + Send + Sync + 'static,
    Fut: Future<Output = ()> + Send + 'static,
{
    fn erase(self) -> OnDrop<T> {
        let hook = Arc::new(self);
        Arc::new(move |value, dropped| {
            let hook = Arc::clone(&hook);
            Hook::Async(Box::pin(
                async move { F::clone(&hook)(value, dropped).await },
            ))
        })
    }
}

/// An initializer: `async fn(&Run) -> Result<T, E>`, or an async closure of that shape.
///
/// `E` is any error type, or text. Bound it as `for<'a> InitWith<'a, T>`.
#[diagnostic::on_unimplemented(
    message = "this is not an `init_with` for a `{T}`",
    label = "expected `async fn(&Run) -> Result<{T}, E>`",
    note = "`E` is any `std::error::Error + Send + Sync`, or a `String`"
)]
pub trait InitWith<'a, T>: Clone + Send + Sync + 'static {
    #[doc(hidden)]
    fn start(self, run: &'a Run) -> BoxFuture<'a, Result<T, BoxError>>;
}

#[diagnostic::do_not_recommend]
impl<'a, T, E, F, Fut> InitWith<'a, T> for F
where
    F: FnOnce(&'a Run) -> Fut + Clone + Send + Sync + 'static,
    Fut: Future<Output = Result<T, E>> + Send + 'a,
    E: Into<BoxError>,
{
    fn start(self, run: &'a Run) -> BoxFuture<'a, Result<T, BoxError>> {
        Box::pin(async move { self(run).await.map_err(Into::into) })
    }
}

pub(super) fn erase_init<T>(init: impl for<'a> InitWith<'a, T>) -> AsyncInit<T> {
    Arc::new(move |run| init.clone().start(run))
}
