//! Tasks that wait for something, in the order in which they asked for it.

use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use crate::sync::Notify;

/// An empty queue keeps room for this many, so that steady contention allocates nothing.
const KEPT_CAPACITY: usize = 8;

/// A position in any [`Queue`]. Lower tickets go first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Ticket(pub u64);

impl Ticket {
    /// Ahead of everyone who waits.
    pub const FIRST: Self = Self(0);
    /// Behind everyone who waits.
    pub const LAST: Self = Self(u64::MAX);

    /// Behind every ticket that was drawn before.
    pub fn draw() -> Self {
        static NEXT: AtomicU64 = AtomicU64::new(1);
        Self(NEXT.fetch_add(1, Relaxed))
    }
}

/// Waiters, sorted by ticket.
#[derive(Default)]
pub(crate) struct Queue(VecDeque<(Ticket, Arc<Notify>)>);

impl Queue {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Whether nobody waits ahead of `ticket`, which need not be in the queue.
    pub fn is_next(&self, ticket: Ticket) -> bool {
        self.0.front().is_none_or(|(first, _)| ticket <= *first)
    }

    pub fn insert(&mut self, ticket: Ticket, wake: &Arc<Notify>) {
        self.0
            .insert(self.position(ticket), (ticket, Arc::clone(wake)));
    }

    /// Removes a ticket that was inserted. If it was the first, its successor is woken.
    pub fn remove(&mut self, ticket: Ticket) {
        let position = self.position(ticket);
        self.0.remove(position);
        if self.0.is_empty() {
            self.0.shrink_to(KEPT_CAPACITY);
        } else if position == 0 {
            self.wake_first();
        }
    }

    pub fn wake_first(&self) {
        if let Some((_, first)) = self.0.front() {
            first.notify_one();
        }
    }

    pub fn wake_all(&self) {
        for (_, waiter) in &self.0 {
            waiter.notify_one();
        }
    }

    fn position(&self, ticket: Ticket) -> usize {
        self.0.partition_point(|(other, _)| *other < ticket)
    }
}
