use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::Ordering::SeqCst;

use once_cell::race::OnceBox;

use super::{Life, Registry};
use crate::cleanup::HooksBelow;
use crate::credential::Keyring;
use crate::field::{Reach, Tag};
use crate::queue::Queue;
use crate::slot::Slots;
use crate::sync::{AtomicU8, AtomicU32, Mutex, Notify, fence};
use crate::{DropReason, Error, ErrorKind, Key};

const OPEN: u8 = u8::MAX;
/// Still live, while expiry or eviction makes up its mind.
const CLOSING: u8 = OPEN - 1;

/// One generation of a root session, a child or a user, and the values that it owns.
///
/// It is live until it is marked, under the ledger, with the reason why it ended.
pub(crate) struct Generation {
    /// A child has its root's.
    pub life: Arc<Life>,
    pub slots: Slots,
    pub(super) serial: u64,
    state: AtomicU8,
    pub(super) run_handles: AtomicU32,
    /// The number of `InFlight` guards.
    pub(super) calls: AtomicU32,
    extras: OnceBox<Extras>,
}

/// What an idle session does not need, and so does not pay for.
#[derive(Default)]
pub(crate) struct Extras {
    pub ended: Notify,
    pub keyring: Keyring,
    pub hooks_below: HooksBelow,
    /// Whoever has the turn, and then those who wait for it.
    pub turns: Mutex<Queue>,
    #[cfg(feature = "valkey")]
    pub link: std::sync::OnceLock<crate::valkey::Link>,
    lineage: Option<Lineage>,
    /// The live children, by serial. Changed under the ledger.
    pub(super) children: Mutex<BTreeMap<u64, Arc<Generation>>>,
}

struct Lineage {
    parent: Arc<Generation>,
    root: Arc<Generation>,
    depth: usize,
}

impl Generation {
    pub(super) fn new(life: Arc<Life>, serial: u64) -> Arc<Self> {
        Self::with_extras(life, serial, OnceBox::new())
    }

    pub(super) fn child_of(parent: &Arc<Self>, serial: u64) -> Arc<Self> {
        let lineage = Some(Lineage {
            parent: Arc::clone(parent),
            root: Arc::clone(parent.root()),
            depth: parent.depth() + 1,
        });
        let extras = OnceBox::with_value(Box::new(Extras {
            lineage,
            ..Extras::default()
        }));
        Self::with_extras(Arc::clone(&parent.life), serial, extras)
    }

    fn with_extras(life: Arc<Life>, serial: u64, extras: OnceBox<Extras>) -> Arc<Self> {
        let (state, run_handles) = (AtomicU8::new(OPEN), AtomicU32::new(0));
        Arc::new(Self {
            life,
            slots: Slots::default(),
            serial,
            state,
            run_handles,
            calls: AtomicU32::new(0),
            extras,
        })
    }

    #[inline]
    pub(crate) fn registry(&self) -> &Arc<Registry> {
        &self.life.registry
    }

    pub(crate) fn key(&self) -> Key {
        #[cfg(feature = "valkey")]
        if let Some(token) = self.token() {
            return Key(token.0);
        }
        Key(self.registry().first_key.wrapping_add(self.serial.into()))
    }

    pub(crate) fn extras(&self) -> &Extras {
        self.extras.get_or_init(Box::default)
    }

    #[inline]
    pub(crate) fn existing_extras(&self) -> Option<&Extras> {
        self.extras.get()
    }

    #[inline]
    fn lineage(&self) -> Option<&Lineage> {
        self.existing_extras()?.lineage.as_ref()
    }

    pub(crate) fn parent(&self) -> Option<&Arc<Self>> {
        self.lineage().map(|lineage| &lineage.parent)
    }

    #[inline]
    pub(crate) fn root(self: &Arc<Self>) -> &Arc<Self> {
        self.lineage().map_or(self, |lineage| &lineage.root)
    }

    /// The generation whose value of a field this one sees. `None` for a `#[user]` field with no user.
    #[inline]
    pub(crate) fn owner_of(self: &Arc<Self>, field: Tag) -> Option<&Arc<Self>> {
        match field.reach() {
            Reach::Isolate | Reach::Copy => Some(self),
            Reach::Share => Some(self.root()),
            Reach::User => self.life.user.as_ref(),
        }
    }

    pub(super) fn depth(&self) -> usize {
        self.lineage().map_or(0, |lineage| lineage.depth)
    }

    /// The parent, its parent and so on, then the user.
    pub(crate) fn ancestors(&self) -> impl Iterator<Item = &Arc<Self>> {
        std::iter::successors(self.parent(), |child| child.parent()).chain(&self.life.user)
    }

    pub(super) fn has_children(&self) -> bool {
        self.existing_extras()
            .is_some_and(|extras| !extras.children.lock().is_empty())
    }

    /// Appends this generation and its live descendants, each after its parent.
    pub(super) fn collect_tree(self: &Arc<Self>, tree: &mut Vec<Arc<Self>>) {
        let mut next = tree.len();
        tree.push(Arc::clone(self));
        while let Some(member) = tree.get(next) {
            next += 1;
            if member.has_children() {
                let member = Arc::clone(member);
                tree.extend(member.extras().children.lock().values().cloned());
            }
        }
    }

    #[inline]
    pub(crate) fn is_live(&self) -> bool {
        self.state.load(SeqCst) >= CLOSING
    }

    /// Live, and not about to be expired or evicted.
    #[inline]
    pub(crate) fn is_open(&self) -> bool {
        self.state.load(SeqCst) == OPEN
    }

    pub(super) fn set_closing(&self, closing: bool) {
        self.state
            .store(if closing { CLOSING } else { OPEN }, SeqCst);
    }

    pub(crate) fn end_reason(&self) -> Option<DropReason> {
        DropReason::ALL
            .get(usize::from(self.state.load(SeqCst)))
            .copied()
    }

    pub(super) fn mark_ended(&self, reason: DropReason) {
        self.state.store(reason as u8, SeqCst);
    }

    /// Resolves once this generation has ended.
    pub(crate) async fn ended(&self) {
        let ended = self.extras().ended.notified();
        // Pairs with the fence in `Ended::clean_up`.
        fence(SeqCst);
        if self.is_live() {
            ended.await;
        }
        self.wait_for_ancestors();
    }

    /// A tree is marked from its leaves up. Call this before telling a user that a generation has
    /// ended, so that they cannot then find its parent still live.
    #[cold]
    pub(crate) fn wait_for_ancestors(&self) {
        if self.end_reason() == Some(DropReason::ParentEnded) {
            drop(self.registry().ledger.lock());
        }
    }

    #[inline]
    pub(crate) fn check_live(&self) -> Result<(), Error> {
        if self.is_live() {
            Ok(())
        } else {
            Err(self.stale())
        }
    }

    /// [`Self::check_live`] before or after a step that leaves the process. A mirror asks its store.
    #[cfg_attr(not(feature = "valkey"), expect(clippy::unused_async))]
    pub(crate) async fn confirm_live(self: &Arc<Self>) -> Result<(), Error> {
        #[cfg(feature = "valkey")]
        if let Some(replica) = self.registry().replica() {
            Box::pin(replica.confirm(self)).await?;
        }
        self.check_live()
    }

    #[cold]
    pub(crate) fn stale(&self) -> Error {
        self.wait_for_ancestors();
        let message = match self.end_reason() {
            Some(DropReason::Cleared) => {
                "the conversation was reset, so this call is out of date; start again"
            }
            Some(DropReason::Revoked) => {
                "the session's account was signed out or switched, so this call is out of date; \
                 start again, and do not rely on earlier results"
            }
            Some(DropReason::ParentEnded) => {
                "this sub-agent's parent has ended or was reset; stop this task"
            }
            Some(DropReason::Expired | DropReason::Evicted) => {
                "the session was idle for too long and has expired; start a new session"
            }
            _ => "the session has ended; start a new session",
        };
        self.refuse(Error::new(ErrorKind::Stale, message))
    }

    #[cold]
    pub(crate) fn refuse(&self, error: Error) -> Error {
        self.registry().refuse(Some(self.key()), error)
    }

    #[inline]
    pub(crate) fn add_run_handle(&self) {
        self.run_handles.fetch_add(1, SeqCst);
    }

    #[inline]
    pub(crate) fn remove_run_handle(&self) {
        if self.run_handles.fetch_sub(1, SeqCst) == 1 {
            self.life.may_be_unheld();
        }
    }
}
