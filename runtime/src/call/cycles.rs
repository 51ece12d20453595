//! Finding a cycle of waits before it closes.
//!
//! Only a nested call waits while holding something, so only those are recorded: for each slot that
//! an enclosing call has locked, the slots that the nested one waits for. Handlers can nest across
//! sessions and registries, so there is one record for the process.

use std::collections::BTreeMap;
use std::sync::{Mutex, MutexGuard, PoisonError};

use super::claim::Mode;
use super::{Claim, Mark};
use crate::queue::Ticket;

/// By the address of the slot that is held, and then by waiter.
type Waits = BTreeMap<(usize, Ticket), Edge>;

struct Edge {
    held: Mark,
    wanted: Vec<Mark>,
}

/// The standard mutex even under the model checker, which cannot reset a static between schedules.
static WAITS: Mutex<Waits> = Mutex::new(BTreeMap::new());

fn waits() -> MutexGuard<'static, Waits> {
    WAITS.lock().unwrap_or_else(PoisonError::into_inner)
}

/// A recorded wait, until it is dropped.
pub(super) struct RecordedWait<'a> {
    ticket: Ticket,
    held: &'a [Mark],
}

/// Records that a call nested in the holders of `held` waits for `claims`. `None` if it would then
/// be waiting for itself.
pub(super) fn begin_wait<'a>(
    ticket: Ticket,
    held: &'a [Mark],
    claims: &[Claim<'_>],
) -> Option<RecordedWait<'a>> {
    if !held.is_empty() {
        let wanted: Vec<_> = claims.iter().map(Claim::wanted_mark).collect();
        let mut waits = waits();
        if leads_to(&waits, &wanted, held) {
            return None;
        }
        for &held in held {
            let wanted = wanted.clone();
            waits.insert((held.address(), ticket), Edge { held, wanted });
        }
    }
    Some(RecordedWait { ticket, held })
}

/// Whether whoever holds `wanted` is waiting, directly or not, for one of `kept`.
pub(super) fn would_wait_for(wanted: Mark, kept: &[Mark]) -> bool {
    leads_to(&waits(), &[wanted], kept)
}

/// Whether waiting for `wanted` means waiting, through any number of other calls, for one of `held`.
fn leads_to(waits: &Waits, wanted: &[Mark], held: &[Mark]) -> bool {
    let mut found = wanted.to_vec();
    let mut visited = 0;
    while let Some(&want) = found.get(visited) {
        visited += 1;
        if held.iter().any(|&held| must_wait(want, held)) {
            return true;
        }
        let holders = waits.range((want.address(), Ticket::FIRST)..=(want.address(), Ticket::LAST));
        for (_, edge) in holders.filter(|(_, edge)| must_wait(want, edge.held)) {
            for next in &edge.wanted {
                if !found.contains(next) {
                    found.push(*next);
                }
            }
        }
    }
    false
}

fn must_wait(want: Mark, held: Mark) -> bool {
    want.address() == held.address()
        && match want.mode() {
            Mode::Snapshot => false,
            Mode::Shared => held.mode() != Mode::Shared,
            Mode::Exclusive => true,
            Mode::Initialize => held.mode() == Mode::Initialize,
        }
}

impl Drop for RecordedWait<'_> {
    fn drop(&mut self) {
        for held in self.held {
            waits().remove(&(held.address(), self.ticket));
        }
    }
}
