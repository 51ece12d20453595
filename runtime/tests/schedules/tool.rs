//! A tool with a field of each kind, whose values record their own lives.

use std::cell::RefCell;

use crate::sync::{preempt, yield_now};
use crate::{DropReason, Dropped, Error, Key, Run, SessionValue, session_scoped};

#[derive(Default)]
pub struct Journal {
    alive: usize,
    /// Session values that were made, and whose hook has not finished.
    pub owed_hooks: usize,
    pub hooks: Vec<HookCall>,
    pub bodies_started: usize,
    pub inits: usize,
}

#[derive(Clone, Debug)]
pub struct HookCall {
    pub field: &'static str,
    pub marks: Vec<u8>,
    pub reason: DropReason,
    pub key: Key,
    pub is_child: bool,
}

// One exploration stays on one real thread, so this is shared by all of its tasks.
thread_local! {
    static JOURNAL: RefCell<Journal> = RefCell::default();
}

impl Journal {
    pub fn with<R>(access: impl FnOnce(&mut Self) -> R) -> R {
        JOURNAL.with_borrow_mut(access)
    }

    pub fn restart() {
        JOURNAL.take();
    }

    pub fn hooks_of(field: &str) -> Vec<HookCall> {
        let mut hooks = Self::with(|journal| journal.hooks.clone());
        hooks.retain(|hook| hook.field == field);
        hooks
    }

    pub fn check_nothing_is_left() {
        let (alive, owed_hooks) = Self::with(|journal| (journal.alive, journal.owed_hooks));
        assert_eq!(alive, 0, "values leaked");
        assert_eq!(owed_hooks, 0, "hooks were missed");
    }
}

#[derive(SessionValue)]
pub struct Log {
    field: &'static str,
    pub marks: Vec<u8>,
}

impl Log {
    pub fn new(field: &'static str) -> Self {
        Journal::with(|journal| {
            journal.alive += 1;
            journal.owed_hooks += usize::from(matches!(field, "own" | "left" | "shared" | "lazy"));
        });
        let marks = Vec::new();
        Self { field, marks }
    }

    pub fn marks(&self) -> Vec<u8> {
        self.marks.clone()
    }
}

impl Clone for Log {
    fn clone(&self) -> Self {
        preempt();
        let mut copy = Self::new(self.field);
        copy.marks.clone_from(&self.marks);
        copy
    }
}

impl Drop for Log {
    fn drop(&mut self) {
        Journal::with(|journal| journal.alive -= 1);
    }
}

#[expect(clippy::needless_pass_by_value, reason = "a hook's signature")]
fn record(log: Log, dropped: Dropped) {
    preempt();
    let call = HookCall {
        field: log.field,
        marks: log.marks(),
        reason: dropped.reason,
        key: dropped.key(),
        is_child: dropped.is_child(),
    };
    Journal::with(|journal| {
        journal.owed_hooks -= usize::from(dropped.session_id().is_some());
        journal.hooks.push(call);
    });
}

async fn record_later(log: Log, dropped: Dropped) {
    yield_now().await;
    record(log, dropped);
}

async fn connect(_: &Run) -> Result<Log, Error> {
    Journal::with(|journal| journal.inits += 1);
    yield_now().await;
    Ok(Log::new("lazy"))
}

fn render(log: &Log) -> String {
    start_body();
    format!("{:?}", log.marks)
}

pub fn start_body() {
    Journal::with(|journal| journal.bodies_started += 1);
    preempt();
}

#[session_scoped]
#[derive(Clone, Default)]
pub struct Tool {
    #[session(init_with = connect, on_drop = record_later)]
    pub lazy: Log,
    #[session(init = Log::new("own"), on_drop = record)]
    pub own: Log,
    #[session(init = Log::new("left"), inherit = copy, inject = render, on_drop = record_later)]
    pub left: Log,
    #[session(init = Log::new("right"), inherit = copy, inject = render)]
    pub right: Log,
    #[session(init = Log::new("shared"), inherit = share, on_drop = record)]
    pub shared: Log,
    #[user(init = Log::new("profile"), on_drop = record)]
    pub profile: Log,
}

// Each handler is suspended half-way through its writes.
#[session_scoped]
impl Tool {
    pub async fn mark_own_and_profile(&mut self, run: &Run, mark: u8) -> Result<(), Error> {
        start_body();
        self.profile.marks.push(mark);
        yield_now().await;
        self.own.marks.push(mark);
        Ok(())
    }

    pub async fn mark_pair(&mut self, run: &Run, mark: u8) -> Result<(), Error> {
        start_body();
        self.left.marks.push(mark);
        yield_now().await;
        self.right.marks.push(mark);
        Ok(())
    }

    pub async fn mark_lazy(&mut self, run: &Run, mark: u8) -> Result<(), Error> {
        start_body();
        self.lazy.marks.push(mark);
        Ok(())
    }

    pub async fn mark_shared(&mut self, run: &Run, mark: u8) -> Result<(), Error> {
        let mut marks = self.shared.marks();
        yield_now().await;
        marks.push(mark);
        self.shared.marks = marks;
        Ok(())
    }

    pub async fn mark_own_and_left(&mut self, run: &Run, mark: u8) -> Result<(), Error> {
        self.own.marks.push(mark);
        self.left.marks.push(mark);
        Ok(())
    }

    pub async fn mark_left_and_shared(&mut self, run: &Run, mark: u8) -> Result<(), Error> {
        self.left.marks.push(mark);
        self.shared.marks.push(mark);
        Ok(())
    }

    pub async fn pair(&self, run: &Run) -> Result<[Vec<u8>; 2], Error> {
        Ok([self.left.marks(), self.right.marks()])
    }
}
