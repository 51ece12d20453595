//! Each option reaches the runtime, in each form that it can be written.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};

use session_scoped::{
    Dropped, Error, ErrorKind, Inject, Run, Scoped, SessionValue, Sessions, session_scoped,
};

use crate::two_runs;

/// Only the names are those of a lock and a handle.
#[derive(Default, SessionValue)]
struct Cell;
#[derive(Default, SessionValue)]
struct Session;

struct Connection(String);

async fn connect(run: &Run) -> std::io::Result<Connection> {
    tokio::task::yield_now().await;
    Ok(Connection(run.session_id().to_owned()))
}

fn bullets(items: &[String]) -> String {
    items.join(" * ")
}

fn fresh(log: &Mutex<u8>) -> Arc<Mutex<u8>> {
    Arc::new(Mutex::new(*log.lock().unwrap() + 1))
}

#[session_scoped]
#[derive(Default)]
#[expect(dead_code, reason = "some fields only have to compile")]
struct Tool {
    grid: Vec<Cell>,
    factory: Option<fn() -> Mutex<u8>>,
    #[shared]
    total: AtomicUsize,
    plain: Scoped<u8>,
    #[session()]
    own: Session,
    #[session(init = Self::GREETING.into(), inject = |text| text.to_uppercase(),)]
    greeting: String,
    #[session(init_with = connect, size = |connection| connection.0.len())]
    connection: Connection,
    #[session(init_with, opaque)]
    supplied: Connection,
    #[session(inherit = "share")]
    #[session(inject = bullets)]
    shared: Vec<String>,
    #[session(opaque, inherit = copy, copy_with = fresh)]
    copied: Arc<Mutex<u8>>,
    #[session(max_bytes = 1 << 10, trim = String::clear)]
    trimmed: String,
    #[session(max_bytes = Self::LIMIT)]
    capped: String,
    #[user]
    language: String,
}

impl Tool {
    const GREETING: &str = "hello";
    const LIMIT: usize = 1 << 10;
}

#[tokio::test]
async fn initial_values() {
    let supplied =
        Scoped::new().init_with(async |_: &Run| Ok::<_, Error>(Connection("literal".into())));
    let (tool, (a, _)) = (
        Tool {
            supplied,
            ..Tool::default()
        },
        two_runs().await,
    );
    assert_eq!(
        tool.greeting.read(&a, String::clone).await.unwrap(),
        "hello"
    );
    assert_eq!(
        tool.connection.read(&a, |c| c.0.clone()).await.unwrap(),
        "a"
    );
    assert_eq!(
        tool.supplied.read(&a, |c| c.0.clone()).await.unwrap(),
        "literal"
    );
}

#[tokio::test]
async fn inheritance() {
    let (tool, (a, _)) = (Tool::default(), two_runs().await);
    tool.copied
        .write(&a, |n| *n.lock().unwrap() = 5)
        .await
        .unwrap();
    let child = a.child().await.unwrap();
    tool.shared
        .write(&child, |items| items.push("x".into()))
        .await
        .unwrap();
    assert_eq!(tool.shared.read(&a, Vec::len).await.unwrap(), 1);
    assert_eq!(
        tool.copied
            .read(&child, |n| *n.lock().unwrap())
            .await
            .unwrap(),
        6
    );
}

#[tokio::test]
async fn injection_follows_declaration_order() {
    let (tool, (a, _)) = (Tool::default(), two_runs().await);
    tool.shared
        .write(&a, |items| items.extend(["x".into(), "y".into()]))
        .await
        .unwrap();
    tool.greeting
        .write(&a, |text| text.push('!'))
        .await
        .unwrap();
    let prompt = tool.inject(Some(&a)).await.unwrap();
    assert!(prompt.find("HELLO!").unwrap() < prompt.find("x * y").unwrap());
}

#[tokio::test]
async fn limits() {
    let (tool, (a, _)) = (Tool::default(), two_runs().await);
    let grow = |text: &mut String| *text = "x".repeat(2000);
    tool.trimmed.write(&a, grow).await.unwrap();
    assert_eq!(tool.trimmed.write(&a, |text| text.len()).await.unwrap(), 0);
    tool.capped.write(&a, grow).await.unwrap();
    assert_eq!(
        tool.capped.write(&a, grow).await.unwrap_err().kind(),
        ErrorKind::TooLarge
    );
}

#[tokio::test]
async fn user_scope() {
    let (tool, user) = (Tool::default(), Sessions::new().user("ann").unwrap());
    let (first, second) = (user.run("a").await.unwrap(), user.run("b").await.unwrap());
    tool.language
        .write(&first, |text| text.push_str("nl"))
        .await
        .unwrap();
    assert_eq!(
        tool.language.read(&second, String::clone).await.unwrap(),
        "nl"
    );
}

static DROPPED: AtomicUsize = AtomicUsize::new(0);

fn add(value: usize, _: Dropped) {
    DROPPED.fetch_add(value, Ordering::Relaxed);
}

async fn add_later(value: usize, dropped: Dropped) {
    tokio::task::yield_now().await;
    add(value, dropped);
}

#[session_scoped]
#[derive(Default)]
struct Hooks {
    #[session(init = 1, on_drop = add)]
    sync: usize,
    #[session(init = 10, on_drop = add_later)]
    later: usize,
    #[session(init = 100, on_drop = |value: usize, dropped: Dropped| add(value, dropped))]
    closure: usize,
}

#[session_scoped]
impl Hooks {
    async fn sum(&self, run: &Run) -> Result<usize, Error> {
        Ok(self.sync + self.later + self.closure)
    }
}

#[tokio::test]
async fn hooks() {
    let (tool, session) = (Hooks::default(), Sessions::new().open("a").await.unwrap());
    assert_eq!(tool.sum(&session.run().await.unwrap()).await.unwrap(), 111);
    session.end().await.unwrap();
    assert_eq!(DROPPED.load(Ordering::Relaxed), 111);
}

#[session_scoped(persist = "stored")]
#[derive(Default)]
struct Stored {
    #[session]
    data: Vec<u8>,
    #[session(local, opaque, init_with = connect)]
    connection: Connection,
}

#[tokio::test]
async fn a_persistent_struct_works_in_memory_too() {
    let (tool, (a, b)) = (Stored::default(), two_runs().await);
    tool.data.write(&a, |data| data.push(1)).await.unwrap();
    assert_eq!(tool.data.read(&b, Vec::len).await.unwrap(), 0);
    assert_eq!(
        tool.connection.read(&b, |c| c.0.clone()).await.unwrap(),
        "b"
    );
}
