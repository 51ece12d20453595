//! The course of a handler call, written once so that generated code has no `.await` of its own.

use crate::call::{self, Call, Claim, Plan};
use crate::field::{Stored, Value};
use crate::{Error, Run, Scoped, sync};

/// Takes the fields of `plan`, runs a `body` that cannot suspend on them, and commits its writes.
///
/// `body` is a closure because no borrow of its argument can leave it, so that a handler that returns
/// or spawns one gets a single error.
#[inline]
pub fn call<'tool, const N: usize, R>(
    run: &Run,
    plan: impl Fn() -> Plan<'tool, N>,
    refuse: fn(Error) -> R,
    body: impl FnOnce([HeldUntilReturn<'_>; N]) -> R,
) -> impl Future<Output = R> {
    call::run(run, plan, refuse, |claims| {
        body(HeldUntilReturn::each(claims))
    })
}

/// The same for a `body` that can suspend.
#[inline]
pub async fn call_async<'tool, const N: usize, R>(
    run: &Run,
    plan: impl Fn() -> Plan<'tool, N>,
    refuse: fn(Error) -> R,
    body: impl AsyncFnOnce([HeldUntilReturn<'_>; N]) -> R,
) -> R {
    sync::consume_budget().await;
    let mut call = Call::new(run);
    if !call.try_enter(&plan().suspending())
        && let Err(error) = call.enter_slowly(&plan().suspending()).await
    {
        return refuse(error);
    }
    let (driver, claims) = call.entered(&plan().suspending());
    let output = driver.drive(body(HeldUntilReturn::each(claims))).await;
    let outcome = if call.must_commit() {
        call.finish(output).await
    } else {
        call.finish_now(output)
    };
    outcome.unwrap_or_else(refuse)
}

/// [`call_async`], but a `body` that cannot be refused runs as a plain method.
#[inline]
pub async fn call_if_result<'tool, R>(
    run: &Run,
    plan: impl Fn() -> Plan<'tool, 0>,
    refuse: Option<fn(Error) -> R>,
    body: impl AsyncFnOnce([HeldUntilReturn<'_>; 0]) -> R,
) -> R {
    match refuse {
        Some(refuse) => call_async(run, plan, refuse, body).await,
        None => body([]).await,
    }
}

/// One field's value. The compiler prints this name when a borrow of it outlives the call.
pub struct HeldUntilReturn<'a>(Borrow<'a>);

enum Borrow<'a> {
    Shared(&'a dyn Value),
    Exclusive(&'a mut dyn Value),
    Missing,
}

const ENTERED: &str = "a call that has entered has each value as its plan says";

impl<'a> HeldUntilReturn<'a> {
    /// A loop, because the compiler does not inline `array::map` here.
    #[inline(always)]
    #[expect(clippy::inline_always, reason = "most of this folds away")]
    fn each<const N: usize>(claims: &'a mut [Claim<'_>; N]) -> [Self; N] {
        let mut values = [const { Self(Borrow::Missing) }; N];
        for (value, claim) in values.iter_mut().zip(claims) {
            let borrow = if claim.writes() {
                claim.value_mut().map(Borrow::Exclusive)
            } else {
                claim.value().map(Borrow::Shared)
            };
            value.0 = borrow.unwrap_or(Borrow::Missing);
        }
        values
    }

    /// The value behind `self.field` in a handler that only reads it.
    #[inline]
    pub fn get<T: 'static, O>(self, _field: &Scoped<T, O>) -> &'a T {
        match self.0 {
            Borrow::Shared(value) => Stored::get(value),
            Borrow::Exclusive(_) | Borrow::Missing => unreachable!("{ENTERED}"),
        }
    }

    /// The value behind `self.field` in a handler that writes it.
    #[inline]
    pub fn get_mut<T: 'static, O>(self, _field: &Scoped<T, O>) -> &'a mut T {
        match self.0 {
            Borrow::Exclusive(value) => Stored::get_mut(value),
            Borrow::Shared(_) | Borrow::Missing => unreachable!("{ENTERED}"),
        }
    }
}
