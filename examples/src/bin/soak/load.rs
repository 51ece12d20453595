//! What the workers do.

use std::sync::Arc;
use std::time::Duration;

use fastrand::Rng;
use session_scoped::{Credential, Error, ErrorKind, Inject, Run, Session, Sessions, User};
use tokio::task::yield_now;

use crate::audit::AUDIT;
use crate::plain::Plain;
use crate::tool::{Owner, Tool};

/// The few ids that all workers fight over.
const CONTENDED: u32 = 16;
/// Ids repeat across this many users, and among sessions with none.
const USERS_PER_ID: u32 = 4;
const SESSIONS_PER_USER: u32 = 8;
const BRIEF_IDS: u32 = 4096;
const BATCH: u64 = 64;

pub struct Load {
    /// Has more ids than places, so it is always full and evicting.
    full: Sessions,
    /// Expires its sessions in a moment. It has the same ids and the same tool.
    brief: Sessions,
    limit: u32,
    tool: Tool,
    plain: Plain,
}

/// One session, as the load knows it.
struct Target<'a> {
    sessions: &'a Sessions,
    number: u64,
    id: u64,
    user: Option<(User, Owner)>,
}

impl Target<'_> {
    async fn run(&self) -> Result<Run, Error> {
        match &self.user {
            Some((user, _)) => user.run(self.id).await,
            None => self.sessions.run(self.id).await,
        }
    }

    async fn open(&self) -> Result<Session, Error> {
        match &self.user {
            Some((user, _)) => user.open(self.id).await,
            None => self.sessions.open(self.id).await,
        }
    }

    fn owner(&self, run: &Run) -> Owner {
        Owner {
            number: self.number,
            generation: Some(run.key()),
        }
    }
}

impl Load {
    pub fn new(limit: u32) -> Self {
        let full = Sessions::builder()
            .max_sessions(limit as usize)
            .evict_after(Duration::ZERO)
            // A shutdown waits this long for the hooks of every session together.
            .hook_timeout(Duration::from_mins(10));
        Self {
            full: full.build(),
            brief: Sessions::builder()
                .idle_ttl(Duration::from_millis(20))
                .build(),
            limit,
            tool: Tool::default(),
            plain: Plain::default(),
        }
    }

    pub fn sessions(&self) -> usize {
        self.full.stats().sessions
    }

    pub fn evictions(&self) -> usize {
        self.full.stats().evictions
    }

    /// Brings the registry to its limit, with a value in every field.
    pub async fn fill(&self) -> Result<(), Error> {
        for index in 0..self.limit {
            let target = self.target(false, index)?;
            let run = target.run().await?;
            let owner = target.owner(&run);
            self.tool.write(&run, owner).await?;
            self.tool.write_slowly(&run, owner, owner).await?;
            self.write_profile(&target, &run).await?;
            self.plain
                .operate(&run, &mut Rng::with_seed(index.into()))
                .await?;
        }
        Ok(())
    }

    pub async fn shut_down(&self) {
        for sessions in [&self.full, &self.brief] {
            sessions.shutdown().await;
            let it = sessions.stats();
            let left = it.sessions + it.users + it.values + it.bytes;
            AUDIT.leftovers.add(left as u64);
        }
    }

    pub async fn work(self: Arc<Self>, seed: u64, goes_on: impl Fn() -> bool) {
        let mut random = Rng::with_seed(seed);
        while goes_on() {
            let mut operations = 0;
            while operations < BATCH {
                match self.visit(&mut random, &mut operations).await {
                    Ok(()) => {}
                    Err(error) if error.kind() == ErrorKind::Stale => AUDIT.stale_calls.add(1),
                    Err(error) => {
                        eprintln!("wrong refusal: {error}");
                        AUDIT.wrong_refusals.add(1);
                    }
                }
            }
            AUDIT.operations.add(operations);
            yield_now().await;
        }
    }

    fn target(&self, is_brief: bool, index: u32) -> Result<Target<'_>, Error> {
        let sessions = if is_brief { &self.brief } else { &self.full };
        let unique = |number: u32| u64::from(number) << 1 | u64::from(is_brief);
        let (id, seat) = (index / (USERS_PER_ID + 1), index % (USERS_PER_ID + 1));
        let user = id / SESSIONS_PER_USER * USERS_PER_ID + seat;
        let owner = Owner {
            number: unique(user),
            generation: None,
        };
        let user = (seat != 0).then(|| sessions.user(u64::from(user)));
        Ok(Target {
            sessions,
            number: unique(index),
            id: u64::from(id) + 1,
            user: user.transpose()?.map(|user| (user, owner)),
        })
    }

    /// A look-up, then some operations with the run that it gave.
    async fn visit(&self, random: &mut Rng, operations: &mut u64) -> Result<(), Error> {
        *operations += 1;
        let target = match random.u8(..100) {
            0..30 => self.target(false, random.u32(..CONTENDED)),
            30..32 => self.target(true, random.u32(..BRIEF_IDS)),
            _ => self.target(false, random.u32(..self.limit + self.limit / 8)),
        }?;
        let run = target.run().await?;
        for _ in 0..random.u8(1..=10) {
            *operations += 1;
            let outcome = self.operate(&target, &run, random).await;
            AUDIT
                .wrong_refusals
                .add_if(outcome.is_err() && run.is_live());
            outcome?;
        }
        if random.u8(..100) < 5 {
            *operations += 1;
            self.end(&target, random).await?;
        }
        Ok(())
    }

    async fn operate(&self, target: &Target<'_>, run: &Run, random: &mut Rng) -> Result<(), Error> {
        let (tool, owner) = (&self.tool, target.owner(run));
        match random.u16(..1000) {
            0..250 => tool.read(run, owner).await,
            250..550 => self.plain.operate(run, random).await,
            550..800 => tool.write(run, owner).await,
            800..860 => tool.write_slowly(run, owner, owner).await,
            860..900 => self.write_profile(target, run).await,
            900..930 => tool.own.peek(run, |it| it.check(owner)).await.map(drop),
            930..955 => self.inject(run, owner).await,
            955..985 => call_out(run, owner, random.bool()).await,
            985..995 => self.delegate(target, run).await,
            _ => tool.copied.reset(run).await,
        }
    }

    async fn write_profile(&self, target: &Target<'_>, run: &Run) -> Result<(), Error> {
        if let Some((_, user)) = target.user {
            self.tool.write_profile(run, user).await?;
            AUDIT.user_updates.made.add(1);
            return Ok(());
        }
        self.tool.read(run, target.owner(run)).await
    }

    async fn inject(&self, run: &Run, owner: Owner) -> Result<(), Error> {
        let text = self.tool.inject(Some(run)).await?;
        let is_foreign = text.contains('[') && !text.contains(&owner.secret());
        AUDIT.foreign_reads.add_if(is_foreign);
        Ok(())
    }

    async fn delegate(&self, target: &Target<'_>, run: &Run) -> Result<(), Error> {
        let child = run.child().await?;
        let (root, owner) = (target.owner(run), target.owner(&child));
        self.tool.take_over(&child, root, owner).await?;
        self.tool.write_slowly(&child, owner, root).await
    }

    /// Ends the generation in one of five ways, then tries to get back in.
    async fn end(&self, target: &Target<'_>, random: &mut Rng) -> Result<(), Error> {
        let session = target.open().await?;
        let old = session.run().await?;
        let owner = target.owner(&old);
        match (random.u8(..50), &target.user) {
            (0, Some((user, _))) => user.forget().await?,
            (0..15, _) => {
                _ = session
                    .rotate(Credential::new("api", owner.secret()))
                    .await?;
            }
            (15..20, _) => _ = session.revoke().await?,
            (20..35, _) => _ = session.clear().await?,
            _ => session.end().await?,
        }
        let got_in = self.tool.write(&old, owner).await.is_ok() || old.capability("api").is_ok();
        AUDIT.late_calls.add_if(got_in);
        Ok(())
    }
}

async fn call_out(run: &Run, owner: Owner, refresh: bool) -> Result<(), Error> {
    let api = match run.capability("api") {
        Err(error) if error.kind() == ErrorKind::NoCredential => return Ok(()),
        api => api?,
    };
    let check = async |credential: &Credential| {
        yield_now().await;
        AUDIT
            .foreign_reads
            .add_if(credential.expose() != owner.secret());
        Ok(owner.secret())
    };
    if refresh {
        api.refresh(check).await
    } else {
        api.call(check).await.map(drop)
    }
}
