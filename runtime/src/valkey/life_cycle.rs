//! The life-cycle calls on a store.

use std::sync::Arc;

use tokio::sync::oneshot;

use super::layout::{Account, Link, Token, parse_address};
use super::script::{BUMP, FINISH, FORK, LIST, Reply, Status, malformed, millis};
use super::{Change, Identity, Lease, OwnedReplica, Replica};
use crate::field::Reach;
use crate::registry::{Generation, IfAbsent, Life, session_ended};
use crate::{Child, Credential, DropReason, Error, ErrorKind, Run};

/// Ends a child that the store may have and that nobody holds.
struct Unwanted<'a>(Replica<'a>, Option<Link>);

impl Drop for Unwanted<'_> {
    fn drop(&mut self) {
        if let Some(child) = self.1.take() {
            self.0.end_child_soon(child);
        }
    }
}

impl Replica<'_> {
    /// Runs `step` to its end even if the caller is dropped, as it is when it ends its own generation.
    async fn unstoppable<T, F>(self, step: impl FnOnce(OwnedReplica) -> F) -> Result<T, Error>
    where
        T: Send + 'static,
        F: Future<Output = Result<T, Error>> + Send + 'static,
    {
        let ((done, outcome), step) = (oneshot::channel(), step(self.owned()));
        self.in_background(async move { _ = done.send(step.await) });
        outcome
            .await
            .map_err(|cause| Error::caused(ErrorKind::Backend, "the step was cut short", cause))
            .flatten()
            .map_err(|error| self.registry.refuse(None, error))
    }

    fn link_of(self, life: &Arc<Life>) -> Result<Link, Error> {
        self.registry.check_open()?;
        self.registry
            .current_mirror(life)
            .map(|root| root.link().clone())
            .ok_or_else(session_ended)
    }

    pub(crate) async fn sample(self, life: &Arc<Life>) -> Result<Run, Error> {
        let refuse = |error| self.registry.refuse(None, error);
        self.link_of(life).map_err(refuse)?;
        let run = self.open(life.address(), IfAbsent::Miss).await?;
        run.filter(|run| Arc::ptr_eq(&run.generation().life, life))
            .ok_or_else(|| refuse(session_ended()))
    }

    pub(crate) async fn renew(
        self,
        life: &Arc<Life>,
        reason: DropReason,
        credential: Option<Credential>,
    ) -> Result<Run, Error> {
        let life = Arc::clone(life);
        let step =
            async move |replica: OwnedReplica| replica.get().bump(&life, reason, credential).await;
        let (run, hooks) = self.unstoppable(step).await?;
        hooks.finished(self).await;
        Ok(run)
    }

    async fn bump(
        self,
        life: &Arc<Life>,
        reason: DropReason,
        credential: Option<Credential>,
    ) -> Result<(Run, super::hooks::Started), Error> {
        let (old, token) = (self.link_of(life)?, Token::new()?);
        let (place, before) = (&old.place, self.registry.mirrored(life.address())?);
        let reason_name = if reason == DropReason::Cleared {
            "Cleared"
        } else {
            "Revoked"
        };
        let args = (
            &place.address,
            old.life.to_string(),
            reason_name,
            token.to_string(),
            millis(self.limits.idle_ttl),
        );
        self.backlog_flushed(&place.account).await;
        let mut reply = self.run(&BUMP, place.account.shard, args).await?;
        if reply.status == Status::Stale {
            if let Some(root) = &before.root {
                self.registry.end_mirror(root, DropReason::Ended);
            }
            return Err(session_ended());
        }

        let identity = Identity::parse(&reply, place)?;
        let current = match self.registry.mirror(life.address(), &identity, &before)? {
            Some((run, cleanup)) => {
                reply.cleanups.push(cleanup);
                Some(run)
            }
            None => self.open(life.address(), IfAbsent::Miss).await?,
        };
        // Another replica may have moved on already. A `clear` there keeps this credential.
        if let Some((credential, run)) = credential.zip(current.as_ref())
            && run.generation().link().epoch == token
        {
            run.publish(credential);
        }
        let run = current
            .filter(|run| run.generation().link().token == token)
            .unwrap_or_else(|| {
                let ids = (life.address().user, Some(&*life.id));
                Run::new(
                    self.registry
                        .remains(ids, &old.beside(token), false, DropReason::Revoked),
                )
            });
        tracing::debug!(key = %run.key(), "generation started");
        Ok((run, self.start_hooks(&place.account, reply)))
    }

    async fn finish(
        self,
        account: Account,
        what: &'static str,
        names: [String; 2],
    ) -> Result<(), Error> {
        let step = async move |replica: OwnedReplica| {
            let replica = replica.get();
            replica.backlog_flushed(&account).await;
            let reply = replica.run(&FINISH, account.shard, (what, &names)).await?;
            Ok(replica.start_hooks(&account, reply))
        };
        self.unstoppable(step).await?.finished(self).await;
        Ok(())
    }

    pub(crate) async fn end_session(self, life: &Arc<Life>) -> Result<(), Error> {
        let Some(root) = self.registry.current_mirror(life) else {
            // A shutdown ends only the mirror.
            return self
                .registry
                .check_open()
                .map_err(|error| self.registry.refuse(None, error));
        };
        let Link {
            place, life: token, ..
        } = root.link();
        self.finish(
            place.account.clone(),
            "session",
            [place.address.clone(), token.to_string()],
        )
        .await?;
        // The mirror may have been of an earlier generation than the one that the news names.
        self.registry.end_session(life).finished().await;
        Ok(())
    }

    pub(crate) async fn end_user(self, id: &str, forget: bool) -> Result<(), Error> {
        self.registry
            .check_open()
            .map_err(|error| self.registry.refuse(None, error))?;
        let (account, before) = (Account::of_user(id), self.registry.generations_of(id));
        let names = [account.name.clone(), String::new()];
        self.finish(account, if forget { "user" } else { "sessions" }, names)
            .await?;
        for mirror in before
            .iter()
            .filter(|mirror| forget || !mirror.life.is_user())
        {
            self.registry
                .end_mirror(mirror, DropReason::Ended)
                .finished()
                .await;
        }
        Ok(())
    }

    /// If this fails, the child expires.
    pub(crate) fn end_child_soon(self, child: Link) {
        let replica = self.owned();
        self.in_background(async move { _ = replica.get().end_child(&child).await });
    }

    /// The child's mirror has ended already, or was never made.
    pub(crate) async fn end_child(self, child: &Link) -> Result<(), Error> {
        let names = [child.token.to_string(), String::new()];
        self.finish(child.place.account.clone(), "child", names)
            .await
    }

    pub(crate) async fn session_ids(self, user: &str) -> Result<Vec<String>, Error> {
        let account = Account::of_user(user);
        let listed = async {
            self.registry.check_open()?;
            self.run(&LIST, account.shard, &account.name).await
        };
        let reply = listed
            .await
            .map_err(|error| self.registry.refuse(None, error))?;
        let addresses = reply.texts().filter_map(parse_address);
        let mut ids: Vec<_> = addresses
            .filter_map(|(_, is_public, id)| is_public.then_some(id))
            .collect();
        ids.sort_unstable();
        Ok(ids)
    }

    pub(crate) async fn fork(self, parent: &Arc<Generation>) -> Result<Child, Error> {
        let token = Token::new()?;
        let mut lease = Lease::new(self, parent.link().beside(token));
        let mut unwanted = Unwanted(self, Some(parent.link().beside(token)));
        let reply = self
            .store_child(parent, token, &lease)
            .await
            .map_err(|error| parent.refuse(error))?;
        let child = Child::new(
            self.registry
                .open_child(parent, |child| child.attach(parent.link().beside(token)))?,
        );
        unwanted.1 = None;

        let mut changes = Vec::new();
        for seed in reply.items.chunks_exact(2) {
            let [Some(name), Some(seed)] = seed else {
                return Err(malformed());
            };
            let name = str::from_utf8(name).map_err(|_| malformed())?;
            lease.add(child.generation(), name);
            // A seed that is left as it is gives its error to whoever reads it.
            let copy = self
                .catalogue
                .find(name)
                .and_then(|recipe| recipe.decode(seed).ok());
            changes.push(
                copy.and_then(|copy| Change::set(&*copy.inherit()).ok())
                    .unwrap_or(Change::None),
            );
        }
        if !changes.is_empty() {
            lease
                .commit(child.generation(), &changes)
                .await
                .map_err(|error| parent.refuse(error))?;
        }
        Ok(child)
    }

    async fn store_child(
        self,
        parent: &Arc<Generation>,
        token: Token,
        lease: &Lease,
    ) -> Result<Reply, Error> {
        let (link, limits) = (parent.link(), &self.limits);
        let known = self
            .catalogue
            .names(|field| field.tag.reach() == Reach::Copy);
        self.backlog_flushed(&link.place.account).await;
        loop {
            self.make_room_for_bytes().await?;
            let mut status = Status::Full;
            if self.has_room_for_session() {
                let tokens = (link.token.to_string(), token.to_string());
                let limits = (
                    millis(limits.idle_ttl),
                    limits.max_sessions_per_user,
                    limits.max_bytes_per_user,
                );
                let args = (
                    tokens,
                    limits,
                    lease.holder(),
                    millis(self.timing.lease),
                    &known,
                );
                let reply = self.run(&FORK, link.place.account.shard, args).await?;
                match reply.status {
                    Status::Ok => return Ok(reply),
                    Status::Stale => return Err(self.stale(parent).await),
                    refused => status = refused,
                }
            }
            self.make_room(status, &link.place.account).await?;
        }
    }
}
