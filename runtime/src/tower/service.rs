use std::pin::Pin;
use std::task::{Context, Poll};

use http::header::AUTHORIZATION;
use http::{Request, Response};
use http_body::Body;
use tower_service::Service;

use super::{CapabilityLayer, GatedBody, bearer};
use crate::error::BoxError;
use crate::{Error, ErrorKind, Run};

/// An HTTP client behind a [`CapabilityLayer`].
#[derive(Clone, Debug)]
pub struct Gate<S> {
    layer: CapabilityLayer,
    inner: S,
}

impl<S> Gate<S> {
    pub(super) fn new(layer: CapabilityLayer, inner: S) -> Self {
        Self { layer, inner }
    }
}

impl<S, Out, In> Service<Request<Out>> for Gate<S>
where
    S: Service<Request<GatedBody<Out>>, Response = Response<In>> + Clone + Send + 'static,
    S::Future: Send,
    S::Error: Into<BoxError>,
    Out: Body + Send + 'static,
    In: Body + Send + 'static,
{
    type Response = Response<GatedBody<In>>;
    type Error = BoxError;
    type Future = Pin<Box<dyn Future<Output = Result<Self::Response, BoxError>> + Send>>;

    fn poll_ready(&mut self, cx: &mut Context<'_>) -> Poll<Result<(), BoxError>> {
        self.inner.poll_ready(cx).map_err(Into::into)
    }

    fn call(&mut self, mut request: Request<Out>) -> Self::Future {
        // A client may send as soon as it is called, so that waits for the check in the future,
        // which takes the instance that was made ready.
        let unready = self.clone();
        let Self { layer, mut inner } = std::mem::replace(self, unready);
        Box::pin(async move {
            let run = layer.admit(&mut request)?;
            let capability = run.capability(&layer.credential)?;
            let mut request = request.map(|body| GatedBody::new(body, &run, &capability));
            let refuse = |error| run.generation().refuse(error);
            let response = capability
                .call(async move |credential| {
                    let token = bearer::header(credential).map_err(refuse)?;
                    request.headers_mut().insert(AUTHORIZATION, token);
                    inner.call(request).await.map_err(Into::<BoxError>::into)
                })
                .await?;
            Ok(response.map(|body| GatedBody::new(body, &run, &capability)))
        })
    }
}

impl CapabilityLayer {
    /// The run that `request` is made for. It is taken out, so that no inner layer keeps it.
    fn admit<B>(&self, request: &mut Request<B>) -> Result<Run, Error> {
        let attached = request.extensions_mut().remove::<Run>();
        let Some(run) = attached.or_else(|| self.run.clone()) else {
            let message = "the request was not sent, because it belongs to no session; \
                           attach the run with `.extension(run.clone())`";
            return Err(Error::new(ErrorKind::NoSession, message));
        };
        let error = if self.run.as_ref().is_some_and(|own| own.key() != run.key()) {
            let message = "the request was not sent, because this client was built for another \
                           run; build a client for each run, or leave out `with_run`";
            Error::new(ErrorKind::Conflict, message)
        } else if !self.origin.admits(request.uri()) {
            let (name, origin) = (&self.credential, &self.origin);
            let message = format!(
                "the request was not sent, because credential {name:?} is only for {origin}; \
                 use a URL there"
            );
            Error::new(ErrorKind::NoCredential, message)
        } else {
            return Ok(run);
        };
        Err(run.generation().refuse(error))
    }
}
