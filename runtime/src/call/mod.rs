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

use crate::field::{FieldDef, Reach};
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
    #[inline]
    pub async fn enter(&mut self) -> Result<(Driver<'_>, [&mut Hold<'a>; N]), Error> {
        if !self.frame.try_enter(&mut self.holds) {
            Box::pin(self.frame.enter_slowly(&mut self.holds)).await?;
        }
        self.frame.entered = true;
        self.marks = self.holds.each_ref().map(Hold::mark);
        let driver = Driver::new(
            self.frame.run.generation(),
            &self.marks,
            self.frame.span.as_deref(),
        );
        Ok((driver, self.holds.each_mut()))
    }

    /// Settles the writes, lets go of the fields and hands over the body's output.
    /// If the generation has ended, the output is withheld.
    #[inline]
    #[cfg_attr(not(feature = "valkey"), expect(clippy::unused_async))]
    pub async fn finish<R>(&mut self, output: Option<R>) -> Result<R, Error> {
        #[cfg(feature = "valkey")]
        if let Some(draft) = self.frame.draft.take() {
            let saved = Box::pin(self.frame.commit(draft, &mut self.holds, output.is_some())).await;
            self.frame.settle(&mut self.holds, saved.is_ok());
            return saved.and_then(|()| output.ok_or_else(|| self.frame.run.generation().stale()));
        }
        let counts = self.frame.counts();
        self.frame.settle(&mut self.holds, counts);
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

#[expect(
    clippy::inline_always,
    reason = "with the access and the number of fields known, most of this folds away"
)]
impl<'a> Frame<'a> {
    /// The path of a call that has nothing to wait for, create or refuse.
    #[inline(always)]
    fn try_enter(&mut self, holds: &mut [Hold<'a>]) -> bool {
        let generation = self.run.generation();
        if holds
            .iter()
            .all(|hold| hold.field.tag.reach() == Reach::User)
        {
            self.in_flight = Some(InFlight::new(generation));
        }
        let entered = !generation.registry().is_mirror()
            && holds
                .iter_mut()
                .all(|hold| hold.try_take(generation, self.access))
            && generation.is_open()
            && (!self.access.grows() || holds.is_empty() || generation.has_room());
        if entered && self.access.works_on_a_copy() {
            holds.iter_mut().for_each(Hold::copy_if_user);
        }
        entered
    }

    #[cold]
    fn abandon(&mut self, holds: &mut [Hold<'a>]) {
        self.settle(holds, self.counts());
    }

    /// Whether the call ended within its generation. Ask once.
    #[inline]
    fn counts(&self) -> bool {
        self.run.is_live() || !self.access.is_interruptible()
    }

    #[inline(always)]
    fn settle(&mut self, holds: &mut [Hold<'a>], live: bool) {
        self.entered = false;
        let generation = self.run.generation();
        if self.access.writes() {
            for hold in &mut *holds {
                hold.settle_write(live);
            }
        }
        // Before the release, so that the session is never both free and old.
        if live && self.in_flight.is_none() {
            generation.life.touch();
        }
        holds.iter_mut().for_each(Hold::release);
        self.in_flight = None;
    }
}

#[cold]
fn handler_span(run: &Run, name: &'static str) -> Option<Box<Span>> {
    let span = tracing::debug_span!("handler", name, key = %run.key());
    (!span.is_disabled()).then(|| Box::new(span))
}
