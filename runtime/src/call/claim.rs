//! What a call has of one slot, and how it takes several at once.

use std::sync::Arc;

use super::{Access, Mark};
use crate::Error;
use crate::cleanup::{discard, discard_snapshot};
use crate::field::{FieldInfo, Reach, Stored, Tag, Value};
use crate::queue::Ticket;
use crate::registry::{Generation, Lock};
use crate::slot::{Entry, LockKind, Published, Slot, Snapshot};

/// How a call takes a slot.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Mode {
    /// To read a plain field: the last commit, and no lock.
    Snapshot,
    /// To read a resource.
    Shared,
    Exclusive,
    /// To make the first value of a plain field for a reader: the exclusive lock, ahead of the queue,
    /// unless a writer turns out to have published a value.
    Initialize,
}

impl Mode {
    #[inline]
    pub fn to_read(tag: Tag) -> Self {
        if tag.is_plain() {
            Self::Snapshot
        } else {
            Self::Shared
        }
    }
}

pub(crate) struct Claim<'a> {
    /// `None` for a `#[user]` field in a session with no user.
    pub(super) owner: Option<&'a Arc<Generation>>,
    pub(super) tag: Tag,
    pub(super) mode: Mode,
    /// Whether it may share the lock ahead of the queue.
    pub(super) skips_queue: bool,
    pub(super) writes: bool,
    /// What the last attempt found. `None` if the field has never been used here.
    pub(super) slot: Option<&'a Slot>,
    pub(super) lock: Option<Lock<'a>>,
    view: Option<View>,
}

/// What the body gets in place of the value in the slot.
enum View {
    Snapshot(Snapshot),
    Draft(Arc<dyn Value>),
}

impl<'a> Claim<'a> {
    #[inline]
    pub(super) const fn new(owner: Option<&'a Arc<Generation>>, tag: Tag, mode: Mode) -> Self {
        Self {
            owner,
            tag,
            mode,
            skips_queue: false,
            writes: false,
            slot: None,
            lock: None,
            view: None,
        }
    }

    #[inline]
    pub(crate) fn writes(&self) -> bool {
        self.writes
    }

    #[inline]
    pub(super) fn locks_session_value(&self) -> bool {
        self.mode != Mode::Snapshot && self.tag.reach() != Reach::User
    }

    #[inline]
    pub(super) fn mark(&self) -> Mark {
        self.slot
            .map_or(Mark::NONE, |slot| Mark::of_slot(slot, self.mode))
    }

    /// The owner's slot for the field, as it is now.
    #[inline]
    fn find_slot(&self) -> Option<&'a Slot> {
        self.owner?.slots.find(self.tag)
    }

    /// The [mark](Self::mark) that it would have if it were taken now.
    pub(super) fn wanted_mark(&self) -> Mark {
        self.find_slot()
            .map_or(Mark::NONE, |slot| Mark::of_slot(slot, self.mode))
    }

    /// A claim on the same slot, in order to make its first value.
    pub(super) fn to_initialize(&self) -> Self {
        let mode = match self.mode {
            Mode::Snapshot => Mode::Initialize,
            _ => Mode::Exclusive,
        };
        Self::new(self.owner, self.tag, mode)
    }

    /// Makes sure that there is a slot to take, unless the struct of `field` was dropped.
    pub(super) fn add_slot(&self, field: &FieldInfo) {
        if let Some(owner) = self.owner.filter(|_| self.find_slot().is_none()) {
            field.add_slot(owner);
        }
    }

    /// What the slot holds, if it is locked.
    #[inline]
    pub(super) fn entry(&self) -> Option<&Entry> {
        self.lock.as_ref()?.entry()
    }

    #[inline]
    pub(crate) fn value(&self) -> Option<&dyn Value> {
        match &self.view {
            Some(View::Snapshot(snapshot)) => Some(snapshot.value()),
            Some(View::Draft(draft)) => Some(&**draft),
            None => self.entry().map(Entry::value),
        }
    }

    /// Only for a claim that [writes](Self::writes).
    #[inline]
    pub(crate) fn value_mut(&mut self) -> Option<&mut dyn Value> {
        match &mut self.view {
            Some(View::Snapshot(_)) => None,
            Some(View::Draft(draft)) => Arc::get_mut(draft),
            None => Some(self.lock.as_mut()?.contents().as_mut()?.value_mut()),
        }
    }

    /// The value of a claim whose call makes one if there is none.
    #[inline]
    pub(crate) fn get<T: 'static>(&self) -> &T {
        Stored::get(self.value().expect("the call has made it"))
    }

    #[inline]
    pub(crate) fn get_mut<T: 'static>(&mut self) -> &mut T {
        Stored::get_mut(self.value_mut().expect("the call has made it"))
    }

    /// Whether it has a value that the body may use as it is.
    #[inline]
    pub(super) fn is_ready(&self, may_grow: bool) -> bool {
        if self.writes && may_grow {
            self.entry().is_some_and(Entry::is_writable)
        } else {
            self.value().is_some()
        }
    }

    /// Refuses a value that is nested too deep to be copied or rendered.
    pub(crate) fn check_depth(&self) -> Result<(), Error> {
        match &self.view {
            Some(View::Snapshot(snapshot)) => snapshot.check_depth(),
            _ => self.entry().map_or(Ok(()), Entry::check_depth),
        }
    }

    /// False if it has to wait. A snapshot keeps the shared lock, if it got one.
    #[inline(always)]
    #[expect(clippy::inline_always, reason = "most of this folds away")]
    fn try_take(&mut self, ticket: Ticket) -> bool {
        self.slot = self.find_slot();
        let Some((owner, slot)) = self.owner.zip(self.slot) else {
            return true;
        };
        let (kind, ticket) = match self.mode {
            Mode::Shared if !self.skips_queue => (LockKind::Shared, ticket),
            Mode::Shared | Mode::Snapshot => (LockKind::Shared, Ticket::FIRST),
            Mode::Exclusive => (LockKind::Exclusive, ticket),
            Mode::Initialize => (LockKind::Exclusive, Ticket::FIRST),
        };
        self.lock = owner.try_lock(slot, kind, ticket);
        if self.lock.is_none() {
            return self.take_published(slot);
        }
        if self.mode == Mode::Snapshot {
            self.view = self.entry().map(Entry::snapshot).map(View::Snapshot);
        }
        true
    }

    #[cold]
    fn take_published(&mut self, slot: &Slot) -> bool {
        if matches!(self.mode, Mode::Shared | Mode::Exclusive) {
            return false;
        }
        match slot.published() {
            Some(Published::Commit(snapshot)) => {
                self.view = snapshot.map(View::Snapshot);
                true
            }
            Some(Published::Initializing) => self.mode == Mode::Snapshot,
            None => false,
        }
    }

    /// Whether what it took is still the last commit.
    #[inline]
    fn is_current(&self) -> bool {
        match (&self.lock, self.slot, &self.view) {
            (Some(_), _, _) => true,
            (None, Some(slot), Some(View::Snapshot(it))) => slot.still_publishes(Some(it)),
            (None, Some(slot), _) => slot.still_publishes(None),
            (None, None, _) => self.find_slot().is_none(),
        }
    }

    /// Publishes the last commit and makes a draft, where the protocol needs them.
    #[inline(always)]
    #[expect(clippy::inline_always, reason = "most of this folds away")]
    pub(super) fn prepare(&mut self, access: Access) {
        let (Mode::Exclusive, Some(lock)) = (self.mode, &mut self.lock) else {
            return;
        };
        let Some(entry) = lock.entry() else { return };
        let may_be_undone =
            self.writes && self.tag.reach() == Reach::User && access.is_interruptible();
        let publishes = self.tag.is_plain()
            && (access.suspends()
                || may_be_undone
                || entry.is_shared()
                || lock.slot().has_watchers());
        if publishes {
            lock.publish();
        }
        if self.writes && (publishes || may_be_undone) {
            self.view = lock.entry().map(|entry| View::Draft(entry.value().draft()));
        }
    }

    /// Puts the call's writes in the slot. A draft that does not count is left to be discarded.
    #[inline(always)]
    #[expect(clippy::inline_always, reason = "most of this folds away")]
    pub(super) fn commit(&mut self, counts: bool) {
        let Some(lock) = self.lock.as_mut().filter(|_| self.writes) else {
            return;
        };
        if self.view.is_none() {
            // A write in place stays even if the call is stale, and the owner may be a live root.
            if !self.tag.has_fixed_size() && lock.owner().is_live() {
                lock.commit_in_place();
            }
        } else if counts
            && lock.entry().is_some()
            && let Some(View::Draft(draft)) = self.view.take()
        {
            self.view = lock.commit(draft).map(View::Snapshot);
        }
    }

    #[inline]
    fn drop_view(&mut self) {
        if self.view.is_some() {
            self.discard_view();
        }
    }

    #[inline(never)]
    fn discard_view(&mut self) {
        match (self.owner, self.view.take()) {
            (Some(owner), Some(View::Snapshot(snapshot))) => discard_snapshot(owner, snapshot),
            (Some(owner), Some(View::Draft(draft))) => discard(owner, draft),
            _ => {}
        }
    }
}

#[cfg(feature = "valkey")]
impl Claim<'_> {
    /// Gives the body a value that was decoded from a shared store.
    pub(super) fn set_draft(&mut self, value: Arc<dyn Value>) {
        self.view = Some(View::Draft(value));
    }

    pub(super) fn take_draft(&mut self) -> Option<Arc<dyn Value>> {
        match self.view.take_if(|view| matches!(view, View::Draft(_)))? {
            View::Draft(draft) => Some(draft),
            View::Snapshot(_) => None,
        }
    }
}

impl Drop for Claim<'_> {
    #[inline]
    fn drop(&mut self) {
        if self.view.is_some() {
            self.lock = None;
            self.discard_view();
        }
    }
}

/// Takes every slot, starting with the one at `first`, or takes none and says which is in the way.
#[inline(always)]
#[expect(clippy::inline_always, reason = "most of this folds away")]
pub(super) fn try_take_all(
    claims: &mut [Claim<'_>],
    first: usize,
    ticket: Ticket,
) -> Result<(), usize> {
    loop {
        for index in (first..claims.len()).chain(0..first) {
            if !claims[index].try_take(ticket) {
                release_all(claims);
                return Err(index);
            }
        }
        if claims.len() == 1 || claims.iter().all(Claim::is_current) {
            break;
        }
        release_all(claims);
    }
    for claim in claims.iter_mut().filter(|it| it.mode == Mode::Snapshot) {
        claim.lock = None;
    }
    Ok(())
}

/// Lets go of everything. Values are dropped last, since their destructors are user code.
#[inline(always)]
#[expect(clippy::inline_always, reason = "most of this folds away")]
pub(super) fn release_all(claims: &mut [Claim<'_>]) {
    for lock in claims.iter_mut().filter_map(|claim| claim.lock.as_mut()) {
        lock.withdraw();
    }
    for claim in &mut *claims {
        claim.lock = None;
    }
    for claim in claims {
        claim.drop_view();
    }
}
