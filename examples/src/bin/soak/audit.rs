//! Books that are kept outside the runtime, to check it against.

use std::sync::LazyLock;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

pub static AUDIT: LazyLock<Audit> = LazyLock::new(Audit::default);

/// Aligned so that two threads counting different things do not slow each other down.
#[derive(Default)]
#[repr(align(128))]
pub struct Counter(AtomicU64);

impl Counter {
    pub fn add(&self, count: u64) {
        if count != 0 {
            self.0.fetch_add(count, Relaxed);
        }
    }

    pub fn add_if(&self, happened: bool) {
        self.add(happened.into());
    }

    pub fn get(&self) -> u64 {
        self.0.load(Relaxed)
    }
}

#[derive(Default)]
pub struct Audit {
    pub operations: Counter,
    pub stale_calls: Counter,
    pub expiry_hooks: Counter,

    pub values_made: Counter,
    /// Each value's first.
    pub hooks: Counter,
    /// Increments as their callers saw them, and as the hooks found them in the values.
    pub session_updates: Balance,
    pub user_updates: Balance,

    pub foreign_reads: Counter,
    pub lost_plain_updates: Counter,
    pub torn_reads: Counter,
    pub overlapping_turns: Counter,
    pub late_calls: Counter,
    pub repeated_hooks: Counter,
    pub wrong_refusals: Counter,
    pub leftovers: Counter,
}

#[derive(Default)]
pub struct Balance {
    pub made: Counter,
    pub found: Counter,
}

impl Balance {
    fn difference(&self) -> u64 {
        self.made.get().abs_diff(self.found.get())
    }
}

impl Audit {
    /// Only meaningful once every session has ended.
    pub fn violations(&self) -> [(&'static str, u64); 9] {
        let lost_updates = self.session_updates.difference()
            + self.user_updates.difference()
            + self.lost_plain_updates.get();
        [
            ("foreign reads", self.foreign_reads.get()),
            ("lost updates", lost_updates),
            ("torn reads", self.torn_reads.get()),
            ("overlapping turns", self.overlapping_turns.get()),
            ("missed hooks", self.values_made.get() - self.hooks.get()),
            ("repeated hooks", self.repeated_hooks.get()),
            ("calls let into an ended generation", self.late_calls.get()),
            ("wrong refusals", self.wrong_refusals.get()),
            ("left after shutdown", self.leftovers.get()),
        ]
    }
}
