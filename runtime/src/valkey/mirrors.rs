//! Keeping this replica's mirrors in step with the store.

use std::collections::HashMap;
use std::sync::{Arc, Weak};

use super::Replica;
use super::layout::{Link, Place, Token};
use super::script::{FIND, OPEN, Reply, Status, malformed, millis};
use crate::cleanup::Cleanup;
use crate::registry::{Address, Generation, IfAbsent, Namespace};
use crate::sync::{Instant, Mutex};
use crate::{DropReason, Error, ErrorKind, Run};

#[derive(Default)]
pub(super) struct Mirrors(Mutex<HashMap<Token, Weak<Generation>>>);

impl Mirrors {
    pub fn find(&self, token: Token) -> Option<Arc<Generation>> {
        self.0.lock().get(&token)?.upgrade()
    }

    /// The live ones. The others are forgotten.
    pub fn all(&self) -> Vec<Arc<Generation>> {
        let mut mirrors = self.0.lock();
        let mut all = Vec::with_capacity(mirrors.len());
        mirrors.retain(|_, mirror| {
            mirror.upgrade().is_some_and(|mirror| {
                all.push(mirror);
                all[all.len() - 1].is_live()
            })
        });
        let room = mirrors.len() * 2;
        mirrors.shrink_to(room);
        drop(mirrors);
        all.retain(|mirror| mirror.is_live());
        all
    }
}

/// A session as the store has it.
pub(crate) struct Identity {
    pub root: Link,
    pub user: Option<Token>,
}

impl Identity {
    pub(super) fn parse(reply: &Reply, place: &Arc<Place>) -> Result<Self, Error> {
        let token = |at: usize| Token::parse(reply.items.get(at)?.as_ref()?);
        let link = || {
            Some(Link {
                life: token(0)?,
                token: token(1)?,
                epoch: token(2)?,
                place: Arc::clone(place),
            })
        };
        Ok(Self {
            root: link().ok_or_else(malformed)?,
            user: token(3),
        })
    }
}

impl Replica<'_> {
    pub(crate) fn link(self, mirror: &Arc<Generation>, link: Link) {
        self.mirrors
            .0
            .lock()
            .insert(link.token, Arc::downgrade(mirror));
        mirror.extras().link.get_or_init(|| link);
    }

    pub(crate) async fn open(
        self,
        address: Address<'_>,
        if_absent: IfAbsent,
    ) -> Result<Option<Run>, Error> {
        if let Some(run) = self.reuse(address).await? {
            return Ok(Some(run));
        }
        let started = Instant::now();
        let mode = || match if_absent {
            IfAbsent::Miss => "find",
            IfAbsent::Create if address.namespace == Namespace::Global => "permanent",
            IfAbsent::Create if self.has_room_for_session() => "create",
            IfAbsent::Create => "create_if_idle_user",
        };
        let run = match self.look_up(address, mode).await {
            // A server past `maxmemory` refuses the step before it looks.
            Err(full) if full.kind() == ErrorKind::Full => {
                let found = self.look_up(address, || "find").await;
                found.and_then(|run| run.map(Some).ok_or(full))
            }
            outcome => outcome,
        };
        let run = run.map_err(|error| self.registry.refuse(None, error))?;
        Ok(run.inspect(|run| {
            run.generation().life.touch();
            *run.generation().link().place.touched.lock() = Some(started);
        }))
    }

    /// The short way to a session that was used a moment ago, and so cannot be due to expire.
    async fn reuse(self, address: Address<'_>) -> Result<Option<Run>, Error> {
        let refuse = |error| self.registry.refuse(None, error);
        let root = self.registry.mirrored(address).map_err(refuse)?.root;
        let Some(root) = root.filter(|root| self.has_just_touched(root.link())) else {
            return Ok(None);
        };
        let found = self.read(root.link(), &[]).await.map_err(refuse)?;
        Ok(found.and_then(|_| self.registry.use_mirror(root)))
    }

    /// Asks the store, and makes the mirror agree with the answer.
    async fn look_up(
        self,
        address: Address<'_>,
        mode: impl Fn() -> &'static str,
    ) -> Result<Option<Run>, Error> {
        let place = Arc::new(Place::of(address));
        let account = &place.account;
        loop {
            let before = self.registry.mirrored(address)?;
            let mode = mode();
            let (script, random) = match mode {
                "find" | "peek" => (&FIND, String::new()),
                _ => (&OPEN, Token::new()?.to_string()),
            };
            let limits = (
                millis(self.limits.idle_ttl),
                self.limits.max_sessions_per_user,
            );
            let args = (
                &place.address,
                &account.name,
                address.user.is_some(),
                mode,
                limits,
                random,
            );
            let reply = self.run(script, account.shard, args).await?;
            match reply.status {
                Status::Ok => {
                    let identity = Identity::parse(&reply, &place)?;
                    if let Some((run, _)) = self.registry.mirror(address, &identity, &before)? {
                        return Ok(Some(run));
                    }
                }
                Status::Absent => {
                    if let Some(root) = &before.root {
                        self.registry.end_mirror(root, DropReason::Ended);
                    }
                    return Ok(None);
                }
                refused => self.make_room(refused, account).await?,
            }
        }
    }

    /// Applies `token reason [successor epoch]`, from a script that ended a generation.
    pub(super) fn hear(self, news: &str) -> Option<Cleanup> {
        let mut words = news.split(' ');
        let mirror = self.mirrors.find(Token::parse(words.next()?)?)?;
        let reason = parse_reason(words.next()?)?;
        Some(
            match (
                words.next().and_then(Token::parse),
                words.next().and_then(Token::parse),
            ) {
                (Some(token), Some(epoch)) => self.registry.renew_mirror(
                    &mirror,
                    Link {
                        token,
                        epoch,
                        ..mirror.link().clone()
                    },
                ),
                _ => self.registry.end_mirror(&mirror, reason),
            },
        )
    }

    /// The store no longer has `mirror`, and the news has not come.
    pub(super) async fn catch_up(self, mirror: &Arc<Generation>) {
        let root = mirror.root();
        if root.is_live() && !root.life.is_user() {
            // A root's successor may keep its credentials, so only the store can say how it ended.
            if self.look_up(root.life.address(), || "peek").await.is_err() {
                return;
            }
        }
        self.registry.end_mirror(mirror, DropReason::Ended);
    }

    /// The error for a step that found `mirror` ended.
    pub(super) async fn stale(self, mirror: &Arc<Generation>) -> Error {
        Box::pin(self.catch_up(mirror)).await;
        mirror.stale()
    }
}

pub(super) fn parse_reason(name: &str) -> Option<DropReason> {
    Some(match name {
        "Ended" => DropReason::Ended,
        "Cleared" => DropReason::Cleared,
        "Revoked" => DropReason::Revoked,
        "ParentEnded" => DropReason::ParentEnded,
        "Reset" => DropReason::Reset,
        "Expired" => DropReason::Expired,
        "Evicted" => DropReason::Evicted,
        _ => return None,
    })
}
