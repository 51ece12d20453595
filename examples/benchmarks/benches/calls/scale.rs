//! Costs that must not grow with the size of a value or the number of sessions.

use session_scoped::{Error, Run, Session, session_scoped};
use session_scoped_benchmarks::Target::{self, AtLeast};
use session_scoped_benchmarks::{ids, is_selected, medians, print_row};

use crate::stores::{Ours, Store};
use crate::{repeat, runtime};

#[session_scoped]
#[derive(Default)]
struct Lines {
    #[session]
    lines: Vec<String>,
}

#[session_scoped]
impl Lines {
    async fn push_and_pop(&mut self, run: &Run) -> Result<(), Error> {
        self.lines.push(String::new());
        std::hint::black_box(&mut self.lines).pop();
        Ok(())
    }

    async fn swap_and_await(&mut self, run: &Run) -> Result<(), Error> {
        self.lines.swap(0, 1);
        std::future::ready(Ok(())).await
    }
}

/// Times `count` calls of `write` on a list of that many `elements`.
fn writes(
    elements: u32,
    count: u32,
    write: impl AsyncFn(&Lines, &Run) -> Result<(), Error>,
) -> impl FnMut() -> f64 {
    let (runtime, Ours(sessions, _), tool) = (runtime(1), Ours::new(), Lines::default());
    let run = runtime.block_on(sessions.run("a")).unwrap();
    runtime
        .block_on(tool.lines.write(&run, |lines| *lines = ids(elements)))
        .unwrap();
    move || runtime.block_on(repeat(count, async |_| write(&tool, &run).await.unwrap()))
}

pub fn small_write() {
    const WORK: &str = "Small write to 100,000 elements";
    let in_place = |elements| {
        writes(elements, 2_000_000, async |it, run| {
            it.push_and_pop(run).await
        })
    };
    if is_selected(WORK) {
        let [large, small] = medians([&mut in_place(100_000), &mut in_place(10)]);
        print_row(WORK, "ns", large, "10 elements", small, AtLeast(0.5));
    }
}

pub fn draft() {
    for (size, elements, count) in [("10", 10, 500_000), ("100,000", 100_000, 50)] {
        let work = format!("Write on a draft of {size} elements");
        if is_selected(&work) {
            let (runtime, lines) = (runtime(1), ids(elements));
            let [ours, clone] = medians([
                &mut writes(elements, count, async |it, run| {
                    it.swap_and_await(run).await
                }),
                &mut || runtime.block_on(repeat(count, async |_| lines.clone())),
            ]);
            print_row(&work, "ns", ours, "a clone alone", clone, Target::None);
        }
    }
}

/// A registry of `count` sessions, each with a value.
struct Crowd {
    runtime: tokio::runtime::Runtime,
    store: Ours,
    sessions: Vec<Session>,
}

impl Crowd {
    fn new(count: u32) -> Self {
        let runtime = runtime(1);
        let store = Ours::with_ttl(std::time::Duration::from_hours(24), 2_000_000);
        let mut sessions = Vec::new();
        for id in ids(count) {
            runtime.block_on(store.bump(&id));
            sessions.push(runtime.block_on(store.0.open(id)).unwrap());
        }
        fastrand::Rng::with_seed(1).shuffle(&mut sessions);
        Self {
            runtime,
            store,
            sessions,
        }
    }

    /// Does `step` to the first `spread` sessions in turn.
    fn time(&self, spread: usize, step: impl AsyncFn(&Ours, &Session) + Copy) -> f64 {
        let mut sessions = self.sessions.iter().take(spread).cycle();
        self.runtime.block_on(repeat(300_000, async |_| {
            step(&self.store, sessions.next().unwrap()).await;
        }))
    }
}

pub fn among_many() {
    if !is_selected("among 1,000,000") {
        return;
    }
    let (many, few) = (Crowd::new(1_000_000), Crowd::new(1000));
    let revoke = async |store: &Ours, session: &Session| {
        store
            .1
            .bump(&session.revoke().await.unwrap())
            .await
            .unwrap();
    };
    let child = async |_: &Ours, session: &Session| {
        drop(session.run().await.unwrap().child().await.unwrap());
    };
    // The same 1,000 sessions show the algorithm. Spread over all, each step also misses the cache.
    for (spread, which, target) in [
        (1000, "", AtLeast(0.5)),
        (usize::MAX, ", cold", Target::None),
    ] {
        let [ours, small] = medians([&mut || many.time(spread, revoke), &mut || {
            few.time(spread, revoke)
        }]);
        print_row(
            &format!("Revoke and write, among 1,000,000{which}"),
            "ns",
            ours,
            "among 1,000",
            small,
            target,
        );
        let [ours, small] = medians([&mut || many.time(spread, child), &mut || {
            few.time(spread, child)
        }]);
        print_row(
            &format!("Make and drop a child, among 1,000,000{which}"),
            "ns",
            ours,
            "among 1,000",
            small,
            target,
        );
    }
}
