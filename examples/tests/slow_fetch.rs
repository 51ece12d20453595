//! An account switch during a slow fetch, against a server that records what it receives.

use axum::http::HeaderMap;
use session_scoped::{Capability, Credential, Error, ErrorKind, Inject, Run};
use session_scoped::{Sessions, session_scoped};
use tokio::net::TcpListener;
use tokio::sync::{mpsc, oneshot};

#[session_scoped]
#[derive(Clone, Default)]
struct Mail {
    url: String,
    #[session(inject)]
    inbox: Vec<String>,
}

#[session_scoped]
impl Mail {
    async fn sync(&mut self, run: &Run) -> anyhow::Result<()> {
        let message = fetch(&run.capability("mail")?, &self.url).await?;
        self.inbox.push(message);
        Ok(())
    }
}

async fn fetch(mail: &Capability, url: &str) -> anyhow::Result<String> {
    let client = reqwest::Client::builder().no_proxy().build()?;
    mail.call(async |token| {
        let response = client.get(url).bearer_auth(token.expose()).send().await?;
        Ok(response.text().await?)
    })
    .await
}

/// A request that the server has received, and answers only when told to.
struct Received {
    authorization: String,
    reply: oneshot::Sender<&'static str>,
}

async fn serve() -> (Mail, mpsc::UnboundedReceiver<Received>) {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    let (record, log) = mpsc::unbounded_channel();
    let app = axum::Router::new().fallback(async move |headers: HeaderMap| {
        let authorization = headers["authorization"].to_str().unwrap().into();
        let (reply, answer) = oneshot::channel();
        record
            .send(Received {
                authorization,
                reply,
            })
            .unwrap();
        answer.await.unwrap()
    });
    tokio::spawn(axum::serve(listener, app).into_future());
    (
        Mail {
            url,
            ..Mail::default()
        },
        log,
    )
}

fn kind<T: std::fmt::Debug>(outcome: anyhow::Result<T>) -> ErrorKind {
    outcome.unwrap_err().downcast::<Error>().unwrap().kind()
}

#[tokio::test]
async fn a_rotation_cancels_the_fetch_and_nothing_of_the_old_account_remains() {
    let (mail, mut log) = serve().await;
    let sync = |run: &Run| {
        let (mail, run) = (mail.clone(), run.clone());
        tokio::spawn(async move { mail.sync(&run).await })
    };
    let sessions = Sessions::new();
    let session = sessions.open("chat").await.unwrap();
    let work = session
        .rotate(Credential::new("mail", "work"))
        .await
        .unwrap();
    let old_capability = work.capability("mail").unwrap();

    let quick = sync(&work);
    log.recv().await.unwrap().reply.send("payroll").unwrap();
    quick.await.unwrap().unwrap();
    assert!(mail.inject(Some(&work)).await.unwrap().contains("payroll"));

    let slow = sync(&work);
    let mut in_flight = log.recv().await.unwrap();
    assert_eq!(in_flight.authorization, "Bearer work");
    let home = session
        .rotate(Credential::new("mail", "home"))
        .await
        .unwrap();

    // The handler returns with no answer from the server, which sees the client hang up.
    assert_eq!(kind(slow.await.unwrap()), ErrorKind::Stale);
    in_flight.reply.closed().await;
    assert_eq!(mail.inject(Some(&home)).await.unwrap(), "");
    assert_eq!(mail.inject(Some(&work)).await.unwrap(), "");
    assert_eq!(sessions.stats().values, 0);

    assert_eq!(
        kind(fetch(&old_capability, &mail.url).await),
        ErrorKind::Stale
    );
    assert_eq!(kind(mail.sync(&work).await), ErrorKind::Stale);

    // Neither of those reached the server: the next request, and the last, is the new account's.
    let fresh = sync(&home);
    let next = log.recv().await.unwrap();
    assert_eq!(next.authorization, "Bearer home");
    next.reply.send("postcard").unwrap();
    fresh.await.unwrap().unwrap();
    assert_eq!(
        mail.inbox.read(&home, Vec::clone).await.unwrap(),
        ["postcard"]
    );
    assert!(log.is_empty());
}

#[tokio::test]
async fn a_fetch_that_left_its_handler_is_cancelled_too() {
    let (mail, mut log) = serve().await;
    let session = Sessions::new().open("chat").await.unwrap();
    let run = session
        .rotate(Credential::new("mail", "work"))
        .await
        .unwrap();
    let capability = run.capability("mail").unwrap();
    let spawned = tokio::spawn(async move { fetch(&capability, &mail.url).await });
    let mut in_flight = log.recv().await.unwrap();

    session.revoke().await.unwrap();
    assert_eq!(kind(spawned.await.unwrap()), ErrorKind::Stale);
    in_flight.reply.closed().await;
}
