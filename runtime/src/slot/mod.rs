//! Where one value lives, and the protocol by which calls share it.
//!
//! This page is the whole protocol. `slot` provides its steps for one value, and `call` takes them
//! for all the fields of a call.
//!
//! # States
//!
//! A [`Slot`] holds at most one value, the *last commit*, behind a reader-writer lock.
//!
//! | State | The lock | A reader of a plain field | Whoever needs the lock |
//! |---|---|---|---|
//! | Free | is free | takes a [`Snapshot`] | takes it, in turn |
//! | Read | is shared: by readers of a resource, or for the instant that a snapshot takes | takes a snapshot | shares it or waits |
//! | Written in place | is exclusive | waits | waits |
//! | Published | is exclusive, and its holder has set out the last commit beside it | takes that | waits |
//! | Initializing | is exclusive, and the slot is empty | finds no value, and waits only if it needs one | waits |
//!
//! # Who may touch the value
//!
//! - **A reader of a plain field** has a snapshot, which is a counted reference to a commit, and
//!   holds no lock while it runs.
//! - **A writer of a plain field** holds the lock from start to end. It writes *in place* only if it
//!   cannot suspend and no reader has or wants a snapshot. Otherwise it publishes the last commit,
//!   works on a clone, the *draft*, and commits by putting that in the slot.
//! - **A resource** cannot be cloned, so it is never published. Its readers share the lock, and its
//!   writers write in place.
//! - **A `#[user]` value** is always written on a draft, because it outlives the call's generation.
//! - **Clean-up** takes the lock ahead of the queue, and removes the value.
//!
//! On a shared store the slot stays empty. Its lock still orders this process's writers, and every
//! call works on a copy that it has decoded.
//!
//! # Why that is safe
//!
//! 1. **A snapshot never changes.** A value is written only through `Arc::get_mut`, and a new
//!    reference to it comes only from the lock or from its holder.
//! 2. **No update is lost.** A draft is cloned and committed under one hold of the lock. Committing
//!    never waits, so a call that is cancelled or panics commits as it is dropped.
//! 3. **Readers wait for no suspended writer.** The lock of a plain field is never held across an
//!    `.await` unless it is published or initializing. A reader that waits for a write in place
//!    makes the next writer publish, so it waits for one at most.
//! 4. **No read is torn across fields.** A writer withdraws all that it has published before it
//!    unlocks anything. A reader keeps its shared locks until it has every snapshot, and then checks
//!    that those it took from a publisher are still published. So there was an instant at which all
//!    of them were the last commit.
//! 5. **Nothing stale gets out.** A call checks that its generation is live once it has its values,
//!    and again when it ends. If the second check fails, its drafts are discarded and its result is
//!    withheld, whether that came from a lock or from a snapshot.
//! 6. **Every wait ends.** A call takes all of its locks in one step, or none, so it can only wait
//!    while holding something if it is nested in another call. `call::cycles` refuses a cycle of
//!    such waits, and `lock_timeout` bounds the rest.
//! 7. **No wake-up is lost.** A waiter joins the slot's waiters and then tries the lock; a holder
//!    unlocks and then looks for waiters. With a fence between the two steps on both sides, either
//!    the waiter gets the lock or the holder sees the waiter. The end of a generation and the last
//!    holder of one of its values agree on who drops that value in the same way.

mod contention;
mod entry;
mod guard;
mod list;
mod snapshot;

use std::sync::atomic::Ordering::SeqCst;

use once_cell::race::OnceBox;

pub(crate) use contention::{Published, Wait, Waiting};
pub(crate) use entry::{Entry, Measuring, Room};
pub(crate) use guard::{Guard, LockKind};
pub(crate) use list::Slots;
pub(crate) use snapshot::Snapshot;

use self::contention::Contention;
use crate::field::Tag;
use crate::sync::{AtomicRefCell, AtomicU64};

/// One field's place in one generation.
#[derive(Default)]
pub(crate) struct Slot {
    /// Whose slot this is. It can change until you hold the lock, so look again then.
    tag: AtomicU64,
    next: OnceBox<Slot>,
    contention: OnceBox<Contention>,
    /// The value. A borrow of this cell is the lock.
    cell: AtomicRefCell<Option<Entry>>,
}

impl Slot {
    #[inline]
    pub(crate) fn tag(&self) -> Tag {
        Tag(self.tag.load(SeqCst))
    }
}
