//! Tools and assertions that the behaviour tests share.

use std::fmt::Debug;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use session_scoped::{
    DropReason, Dropped, Error, ErrorKind, Run, Scoped, Sessions, session_scoped,
};
use tokio::sync::oneshot;

pub type Outcome = Result<(), Error>;

pub async fn with_defaults() -> Sessions {
    crate::build(Sessions::builder()).await
}

#[track_caller]
pub fn kind<T: Debug>(outcome: Result<T, Error>) -> ErrorKind {
    outcome
        .expect_err("the call should have been refused")
        .kind()
}

#[track_caller]
pub fn assert_refused<T: Debug>(outcome: Result<T, Error>, kind: ErrorKind, mentions: &str) {
    let error = outcome.expect_err("the call should have been refused");
    assert_eq!(error.kind(), kind, "{error}");
    assert!(error.to_string().contains(mentions), "{error}");
}

#[track_caller]
pub fn assert_empty(sessions: &Sessions) {
    let stats = sessions.stats();
    assert_eq!(
        (stats.sessions, stats.users, stats.values, stats.bytes),
        (0, 0, 0, 0)
    );
}

/// Fails the test instead of hanging it.
pub async fn soon<T>(future: impl Future<Output = T>) -> T {
    tokio::time::timeout(Duration::from_secs(20), future)
        .await
        .expect("it hung")
}

/// Spawns a call that cannot finish yet, and gives it time to start waiting.
///
/// On a slow machine it may start later. The test then proves less, and still passes.
pub async fn waiting<T: Debug + Send + 'static>(
    call: impl Future<Output = T> + Send + 'static,
) -> impl Future<Output = T> {
    let mut task = tokio::spawn(call);
    let early = tokio::time::timeout(Duration::from_millis(100), &mut task).await;
    assert!(early.is_err(), "it did not wait: {early:?}");
    async { soon(task).await.unwrap() }
}

/// An `async move` block that has clones of the variables named.
#[macro_export]
macro_rules! with {
    ($($name:ident),* => $body:expr) => {{
        $(let $name = $name.clone();)*
        async move { $body }
    }};
}

/// Starts a call with clones of the variables named, and leaves it at its gate.
#[macro_export]
macro_rules! paused {
    ($($name:ident),* => |$gate:ident| $body:expr) => {{
        $(let $name = $name.clone();)*
        $crate::support::Paused::start(async move |$gate| $body).await
    }};
}

/// Stops a handler in mid-call.
pub struct Gate {
    reached: oneshot::Sender<()>,
    opened: oneshot::Receiver<()>,
}

impl Gate {
    pub async fn pass(self) {
        _ = self.reached.send(());
        _ = self.opened.await;
    }
}

/// A spawned call that is waiting at its gate.
pub struct Paused<T> {
    open: oneshot::Sender<()>,
    task: tokio::task::JoinHandle<T>,
}

impl<T: Send + 'static> Paused<T> {
    pub async fn start<F: Future<Output = T> + Send + 'static>(
        call: impl FnOnce(Gate) -> F,
    ) -> Self {
        let ((reached, has_reached), (open, opened)) = (oneshot::channel(), oneshot::channel());
        let task = tokio::spawn(call(Gate { reached, opened }));
        soon(has_reached)
            .await
            .expect("the call ended before its gate");
        Self { open, task }
    }

    pub async fn resume(self) -> T {
        _ = self.open.send(());
        soon(self.task).await.unwrap()
    }

    pub async fn abort(self) {
        self.task.abort();
        assert!(self.task.await.is_err_and(|error| error.is_cancelled()));
    }

    /// Waits for the call to end with its gate still shut.
    pub async fn cancelled(self) -> T {
        soon(self.task).await.unwrap()
    }
}

#[session_scoped(persist = "notes")]
#[derive(Clone, Debug, Default)]
pub struct Notes {
    #[session]
    pub own: Vec<String>,
    #[session(inherit = copy, inject)]
    pub copied: Vec<String>,
    #[session(inherit = share)]
    pub shared: Vec<String>,
    #[user(inject = String::clone)]
    pub language: String,
}

#[session_scoped]
impl Notes {
    pub async fn add(&mut self, run: &Run, text: &str) -> Outcome {
        self.own.push(text.into());
        Ok(())
    }

    pub async fn list(&self, run: &Run) -> Result<Vec<String>, Error> {
        Ok(self.own.clone())
    }

    pub async fn add_everywhere(&mut self, run: &Run, text: &str) -> Outcome {
        self.own.push(text.into());
        self.copied.push(text.into());
        self.shared.push(text.into());
        Ok(())
    }

    pub async fn all(&self, run: &Run) -> Result<[String; 3], Error> {
        Ok([
            self.own.join(","),
            self.copied.join(","),
            self.shared.join(","),
        ])
    }

    pub async fn read_await_append(&mut self, run: &Run) -> Outcome {
        let next = self.own.len();
        tokio::task::yield_now().await;
        self.own.push(next.to_string());
        Ok(())
    }

    pub async fn add_slowly(&mut self, run: &Run, gate: Gate) -> Outcome {
        self.own.push("slow".into());
        gate.pass().await;
        Ok(())
    }

    pub async fn set_language(&mut self, run: &Run, language: &str, gate: Option<Gate>) -> Outcome {
        self.language = language.into();
        if let Some(gate) = gate {
            gate.pass().await;
        }
        Ok(())
    }

    pub async fn language(&self, run: &Run) -> Result<String, Error> {
        Ok(self.language.clone())
    }
}

impl Notes {
    pub async fn pause_in(&self, run: &Run) -> Paused<Outcome> {
        let (notes, run) = (self.clone(), run.clone());
        Paused::start(async move |gate| notes.add_slowly(&run, gate).await).await
    }
}

/// Two fields of each kind, for handlers that nest.
#[session_scoped(persist = "pair")]
#[derive(Clone, Default)]
pub struct Pair {
    #[session(inject)]
    pub a: u32,
    #[session(inject)]
    pub b: u32,
    #[session(inject, opaque)]
    pub resource_a: u32,
    #[session(inject, opaque)]
    pub resource_b: u32,
}

#[session_scoped]
impl Pair {
    pub async fn in_a(&mut self, run: &Run, inner: impl Future<Output = Outcome>) -> Outcome {
        self.a += 1;
        self.resource_a += 1;
        inner.await
    }

    pub async fn in_b(&mut self, run: &Run, inner: impl Future<Output = Outcome>) -> Outcome {
        self.b += 1;
        self.resource_b += 1;
        inner.await
    }

    pub async fn both(&mut self, run: &Run) -> Result<(u32, u32), Error> {
        self.a += 1;
        self.b += 1;
        Ok((self.a, self.b))
    }
}

pub fn done() -> impl Future<Output = Outcome> {
    std::future::ready(Ok(()))
}

pub async fn after(gate: Gate, then: impl Future<Output = Outcome>) -> Outcome {
    gate.pass().await;
    then.await
}

/// What the hooks of a [`Hooked`] saw.
#[derive(Clone, Default)]
pub struct Log(Arc<Mutex<Vec<(String, DropReason)>>>);

impl Log {
    pub fn record(&self) -> impl Fn(String, Dropped) + Clone + use<> {
        let log = self.clone();
        move |value, dropped| log.0.lock().unwrap().push((value, dropped.reason))
    }

    pub fn take_values(&self) -> Vec<String> {
        self.0
            .lock()
            .unwrap()
            .drain(..)
            .map(|(value, _)| value)
            .collect()
    }

    /// Checks, and forgets, what was recorded since the last check.
    #[track_caller]
    pub fn assert(&self, expected: &[(&str, DropReason)]) {
        let seen = std::mem::take(&mut *self.0.lock().unwrap());
        assert_eq!(
            seen.iter()
                .map(|(value, why)| (&**value, *why))
                .collect::<Vec<_>>(),
            expected
        );
    }
}

#[session_scoped(persist = "hooked")]
#[derive(Clone)]
pub struct Hooked {
    #[session]
    pub own: String,
    #[session(inherit = share)]
    pub shared: String,
    #[user]
    pub per_user: String,
}

#[session_scoped]
impl Hooked {
    pub fn new() -> (Self, Log) {
        let log = Log::default();
        let record = log.record();
        let hooked = Self {
            own: Scoped::new().on_drop(log.record()),
            shared: Scoped::new().on_drop(async move |value, dropped| record(value, dropped)),
            per_user: Scoped::new().on_drop(log.record()),
        };
        (hooked, log)
    }

    pub async fn set(&mut self, run: &Run, text: &str) -> Outcome {
        self.own = text.into();
        Ok(())
    }
}
