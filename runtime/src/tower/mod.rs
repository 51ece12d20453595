//! The [`Capability`](crate::Capability) gate as a tower layer for HTTP clients.
//!
//! Build the client once, and attach a [`Run`] to each request:
//!
//! ```
//! use bytes::Bytes;
//! use http_body_util::Empty;
//! use hyper_util::{client::legacy::Client, rt::TokioExecutor};
//! use session_scoped::{Error, ErrorKind, Sessions, tower::CapabilityLayer};
//! use tower::{BoxError, ServiceBuilder, ServiceExt};
//!
//! # #[tokio::main(flavor = "current_thread")]
//! # async fn main() -> Result<(), BoxError> {
//! let client = ServiceBuilder::new()
//!     .layer(CapabilityLayer::new("mail", "http://127.0.0.1:8025")?)
//!     .service(Client::builder(TokioExecutor::new()).build_http());
//!
//! let signed_out = Sessions::new().run("chat-1").await?;
//! let request = http::Request::get("http://127.0.0.1:8025/inbox")
//!     .extension(signed_out)
//!     .body(Empty::<Bytes>::new())?;
//!
//! let error = client.oneshot(request).await.unwrap_err();
//! assert_eq!(error.downcast::<Error>().unwrap().kind(), ErrorKind::NoCredential);
//! # Ok(()) }
//! ```

mod bearer;
mod body;
mod origin;
mod service;

use std::sync::Arc;

use tower_layer::Layer;

pub use body::GatedBody;
use origin::Origin;
pub use service::Gate;

use crate::{Error, Run};

/// Sends each request with the bearer token of its run, for as long as that run is live.
///
/// The run is the [`Run`] in the request's extensions, or the one given to
/// [`with_run`](Self::with_run). Each request is a [`Capability::call`](crate::Capability::call):
/// the check is made, and the secret read, when its future is first polled. An `Authorization`
/// header that the request already has is replaced. Both bodies are [cut off](GatedBody) when the
/// generation ends.
///
/// Put this layer last, next to the client, so that every retry and redirect passes through it.
///
/// # Errors
///
/// The service's errors are boxed, as is usual in tower. A refusal downcasts to [`Error`]:
///
/// | Kind | Cause |
/// |---|---|
/// | `NoSession` | The request has no run. |
/// | `Conflict` | It has a run other than the layer's own. |
/// | `NoCredential` | The session lacks the credential, or the request is for another origin. |
/// | `Encoding` | The secret cannot be a bearer token. |
/// | `Stale` | The generation has ended. Only this one can come after something was sent. |
#[derive(Clone, Debug)]
pub struct CapabilityLayer {
    credential: Arc<str>,
    origin: Origin,
    run: Option<Run>,
}

impl CapabilityLayer {
    /// A gate for the credential of this name, which it sends to `origin` and nowhere else.
    ///
    /// Only the scheme, host and port of `origin` count. A request whose URI names no host is let
    /// through, since the connection below then decides where it goes.
    ///
    /// # Errors
    ///
    /// `Encoding` if `origin` is not an `http` or `https` URL.
    pub fn new(credential: &str, origin: &str) -> Result<Self, Error> {
        Ok(Self {
            credential: credential.into(),
            origin: Origin::parse(origin)?,
            run: None,
        })
    }

    /// Makes every request this run's, for an SDK that builds its own requests.
    ///
    /// The client then acts for one session: build it in the call, and do not keep it on the tool.
    #[must_use]
    pub fn with_run(mut self, run: Run) -> Self {
        self.run = Some(run);
        self
    }
}

impl<S> Layer<S> for CapabilityLayer {
    type Service = Gate<S>;

    fn layer(&self, inner: S) -> Gate<S> {
        Gate::new(self.clone(), inner)
    }
}
