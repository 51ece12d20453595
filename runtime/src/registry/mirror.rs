//! The ledger's side of mirroring a store.
//!
//! Answers from the store can overtake each other, and tokens have no order. But an answer is always
//! newer than a mirror that existed before the question was asked, and only such a mirror is replaced.

use std::sync::Arc;
use std::sync::atomic::Ordering::SeqCst;
use std::time::Duration;

use super::ledger::{Ledger, Phase};
use super::reaping::has_live_handle;
use super::{Address, Generation, Life, Namespace, Registry};
use crate::cleanup::{Cleanup, Ended};
use crate::valkey::{Identity, Link, Token};
use crate::{DropReason, Error, Run};

/// The mirrors at one address.
pub(crate) struct Mirrored {
    pub root: Option<Arc<Generation>>,
    user: Option<Arc<Generation>>,
}

impl Registry {
    pub(crate) fn mirrored(&self, address: Address<'_>) -> Result<Mirrored, Error> {
        self.mirrored_in(&self.ledger.lock(), address)
    }

    fn mirrored_in(&self, ledger: &Ledger, address: Address<'_>) -> Result<Mirrored, Error> {
        ledger.check_open()?;
        let user = address.user.and_then(|id| ledger.users.get(id));
        Ok(Mirrored {
            root: self.roots.read_sync(&address, |_, root| Arc::clone(root)),
            user: user.map(|user| Arc::clone(&user.generation)),
        })
    }

    /// Makes `identity` the mirror at `address`. `None` if it may be out of date, so ask again.
    pub(crate) fn mirror(
        self: &Arc<Self>,
        address: Address<'_>,
        identity: &Identity,
        before: &Mirrored,
    ) -> Result<Option<(Run, Cleanup)>, Error> {
        let link = &identity.root;
        let (run, cleanup) = self.change(|ledger, ended| {
            let Mirrored { root, user } = self.mirrored_in(ledger, address)?;
            let outdated_user = user.filter(|user| Some(user.link().token) != identity.user);
            let outdated_root = root.clone().filter(|root| root.link().token != link.token);
            let is_older = |outdated: &Option<Arc<Generation>>,
                            before: &Option<Arc<Generation>>| {
                outdated.as_ref().is_none_or(|it| {
                    before
                        .as_ref()
                        .is_some_and(|before| Arc::ptr_eq(it, before))
                })
            };
            if !is_older(&outdated_user, &before.user) || !is_older(&outdated_root, &before.root) {
                return Ok(None);
            }
            match (outdated_user, outdated_root, root) {
                (Some(user), _, _) => ledger.end(&user, DropReason::Ended, ended),
                (_, Some(old), _) if old.link().life == link.life => {
                    return Ok(Some(Run::new(self.succeed(
                        ledger,
                        &old,
                        link.clone(),
                        ended,
                    ))));
                }
                (_, Some(old), _) => ledger.end(&old, DropReason::Ended, ended),
                (_, _, Some(root)) => return Ok(Some(Run::new(root))),
                _ => {}
            }
            let root = ledger.add_root(self, address, self.clock.now());
            root.attach(link.clone());
            if let Some((user, token)) = root.life.user.as_ref().zip(identity.user) {
                user.attach(link.beside(token));
            }
            Ok(Some(Run::new(root)))
        });
        self.revive();
        run.map(|run| run.map(|run| (run, cleanup)))
    }

    /// A run of `root`, unless it has been shed or has ended.
    pub(crate) fn use_mirror(&self, root: Arc<Generation>) -> Option<Run> {
        let ledger = self.ledger.lock();
        let run = root.is_live().then(|| Run::new(root));
        drop(ledger);
        run.inspect(|run| run.generation().life.touch())
    }

    fn succeed(
        &self,
        ledger: &mut Ledger,
        old: &Arc<Generation>,
        link: Link,
        ended: &mut Ended,
    ) -> Arc<Generation> {
        let reason = if old.link().epoch == link.epoch {
            DropReason::Cleared
        } else {
            DropReason::Revoked
        };
        self.replace_root(ledger, old, reason, ended, |new| new.attach(link))
    }

    pub(crate) fn renew_mirror(&self, old: &Arc<Generation>, link: Link) -> Cleanup {
        self.change(|ledger, ended| {
            old.is_live()
                .then(|| self.succeed(ledger, old, link, ended))
        })
        .1
    }

    pub(crate) fn end_mirror(&self, mirror: &Arc<Generation>, reason: DropReason) -> Cleanup {
        let step = |ledger: &mut Ledger, ended: &mut Ended| match mirror.parent() {
            _ if !mirror.is_live() => {}
            Some(_) => ledger.end_tree(mirror, reason, ended),
            None => ledger.end(mirror, reason, ended),
        };
        self.change(step).1
    }

    /// Forgets a root's mirror if it has no handle and no state, and has been idle for `min_idle`.
    pub(crate) fn shed_mirror(&self, root: &Arc<Generation>, min_idle: Duration) {
        let mut ledger = self.ledger.lock();
        if root.is_live()
            && !has_live_handle(root)
            && root.has_no_values()
            && root.extras().keyring.is_empty()
            && root.idle_for() >= min_idle
        {
            // Nothing is left to clean up, and nothing has ended that a trace should tell of.
            ledger.end(root, DropReason::Evicted, &mut Ended::default());
        }
    }

    /// The mirrors of a user's sessions, then the user's own.
    pub(crate) fn generations_of(&self, user: &str) -> Vec<Arc<Generation>> {
        let ledger = self.ledger.lock();
        let Some(user) = ledger.users.get(user) else {
            return Vec::new();
        };
        let roots = user.roots.lives().filter_map(|life| ledger.current(life));
        roots.chain([Arc::clone(&user.generation)]).collect()
    }

    pub(crate) fn is_finished(&self) -> bool {
        let ledger = self.ledger.lock();
        ledger.phase == Phase::Closed
            || (ledger.phase == Phase::Orphaned && ledger.order.first().is_none())
    }

    pub(crate) fn check_open(&self) -> Result<(), Error> {
        self.ledger.lock().check_open()
    }

    pub(crate) fn current_mirror(&self, life: &Arc<Life>) -> Option<Arc<Generation>> {
        self.ledger.lock().current(life)
    }

    /// A generation that has ended and that this replica may never have mirrored, for its hooks.
    pub(crate) fn remains(
        self: &Arc<Self>,
        (user, session): (Option<&str>, Option<&str>),
        link: &Link,
        is_child: bool,
        reason: DropReason,
    ) -> Arc<Generation> {
        let ended = |generation: Arc<Generation>| {
            generation.extras().link.get_or_init(|| link.clone());
            generation.mark_ended(reason);
            generation
        };
        let top = |namespace, id, user| {
            ended(Generation::new(
                Life::new(
                    self,
                    Address {
                        namespace,
                        user: None,
                        id,
                    },
                    user,
                    0,
                    0,
                ),
                0,
            ))
        };
        match (user.map(|id| top(Namespace::User, id, None)), session) {
            (Some(user), None) => user,
            (user, id) => {
                let root = top(Namespace::Host, id.unwrap_or_default(), user);
                if is_child {
                    ended(Generation::child_of(&root, 0))
                } else {
                    root
                }
            }
        }
    }
}

impl Generation {
    pub(crate) fn link(&self) -> &Link {
        self.extras()
            .link
            .get()
            .expect("a replica links each generation under the ledger")
    }

    pub(crate) fn token(&self) -> Option<Token> {
        Some(self.existing_extras()?.link.get()?.token)
    }

    pub(crate) fn attach(self: &Arc<Self>, link: Link) {
        if let Some(replica) = self.registry().replica() {
            replica.link(self, link);
        }
    }

    /// How long ago this replica last used the session. Zero while this generation has a call.
    pub(crate) fn idle_for(&self) -> Duration {
        let in_flight = self.calls.load(SeqCst) != 0;
        let idle = self.life.activity.idle_for(self.registry().clock.now());
        if in_flight {
            Duration::ZERO
        } else {
            Duration::from_micros(idle)
        }
    }

    pub(crate) fn has_handle(&self) -> bool {
        has_live_handle(self)
    }
}
