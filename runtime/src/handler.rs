//! The course of a handler call, written once so that generated code has no `.await` of its own.

use crate::call::{Access, Call, Hold};
use crate::field::{FieldDef, Stored, Value};
use crate::{Error, Run, Scoped};

/// A call on `N` fields that has not begun.
///
/// It has two lifetimes because a handler that returns it as `impl Future` cannot name their overlap.
pub struct Handler<'run, 'tool, const N: usize, const WRITES: bool> {
    run: &'run Run,
    name: &'static str,
    fields: [&'tool FieldDef; N],
}

impl<'run, 'tool, const N: usize> Handler<'run, 'tool, N, false> {
    /// For `&self`. `fields` are in lock order.
    #[inline]
    pub fn read(run: &'run Run, name: &'static str, fields: [&'tool FieldDef; N]) -> Self {
        Self { run, name, fields }
    }
}

impl<'run, 'tool, const N: usize> Handler<'run, 'tool, N, true> {
    /// For `&mut self`.
    #[inline]
    pub fn write(run: &'run Run, name: &'static str, fields: [&'tool FieldDef; N]) -> Self {
        Self { run, name, fields }
    }
}

impl<const N: usize, const WRITES: bool> Handler<'_, '_, N, WRITES> {
    const ACCESS: Access = if WRITES { Access::WRITE } else { Access::READ };

    /// Takes the fields, runs `body` on them and settles its writes.
    ///
    /// `body` is a closure because no borrow of its argument can leave it, so that a handler that
    /// returns or spawns one gets a single error.
    #[inline]
    pub async fn call<R>(
        self,
        refuse: fn(Error) -> R,
        body: impl AsyncFnOnce([HeldUntilReturn<'_>; N]) -> R,
    ) -> R {
        let mut call = Call::new(self.run, self.name, self.fields, Self::ACCESS);
        if !call.try_enter(Self::ACCESS)
            && let Err(error) = call.enter_slowly().await
        {
            return refuse(error);
        }
        let (driver, holds) = call.entered();
        let output = driver
            .drive(body(holds.map(|hold| HeldUntilReturn::new(hold, WRITES))))
            .await;
        let outcome = if call.must_commit() {
            call.finish(output).await
        } else {
            call.finish_now(Self::ACCESS, output)
        };
        outcome.unwrap_or_else(refuse)
    }
}

impl<const WRITES: bool> Handler<'_, '_, 0, WRITES> {
    /// The same, but a `body` that cannot be refused runs as a plain method.
    #[inline]
    pub async fn call_if_result<R>(
        self,
        refuse: Option<fn(Error) -> R>,
        body: impl AsyncFnOnce([HeldUntilReturn<'_>; 0]) -> R,
    ) -> R {
        match refuse {
            Some(refuse) => self.call(refuse, body).await,
            None => body([]).await,
        }
    }
}

/// One field's value. The compiler prints this name when a borrow of it outlives the call.
pub struct HeldUntilReturn<'a>(Borrow<'a>);

enum Borrow<'a> {
    Shared(&'a dyn Value),
    Exclusive(&'a mut dyn Value),
}

impl<'a> HeldUntilReturn<'a> {
    #[inline]
    fn new(hold: &'a mut Hold<'_>, writes: bool) -> Self {
        let value = if writes {
            hold.value_mut().map(Borrow::Exclusive)
        } else {
            hold.value().map(Borrow::Shared)
        };
        Self(value.expect("a call that has entered holds a value for each field"))
    }

    /// The value behind `self.field` in a `&self` handler.
    #[inline]
    pub fn get<T: 'static, O>(self, _field: &Scoped<T, O>) -> &'a T {
        match self.0 {
            Borrow::Shared(value) => Stored::get(value),
            Borrow::Exclusive(value) => Stored::get(value),
        }
    }

    /// The value behind `self.field` in a `&mut self` handler.
    #[inline]
    pub fn get_mut<T: 'static, O>(self, _field: &Scoped<T, O>) -> &'a mut T {
        match self.0 {
            Borrow::Exclusive(value) => Stored::get_mut(value),
            Borrow::Shared(_) => unreachable!("a `&mut self` handler makes a writing call"),
        }
    }
}
