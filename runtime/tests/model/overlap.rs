//! Random overlapping calls on plain fields, beside a model of their snapshots, drafts and turns.
//!
//! The runtime picks which waiter starts next. The model checks that it was free to, that nobody
//! waits without need, and what each call sees and leaves behind.

use std::collections::{BTreeMap, BTreeSet};
use std::pin::{Pin, pin};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::task::{Context, Poll, Waker};
use std::time::Duration;

use fastrand::Rng;
use session_scoped::{Child, Error, ErrorKind, Run, Session, Sessions, session_scoped};

type Marks = Vec<u8>;
type Seen = Result<Vec<Marks>, Error>;

/// Stops a body until the test opens it.
#[derive(Default)]
struct Gate {
    reached: AtomicBool,
    open: AtomicBool,
}

impl Gate {
    async fn pass(&self) {
        self.reached.store(true, Relaxed);
        // The test polls every call, so nothing needs waking.
        while !self.open.load(Relaxed) {
            tokio::task::yield_now().await;
        }
    }
}

#[session_scoped]
#[derive(Clone, Default)]
struct Tool {
    #[session]
    own: Marks,
    #[session(inherit = copy)]
    copied: Marks,
    #[session(inherit = share)]
    shared: Marks,
    #[user]
    profile: Marks,
    #[user]
    theme: Marks,
}

#[session_scoped]
impl Tool {
    async fn write_own(&mut self, run: &Run, mark: u8, gate: &Gate) -> Seen {
        self.own.push(mark);
        gate.pass().await;
        self.copied.push(mark);
        let seen = [&self.own, &self.copied, &self.shared, &self.theme];
        Ok(seen.map(Clone::clone).into())
    }

    async fn write_shared(&mut self, run: &Run, mark: u8, gate: &Gate) -> Seen {
        self.shared.push(mark);
        gate.pass().await;
        Ok(vec![self.shared.clone(), self.profile.clone()])
    }

    async fn write_profile(&mut self, run: &Run, mark: u8, gate: &Gate) -> Seen {
        self.profile.push(mark);
        gate.pass().await;
        self.own.push(mark);
        Ok(vec![
            self.own.clone(),
            self.profile.clone(),
            self.theme.clone(),
        ])
    }

    async fn write_quickly(&mut self, run: &Run, mark: u8) -> Seen {
        self.copied.push(mark);
        self.shared.push(mark);
        self.theme.push(mark);
        Ok(vec![
            self.copied.clone(),
            self.shared.clone(),
            self.theme.clone(),
        ])
    }

    async fn read_all(&self, run: &Run, gate: &Gate) -> Seen {
        gate.pass().await;
        let seen = [
            &self.own,
            &self.copied,
            &self.shared,
            &self.profile,
            &self.theme,
        ];
        Ok(seen.map(Clone::clone).into())
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Field {
    Own,
    Copied,
    Shared,
    Profile,
    Theme,
    /// It is held like a field, and has no value.
    Turn,
}

use Field::{Copied, Own, Profile, Shared, Theme, Turn};

/// What the documentation says of one kind of call.
struct Kind {
    name: &'static str,
    holds: &'static [Field],
    sees: &'static [Field],
    /// What it appends to before its gate, and after.
    writes: [&'static [Field]; 2],
}

#[rustfmt::skip]
const KINDS: [Kind; 6] = [
    Kind { name: "own", holds: &[Own, Copied], sees: &[Own, Copied, Shared, Theme], writes: [&[Own], &[Copied]] },
    Kind { name: "shared", holds: &[Shared], sees: &[Shared, Profile], writes: [&[Shared], &[]] },
    Kind { name: "profile", holds: &[Own, Profile, Theme], sees: &[Own, Profile, Theme], writes: [&[Profile], &[Own]] },
    Kind { name: "quick", holds: &[Copied, Shared, Theme], sees: &[Copied, Shared, Theme], writes: [&[Copied, Shared, Theme], &[]] },
    Kind { name: "turn", holds: &[Turn], sees: &[], writes: [&[], &[]] },
    Kind { name: "read", holds: &[], sees: &[Own, Copied, Shared, Profile, Theme], writes: [&[], &[]] },
];

async fn call(kind: &Kind, tool: Tool, run: Run, mark: u8, gate: Arc<Gate>) -> Seen {
    match kind.name {
        "own" => tool.write_own(&run, mark, &gate).await,
        "shared" => tool.write_shared(&run, mark, &gate).await,
        "profile" => tool.write_profile(&run, mark, &gate).await,
        "quick" => tool.write_quickly(&run, mark).await,
        "read" => tool.read_all(&run, &gate).await,
        _ => {
            let _turn = run.turn().await?;
            gate.pass().await;
            Ok(Vec::new())
        }
    }
}

/// An index of [`World::agents`], or `None` for the user, and one of its fields.
type Place = (Option<usize>, Field);

/// One generation of a root or a child.
struct Agent {
    run: Run,
    root: usize,
    child: Option<Child>,
    is_live: bool,
}

struct Call {
    kind: &'static Kind,
    agent: usize,
    mark: u8,
    gate: Arc<Gate>,
    future: Pin<Box<dyn Future<Output = Seen>>>,
    /// Its snapshots and drafts, once it has started.
    view: Option<BTreeMap<Place, Marks>>,
}

#[derive(Default)]
struct World {
    tool: Tool,
    /// Each with the agent that is its live generation.
    sessions: Vec<(Session, usize)>,
    agents: Vec<Agent>,
    /// In the order in which they were made.
    calls: Vec<Call>,
    committed: BTreeMap<Place, Marks>,
    events: BTreeSet<&'static str>,
}

fn poll<T>(future: Pin<&mut (impl Future<Output = T> + ?Sized)>) -> Poll<T> {
    future.poll(&mut Context::from_waker(Waker::noop()))
}

#[track_caller]
fn at_once<T>(future: impl Future<Output = Result<T, Error>>) -> T {
    match poll(pin!(future)) {
        Poll::Ready(outcome) => outcome.unwrap(),
        Poll::Pending => panic!("it had to wait"),
    }
}

impl World {
    fn places(&self, agent: usize, fields: &[Field]) -> Vec<Place> {
        let owner = |field| match field {
            Own | Copied | Turn => Some(agent),
            Shared => Some(self.agents[agent].root),
            Profile | Theme => None,
        };
        fields.iter().map(|&it| (owner(it), it)).collect()
    }

    fn holds(&self, call: &Call) -> Vec<Place> {
        self.places(call.agent, call.kind.holds)
    }

    fn is_blocked(&self, call: &Call) -> bool {
        let started = self.calls.iter().filter(|other| other.view.is_some());
        let mut held = started.flat_map(|other| self.holds(other));
        held.any(|place| self.holds(call).contains(&place))
    }

    fn last_commit(&self, place: Place) -> Marks {
        self.committed.get(&place).cloned().unwrap_or_default()
    }

    fn add_agent(&mut self, run: Run, root: Option<usize>, child: Option<Child>) -> usize {
        let number = self.agents.len();
        self.agents.push(Agent {
            run,
            root: root.unwrap_or(number),
            child,
            is_live: true,
        });
        number
    }

    fn write(&mut self, index: usize, part: usize) {
        let places = self.places(self.calls[index].agent, self.calls[index].kind.writes[part]);
        let Call { view, mark, .. } = &mut self.calls[index];
        for place in places {
            view.as_mut().unwrap().get_mut(&place).unwrap().push(*mark);
        }
    }

    fn start(&mut self, index: usize) {
        let call = &self.calls[index];
        assert!(self.agents[call.agent].is_live, "a stale call started");
        assert!(!self.is_blocked(call), "two calls hold one value");
        let is_ahead = |it: &Call| it.view.is_none() && self.agents[it.agent].is_live;
        let mut ahead = self.calls[..index].iter().filter(|it| is_ahead(it));
        let passes = ahead.any(|it| self.holds(it) == self.holds(call));
        assert!(!passes, "it passed a call that waits for the same values");
        let places = self.places(call.agent, call.kind.sees).into_iter();
        self.calls[index].view = Some(places.map(|it| (it, self.last_commit(it))).collect());
        self.write(index, 0);
    }

    /// Ends a call in any way. Its drafts count unless it is stale.
    fn remove(&mut self, index: usize) {
        let call = self.calls.remove(index);
        let holds = self.holds(&call);
        if let Some(view) = call.view.filter(|_| self.agents[call.agent].is_live) {
            let drafts = view.into_iter().filter(|(place, _)| holds.contains(place));
            self.committed.extend(drafts);
        }
    }

    fn finish(&mut self, index: usize, seen: Seen) {
        let Call { agent, kind, .. } = self.calls[index];
        if self.agents[agent].is_live {
            self.write(index, 1);
            let view = self.calls[index].view.as_ref().unwrap();
            let places = self.places(agent, kind.sees);
            let expected: Vec<_> = places.iter().map(|it| view[it].clone()).collect();
            assert_eq!(seen.unwrap(), expected, "`{}` saw wrong values", kind.name);
            if kind.holds.is_empty() && places.iter().any(|it| view[it] != self.last_commit(*it)) {
                self.events.insert("a snapshot outlived a commit");
            }
        } else if kind.name != "turn" || seen.is_err() {
            assert_eq!(seen.unwrap_err().kind(), ErrorKind::Stale);
            self.events.insert("a call went stale");
        }
        self.remove(index);
    }

    /// Polls every call once. True if any of them moved on.
    fn poll_all(&mut self) -> bool {
        let (mut index, mut moved) = (0, false);
        while let Some(call) = self.calls.get_mut(index) {
            let outcome = poll(call.future.as_mut());
            let has_started =
                call.gate.reached.load(Relaxed) || matches!(outcome, Poll::Ready(Ok(_)));
            if has_started && call.view.is_none() {
                self.start(index);
                moved = true;
            }
            match outcome {
                Poll::Ready(seen) => {
                    self.finish(index, seen);
                    moved = true;
                }
                Poll::Pending => index += 1,
            }
        }
        moved
    }

    /// Lets time pass too, since a waiter keeps its place for a while at a value that is free.
    async fn settle(&mut self) {
        for round in 0.. {
            while self.poll_all() {}
            let could_start = |call: &&Call| call.view.is_none() && !self.is_blocked(call);
            let Some(waiter) = self.calls.iter().find(could_start) else {
                break;
            };
            let name = waiter.kind.name;
            assert!(round <= 2 * self.calls.len(), "`{name}` waits for nothing");
            tokio::time::sleep(Duration::from_hours(1)).await;
        }
        if self.calls.iter().any(|call| call.view.is_none()) {
            self.events.insert("a call waited");
        }
    }

    fn check_last_commits(&self) {
        let open = Gate::default();
        open.open.store(true, Relaxed);
        for (number, agent) in self.agents.iter().enumerate().filter(|(_, it)| it.is_live) {
            let places = self.places(number, &[Own, Copied, Shared, Profile, Theme]);
            let expected: Vec<_> = places.into_iter().map(|it| self.last_commit(it)).collect();
            assert_eq!(at_once(self.tool.read_all(&agent.run, &open)), expected);
            let has_turn = |it: &Call| it.agent == number && it.kind.name == "turn";
            let is_free = at_once(agent.run.try_turn()).is_some();
            assert_eq!(is_free, !self.calls.iter().any(has_turn));
        }
    }

    fn step(&mut self, rng: &mut Rng) {
        let live: Vec<_> = (0..self.agents.len())
            .filter(|&it| self.agents[it].is_live)
            .collect();
        let (agent, session) = (
            live[rng.usize(..live.len())],
            rng.usize(..self.sessions.len()),
        );
        match (rng.u8(..20), rng.choice(0..self.calls.len())) {
            (0, _) => {
                let (parent, run) = (
                    self.sessions[session].1,
                    at_once(self.sessions[session].0.run()),
                );
                let child = at_once(run.child());
                let child = self.add_agent(Run::clone(&child), Some(parent), Some(child));
                let inherited = self.last_commit((Some(parent), Copied));
                self.committed.insert((Some(child), Copied), inherited);
            }
            (1, _) if self.agents[agent].child.take().is_some() => {
                self.agents[agent].is_live = false;
            }
            (2, _) if rng.u8(..3) == 0 => {
                let (run, old) = (
                    at_once(self.sessions[session].0.clear()),
                    self.sessions[session].1,
                );
                for agent in self.agents.iter_mut().filter(|it| it.root == old) {
                    agent.is_live = false;
                }
                self.sessions[session].1 = self.add_agent(run, None, None);
            }
            (3..5, Some(index)) => {
                if self.calls[index].view.is_some() {
                    self.events.insert("a call was cancelled in its body");
                }
                self.remove(index);
            }
            (5..13, Some(index)) => self.calls[index].gate.open.store(true, Relaxed),
            _ => {
                let (kind, mark) = (&KINDS[rng.usize(..KINDS.len())], rng.u8(..));
                let (gate, run) = (Arc::<Gate>::default(), self.agents[agent].run.clone());
                let future = Box::pin(call(kind, self.tool.clone(), run, mark, Arc::clone(&gate)));
                self.calls.push(Call {
                    kind,
                    agent,
                    mark,
                    gate,
                    future,
                    view: None,
                });
            }
        }
    }
}

async fn explore(seed: u64) -> BTreeSet<&'static str> {
    let builder = Sessions::builder().lock_timeout(Duration::MAX);
    let user = builder.idle_ttl(Duration::MAX).build().user("u").unwrap();
    let (mut world, mut rng) = (World::default(), Rng::with_seed(seed));
    for id in ["a", "b"] {
        let session = at_once(user.open(id));
        let root = world.add_agent(at_once(session.run()), None, None);
        world.sessions.push((session, root));
    }
    for _ in 0..120 {
        world.step(&mut rng);
        world.settle().await;
        world.check_last_commits();
    }
    world.events
}

#[tokio::test(start_paused = true)]
async fn overlapping_calls_agree_with_the_model() {
    let mut events = BTreeSet::new();
    for seed in 0..100 {
        println!("seed {seed}");
        // The calls are polled by hand, so none may be told to yield.
        events.extend(tokio::task::coop::unconstrained(explore(seed)).await);
    }
    assert_eq!(events.len(), 4, "the cases reach only {events:?}");
}
