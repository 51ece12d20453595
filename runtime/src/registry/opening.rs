//! Finding and making sessions.

use std::sync::Arc;

use super::ledger::{Ledger, Phase};
use super::reaping::Pool;
use super::{Address, Generation, Life, Namespace, Registry};
use crate::cleanup::Ended;
use crate::id::{self, Subject};
use crate::limits::Limit;
use crate::{Error, ErrorKind, Run};

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum IfAbsent {
    Create,
    Miss,
}

impl Registry {
    /// The short way to a session that is open and in good standing. It validates nothing, since
    /// only valid addresses get into the map.
    #[inline]
    pub(crate) fn find(&self, address: Address<'_>) -> Option<Run> {
        if address.id.len() > id::MAX_LEN || self.is_mirror() {
            return None;
        }
        let run = Run::new(self.roots.read_sync(&address, |_, root| {
            // Plain loads start these cache misses together; atomic steps would take them one by one.
            std::hint::black_box((
                root.is_open(),
                root.life.activity.last_used(),
                root.slots.in_use().next(),
            ));
            Arc::clone(root)
        })?);
        let root = run.generation();
        (root.life.touch_unless_expired() && root.is_open()).then_some(run)
    }

    /// Checks what a caller passed, and makes an address of it.
    pub(crate) fn address<'a>(
        &self,
        namespace: Namespace,
        user: Option<&'a str>,
        id: Option<&'a str>,
    ) -> Result<Address<'a>, Error> {
        let id = self.check_id(id, Subject::Session)?;
        let error = if user.is_none() && self.require_user {
            Error::new(
                ErrorKind::NoUser,
                "this host requires a user for every session; sign in",
            )
        } else if namespace == Namespace::Host && id.starts_with(id::MINTED_PREFIX) {
            let message = "the session id has the prefix that is reserved for minted ids; \
                           use `resume` for an id that `create` made";
            Error::new(ErrorKind::NoSession, message)
        } else {
            return Ok(Address {
                namespace,
                user,
                id,
            });
        };
        Err(self.refuse(None, error))
    }

    pub(crate) fn open(
        self: &Arc<Self>,
        address: Address<'_>,
        if_absent: IfAbsent,
    ) -> Result<Option<Run>, Error> {
        let (run, is_new) = self
            .change(|ledger, ended| self.open_in(ledger, address, if_absent, ended))
            .0
            .map_err(|error| self.refuse(None, error))?;
        if is_new && let Some(run) = &run {
            tracing::debug!(key = %run.key(), "session opened");
        }
        self.revive();
        Ok(run)
    }

    fn open_in(
        self: &Arc<Self>,
        ledger: &mut Ledger,
        address: Address<'_>,
        if_absent: IfAbsent,
        ended: &mut Ended,
    ) -> Result<(Option<Run>, bool), Error> {
        ledger.check_open()?;
        let now = self.clock.now();
        if let Some(root) = self.roots.read_sync(&address, |_, root| Arc::clone(root))
            && !ledger.expire_if_due(&root, now, ended)
        {
            root.life.activity.mark_used(now);
            return Ok((Some(Run::new(root)), false));
        }
        if if_absent == IfAbsent::Miss {
            return Ok((None, false));
        }

        let user = |ledger: &Ledger| Some(Arc::clone(&ledger.users.get(address.user?)?.generation));
        if let Some(user) = user(ledger) {
            ledger.expire_if_due(&user, now, ended);
        }
        self.make_room_for_session(ledger, user(ledger).as_ref().map(|user| &user.life), ended)?;
        Ok((Some(Run::new(ledger.add_root(self, address, now))), true))
    }

    pub(crate) fn check_depth(&self, parent: &Generation) -> Result<(), Error> {
        if parent.depth() >= self.limits.max_depth {
            let message = format!(
                "sub-agents are nested {} deep, the limit (`max_depth`); do the work in this one",
                self.limits.max_depth
            );
            return Err(parent.refuse(Error::new(ErrorKind::Full, message)));
        }
        Ok(())
    }

    /// `prepare` sees the child before anyone else can.
    pub(crate) fn open_child(
        &self,
        parent: &Arc<Generation>,
        prepare: impl FnOnce(&Arc<Generation>),
    ) -> Result<Run, Error> {
        let (child, _) = self.change(|ledger, ended| {
            if !parent.is_live() {
                return Ok(None);
            }
            self.make_room_for_session(ledger, Some(parent.life.account()), ended)?;
            let child = ledger.add_child(parent);
            prepare(&child);
            Ok(Some(Run::new(child)))
        });
        let child = child
            .map_err(|error| parent.refuse(error))?
            .ok_or_else(|| parent.stale())?;
        tracing::debug!(key = %child.key(), parent = %parent.key(), "child opened");
        Ok(child)
    }

    fn make_room_for_session(
        &self,
        ledger: &mut Ledger,
        account: Option<&Arc<Life>>,
        ended: &mut Ended,
    ) -> Result<(), Error> {
        if let Some(account) = account {
            let limit = self.limits.max_sessions_per_user;
            while account.session_count() >= limit {
                if !ledger.evict(self, Pool::Of(account), ended) {
                    return Err(self.limits.reached(Limit::SessionsPerUser));
                }
            }
        }
        let limit = self.limits.max_sessions;
        loop {
            // A user with no session already counts as one.
            let takes_own_place = account
                .is_some_and(|user| user.session_count() == 0 && ledger.current(user).is_some());
            if takes_own_place || ledger.sessions + ledger.idle_users < limit {
                return Ok(());
            }
            if !ledger.evict(self, Pool::All, ended) {
                return Err(self.limits.reached(Limit::Sessions));
            }
        }
    }

    pub(super) fn current_root(&self, life: &Arc<Life>) -> Option<Arc<Generation>> {
        let same_life =
            |_: &_, root: &Arc<Generation>| Arc::ptr_eq(&root.life, life).then(|| Arc::clone(root));
        self.roots.read_sync(&life.address(), same_life)?
    }

    /// A run of the live generation of `life`.
    pub(crate) fn sample(&self, life: &Arc<Life>) -> Result<Run, Error> {
        if let Some(run) = self.current_root(life).map(Run::new)
            && life.touch_unless_expired()
            && run.generation().is_open()
        {
            return Ok(run);
        }
        let (run, _) = self.change(|ledger, ended| ledger.use_root(life, ended).map(Run::new));
        run.map_err(|error| self.refuse(None, error))
    }

    /// The ids of a user's sessions, as `get` takes them.
    pub(crate) fn session_ids(&self, user: &str) -> Result<Vec<String>, Error> {
        let (ids, _) = self.change(|ledger, _| {
            ledger.check_open()?;
            let lives = ledger
                .users
                .get(user)
                .into_iter()
                .flat_map(|user| user.roots.lives());
            Ok(lives
                .filter(|life| matches!(life.namespace, Namespace::Host | Namespace::Minted))
                .map(|life| life.id.to_string())
                .collect::<Vec<_>>())
        });
        let mut ids = ids.map_err(|error| self.refuse(None, error))?;
        ids.sort_unstable();
        Ok(ids)
    }

    /// Every live generation. Only dropping a widely used tool needs this.
    pub(crate) fn all_generations(&self) -> Vec<Arc<Generation>> {
        let mut roots = Vec::new();
        self.roots.iter_sync(|_, root| {
            roots.push(Arc::clone(root));
            true
        });
        let users = |ledger: &Ledger| {
            ledger
                .users
                .values()
                .map(|user| Arc::clone(&user.generation))
                .collect::<Vec<_>>()
        };
        let mut all = users(&self.ledger.lock());
        for root in roots {
            root.collect_tree(&mut all);
        }
        all
    }
}

impl Ledger {
    pub fn check_open(&self) -> Result<(), Error> {
        if self.phase == Phase::Closed {
            return Err(Error::new(
                ErrorKind::Closed,
                "the server has shut down; reconnect later",
            ));
        }
        Ok(())
    }

    /// The live generation of `life`, with its idle time restarted.
    pub fn use_root(
        &mut self,
        life: &Arc<Life>,
        ended: &mut Ended,
    ) -> Result<Arc<Generation>, Error> {
        self.check_open()?;
        let now = life.registry.clock.now();
        let root = self
            .current(life)
            .filter(|root| !self.expire_if_due(root, now, ended));
        life.activity.mark_used(now);
        root.ok_or_else(session_ended)
    }
}

pub(crate) fn session_ended() -> Error {
    Error::new(
        ErrorKind::Stale,
        "the session has ended or expired; start a new session",
    )
}
