//! A server whose requests the test receives and answers by hand, so that no test depends on timing.

use axum::body::Body;
use axum::extract::Request;
use axum::response::Response;
use http_body_util::BodyExt;
use hyper_util::client::legacy::{Client, connect::HttpConnector};
use hyper_util::rt::TokioExecutor;
use session_scoped::tower::{CapabilityLayer, Gate, GatedBody};
use session_scoped::{Credential, Error, ErrorKind, Run, Session, Sessions};
use tokio::net::TcpListener;
use tokio::sync::{mpsc, oneshot};
use tokio::task::JoinHandle;
use tower::{BoxError, Layer, ServiceExt};

pub type Hyper = Client<HttpConnector, GatedBody<Body>>;
pub type Outcome = Result<http::Response<GatedBody<hyper::body::Incoming>>, BoxError>;
type Received = (Request, oneshot::Sender<Body>);

pub struct Api {
    pub url: String,
    pub client: Gate<Hyper>,
    received: mpsc::UnboundedReceiver<Received>,
}

impl Api {
    pub async fn start() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let (record, received) = mpsc::unbounded_channel();
        let app = axum::Router::new().fallback(async move |request: Request| {
            let (reply, body) = oneshot::channel();
            record.send((request, reply)).unwrap();
            Response::new(body.await.unwrap_or_default())
        });
        tokio::spawn(axum::serve(listener, app).into_future());
        Self {
            client: CapabilityLayer::new("mail", &url).unwrap().layer(hyper()),
            url,
            received,
        }
    }

    pub fn layer(&self) -> CapabilityLayer {
        CapabilityLayer::new("mail", &self.url).unwrap()
    }

    pub fn anonymous_request(&self) -> Request {
        Request::post(&self.url).body(Body::empty()).unwrap()
    }

    pub fn request(&self, run: &Run) -> Request {
        let mut request = self.anonymous_request();
        request.extensions_mut().insert(run.clone());
        request
    }

    pub fn send(&self, request: Request) -> JoinHandle<Outcome> {
        tokio::spawn(self.client.clone().oneshot(request))
    }

    pub async fn receive(&mut self) -> Received {
        self.received.recv().await.unwrap()
    }

    /// Answers the next request with its `Authorization` headers.
    pub async fn echo(&mut self) {
        let (request, reply) = self.receive().await;
        let values = request.headers().get_all("authorization").iter();
        let values: Vec<_> = values.map(|value| value.to_str().unwrap()).collect();
        reply.send(values.join(", ").into()).unwrap();
    }

    /// The `Authorization` headers that the server sees on `request`.
    pub async fn authorization(&mut self, request: Request) -> String {
        let sent = self.send(request);
        self.echo().await;
        text(sent.await.unwrap()).await
    }

    /// Sends one more request, and checks that it is the only one to arrive.
    pub async fn assert_nothing_was_sent(&mut self) {
        let (_, run) = signed_in("marker").await;
        let seen = self.authorization(self.request(&run)).await;
        assert_eq!(seen, "Bearer marker");
        assert!(self.received.is_empty());
    }
}

pub fn hyper() -> Hyper {
    Client::builder(TokioExecutor::new()).build_http()
}

pub async fn signed_in(secret: &str) -> (Session, Run) {
    let session = Sessions::new().open("chat").await.unwrap();
    let run = session.rotate(Credential::new("mail", secret)).await;
    (session, run.unwrap())
}

pub async fn text(outcome: Outcome) -> String {
    let body = outcome.unwrap().into_body().collect().await.unwrap();
    String::from_utf8(body.to_bytes().into()).unwrap()
}

#[track_caller]
pub fn refusal<T: std::fmt::Debug>(outcome: Result<T, BoxError>, kind: ErrorKind) -> Error {
    let error = outcome.unwrap_err().downcast::<Error>().unwrap();
    assert_eq!(error.kind(), kind, "{error}");
    *error
}
