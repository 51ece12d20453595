//! Polling user code for as long as its generation is live.

use std::pin::Pin;
use std::task::{Context, Poll};

use pin_project_lite::pin_project;
use tracing::Span;

use super::enclosing::{Enclosing, Mark};
use crate::field::BoxFuture;
use crate::registry::Generation;

/// Runs the body of a call.
pub(crate) struct Driver<'a> {
    generation: &'a Generation,
    marks: &'a [Mark],
    span: Option<&'a Span>,
}

impl<'a> Driver<'a> {
    #[inline]
    pub(super) fn new(
        generation: &'a Generation,
        marks: &'a [Mark],
        span: Option<&'a Span>,
    ) -> Self {
        Self {
            generation,
            marks,
            span,
        }
    }

    /// Gives `None`, and polls `body` no more, once the generation has ended.
    #[inline]
    pub fn drive<F: Future>(self, body: F) -> Drive<'a, F> {
        Drive {
            driver: self,
            ended: None,
            body,
        }
    }

    #[inline]
    pub(crate) fn run<R>(&self, body: impl FnOnce() -> R) -> R {
        let _entered = self.span.map(Span::enter);
        let _enclosing = Enclosing::holding(self.marks);
        body()
    }
}

/// Runs `work`, which holds `marks`, unless `generation` ends first.
pub(crate) fn unless_stale<'a, F: Future>(
    generation: &'a Generation,
    marks: &'a [Mark],
    work: F,
) -> Drive<'a, F> {
    Driver::new(generation, marks, None).drive(work)
}

pin_project! {
    /// The future of [`Driver::drive`].
    #[must_use]
    pub(crate) struct Drive<'a, F> {
        driver: Driver<'a>,
        // Only a call that has to wait registers for the end.
        ended: Option<BoxFuture<'a, ()>>,
        #[pin]
        body: F,
    }
}

impl<F: Future> Future for Drive<'_, F> {
    type Output = Option<F::Output>;

    #[inline]
    fn poll(self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Self::Output> {
        let this = self.project();
        if !this.driver.generation.is_live() {
            return Poll::Ready(None);
        }
        match this.driver.run(|| this.body.poll(cx)) {
            Poll::Ready(output) => Poll::Ready(Some(output)),
            Poll::Pending => poll_ended(this.driver.generation, this.ended, cx).map(|()| None),
        }
    }
}

fn poll_ended<'a>(
    generation: &'a Generation,
    ended: &mut Option<BoxFuture<'a, ()>>,
    cx: &mut Context<'_>,
) -> Poll<()> {
    ended
        .get_or_insert_with(|| Box::pin(generation.ended()))
        .as_mut()
        .poll(cx)
}
