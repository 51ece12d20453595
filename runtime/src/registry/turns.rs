//! This process's queue for a generation's turn.

use std::sync::Arc;

use super::Generation;
use crate::queue::{Queue, Ticket};
use crate::sync::Notify;

/// A place in that queue, until it is dropped. The first has the turn.
pub(crate) struct TurnPlace {
    generation: Arc<Generation>,
    pub ticket: Ticket,
    wake: Arc<Notify>,
}

impl TurnPlace {
    /// What a caller is told that it has waited too long for.
    pub const SUBJECT: &str = "the session's turn";

    /// At the back of the queue. `None` if that would mean waiting, and it must not `wait`.
    pub fn last(generation: &Arc<Generation>, wait: bool) -> Option<Self> {
        let mut queue = generation.extras().turns.lock();
        // The ticket is drawn under the mutex, or it could go ahead of one that already has the turn.
        (wait || queue.is_empty()).then(|| Self::new(generation, &mut queue, Ticket::draw()))
    }

    /// Where a shared store has put it.
    #[cfg(feature = "valkey")]
    pub fn at(generation: &Arc<Generation>, ticket: Ticket) -> Self {
        Self::new(generation, &mut generation.extras().turns.lock(), ticket)
    }

    fn new(generation: &Arc<Generation>, queue: &mut Queue, ticket: Ticket) -> Self {
        let wake = Arc::default();
        queue.insert(ticket, &wake);
        Self {
            generation: Arc::clone(generation),
            ticket,
            wake,
        }
    }

    pub fn is_first(&self) -> bool {
        self.generation.extras().turns.lock().is_next(self.ticket)
    }

    pub async fn reach_front(&self) {
        while !self.is_first() {
            self.wake.notified().await;
        }
    }
}

impl Drop for TurnPlace {
    fn drop(&mut self) {
        self.generation.extras().turns.lock().remove(self.ticket);
    }
}
