//! What is sent, and when.

use std::future::ready;

use axum::body::Body;
use session_scoped::tower::{CapabilityLayer, GatedBody};
use session_scoped::{Credential, Error, ErrorKind};
use tower::{BoxError, Layer, Service, ServiceBuilder, ServiceExt, service_fn};

use crate::api::{Api, hyper, refusal, signed_in, text};

#[tokio::test]
async fn one_client_sends_each_session_its_own_token() {
    let mut api = Api::start().await;
    let mut sent = Vec::new();
    for n in 0..20 {
        let (_, run) = signed_in(&format!("token-{n}")).await;
        sent.push(api.send(api.request(&run)));
    }
    for _ in 0..20 {
        api.echo().await;
    }
    for (n, sent) in sent.into_iter().enumerate() {
        assert_eq!(text(sent.await.unwrap()).await, format!("Bearer token-{n}"));
    }
}

#[tokio::test]
async fn a_client_built_for_a_run_needs_none_on_its_requests() {
    let mut api = Api::start().await;
    let (_, run) = signed_in("own").await;
    let client = api.layer().with_run(run.clone()).layer(hyper());
    for request in [api.anonymous_request(), api.request(&run)] {
        let (response, ()) = tokio::join!(client.clone().oneshot(request), api.echo());
        assert_eq!(text(response).await, "Bearer own");
    }
}

#[tokio::test]
async fn a_child_sends_its_roots_token_until_it_ends() {
    let mut api = Api::start().await;
    let (_, run) = signed_in("root").await;
    let child = run.child().await.unwrap();
    assert_eq!(api.authorization(api.request(&child)).await, "Bearer root");

    let late = api.request(&child);
    drop(child);
    refusal(api.send(late).await.unwrap(), ErrorKind::Stale);
    api.assert_nothing_was_sent().await;
}

#[tokio::test]
async fn the_callers_own_header_is_replaced_and_opens_no_gate() {
    let mut api = Api::start().await;
    let (session, run) = signed_in("live").await;
    let [first, second] = [(); 2].map(|()| {
        let mut request = api.request(&run);
        for own in ["Bearer own", "Basic b3du"] {
            let headers = request.headers_mut();
            headers.append("authorization", own.parse().unwrap());
        }
        request
    });
    assert_eq!(api.authorization(first).await, "Bearer live");

    session.revoke().await.unwrap();
    refusal(api.send(second).await.unwrap(), ErrorKind::Stale);
    api.assert_nothing_was_sent().await;
}

#[tokio::test]
async fn a_token_as_saved_in_a_file_is_sent_clean() {
    let mut api = Api::start().await;
    for saved in ["a.b=\n", "a.b=\r\n", " a.b=\t", "\u{feff}a.b=\r\n"] {
        let (_, run) = signed_in(saved).await;
        assert_eq!(api.authorization(api.request(&run)).await, "Bearer a.b=");
    }
}

#[tokio::test]
async fn inner_layers_can_neither_print_the_token_nor_keep_the_run() {
    let (_, run) = signed_in("hunter2").await;
    let inspect = service_fn(async |request: http::Request<GatedBody<Body>>| {
        assert!(request.headers()["authorization"].is_sensitive());
        assert!(!format!("{request:?}").contains("hunter2"));
        assert!(request.extensions().is_empty());
        Ok::<_, BoxError>(http::Response::new(Body::empty()))
    });
    let layer = CapabilityLayer::new("mail", "https://mail.test").unwrap();
    let request = http::Request::get("/").extension(run).body(Body::empty());
    let response = layer.layer(inspect).oneshot(request.unwrap()).await;
    assert!(response.unwrap().status().is_success());
}

#[tokio::test]
async fn the_secret_is_read_when_the_request_is_sent() {
    let mut api = Api::start().await;
    let (_, run) = signed_in("old").await;
    let request = api.request(&run);
    let unsent = api.client.ready().await.unwrap().call(request);

    let mail = run.capability("mail").unwrap();
    let refreshed = mail.refresh(async |_| Ok::<_, Error>("new".into())).await;
    refreshed.unwrap();
    let (response, ()) = tokio::join!(unsent, api.echo());
    assert_eq!(text(response).await, "Bearer new");
}

#[tokio::test]
async fn a_client_that_sends_eagerly_is_not_called_before_the_check() {
    let (session, run) = signed_in("token").await;
    let eager = service_fn(|_| ready(Err::<http::Response<Body>, _>("it was sent")));
    let eager = eager.map_request(|_: http::Request<_>| panic!("the client was called"));
    let layer = CapabilityLayer::new("mail", "https://mail.test").unwrap();
    let mut client = layer.with_run(run).layer(eager);
    let ready = ServiceExt::<http::Request<Body>>::ready(&mut client).await;
    let unsent = ready.unwrap().call(http::Request::new(Body::empty()));

    session.revoke().await.unwrap();
    refusal(unsent.await, ErrorKind::Stale);
}

#[tokio::test]
async fn a_request_that_queued_through_a_revoke_is_not_sent() {
    let mut api = Api::start().await;
    let client = ServiceBuilder::new()
        .layer(api.layer())
        .concurrency_limit(1)
        .service(hyper());
    let ((_, other), (session, run)) = (signed_in("other").await, signed_in("token").await);
    let ahead = tokio::spawn(client.clone().oneshot(api.request(&other)));
    let (_, reply) = api.receive().await;
    let queued = tokio::spawn(client.oneshot(api.request(&run)));
    tokio::task::yield_now().await;

    session.revoke().await.unwrap();
    reply.send("done".into()).unwrap();
    assert_eq!(text(ahead.await.unwrap()).await, "done");
    refusal(queued.await.unwrap(), ErrorKind::Stale);
    api.assert_nothing_was_sent().await;
}

#[tokio::test]
async fn a_rotation_cancels_the_request_in_flight() {
    let mut api = Api::start().await;
    let (session, run) = signed_in("first").await;
    let sent = api.send(api.request(&run));
    let (_, mut reply) = api.receive().await;

    let next = session.rotate(Credential::new("mail", "second")).await;
    refusal(sent.await.unwrap(), ErrorKind::Stale);
    // The server drops its handler when the client hangs up.
    reply.closed().await;
    let request = api.request(&next.unwrap());
    assert_eq!(api.authorization(request).await, "Bearer second");
}

#[tokio::test]
async fn the_clients_own_error_keeps_its_type() {
    let (_, run) = signed_in("token").await;
    let failing = service_fn(|_| ready(Err::<http::Response<Body>, _>(std::fmt::Error)));
    let layer = CapabilityLayer::new("mail", "https://mail.test").unwrap();
    let client = layer.with_run(run).layer(failing);
    let error = client.oneshot(http::Request::new(Body::empty())).await;
    assert!(error.unwrap_err().is::<std::fmt::Error>());
}
