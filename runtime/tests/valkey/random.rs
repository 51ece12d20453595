//! Seeded random calls on three replicas at once, some of them cancelled part of the way through.
//!
//! The seed fixes what each worker asks for. How the workers interleave is left to the machine.

use std::collections::{BTreeSet, HashMap};
use std::future::poll_fn;
use std::pin::pin;
use std::sync::{Arc, Mutex};
use std::task::Poll;
use std::time::Duration;

use fastrand::Rng;
use session_scoped::{Dropped, Error, ErrorKind, Run, Scoped, Session, Sessions, session_scoped};
use tokio::task::JoinSet;

use crate::dump::Dump;
use crate::failures::with_own_server;
use crate::server::Store;
use crate::support::{Outcome, assert_empty, kind, soon};

const USERS: [Option<&str>; 3] = [None, Some("u"), Some("v")];
const IDS: [&str; 2] = ["a", "b"];
const WORKERS: usize = 6;
const STEPS: usize = 150;

/// Each entry is the key or id of the value's rightful owner.
type Tags = Vec<String>;

#[derive(Default)]
struct History {
    /// For each value, the lengths that writes were told it had.
    acknowledged: HashMap<String, BTreeSet<usize>>,
    /// For each value, the greatest length that its hook saw.
    hooked: HashMap<String, usize>,
}

#[session_scoped(persist = "tagged")]
#[derive(Clone)]
struct Tagged {
    #[session]
    own: Tags,
    #[session(inherit = copy)]
    copied: Tags,
    #[session(inherit = share)]
    shared: Tags,
    #[session]
    spare: Tags,
    #[session(local)]
    nearby: Tags,
    #[session]
    turns: u32,
    #[user]
    personal: Tags,
}

#[track_caller]
fn append(tags: &mut Tags, owner: &str) -> usize {
    assert!(tags.iter().all(|tag| tag == owner), "{owner} sees {tags:?}");
    tags.push(owner.into());
    tags.len()
}

#[session_scoped]
impl Tagged {
    fn new(history: &Arc<Mutex<History>>) -> Self {
        let hook = |field: &'static str| {
            let history = Arc::clone(history);
            move |tags: Tags, dropped: Dropped| {
                let key = dropped.key().to_string();
                assert!(tags.iter().all(|tag| *tag == key));
                let mut history = history.lock().unwrap();
                let longest = history.hooked.entry(format!("{field} {key}")).or_default();
                *longest = tags.len().max(*longest);
            }
        };
        Self {
            own: Scoped::new().on_drop(hook("own")),
            shared: Scoped::new().on_drop(hook("shared")),
            spare: Scoped::new().on_drop(hook("spare")),
            copied: Scoped::new(),
            nearby: Scoped::new(),
            turns: Scoped::new(),
            personal: Scoped::new(),
        }
    }

    async fn write(&mut self, run: &Run, root: &str) -> Result<[(String, usize); 2], Error> {
        let key = run.key().to_string();
        let own = append(&mut self.own, &key);
        append(&mut self.copied, root);
        let shared = append(&mut self.shared, root);
        // A call that is cancelled here keeps all three.
        tokio::task::yield_now().await;
        append(&mut self.nearby, &key);
        Ok([
            (format!("own {key}"), own),
            (format!("shared {root}"), shared),
        ])
    }

    async fn check_root(&self, run: &Run) -> Outcome {
        assert_eq!(self.own, self.copied, "one commit writes both");
        assert!(self.shared.len() >= self.own.len());
        Ok(())
    }
}

#[derive(Clone)]
struct Host {
    sessions: Sessions,
    tool: Tagged,
    history: Arc<Mutex<History>>,
}

impl Host {
    async fn open(&self, user: Option<&str>, id: &str) -> Result<Session, Error> {
        match user {
            Some(user) => self.sessions.user(user)?.open(id).await,
            None => self.sessions.open(id).await,
        }
    }

    async fn write(&self, run: &Run, root: &Run) -> Outcome {
        for (value, length) in self.tool.write(run, &root.key().to_string()).await? {
            let mut history = self.history.lock().unwrap();
            let is_new = history
                .acknowledged
                .entry(value)
                .or_default()
                .insert(length);
            assert!(is_new, "an update was lost");
        }
        Ok(())
    }

    /// Reads and writes in separate calls, which only the turn keeps together.
    async fn take_turn(&self, run: &Run) -> Outcome {
        let _turn = run.turn().await?;
        let seen = self.tool.turns.read(run, u32::clone).await?;
        let add = |turns: &mut u32| assert_eq!(std::mem::replace(turns, seen + 1), seen);
        self.tool.turns.write(run, add).await
    }

    async fn step(&self, elsewhere: &Self, mut rng: Rng) -> Outcome {
        let (user, id) = (USERS[rng.usize(..USERS.len())], IDS[rng.usize(..IDS.len())]);
        let run = self.open(user, id).await?.run().await?;
        let (tool, key) = (&self.tool, run.key().to_string());
        match (rng.u8(..40), user) {
            (ending @ 0..5, _) => {
                let session = elsewhere.open(user, id).await?;
                match (ending, user) {
                    (0, _) => drop(session.revoke().await?),
                    (1, _) => drop(session.clear().await?),
                    (2, Some(user)) => elsewhere.sessions.user(user)?.end_sessions().await?,
                    (3, Some(user)) => elsewhere.sessions.user(user)?.forget().await?,
                    _ => session.end().await?,
                }
                assert_eq!(kind(self.write(&run, &run).await), ErrorKind::Stale);
            }
            (5, _) => self.sessions.sweep().await,
            (6..9, _) => tool.spare.reset(&run).await?,
            (9..12, _) => _ = tool.spare.write(&run, |it| append(it, &key)).await?,
            (12..18, _) => {
                let child = run.child().await?;
                self.write(&child, &run).await?;
                let grandchild = child.child().await?;
                self.write(&grandchild, &run).await?;
                if rng.bool() {
                    child.end().await?;
                }
            }
            (18..22, Some(user)) => _ = tool.personal.write(&run, |it| append(it, user)).await?,
            (22..26, _) => tool.check_root(&run).await?,
            (26..30, _) => self.take_turn(&run).await?,
            _ => self.write(&run, &run).await?,
        }
        Ok(())
    }
}

/// Drops `call` at its `nth` wait.
async fn cancel_at(mut nth: usize, call: impl Future<Output = Outcome>) -> Outcome {
    let mut call = pin!(call);
    poll_fn(|cx| match call.as_mut().poll(cx) {
        Poll::Pending if nth == 0 => Poll::Ready(Ok(())),
        poll => {
            nth = nth.saturating_sub(1);
            poll
        }
    })
    .await
}

async fn work(hosts: Vec<Host>, mut rng: Rng) {
    for _ in 0..STEPS {
        let [here, elsewhere] = [(); 2].map(|()| &hosts[rng.usize(..hosts.len())]);
        let nth = if rng.u8(..4) == 0 {
            rng.usize(..12)
        } else {
            usize::MAX
        };
        if let Err(error) = soon(cancel_at(nth, here.step(elsewhere, rng.fork()))).await {
            assert_eq!(error.kind(), ErrorKind::Stale, "{error}");
        }
    }
}

/// Compares the totals with a count of the records.
fn assert_totals(store: &Store, sessions: &Sessions) {
    let dump = Dump::of(&store.0[0]);
    for hash in dump.hashes.values() {
        let with_prefix = |prefix| {
            hash.iter()
                .filter(move |(name, _)| name.starts_with(prefix))
        };
        let counter = |name| hash.get(name).map_or(0, |it| it.parse::<usize>().unwrap());
        let size = |spelled: &String| percent_encoding::percent_decode_str(spelled).count();
        let sum = |prefix| {
            with_prefix(prefix)
                .map(|(_, it)| it.parse::<usize>().unwrap())
                .sum::<usize>()
        };
        assert_eq!(counter("values"), with_prefix("v|").count());
        assert_eq!(
            counter("bytes"),
            with_prefix("v|").map(|(_, it)| size(it)).sum::<usize>()
        );
        assert_eq!(counter("users"), with_prefix("u|").count());
        assert_eq!(
            counter("sessions"),
            with_prefix("s|").count(),
            "no child is left"
        );
        assert_eq!(
            [counter("bytes"), counter("sessions")],
            [sum("b|"), sum("n|")]
        );
    }
    let records = dump.hashes.values().flat_map(|hash| hash.keys());
    let roots = records.filter(|name| name.starts_with("s|")).count();
    assert_eq!(sessions.stats().sessions, roots);
}

async fn settle(hosts: &[Host]) {
    // One replica's last errand can leave a job for the other's next sweep.
    for host in hosts.iter().chain(hosts) {
        host.sessions.sweep().await;
    }
}

async fn explore(seed: u64, store: Store) -> Outcome {
    let (history, mut hosts) = (Arc::default(), Vec::new());
    for _ in 0..3 {
        // A lease that is not given back makes the test hang.
        let builder = Sessions::builder().lease_time(Duration::from_hours(1));
        let (sessions, tool) = (builder.valkey(store.url()).await?, Tagged::new(&history));
        sessions.register(&tool)?;
        let history = Arc::clone(&history);
        hosts.push(Host {
            sessions,
            tool,
            history,
        });
    }
    let mut rng = Rng::with_seed(seed);
    let workers = (0..WORKERS).map(|_| work(hosts.clone(), rng.fork()));
    workers.collect::<JoinSet<_>>().join_all().await;
    settle(&hosts).await;
    assert_totals(&store, &hosts[0].sessions);

    for id in IDS {
        hosts[0].open(None, id).await?.end().await?;
    }
    for user in USERS.into_iter().flatten() {
        hosts[1].sessions.user(user)?.forget().await?;
    }
    settle(&hosts).await;
    Dump::of(&store.0[0]).assert_no_sessions();
    for host in &hosts {
        assert_empty(&host.sessions);
        assert_eq!(host.sessions.stats().failed_hooks, 0);
    }
    let history = history.lock().unwrap();
    assert!(history.acknowledged.len() > STEPS);
    for (value, lengths) in &history.acknowledged {
        assert!(
            history.hooked.get(value) >= lengths.last(),
            "{value} missed its hook"
        );
    }
    Ok(())
}

with_own_server!(
    async fn random_calls_keep_every_promise() -> Outcome {
        explore(1, Store::single(&[])).await
    }

    async fn random_calls_keep_every_promise_without_news() -> Outcome {
        let store = Store::single(&[]);
        store.0[0].ask::<()>(&["ACL", "SETUSER", "default", "resetchannels"]);
        explore(2, store).await
    }
);
