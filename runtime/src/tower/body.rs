use std::fmt;
use std::pin::Pin;
use std::task::{Context, Poll, ready};

use http_body::{Body, Frame, SizeHint};
use pin_project_lite::pin_project;
use sync_wrapper::SyncWrapper;

use crate::error::BoxError;
use crate::field::BoxFuture;
use crate::{Capability, Error, Run};

/// Keeps the body `Sync`, which some clients ask for.
type Pending<T> = SyncWrapper<BoxFuture<'static, T>>;
type Next<D> = Option<Result<Frame<D>, BoxError>>;

pin_project! {
    /// The body of a request or response that went through a [`Gate`](super::Gate).
    ///
    /// Once its generation has ended it gives `Stale` in place of its next frame or of its end,
    /// even if that has already arrived, and drops the body inside. A waiting reader is woken.
    ///
    /// Each frame restarts the session's idle time. A silent stream does not keep it from expiring.
    pub struct GatedBody<B: Body> {
        // `None` once it is cut off.
        #[pin]
        inner: Option<B>,
        capability: Capability,
        ended: Pending<()>,
        // What `inner` gave last, while it is being checked.
        checking: Option<Pending<Result<Next<B::Data>, Error>>>,
    }
}

impl<B: Body> GatedBody<B> {
    pub(super) fn new(inner: B, run: &Run, capability: &Capability) -> Self {
        let run = run.clone();
        Self {
            inner: Some(inner),
            capability: capability.clone(),
            ended: SyncWrapper::new(Box::pin(async move { run.stale().await })),
            checking: None,
        }
    }

    /// The body inside, if it holds all that is left to read.
    fn rest(&self) -> Option<&B> {
        self.inner.as_ref().filter(|_| self.checking.is_none())
    }
}

impl<B> Body for GatedBody<B>
where
    B: Body<Data: Send + 'static, Error: Into<BoxError>>,
{
    type Data = B::Data;
    type Error = BoxError;

    fn poll_frame(self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Next<B::Data>> {
        let mut this = self.project();
        let Some(inner) = this.inner.as_mut().as_pin_mut() else {
            return Poll::Ready(None);
        };
        let checking = if let Some(checking) = this.checking {
            checking
        } else {
            let next = match this.ended.get_mut().as_mut().poll(cx) {
                Poll::Ready(()) => None,
                Poll::Pending => ready!(inner.poll_frame(cx)).map(|it| it.map_err(Into::into)),
            };
            let capability = this.capability.clone();
            let check = async move { capability.call(async |_| Ok(())).await.map(|()| next) };
            this.checking.insert(SyncWrapper::new(Box::pin(check)))
        };
        let checked = ready!(checking.get_mut().as_mut().poll(cx));
        *this.checking = None;
        Poll::Ready(checked.unwrap_or_else(|refusal| {
            this.inner.set(None);
            Some(Err(refusal.into()))
        }))
    }

    fn is_end_stream(&self) -> bool {
        self.rest().is_some_and(Body::is_end_stream)
    }

    fn size_hint(&self) -> SizeHint {
        self.rest().map(Body::size_hint).unwrap_or_default()
    }
}

/// Prints none of the content.
impl<B: Body> fmt::Debug for GatedBody<B> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("GatedBody")
            .field("capability", &self.capability)
            .finish_non_exhaustive()
    }
}
