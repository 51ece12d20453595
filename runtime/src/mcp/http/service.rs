use std::convert::Infallible;
use std::fmt;
use std::sync::Arc;
use std::task::{Context, Poll};

use bytes::Bytes;
use http::header::WWW_AUTHENTICATE;
use http::request::Parts;
use http::{HeaderValue, Request, StatusCode};
use http_body_util::BodyExt;
use http_body_util::combinators::BoxBody;
use rmcp::ServerHandler;
use rmcp::transport::streamable_http_server::session::local::LocalSessionManager;
use rmcp::transport::streamable_http_server::{StreamableHttpServerConfig, StreamableHttpService};

use super::owners::{Owners, Visit};
use crate::field::BoxFuture;
use crate::mcp::Server;
use crate::mcp::caller::Identity;
use crate::mcp::handler::Handler;
use crate::{Error, Sessions};

type Response = http::Response<BoxBody<Bytes, Infallible>>;
type FindUser = Box<dyn Fn(&Parts) -> Option<String> + Send + Sync>;

/// A streamable HTTP endpoint: a tower service, as for axum's `Router::nest_service`.
pub struct HttpService<T>(Arc<Endpoint<T>>);

struct Endpoint<T> {
    protocol: StreamableHttpService<Handler<T>, LocalSessionManager>,
    sessions: Sessions,
    find_user: Option<FindUser>,
    owners: Owners,
}

impl<T: ServerHandler> HttpService<T> {
    pub(super) fn new(
        server: Server<T>,
        config: StreamableHttpServerConfig,
        find_user: Option<FindUser>,
    ) -> Self {
        let sessions = server.shared.sessions.clone();
        let handler = move || Ok(Handler::http(server.clone()));
        Self(Arc::new(Endpoint {
            protocol: StreamableHttpService::new(handler, Arc::default(), config),
            sessions,
            find_user,
            owners: Owners::default(),
        }))
    }
}

impl<T: ServerHandler> Endpoint<T> {
    fn identify(&self, request: &Parts) -> Result<Identity, Error> {
        Ok(match &self.find_user {
            Some(find_user) => Identity::User(self.sessions.user(find_user(request).as_deref())?),
            None => Identity::Anonymous(self.sessions.clone()),
        })
    }

    async fn handle<B>(&self, request: Request<B>) -> Response
    where
        B: http_body::Body<Error: fmt::Display> + Send + 'static,
    {
        let (mut parts, body) = request.into_parts();
        let Ok(identity) = self.identify(&parts) else {
            return unauthorized();
        };
        if let Err(error) = self.owners.screen(&mut parts.headers, &identity) {
            return plain(StatusCode::INTERNAL_SERVER_ERROR, error.to_string());
        }
        let visit = Visit::new(identity);
        parts.extensions.insert(Arc::clone(&visit));
        let response = self.protocol.handle(Request::from_parts(parts, body)).await;
        self.owners.record(response.headers(), &visit);
        response
    }
}

fn unauthorized() -> Response {
    let text = "Unauthorized: the request has no valid credentials";
    let mut response = plain(StatusCode::UNAUTHORIZED, text.to_owned());
    let challenge = HeaderValue::from_static("Bearer");
    response.headers_mut().insert(WWW_AUTHENTICATE, challenge);
    response
}

fn plain(status: StatusCode, text: String) -> Response {
    let mut response = Response::new(text.boxed());
    *response.status_mut() = status;
    response
}

impl<T: ServerHandler, B> tower_service::Service<Request<B>> for HttpService<T>
where
    B: http_body::Body<Data: Send, Error: fmt::Display> + Send + 'static,
{
    type Response = Response;
    type Error = Infallible;
    type Future = BoxFuture<'static, Result<Response, Infallible>>;

    fn poll_ready(&mut self, _: &mut Context<'_>) -> Poll<Result<(), Infallible>> {
        Poll::Ready(Ok(()))
    }

    fn call(&mut self, request: Request<B>) -> Self::Future {
        let endpoint = Arc::clone(&self.0);
        Box::pin(async move { Ok(endpoint.handle(request).await) })
    }
}

impl<T> Clone for HttpService<T> {
    fn clone(&self) -> Self {
        Self(Arc::clone(&self.0))
    }
}

impl<T> fmt::Debug for HttpService<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("HttpService")
            .field("config", &self.0.protocol.config)
            .field("authenticates", &self.0.find_user.is_some())
            .finish_non_exhaustive()
    }
}
