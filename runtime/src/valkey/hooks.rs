//! Running the hooks of stored values. A job stays in the store until a replica has run it.

use std::sync::Arc;
use std::time::Duration;

use futures_util::future::join_all;
use tokio::sync::oneshot;

use super::Replica;
use super::layout::{Account, Link, Place, Token, parse_address, unhex};
use super::mirrors::parse_reason;
use super::script::{CLAIM, Reply, SETTLE, SPARE, Status, millis};
use crate::DropReason;
use crate::cleanup::{Cleanup, Disposal, report_failure, wait_for_hooks};
use crate::field::Value;
use crate::registry::Generation;
use crate::slot::Entry;
use crate::sync::Instant;

/// A job that no replica can run, say because its field was removed, is dropped after this, or
/// after `idle_ttl` if that is longer.
const RETENTION: Duration = Duration::from_hours(7 * 24);
/// A value that does not decode is left for a later version of the program.
const RETRY_UNDECODABLE: Duration = Duration::from_hours(1);
const POLL: Duration = Duration::from_millis(10);
/// The items of one job in the answer of `claim.lua`.
const JOB_ITEMS: usize = 7;

/// The hooks that one step set off.
pub(super) struct Started {
    local: Vec<Cleanup>,
    stored: Option<oneshot::Receiver<()>>,
}

impl Started {
    pub async fn finished(self, replica: Replica<'_>) {
        let all = async {
            join_all(self.local.into_iter().map(Cleanup::finished)).await;
            if let Some(stored) = self.stored {
                _ = stored.await;
            }
        };
        wait_for_hooks(replica.limits.hook_timeout, all).await;
    }
}

pub(crate) fn run_hook_here(
    owner: &Arc<Generation>,
    value: Arc<dyn Value>,
    reason: DropReason,
) -> Cleanup {
    let (mut disposal, mut entry) = (Disposal::default(), Entry::new(value));
    // Dropping a value that is nested too deep takes care, so that must be known.
    owner.measure(&mut entry);
    disposal.add(owner, entry, reason);
    disposal.start()
}

impl Replica<'_> {
    /// Sees to the hook of a new value that may not have been stored. It runs once `owner` has ended.
    pub(crate) fn keep_spare(self, owner: &Arc<Generation>, value: Arc<dyn Value>) {
        let (replica, owner) = (self.owned(), Arc::clone(owner));
        self.in_background(async move {
            let (replica, link) = (replica.get(), owner.link());
            let (Some(field), Ok(bytes)) = (value.field().stored_name(), value.encode()) else {
                return;
            };
            let args = (link.token.to_string(), field, replica.unique_name(), bytes);
            match replica.run(&SPARE, link.place.account.shard, args).await {
                Ok(reply) if reply.status == Status::Ok => {}
                Ok(_) => {
                    let reason = owner.end_reason().unwrap_or(DropReason::Ended);
                    run_hook_here(&owner, value, reason).finished().await;
                }
                Err(_) => report_failure(
                    &owner,
                    format_args!("the drop hook of {}", value.field().label),
                    "may never run, since the store failed as its value was made",
                ),
            }
        });
    }

    pub(super) fn start_hooks(self, account: &Account, reply: Reply) -> Started {
        let stored = reply.last_job.map(|last| {
            let (done, is_done) = oneshot::channel();
            let (replica, account) = (self.owned(), account.clone());
            self.in_background(async move {
                replica.get().run_hooks(&account, last).await;
                _ = done.send(());
            });
            is_done
        });
        Started {
            local: reply.cleanups,
            stored,
        }
    }

    /// Runs an account's jobs up to number `last`, and waits for those that are being run elsewhere.
    /// Whatever is left when this gives up is found by a later reaping.
    pub(super) async fn run_hooks(self, account: &Account, last: u64) {
        let lease = self.limits.hook_timeout.saturating_add(self.timing.lease);
        let (mut progress, mut after) = (Instant::now(), String::new());
        loop {
            let known = self.catalogue.names(|field| field.tag.has_hook());
            let args = (
                &account.name,
                self.unique_name(),
                &after,
                last,
                millis(lease),
                millis(RETENTION.max(self.limits.idle_ttl)),
                known,
            );
            let Ok(reply) = self.run(&CLAIM, account.shard, args).await else {
                return;
            };
            if reply.status == Status::More {
                after = reply.texts().collect();
            } else if !reply.items.is_empty() {
                join_all(
                    reply
                        .items
                        .chunks_exact(JOB_ITEMS)
                        .map(|job| self.run_job(account, job)),
                )
                .await;
                progress = Instant::now();
            } else if reply.status == Status::Busy && progress.elapsed() < self.limits.hook_timeout
            {
                tokio::time::sleep(POLL.max(progress.elapsed() / 8)).await;
            } else {
                return;
            }
        }
    }

    async fn run_job(self, account: &Account, job: &[Option<Vec<u8>>]) -> Option<()> {
        let text = |at: usize| str::from_utf8(job.get(at)?.as_ref()?).ok();
        let (number, recipe) = (text(0)?, self.catalogue.find(text(1)?)?);
        let (token, reason) = (Token::parse(text(2)?)?, parse_reason(text(3)?)?);
        let (user, session) = match parse_address(text(4)?) {
            Some((user, _, id)) => (user, Some(id)),
            None => (unhex(&account.name), None),
        };
        let place = Arc::new(Place::new(account.clone(), text(4)?.to_owned()));
        let link = Link {
            token,
            life: token,
            epoch: token,
            place,
        };
        let is_child = text(5)?.parse::<i64>().ok()? > 0;
        let owner = self.registry.remains(
            (user.as_deref(), session.as_deref()),
            &link,
            is_child,
            reason,
        );

        let label = recipe.info().label;
        let delay = if let Ok(value) = recipe.decode(job.get(6)?.as_ref()?) {
            run_hook_here(&owner, value, reason).run_to_the_end().await;
            String::new()
        } else {
            report_failure(
                &owner,
                format_args!("the drop hook of {label}"),
                "got a value that does not decode",
            );
            millis(RETRY_UNDECODABLE).to_string()
        };
        self.run(&SETTLE, account.shard, (&account.name, number, delay))
            .await
            .ok()
            .map(drop)
    }
}
