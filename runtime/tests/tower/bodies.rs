//! Streams that outlive their generation.

use std::time::Duration;

use axum::body::Body;
use bytes::Bytes;
use http_body::Body as _;
use http_body_util::{BodyExt, Channel, Full, channel::Sender};
use session_scoped::tower::{CapabilityLayer, GatedBody};
use session_scoped::{Credential, ErrorKind, Run, Sessions};
use tower::{BoxError, Layer, ServiceExt, service_fn};

use crate::api::{Api, refusal, signed_in};

static_assertions::assert_impl_all!(GatedBody<Full<Bytes>>: Send, Sync, Unpin);

/// A body that has one chunk ready, and the means to add more.
async fn stream() -> (Sender<Bytes>, Body) {
    let (mut sender, body) = Channel::<Bytes>::new(1);
    sender.send_data("first".into()).await.unwrap();
    (sender, Body::new(body))
}

async fn chunk<B>(body: &mut B) -> Result<Bytes, B::Error>
where
    B: http_body::Body<Data = Bytes> + Unpin,
{
    Ok(body.frame().await.unwrap()?.into_data().unwrap())
}

async fn download(api: &mut Api, run: &Run, body: Body) -> GatedBody<hyper::body::Incoming> {
    let sent = api.send(api.request(run));
    api.receive().await.1.send(body).unwrap();
    sent.await.unwrap().unwrap().into_body()
}

#[tokio::test]
async fn lengths_and_trailers_pass_through() {
    let mut api = Api::start().await;
    let (_, run) = signed_in("token").await;
    let body = download(&mut api, &run, "12345".into()).await;
    assert_eq!(body.size_hint().exact(), Some(5));
    let body = download(&mut api, &run, Body::empty()).await;
    assert!(body.is_end_stream());

    let _sent = api.send(api.request(&run).map(|_| "123".into()));
    assert_eq!(api.receive().await.0.headers()["content-length"], "3");

    let (mut sender, body) = stream().await;
    let mut request = api.request(&run).map(|_| body);
    let headers = request.headers_mut();
    headers.insert("trailer", "x-sum".parse().unwrap());
    let _sent = api.send(request);
    let trailers = http::HeaderMap::from_iter([("x-sum".parse().unwrap(), 7.into())]);
    sender.send_trailers(trailers.clone()).await.unwrap();
    drop(sender);
    let (upload, _reply) = api.receive().await;
    let upload = upload.into_body().collect().await.unwrap();
    assert_eq!(upload.trailers(), Some(&trailers));
    assert_eq!(upload.to_bytes(), "first");
}

#[tokio::test]
async fn a_waiting_reader_is_woken_and_the_connection_closed() {
    let mut api = Api::start().await;
    let (session, run) = signed_in("token").await;
    let (mut server, body) = stream().await;
    let mut body = download(&mut api, &run, body).await;
    assert_eq!(chunk(&mut body).await.unwrap(), "first");
    let reader = tokio::spawn(async move { (chunk(&mut body).await, body) });
    tokio::task::yield_now().await;

    session.revoke().await.unwrap();
    let (outcome, mut body) = reader.await.unwrap();
    refusal(outcome, ErrorKind::Stale);
    // Ends only once the server has seen the client hang up.
    while server.send_data("more".into()).await.is_ok() {}
    assert!(body.frame().await.is_none());
}

#[tokio::test]
async fn a_body_that_has_already_arrived_is_withheld() {
    let mut api = Api::start().await;
    let (session, run) = signed_in("token").await;
    let mut body = download(&mut api, &run, "private".into()).await;
    session.revoke().await.unwrap();
    refusal(chunk(&mut body).await, ErrorKind::Stale);
}

#[tokio::test]
async fn a_stream_does_not_end_cleanly_after_its_generation() {
    let mut api = Api::start().await;
    let (session, run) = signed_in("token").await;
    let (server, body) = stream().await;
    let mut body = download(&mut api, &run, body).await;
    assert_eq!(chunk(&mut body).await.unwrap(), "first");
    drop(server);
    session.clear().await.unwrap();
    refusal(body.collect().await, ErrorKind::Stale);
}

#[tokio::test]
async fn an_upload_is_cut_off_even_after_the_response_has_begun() {
    let mut api = Api::start().await;
    let (session, run) = signed_in("token").await;
    let ((mut client, upload), (_server, download)) = (stream().await, stream().await);
    let sent = api.send(api.request(&run).map(|_| upload));
    let (request, reply) = api.receive().await;
    reply.send(download).unwrap();
    let _response = sent.await.unwrap().unwrap();
    let mut received = request.into_body();
    assert_eq!(chunk(&mut received).await.unwrap(), "first");

    session.revoke().await.unwrap();
    _ = client.send_data("late".into()).await;
    chunk(&mut received).await.unwrap_err();
}

#[tokio::test(start_paused = true)]
async fn a_flowing_stream_keeps_its_session_and_a_silent_one_does_not() {
    let ttl = Duration::from_mins(1);
    let sessions = Sessions::builder().idle_ttl(ttl).build();
    let run = sessions.run("chat").await.unwrap();
    let mail = Credential::new("mail", "token");
    run.add_credential(mail).await.unwrap();
    // Paused time would jump during real I/O, so this client answers with what it is sent.
    let echo = service_fn(async |request: http::Request<GatedBody<Body>>| {
        Ok::<_, BoxError>(http::Response::new(request.into_body()))
    });
    let layer = CapabilityLayer::new("mail", "https://mail.test").unwrap();
    let (mut sender, body) = stream().await;
    let client = layer.with_run(run).layer(echo);
    let response = client.oneshot(http::Request::new(body)).await;
    let mut body = response.unwrap().into_body();

    for _ in 0..6 {
        tokio::time::sleep(ttl / 2).await;
        chunk(&mut body).await.unwrap();
        sender.send_data("more".into()).await.unwrap();
    }
    chunk(&mut body).await.unwrap();
    let error = refusal(chunk(&mut body).await, ErrorKind::Stale);
    assert!(error.to_string().contains("expired"));
}
