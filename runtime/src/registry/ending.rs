//! The life-cycle steps that a caller asks for. Each invalidates first and reclaims afterwards.

use std::sync::Arc;

use super::ledger::{Ledger, Phase};
use super::{Generation, Life, Registry};
use crate::cleanup::{Cleanup, Ended};
use crate::{Credential, DropReason, Error, Run};

impl Registry {
    /// Makes one atomic change, then cleans up what it ended, outside the lock.
    ///
    /// `step` must not drop a handle: that can take the ledger.
    pub(super) fn change<R>(
        &self,
        step: impl FnOnce(&mut Ledger, &mut Ended) -> R,
    ) -> (R, Cleanup) {
        let mut ended = Ended::default();
        let mut ledger = self.ledger.lock();
        let outcome = step(&mut ledger, &mut ended);
        let orphaned = ledger.phase == Phase::Orphaned;
        if orphaned {
            ledger.end_unreachable(self, &mut ended);
        }
        let has_nothing_left = orphaned && ledger.order.first().is_none();
        drop(ledger);
        if has_nothing_left {
            self.janitor.wake();
        }
        (outcome, ended.clean_up())
    }

    /// Replaces the generation of `life`. `Cleared` keeps the credentials.
    pub(crate) fn renew(
        &self,
        life: &Arc<Life>,
        reason: DropReason,
        credential: Option<Credential>,
    ) -> Result<(Run, Cleanup), Error> {
        let (run, cleanup) = self.change(|ledger, ended| {
            let old = ledger.use_root(life, ended)?;
            Ok(Run::new(self.replace_root(
                ledger,
                &old,
                reason,
                ended,
                |new| {
                    if let Some(credential) = credential {
                        new.extras().keyring.put(credential);
                    }
                },
            )))
        });
        let run = run.map_err(|error| self.refuse(None, error))?;
        tracing::debug!(key = %run.key(), "generation started");
        Ok((run, cleanup))
    }

    /// `prepare` sees the new generation before anyone else can.
    pub(super) fn replace_root(
        &self,
        ledger: &mut Ledger,
        old: &Arc<Generation>,
        reason: DropReason,
        ended: &mut Ended,
        prepare: impl FnOnce(&Arc<Generation>),
    ) -> Arc<Generation> {
        ledger.end_tree(old, reason, ended);
        let new = Generation::new(Arc::clone(&old.life), ledger.next_serial());
        if reason == DropReason::Cleared {
            old.pass_credentials_to(&new);
        }
        prepare(&new);
        ledger.count_sessions(&new.life);
        self.roots
            .update_sync(&new.life.address(), |_, root| *root = Arc::clone(&new));
        new
    }

    pub(crate) fn end_session(&self, life: &Arc<Life>) -> Cleanup {
        let step = |ledger: &mut Ledger, ended: &mut Ended| {
            if let Some(root) = ledger.current(life) {
                ledger.end(&root, DropReason::Ended, ended);
            }
        };
        self.change(step).1
    }

    pub(crate) fn end_child(&self, child: &Arc<Generation>) -> Cleanup {
        let step = |ledger: &mut Ledger, ended: &mut Ended| {
            if child.is_live() {
                let mut tree = Vec::new();
                child.collect_tree(&mut tree);
                // This cuts its calls short, and they count as use until now.
                if tree.iter().any(Generation::has_call_in_flight) {
                    child.life.activity.mark_used(self.clock.now());
                }
                ledger.end_tree(child, DropReason::Ended, ended);
            }
        };
        let cleanup = self.change(step).1;
        child.life.may_be_unheld();
        cleanup
    }

    /// Ends a user's sessions and, if `forget`, the user's own generation.
    pub(crate) fn end_user(&self, id: &str, forget: bool) -> Result<Cleanup, Error> {
        let (outcome, cleanup) = self.change(|ledger, ended| {
            ledger.check_open()?;
            let Some(user) = ledger
                .users
                .get(id)
                .map(|user| Arc::clone(&user.generation))
            else {
                return Ok(());
            };
            if forget {
                ledger.end(&user, DropReason::Ended, ended);
            } else if user.life.session_count() != 0 {
                ledger.end_roots_of(id, DropReason::Ended, ended);
                ledger.rest_user(&user, ended);
            }
            Ok(())
        });
        outcome
            .map(|()| cleanup)
            .map_err(|error| self.refuse(None, error))
    }

    pub(crate) fn close(&self) {
        self.change(|ledger, ended| {
            ledger.phase = Phase::Closed;
            while let Some(first) = ledger.order.first().and_then(|it| ledger.current(&it.life)) {
                ledger.end(&first, DropReason::Shutdown, ended);
            }
        });
        self.janitor.wake();
        tracing::debug!("registry shut down");
    }

    /// The last `Sessions` is gone, so a session with no handle can never be reached again.
    pub(crate) fn orphan(self: &Arc<Self>) {
        self.change(|ledger, _| {
            if ledger.phase == Phase::Open {
                ledger.phase = Phase::Orphaned;
            }
        });
        self.hooks.orphan(self);
    }
}

impl Generation {
    /// A user with no session exists only for its values.
    pub(crate) fn forget_if_empty_user(self: &Arc<Self>) {
        let is_empty_user = || {
            self.life.is_user()
                && self.is_live()
                && self.life.session_count() == 0
                && self.has_no_values()
        };
        if is_empty_user() {
            self.registry().change(|ledger, ended| {
                if is_empty_user() {
                    ledger.end(self, DropReason::Ended, ended);
                }
            });
        }
    }
}
