//! A panic in each kind of user code that the runtime calls.

use std::cell::Cell;
use std::future::poll_fn;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::pin::pin;
use std::task::Poll;

use session_scoped::{
    DropReason, Error, ErrorKind, Inject, Run, Scoped, SessionValue, Sessions, session_scoped,
};
use tokio::task::yield_now;

use crate::support::{Outcome, Reasons, assert_empty, kind, suspend};

thread_local! {
    /// The kinds of user code that panic now. Each test has a thread to itself.
    static BROKEN: Cell<&'static [&'static str]> = const { Cell::new(&[]) };
}

fn run_user_code(kind: &'static str) {
    if BROKEN.get().contains(&kind) {
        // A panic that prints nothing.
        resume_unwind(Box::new(kind));
    }
}

/// The kind of user code whose panic reached the caller.
async fn panic_of(call: impl Future) -> &'static str {
    let mut call = pin!(call);
    poll_fn(
        |cx| match catch_unwind(AssertUnwindSafe(|| call.as_mut().poll(cx))) {
            Ok(poll) => poll.map(|_| "nothing"),
            Err(payload) => Poll::Ready(*payload.downcast::<&str>().unwrap()),
        },
    )
    .await
}

#[derive(SessionValue)]
struct Brittle(Vec<u8>);

impl Brittle {
    fn len(&self) -> usize {
        self.0.len()
    }

    fn size(&self) -> usize {
        run_user_code("size");
        self.len()
    }

    fn trim(&mut self) {
        run_user_code("trim");
        self.0.clear();
    }

    fn render(&self) -> String {
        run_user_code("inject");
        self.len().to_string()
    }

    async fn connect(_: &Run) -> Result<Self, Error> {
        yield_now().await;
        Ok(Self::default())
    }
}

impl Default for Brittle {
    fn default() -> Self {
        run_user_code("init");
        Self(Vec::new())
    }
}

impl Clone for Brittle {
    fn clone(&self) -> Self {
        run_user_code("clone");
        Self(self.0.clone())
    }
}

impl Drop for Brittle {
    fn drop(&mut self) {
        run_user_code("drop");
    }
}

#[session_scoped]
#[derive(Default)]
struct Tool {
    #[session(inherit = copy)]
    sturdy: u8,
    #[session(inherit = copy, copy_with = Brittle::clone, size = Brittle::size, trim = Brittle::trim, max_bytes = 1000)]
    own: Brittle,
    #[session(init_with = Brittle::connect, inject = Brittle::render)]
    lazy: Brittle,
    #[user]
    profile: Brittle,
}

#[session_scoped]
impl Tool {
    async fn grow(&mut self, run: &Run, bytes: usize) -> Outcome {
        self.sturdy += 1;
        self.own.0.extend(vec![0; bytes]);
        self.profile.0.push(0);
        yield_now().await;
        run_user_code("handler");
        Ok(())
    }

    async fn lengths(&self, run: &Run) -> Result<(usize, usize), Error> {
        Ok((self.own.len(), self.profile.len()))
    }
}

async fn set_up() -> Result<(Sessions, Tool, Run, Reasons), Error> {
    let (sessions, reasons) = (Sessions::new(), Reasons::default());
    let run = sessions.user("ann")?.run("chat").await?;
    let tool = Tool {
        sturdy: reasons.field(),
        ..Tool::default()
    };
    Ok((sessions, tool, run, reasons))
}

#[tokio::test(start_paused = true)]
async fn in_a_handler_keeps_and_counts_its_writes_and_lets_the_next_call_in() -> Outcome {
    let (sessions, tool, run, _) = set_up().await?;
    tool.grow(&run, 0).await?;
    let before = sessions.stats().bytes;
    let call = suspend(tool.grow(&run, 500)).await;
    let waiter = suspend(tool.lengths(&run)).await;
    BROKEN.set(&["handler"]);
    assert_eq!(panic_of(call).await, "handler");
    assert_eq!(waiter.await?, (500, 2));
    assert_eq!(sessions.stats().bytes, before + 500);
    Ok(())
}

#[tokio::test(start_paused = true)]
async fn in_size_and_drop_while_a_handler_unwinds_does_not_abort() -> Outcome {
    let (sessions, tool, run, _) = set_up().await?;
    tool.grow(&run, 1).await?;
    BROKEN.set(&["handler", "size", "drop"]);
    assert_eq!(panic_of(tool.grow(&run, 1)).await, "handler");
    BROKEN.set(&[]);
    assert_eq!(tool.lengths(&run).await?, (2, 2));
    sessions.shutdown().await;
    assert_empty(&sessions);
    Ok(())
}

#[tokio::test(start_paused = true)]
async fn in_init_is_not_cached() -> Outcome {
    let (sessions, tool, run, _) = set_up().await?;
    let first = suspend(tool.lazy.read(&run, Brittle::len)).await;
    let second = suspend(tool.lazy.read(&run, Brittle::len)).await;
    BROKEN.set(&["init"]);
    assert_eq!(panic_of(first).await, "init");
    assert_eq!(panic_of(tool.own.read(&run, Brittle::len)).await, "init");
    assert_eq!(tool.own.peek(&run, Brittle::len).await?, None);
    assert_eq!(sessions.stats().values, 0);
    BROKEN.set(&[]);
    assert_eq!(second.await?, 0);
    assert_eq!(tool.lengths(&run).await?, (0, 0));
    Ok(())
}

#[tokio::test(start_paused = true)]
async fn in_a_users_init_leaves_no_user_behind() -> Outcome {
    let (sessions, tool, run, _) = set_up().await?;
    BROKEN.set(&["init"]);
    assert_eq!(
        panic_of(tool.profile.read(&run, Brittle::len)).await,
        "init"
    );
    sessions.user("ann")?.end_sessions().await?;
    assert_empty(&sessions);
    Ok(())
}

#[tokio::test(start_paused = true)]
async fn in_clone_leaves_no_child_and_no_half_done_write() -> Outcome {
    let (sessions, tool, run, reasons) = set_up().await?;
    tool.grow(&run, 1).await?;
    let before = sessions.stats();
    BROKEN.set(&["clone"]);
    assert_eq!(panic_of(run.child()).await, "clone");
    assert_eq!(panic_of(tool.grow(&run, 1)).await, "clone");
    sessions.sweep().await;
    assert_eq!(reasons.all(), [DropReason::Ended], "what was copied first");
    assert_eq!(sessions.stats(), before);
    assert_eq!(tool.lengths(&run).await?, (1, 1));
    Ok(())
}

#[tokio::test(start_paused = true)]
async fn in_drop_stops_no_other_clean_up() -> Outcome {
    let (sessions, tool, run, reasons) = set_up().await?;
    tool.grow(&run, 1).await?;
    let _child = run.child().await?;
    BROKEN.set(&["drop"]);
    tool.own.reset(&run).await?;
    sessions.user("ann")?.forget().await?;
    assert_eq!(reasons.all(), [DropReason::ParentEnded, DropReason::Ended]);
    assert_eq!(sessions.stats().failed_hooks, 3);
    assert_empty(&sessions);
    Ok(())
}

#[tokio::test(start_paused = true)]
async fn in_size_or_trim_keeps_the_write_and_stops_further_growth() -> Outcome {
    for broken in [&["size"], &["trim"]] {
        let (sessions, tool, run, _) = set_up().await?;
        tool.grow(&run, 0).await?;
        BROKEN.set(broken);
        tool.grow(&run, 2000).await?;
        BROKEN.set(&[]);
        assert_eq!(kind(tool.grow(&run, 1).await), ErrorKind::TooLarge);
        assert_eq!(tool.lengths(&run).await?, (2000, 2));
        tool.own.reset(&run).await?;
        tool.grow(&run, 1).await?;
        sessions.shutdown().await;
        assert_empty(&sessions);
    }
    Ok(())
}

#[tokio::test(start_paused = true)]
async fn in_inject_releases_the_fields() -> Outcome {
    let (_sessions, tool, run, _) = set_up().await?;
    tool.lazy.read(&run, |_| ()).await?;
    BROKEN.set(&["inject"]);
    assert_eq!(panic_of(tool.inject(Some(&run))).await, "inject");
    tool.lazy.write(&run, |lazy| lazy.0.push(0)).await
}

#[tokio::test]
async fn in_a_childs_hook_does_not_hold_back_its_parents() -> Outcome {
    let (sessions, tool, run, reasons) = set_up().await?;
    let fail = || resume_unwind(Box::new("hook"));
    let blocking: Scoped<u8> = Scoped::new().on_drop(move |_, _| -> () { fail() });
    let suspended: Scoped<u8> = Scoped::new().on_drop(async move |_, _| -> () {
        yield_now().await;
        fail();
    });
    let child = run.child().await?;
    blocking.write(&child, |_| ()).await?;
    suspended.write(&child, |_| ()).await?;
    tool.sturdy.write(&run, |_| ()).await?;
    sessions.user("ann")?.end_sessions().await?;
    assert_eq!(reasons.all(), [DropReason::Ended]);
    assert_eq!(sessions.stats().failed_hooks, 2);
    Ok(())
}
