use std::fmt;
use std::marker::PhantomData;
use std::sync::{Arc, OnceLock};

use super::callbacks::{AsyncInit, OnDrop, erase_init};
use super::options::Init;
use super::{Declaration, DropHook, FieldDef, InitWith, Plain, Stored};
use crate::call::{self, Access, Plan, Use};
use crate::{Dropped, Error, Run};

/// One value of `T` for each session, reachable only with a [`Run`].
///
/// `#[session_scoped]` gives every scoped field this type, with the field's options in `O`. Written
/// by hand, `Scoped<T>` acts as a bare `#[session]` field that is a resource, and needs no macro:
///
/// ```
/// # use session_scoped::{Error, Scoped, Sessions};
/// # #[tokio::main(flavor = "current_thread")]
/// # async fn main() -> Result<(), Error> {
/// let sessions = Sessions::new();
/// let notes: Scoped<Vec<String>> = Scoped::new();
///
/// let (one, two) = (sessions.run("chat-1").await?, sessions.run("chat-2").await?);
/// notes.write(&one, |notes| notes.push("hello".into())).await?;
/// assert_eq!(notes.read(&one, Vec::len).await?, 1);
/// assert_eq!(notes.peek(&two, Vec::len).await?, None);
/// # Ok(()) }
/// ```
///
/// Clones reach the same values. Dropping the last clone releases them.
pub struct Scoped<T, O = Plain> {
    instance: Arc<Instance<T>>,
    options: PhantomData<fn() -> O>,
}

struct Instance<T> {
    /// Made at first use, so that a generic struct needs no bounds in order to be built.
    def: OnceLock<FieldDef>,
    on_drop: Option<OnDrop<T>>,
    init_with: Option<AsyncInit<T>>,
}

/// The type-erased form of a field, which handlers take.
#[inline]
pub fn field<T: Send + Sync + 'static, O: Declaration<T>>(scoped: &Scoped<T, O>) -> &FieldDef {
    let Instance {
        def,
        on_drop,
        init_with,
    } = &*scoped.instance;
    def.get_or_init(|| {
        let mut options = O::options();
        options.on_drop = on_drop.clone().or(options.on_drop);
        options.init = init_with.clone().map(Init::Async).or(options.init);
        FieldDef::new(options)
    })
}

impl<T, O> Scoped<T, O> {
    /// A field with no value in any session yet.
    pub fn new() -> Self {
        Self::with_closures(None, None)
    }

    fn with_closures(on_drop: Option<OnDrop<T>>, init_with: Option<AsyncInit<T>>) -> Self {
        let instance = Arc::new(Instance {
            def: OnceLock::new(),
            on_drop,
            init_with,
        });
        Self {
            instance,
            options: PhantomData,
        }
    }

    /// Sets the drop hook, in place of the field's `on_drop`. The closure may be async.
    ///
    /// This is for a struct literal: the result shares no values with earlier clones of `self`.
    #[must_use]
    pub fn on_drop<R, Marker>(
        self,
        hook: impl FnOnce(T, Dropped) -> R + DropHook<T, Marker>,
    ) -> Self {
        Self::with_closures(Some(hook.erase()), self.instance.init_with.clone())
    }

    /// Sets the initializer, in place of the field's `init` or `init_with`.
    ///
    /// This is for a struct literal: the result shares no values with earlier clones of `self`.
    #[must_use]
    pub fn init_with<E>(
        self,
        init: impl AsyncFnOnce(&Run) -> Result<T, E> + for<'a> InitWith<'a, T>,
    ) -> Self {
        Self::with_closures(self.instance.on_drop.clone(), Some(erase_init(init)))
    }
}

impl<T: Send + Sync + 'static, O: Declaration<T>> Scoped<T, O> {
    /// Looks at this run's value, which is made first if there is none.
    ///
    /// # Errors
    ///
    /// `Stale`, `NoUser`, `Busy` or `Reentrant`; at first use, also `Init` or `Full`.
    pub async fn read<R>(&self, run: &Run, read: impl FnOnce(&T) -> R) -> Result<R, Error> {
        let plan = || Plan::shared("Scoped::read", [Use::read(field(self))]);
        call::run(run, plan, Err, |[claim]| Ok(read(claim.get()))).await
    }

    /// Changes this run's value, which is made first if there is none.
    ///
    /// # Errors
    ///
    /// As for [`read`](Self::read), and `TooLarge` or `Full` if an earlier write crossed a limit.
    pub async fn write<R>(&self, run: &Run, write: impl FnOnce(&mut T) -> R) -> Result<R, Error> {
        let plan = || Plan::mutable("Scoped::write", [Use::write(field(self))]);
        call::run(run, plan, Err, |[claim]| Ok(write(claim.get_mut()))).await
    }

    /// Looks at this run's value if there is one. It creates nothing.
    ///
    /// # Errors
    ///
    /// `Stale`, `NoUser`, `Busy` or `Reentrant`.
    pub async fn peek<R>(&self, run: &Run, peek: impl FnOnce(&T) -> R) -> Result<Option<R>, Error> {
        let plan = || Plan::new("Scoped::peek", Access::PEEK, [Use::read(field(self))]);
        call::run(run, plan, Err, |[claim]| {
            Ok(claim.value().map(Stored::get).map(peek))
        })
        .await
    }

    /// Drops this run's value and waits for its hook. The next use starts from the initial value.
    ///
    /// It works on a value that is past a limit.
    ///
    /// # Errors
    ///
    /// `Stale`, `NoUser`, `Busy` or `Reentrant`.
    pub async fn reset(&self, run: &Run) -> Result<(), Error> {
        call::reset(run, field(self)).await
    }
}

impl<T, O> Default for Scoped<T, O> {
    fn default() -> Self {
        Self::new()
    }
}

impl<T, O> Clone for Scoped<T, O> {
    fn clone(&self) -> Self {
        Self {
            instance: Arc::clone(&self.instance),
            options: PhantomData,
        }
    }
}

/// Prints no session's data.
impl<T, O> fmt::Debug for Scoped<T, O> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Scoped").finish_non_exhaustive()
    }
}
