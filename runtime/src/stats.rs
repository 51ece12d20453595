/// A registry's size and counters, from [`Sessions::stats`](crate::Sessions::stats).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Stats {
    /// Open sessions, children included.
    pub sessions: usize,
    /// Users that have a session or a `#[user]` value.
    pub users: usize,
    /// Stored values.
    pub values: usize,
    /// The bytes that those values take, as last measured.
    pub bytes: usize,
    /// Calls that were refused with an [`Error`](crate::Error).
    pub refusals: usize,
    /// Sessions, and users with no session, that were evicted to make room.
    pub evictions: usize,
    /// Hooks and destructors that panicked, and hooks that overran `hook_timeout`.
    pub failed_hooks: usize,
}
