//! Waiting for a call's slots, in order and for at most `lock_timeout` in all.
//!
//! A waiter holds no lock. It queues only for the slot that is in its way, so a call that waits for a
//! slow one keeps nobody from its other fields. If it is then stopped by a second slot, it keeps its
//! place at the first for a while, longer each time, so that two busy fields cannot starve it. It
//! gives that place up at once to a call that is nested in the one it waits for.

use std::fmt::Display;
use std::sync::Arc;
use std::time::Duration;

use super::claim::{self, Claim, Mode};
use super::{Mark, cycles, enclosing};
use crate::queue::Ticket;
use crate::registry::Generation;
use crate::slot::{Slot, Wait, Waiting};
use crate::sync::{self, Instant, Notify};
use crate::{Error, ErrorKind};

const FIRST_PATIENCE: Duration = Duration::from_millis(4);
const PATIENCE_FACTOR: u32 = 4;

pub(super) struct Waiter<'a> {
    caller: &'a Generation,
    ticket: Ticket,
    wake: Option<Arc<Notify>>,
    places: Vec<Waiting<'a>>,
    /// How long it keeps its place at one slot while it waits for another.
    patience: Duration,
    /// The value of [`Self::waited`] at which it gives up those places.
    gives_way_at: Option<Duration>,
    waited_before: Duration,
    waiting_since: Option<Instant>,
}

impl<'a> Waiter<'a> {
    pub fn new(caller: &'a Generation) -> Self {
        Self {
            caller,
            ticket: Ticket::draw(),
            wake: None,
            places: Vec::new(),
            patience: FIRST_PATIENCE,
            gives_way_at: None,
            waited_before: Duration::ZERO,
            waiting_since: None,
        }
    }

    /// Takes all of `claims`, and checks that the caller is still live. `name` gives the subject of
    /// an error about the claim at an index.
    pub async fn take<D: Display>(
        &mut self,
        claims: &mut [Claim<'a>],
        name: impl Fn(usize) -> D,
    ) -> Result<(), Error> {
        let held = enclosing::locked();
        for claim in &mut *claims {
            // Otherwise it could queue behind a writer who waits for a reader who waits for `held`.
            claim.skips_queue = !held.is_empty();
        }
        let mut blocked = 0;
        while let Err(index) = claim::try_take_all(claims, blocked, self.ticket) {
            blocked = index;
            let slot = claims[index].slot.expect("only a slot can be in the way");
            if self.join_for(&claims[index], slot) {
                continue;
            }
            let _wait = cycles::begin_wait(self.ticket, &held, claims)
                .ok_or_else(|| self.caller.refuse(cycle(name(index))))?;
            if !held.is_empty() {
                slot.wake_first_ahead_of(self.ticket);
            }
            let left = self.time_left(|| name(index))?;
            let limit = left.min(self.give_way_in_time(claims[index].mark()));
            _ = sync::timeout(limit, self.wake().notified()).await;
        }
        self.places.clear();
        self.gives_way_at = None;
        self.caller.check_live()
    }

    /// Stays first in the queue of a slot that it is about to unlock, until its next [`Self::take`].
    pub fn keep_place(&mut self, slot: &'a Slot) {
        self.join(slot, Wait::Queue);
    }

    /// What follows is the call's own work, and does not count as waiting.
    pub fn stop_clock(&mut self) {
        if self.waiting_since.is_some() {
            self.waited_before = self.waited();
            self.waiting_since = None;
        }
    }

    /// Waits before asking a shared store again for `subject`.
    #[cfg(feature = "valkey")]
    pub async fn pause(&mut self, subject: impl Display) -> Result<(), Error> {
        let left = self.time_left(|| subject)?;
        crate::valkey::pause(self.waited(), left).await;
        Ok(())
    }

    fn wake(&mut self) -> &Arc<Notify> {
        self.wake.get_or_insert_default()
    }

    /// True if it was not among the slot's waiters yet, and so may have missed the unlocking.
    fn join_for(&mut self, claim: &Claim<'_>, slot: &'a Slot) -> bool {
        let (queues, watches) = match claim.mode {
            Mode::Snapshot | Mode::Initialize => (false, true),
            Mode::Shared => (true, claim.skips_queue),
            Mode::Exclusive => (true, false),
        };
        (queues && self.join(slot, Wait::Queue)) | (watches && self.join(slot, Wait::Watch))
    }

    fn join(&mut self, slot: &'a Slot, wait: Wait) -> bool {
        let is_here = |place: &Waiting<'_>| std::ptr::eq(place.slot, slot) && place.wait == wait;
        let is_new = !self.places.iter().any(is_here);
        if is_new {
            let place = slot.join(wait, self.ticket, self.wake());
            self.places.push(place);
        }
        is_new
    }

    /// Leaves the queues of slots other than `blocked` if it is time to, or says when it will be.
    fn give_way_in_time(&mut self, blocked: Mark) -> Duration {
        let mark = |place: &Waiting<'_>| Mark::of_slot(place.slot, Mode::Exclusive);
        let is_in_the_way = |place: &Waiting<'_>| {
            place.wait == Wait::Queue && mark(place).address() != blocked.address()
        };
        let kept: Vec<_> = self
            .places
            .iter()
            .filter(|it| is_in_the_way(it))
            .map(mark)
            .collect();
        if kept.is_empty() {
            return Duration::MAX;
        }
        let waited = self.waited();
        let deadline = waited.saturating_add(self.patience);
        let deadline = *self.gives_way_at.get_or_insert(deadline);
        if waited >= deadline {
            self.patience = self.patience.saturating_mul(PATIENCE_FACTOR);
        } else if !cycles::would_wait_for(blocked, &kept) {
            return deadline.saturating_sub(waited);
        }
        self.places.retain(|place| !is_in_the_way(place));
        self.gives_way_at = None;
        Duration::MAX
    }

    /// Starts the clock if it is not running.
    fn waited(&mut self) -> Duration {
        let now = Instant::now();
        self.waited_before + now.saturating_duration_since(*self.waiting_since.get_or_insert(now))
    }

    fn time_left<D: Display>(&mut self, subject: impl FnOnce() -> D) -> Result<Duration, Error> {
        let limit = self.caller.registry().limits.lock_timeout;
        match limit.saturating_sub(self.waited()) {
            Duration::ZERO => Err(self.caller.refuse(busy(subject(), limit))),
            left => Ok(left),
        }
    }
}

/// Waits for `subject`, which is not a field, until `lock_timeout`.
pub(crate) async fn wait_at_most<T>(
    caller: &Generation,
    subject: impl Display,
    wait: impl Future<Output = T>,
) -> Result<T, Error> {
    let limit = caller.registry().limits.lock_timeout;
    sync::timeout(limit, wait)
        .await
        .map_err(|_| caller.refuse(busy(subject, limit)))
}

fn busy(subject: impl Display, limit: Duration) -> Error {
    let message = format!(
        "{subject} is still in use by another call after {limit:?} (`lock_timeout`); \
         try again when that call has finished"
    );
    Error::new(ErrorKind::Busy, message)
}

fn cycle(subject: impl Display) -> Error {
    let message = format!(
        "waiting for {subject} would deadlock, because a parallel call is waiting for a field that \
         this one holds; try again when that call has finished"
    );
    Error::new(ErrorKind::Busy, message)
}
