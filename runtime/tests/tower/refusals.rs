//! Requests that are never sent.

use axum::body::Body;
use session_scoped::tower::CapabilityLayer;
use session_scoped::{ErrorKind, Sessions};
use tower::{BoxError, Layer, ServiceExt, service_fn};

use crate::api::{Api, hyper, refusal, signed_in};

#[tokio::test]
async fn without_a_run() {
    let mut api = Api::start().await;
    let mut request = api.anonymous_request();
    let own = "Bearer own".parse().unwrap();
    request.headers_mut().insert("authorization", own);
    let error = refusal(api.send(request).await.unwrap(), ErrorKind::NoSession);
    assert!(error.to_string().contains(".extension(run.clone())"));
    api.assert_nothing_was_sent().await;
}

#[tokio::test]
async fn without_the_credential() {
    let mut api = Api::start().await;
    let sessions = Sessions::new();
    let sent = api.send(api.request(&sessions.run("chat").await.unwrap()));
    refusal(sent.await.unwrap(), ErrorKind::NoCredential);
    assert_eq!(sessions.stats().refusals, 1);
    api.assert_nothing_was_sent().await;
}

#[tokio::test]
async fn through_another_runs_client() {
    let mut api = Api::start().await;
    let ((_, one), (_, two)) = (signed_in("one").await, signed_in("two").await);
    let client = api.layer().with_run(one).layer(hyper());
    refusal(client.oneshot(api.request(&two)).await, ErrorKind::Conflict);
    api.assert_nothing_was_sent().await;
}

#[tokio::test]
async fn with_a_secret_that_is_no_token() {
    let mut api = Api::start().await;
    let secrets = [
        "",
        " \n",
        "hunter2\r\nx-admin: 1",
        "hunter2\0",
        "Bearer hunter2",
        "“hunter2”",
    ];
    for secret in secrets {
        let (_, run) = signed_in(secret).await;
        let sent = api.send(api.request(&run));
        let error = refusal(sent.await.unwrap(), ErrorKind::Encoding);
        let printed = format!("{error} {error:?}");
        assert!(printed.contains("credential \"mail\""), "{printed}");
        assert!(!printed.contains("hunter2"), "{printed}");
    }
    api.assert_nothing_was_sent().await;
}

#[tokio::test]
async fn to_another_server() {
    let (api, mut elsewhere) = (Api::start().await, Api::start().await);
    let (_, run) = signed_in("token").await;
    let sent = api.send(elsewhere.request(&run));
    let error = refusal(sent.await.unwrap(), ErrorKind::NoCredential);
    assert!(error.to_string().contains(&api.url));
    elsewhere.assert_nothing_was_sent().await;
}

#[tokio::test]
async fn to_an_origin_that_only_looks_the_same() {
    let (_, run) = signed_in("token").await;
    let stub = service_fn(async |_| Ok::<_, BoxError>(http::Response::new(Body::empty())));
    let layer = CapabilityLayer::new("mail", " https://Mail.test/v1/\n").unwrap();
    let client = layer.with_run(run).layer(stub);
    for (url, admitted) in [
        ("https://mail.test/inbox", true),
        ("HTTPS://MAIL.TEST:443", true),
        ("/inbox", true),
        ("http://mail.test/", false),
        ("http://mail.test:443/", false),
        ("https://mail.test:8443/", false),
        ("https://mail.test:99999/", false),
        ("https://mail.test.other.test/", false),
        ("https://sub.mail.test/", false),
        ("https://mail.test@other.test/", false),
        ("https://other.test/https://mail.test", false),
        ("mail.test:443", false),
    ] {
        let request = http::Request::get(url).body(Body::empty()).unwrap();
        let outcome = client.clone().oneshot(request).await;
        assert_eq!(outcome.is_ok(), admitted, "{url}");
    }
}

#[test]
fn an_origin_must_be_a_url() {
    for origin in ["", "mail.test", "/v1", "ftp://mail.test", "https://a:b"] {
        let error = CapabilityLayer::new("mail", origin).unwrap_err();
        assert!(error.to_string().contains("a scheme and a host"), "{error}");
    }
}
