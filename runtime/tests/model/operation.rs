//! What both sides are asked to do, and what they report.

use proptest::prelude::*;
use proptest::sample::select;
use session_scoped::ErrorKind;

pub const EVICT_AFTER_MS: u64 = 50;
pub const IDLE_TTL_MS: u64 = 1000;
/// What each mark in a value weighs.
pub const MARK_BYTES: usize = 100;
/// A value is within its cap up to this many marks.
pub const MAX_MARKS: usize = 4;

#[derive(Clone, Copy, Debug)]
pub struct Limits {
    pub sessions: usize,
    pub sessions_per_user: usize,
    pub total_bytes: usize,
    pub bytes_per_user: usize,
    pub depth: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Address {
    pub user: Option<u8>,
    pub id: u8,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Field {
    Isolated,
    /// Also injected.
    Copied,
    /// Trimmed to its last mark when it passes its cap.
    Shared,
    User,
}

#[derive(Clone, Copy, Debug)]
pub enum Operation {
    /// Keeps the `Session`.
    Open(Address),
    /// Keeps the `Run`.
    Run(Address),
    Get(Address),
    /// Finds a run by its address, uses it and keeps no handle to it.
    Visit(Address, Use),
    /// The number picks one of the handles that were kept.
    UseRun(usize, Use),
    UseSession(usize, Control),
    Release(usize),
    List(u8),
    EndSessions(u8),
    Forget(u8),
    /// Milliseconds.
    Wait(u64),
    ReplaceTool,
    Shutdown,
}

#[derive(Clone, Copy, Debug)]
pub enum Use {
    /// Appends a mark this many times.
    Write(Field, u8, usize),
    Read(Field),
    Peek(Field),
    Reset(Field),
    Inject,
    /// Keeps the `Child` and a clone of its run.
    Child,
    AddCredential(u8),
    Outbound,
    Refresh(u8),
}

#[derive(Clone, Copy, Debug)]
pub enum Control {
    /// Keeps the `Run`.
    Sample,
    Rotate(u8),
    Revoke,
    Clear,
    End,
}

/// `None` where there is nothing to find or to tell.
pub type Answer = Result<Option<Vec<u8>>, ErrorKind>;

#[derive(Debug, PartialEq)]
pub struct Report {
    pub answer: Answer,
    /// Sorted.
    pub hooks: Vec<Hook>,
    /// For each `Run` or `Child` that was kept.
    pub live: Vec<bool>,
    pub sessions: usize,
    pub users: usize,
    pub values: usize,
    pub bytes: usize,
    pub refusals: usize,
    pub evictions: usize,
}

#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Hook {
    pub field: Field,
    pub marks: Vec<u8>,
    pub reason: String,
    pub user: Option<u8>,
    pub session: Option<u8>,
    pub is_child: bool,
}

/// The handle that `pick` stands for, among those that `fit`. Small picks mean recent handles.
pub fn choose<H>(handles: &[H], pick: usize, fit: impl Fn(&H) -> bool) -> Option<usize> {
    let fitting = (0..handles.len()).rev().filter(|&it| fit(&handles[it]));
    fitting.cycle().nth(pick)
}

pub fn limits() -> impl Strategy<Value = Limits> {
    // Round limits are often met exactly.
    let bytes = || {
        prop_oneof![
            300..3000_usize,
            (3..30_usize).prop_map(|it| it * 100),
            Just(1 << 20)
        ]
    };
    (2..10_usize, 1..6_usize, bytes(), bytes(), 0..4_usize).prop_map(
        |(sessions, sessions_per_user, total_bytes, bytes_per_user, depth)| Limits {
            sessions,
            sessions_per_user,
            total_bytes,
            bytes_per_user,
            depth,
        },
    )
}

pub fn any_operation() -> impl Strategy<Value = Operation> {
    let user = || 0..2_u8;
    let pick = || 0..4_usize;
    let address = || {
        (prop::option::weighted(0.7, user()), 0..4_u8).prop_map(|(user, id)| Address { user, id })
    };
    // With the millisecond between operations, the short waits land on both sides of each limit.
    let near = |limit: u64| limit - 4..=limit;
    let wait = prop_oneof![4 => near(EVICT_AFTER_MS), 1 => near(IDLE_TTL_MS), 2 => 1..IDLE_TTL_MS];
    let control = prop_oneof![
        Just(Control::Sample),
        any::<u8>().prop_map(Control::Rotate),
        select(&[Control::Revoke, Control::Clear, Control::End][..]),
    ];
    prop_oneof![
        6 => address().prop_map(Operation::Open),
        6 => address().prop_map(Operation::Run),
        2 => address().prop_map(Operation::Get),
        30 => (address(), any_use()).prop_map(|(at, it)| Operation::Visit(at, it)),
        30 => (pick(), any_use()).prop_map(|(at, it)| Operation::UseRun(at, it)),
        8 => (pick(), control).prop_map(|(at, it)| Operation::UseSession(at, it)),
        20 => pick().prop_map(Operation::Release),
        1 => user().prop_map(Operation::List),
        1 => user().prop_map(Operation::EndSessions),
        1 => user().prop_map(Operation::Forget),
        10 => wait.prop_map(Operation::Wait),
        1 => Just(Operation::ReplaceTool),
    ]
}

fn any_use() -> impl Strategy<Value = Use> {
    let field = || select(&[Field::Isolated, Field::Copied, Field::Shared, Field::User][..]);
    prop_oneof![
        12 => (field(), any::<u8>(), 1..4_usize).prop_map(|(it, mark, n)| Use::Write(it, mark, n)),
        2 => field().prop_map(Use::Read),
        2 => field().prop_map(Use::Peek),
        2 => field().prop_map(Use::Reset),
        1 => Just(Use::Inject),
        3 => Just(Use::Child),
        2 => any::<u8>().prop_map(Use::AddCredential),
        2 => Just(Use::Outbound),
        1 => any::<u8>().prop_map(Use::Refresh),
    ]
}
