//! One call: take its fields, drive its body, commit its writes.
//!
//! [`crate::slot`] states the protocol that these steps follow.

mod access;
mod acquire;
mod claim;
mod cycles;
mod drive;
mod enclosing;
mod inherit;
mod plan;
mod reset;
#[cfg(feature = "valkey")]
mod stored;
mod waiter;

use tracing::Span;

pub(crate) use access::Access;
pub(crate) use claim::Claim;
pub(crate) use drive::{Driver, unless_stale};
pub(crate) use enclosing::{Mark, is_reentrant};
pub(crate) use inherit::{Inheritance, check_may_fork};
pub use plan::{Plan, Use};
pub(crate) use reset::reset;
pub(crate) use waiter::wait_at_most;

use self::claim::Mode;
use crate::field::{BoxFuture, Tag};
use crate::queue::Ticket;
use crate::registry::{Generation, InFlight};
use crate::{Error, Run, sync};

/// Makes a call whose `body` cannot suspend. `refuse` makes its result if the body has none to give.
///
/// `plan` is a closure so that the compiler still sees its constants once they are inside a future.
#[inline]
pub(crate) async fn run<'tool, const N: usize, R>(
    run: &Run,
    plan: impl Fn() -> Plan<'tool, N>,
    refuse: impl FnOnce(Error) -> R,
    body: impl FnOnce(&mut [Claim<'_>; N]) -> R,
) -> R {
    sync::consume_budget().await;
    {
        // This one crosses no await, so it stays on the stack and out of the future.
        let plan = plan();
        let mut call = Call::new(run);
        if call.try_enter(&plan) {
            let (driver, claims) = call.entered(&plan);
            let output = driver.run(|| body(claims));
            let outcome = call.finish_now(Some(output));
            // It owns nothing any more, and finding that out again would cost a tenth of the call.
            std::mem::forget(call);
            return outcome.unwrap_or_else(refuse);
        }
    }
    let slowly = async move {
        let plan = plan();
        let mut call = Call::new(run);
        call.begin(&plan);
        call.enter(plan.uses).await?;
        let (driver, claims) = call.entered(&plan);
        let output = driver.run(|| body(claims));
        call.finish(Some(output)).await
    };
    Box::pin(slowly).await.unwrap_or_else(refuse)
}

/// A call on `N` fields. Dropping it early keeps its writes, as a plain struct would.
///
/// Its steps are separate and inlined, so that an uncontended call is straight code and no nest
/// of futures.
pub(crate) struct Call<'a, const N: usize> {
    claims: [Claim<'a>; N],
    marks: [Mark; N],
    frame: Frame<'a>,
}

/// The part of a call that does not depend on `N`.
struct Frame<'a> {
    run: &'a Run,
    access: Access,
    /// From when the body may run until its writes are committed.
    entered: bool,
    in_flight: Option<InFlight<&'a Generation>>,
    span: Option<Box<Span>>,
    #[cfg(feature = "valkey")]
    transaction: Option<Box<stored::Transaction>>,
}

#[expect(clippy::inline_always, reason = "most of this folds away")]
impl<'a, const N: usize> Call<'a, N> {
    /// It is filled in where it lies, since moving it would cost as much as the rest of a call.
    #[inline(always)]
    pub fn new(run: &'a Run) -> Self {
        Self {
            claims: [const { Claim::new(None, Tag::VACANT, Mode::Snapshot) }; N],
            marks: [Mark::NONE; N],
            frame: Frame {
                run,
                access: Access::PEEK,
                entered: false,
                in_flight: None,
                span: None,
                #[cfg(feature = "valkey")]
                transaction: None,
            },
        }
    }

    #[inline(always)]
    fn begin(&mut self, plan: &Plan<'a, N>) {
        let run = self.frame.run;
        self.frame.access = plan.access;
        for (claim, used) in self.claims.iter_mut().zip(plan.uses) {
            claim.tag = used.field.tag;
            claim.owner = run.generation().owner_of(claim.tag);
            claim.mode = plan.mode(used);
            claim.writes = used.writes;
        }
    }

    /// True if there was nothing to wait for, create or refuse.
    #[inline(always)]
    pub fn try_enter(&mut self, plan: &Plan<'a, N>) -> bool {
        self.begin(plan);
        let access = plan.access;
        let (claims, generation) = (&mut self.claims, self.frame.run.generation());
        if !claims.iter().any(Claim::locks_session_value) {
            self.frame.in_flight = Some(InFlight::new(&**generation));
        }
        if generation.registry().is_mirror()
            || claim::try_take_all(claims, 0, Ticket::LAST).is_err()
        {
            return false;
        }
        for claim in &*claims {
            if is_reentrant(claim.mark()) || !claim.is_ready(access.may_grow()) {
                return false;
            }
        }
        generation.is_open() && (!access.grows(claims) || generation.has_room())
    }

    /// Takes the fields, whatever that needs. After an error the body must not run.
    async fn enter(&mut self, uses: [Use<'a>; N]) -> Result<(), Error> {
        let fields = uses.map(|used| used.field);
        self.frame.enter(&fields, &mut self.claims).await
    }

    /// [`Self::enter`], boxed to keep it out of the future of every handler.
    pub fn enter_slowly(&mut self, plan: &Plan<'a, N>) -> BoxFuture<'_, Result<(), Error>> {
        Box::pin(self.enter(plan.uses))
    }

    #[inline(always)]
    pub fn entered(&mut self, plan: &Plan<'a, N>) -> (Driver<'_>, &mut [Claim<'a>; N]) {
        for (claim, mark) in self.claims.iter_mut().zip(&mut self.marks) {
            claim.prepare(plan.access);
            *mark = claim.mark();
        }
        self.frame.entered = true;
        if tracing::Level::DEBUG <= tracing::level_filters::LevelFilter::current() {
            self.frame.span = handler_span(self.frame.run, plan.name);
        }
        let driver = Driver::new(
            self.frame.run.generation(),
            &self.marks,
            self.frame.span.as_deref(),
        );
        (driver, &mut self.claims)
    }

    /// Commits the writes, lets go of the fields and hands over the body's output.
    /// If the generation has ended, the output is withheld.
    #[cfg_attr(not(feature = "valkey"), expect(clippy::unused_async))]
    pub async fn finish<R>(&mut self, output: Option<R>) -> Result<R, Error> {
        #[cfg(feature = "valkey")]
        if let Some(transaction) = self.frame.transaction.take() {
            let caller = self.frame.run.generation();
            let saved = Box::pin(transaction.commit(caller, &mut self.claims)).await;
            self.frame.settle(&mut self.claims, saved.is_ok());
            return saved.and_then(|()| output.ok_or_else(|| caller.stale()));
        }
        self.finish_now(output)
    }

    /// Whether a shared store has yet to take the writes.
    #[inline(always)]
    #[cfg_attr(not(feature = "valkey"), expect(clippy::unused_self))]
    pub fn must_commit(&self) -> bool {
        #[cfg(feature = "valkey")]
        return self.frame.transaction.is_some();
        #[cfg(not(feature = "valkey"))]
        false
    }

    #[inline(always)]
    pub fn finish_now<R>(&mut self, output: Option<R>) -> Result<R, Error> {
        let counts = self.frame.counts();
        self.frame.settle(&mut self.claims, counts);
        match (counts, output) {
            (true, Some(output)) => Ok(output),
            _ => Err(self.frame.run.generation().stale()),
        }
    }
}

impl<const N: usize> Drop for Call<'_, N> {
    #[inline]
    fn drop(&mut self) {
        if self.frame.entered {
            self.frame.abandon(&mut self.claims);
        }
    }
}

impl<'a> Frame<'a> {
    /// The body was cancelled or has panicked.
    #[cold]
    fn abandon(&mut self, claims: &mut [Claim<'a>]) {
        #[cfg(feature = "valkey")]
        if let Some(transaction) = self.transaction.take() {
            transaction.commit_later(self.run.generation(), claims);
        }
        self.settle(claims, self.counts());
    }

    /// Whether the call's drafts and result count. The answer can change, so one answer must decide both.
    #[inline]
    fn counts(&self) -> bool {
        self.run.generation().is_live() || !self.access.is_interruptible()
    }

    #[inline(always)]
    #[expect(clippy::inline_always, reason = "most of this folds away")]
    fn settle(&mut self, claims: &mut [Claim<'a>], counts: bool) {
        self.entered = false;
        for claim in &mut *claims {
            claim.commit(counts);
        }
        // Expiry spares a session that has a locked value. So the idle time restarts before the
        // unlocking, or a session could expire in the instant after a long call.
        if counts && self.in_flight.is_none() {
            self.run.generation().life.touch();
        }
        claim::release_all(claims);
        self.in_flight = None;
        self.span = None;
    }
}

#[cold]
fn handler_span(run: &Run, name: &'static str) -> Option<Box<Span>> {
    let span = tracing::debug_span!("handler", name, key = %run.key());
    (!span.is_disabled()).then(|| Box::new(span))
}
