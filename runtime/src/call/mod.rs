//! One handler call: take its fields, drive its body, settle its writes.

mod access;
mod acquire;
mod drive;
mod enclosing;
mod hold;
mod reset;
mod snapshot;
#[cfg(feature = "valkey")]
mod stored;

use tracing::Span;

pub(crate) use access::Access;
#[cfg(feature = "valkey")]
pub(crate) use acquire::busy;
pub(crate) use acquire::wait_at_most;
pub(crate) use drive::{Driver, unless_stale};
pub(crate) use enclosing::{Mark, is_enclosed_by};
pub(crate) use hold::Hold;
pub(crate) use reset::reset;
pub(crate) use snapshot::{Snapshot, check_may_fork};

use crate::field::{BoxFuture, FieldDef, Reach};
use crate::registry::InFlight;
use crate::{Error, Run};

/// A call on `N` fields. Dropping it early keeps its writes, as a plain struct would.
pub(crate) struct Call<'a, const N: usize> {
    holds: [Hold<'a>; N],
    marks: [Mark; N],
    frame: Frame<'a>,
}

/// The part of a call that does not depend on `N`.
struct Frame<'a> {
    run: &'a Run,
    access: Access,
    entered: bool,
    in_flight: Option<InFlight<'a>>,
    span: Option<Box<Span>>,
    #[cfg(feature = "valkey")]
    draft: Option<Box<stored::Draft>>,
}

impl<'a, const N: usize> Call<'a, N> {
    /// `fields` are in lock order.
    #[inline]
    pub(crate) fn new(
        run: &'a Run,
        name: &'static str,
        fields: [&'a FieldDef; N],
        access: Access,
    ) -> Self {
        let traced = tracing::Level::DEBUG <= tracing::level_filters::LevelFilter::current();
        let span = if traced {
            handler_span(run, name)
        } else {
            None
        };
        let frame = Frame {
            run,
            access,
            entered: false,
            in_flight: None,
            span,
            #[cfg(feature = "valkey")]
            draft: None,
        };
        Self {
            holds: fields.map(Hold::new),
            marks: [Mark::NONE; N],
            frame,
        }
    }

    /// Takes the fields. After an error the body must not run.
    pub async fn enter(&mut self) -> Result<(Driver<'_>, [&mut Hold<'a>; N]), Error> {
        if !self.try_enter(self.frame.access) {
            self.enter_slowly().await?;
        }
        Ok(self.entered())
    }

    /// Settles the writes, lets go of the fields and hands over the body's output.
    /// If the generation has ended, the output is withheld.
    #[cfg_attr(not(feature = "valkey"), expect(clippy::unused_async))]
    pub async fn finish<R>(&mut self, output: Option<R>) -> Result<R, Error> {
        #[cfg(feature = "valkey")]
        if let Some(draft) = self.frame.draft.take() {
            let saved = Box::pin(self.frame.commit(draft, &mut self.holds, output.is_some())).await;
            self.frame
                .settle(&mut self.holds, self.frame.access, saved.is_ok());
            return saved.and_then(|()| output.ok_or_else(|| self.frame.run.generation().stale()));
        }
        self.finish_now(self.frame.access, output)
    }
}

/// The steps of `enter` and `finish`. Handlers take them one by one, with `access` as a constant, so
/// that an uncontended call is straight code and no nest of futures.
#[expect(clippy::inline_always, reason = "most of this folds away")]
impl<'a, const N: usize> Call<'a, N> {
    /// True if there was nothing to wait for, create or refuse.
    #[inline(always)]
    pub fn try_enter(&mut self, access: Access) -> bool {
        let (holds, generation) = (&mut self.holds, self.frame.run.generation());
        if holds
            .iter()
            .all(|hold| hold.field.tag.reach() == Reach::User)
        {
            self.frame.in_flight = Some(InFlight::new(generation));
        }
        for hold in &mut *holds {
            if !hold.try_take(generation, access) {
                return false;
            }
        }
        let entered = generation.is_open()
            && !generation.registry().is_mirror()
            && (!access.grows() || N == 0 || generation.has_room());
        if entered && access.works_on_a_copy() {
            for hold in holds {
                hold.copy_if_user();
            }
        }
        entered
    }

    pub fn enter_slowly(&mut self) -> BoxFuture<'_, Result<(), Error>> {
        Box::pin(self.frame.enter_slowly(&mut self.holds))
    }

    #[inline(always)]
    pub fn entered(&mut self) -> (Driver<'_>, [&mut Hold<'a>; N]) {
        self.frame.entered = true;
        self.marks = self.holds.each_ref().map(Hold::mark);
        let driver = Driver::new(
            self.frame.run.generation(),
            &self.marks,
            self.frame.span.as_deref(),
        );
        (driver, self.holds.each_mut())
    }

    /// Whether a shared store has yet to take the writes.
    #[inline(always)]
    #[cfg_attr(not(feature = "valkey"), expect(clippy::unused_self))]
    pub fn must_commit(&self) -> bool {
        #[cfg(feature = "valkey")]
        return self.frame.draft.is_some();
        #[cfg(not(feature = "valkey"))]
        false
    }

    #[inline(always)]
    pub fn finish_now<R>(&mut self, access: Access, output: Option<R>) -> Result<R, Error> {
        let counts = self.frame.counts(access);
        self.frame.settle(&mut self.holds, access, counts);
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
            self.frame.abandon(&mut self.holds);
        }
    }
}

impl<'a> Frame<'a> {
    #[cold]
    fn abandon(&mut self, holds: &mut [Hold<'a>]) {
        self.settle(holds, self.access, self.counts(self.access));
    }

    /// Whether the call ended within its generation. Ask once.
    #[inline]
    fn counts(&self, access: Access) -> bool {
        self.run.generation().is_live() || !access.is_interruptible()
    }

    #[inline(always)]
    #[expect(clippy::inline_always, reason = "most of this folds away")]
    fn settle(&mut self, holds: &mut [Hold<'a>], access: Access, live: bool) {
        self.entered = false;
        let generation = self.run.generation();
        if access.writes() {
            for hold in &mut *holds {
                hold.settle_write(live);
            }
        }
        // Before the release, so that the session is never both free and old.
        if live && self.in_flight.is_none() {
            generation.life.touch();
        }
        for hold in holds {
            hold.release();
        }
        self.in_flight = None;
    }
}

#[cold]
fn handler_span(run: &Run, name: &'static str) -> Option<Box<Span>> {
    let span = tracing::debug_span!("handler", name, key = %run.key());
    (!span.is_disabled()).then(|| Box::new(span))
}
