//! The common paths, beside the peers.

use std::hint::black_box;
use std::sync::Arc;
use std::time::Instant;

use session_scoped_benchmarks::Target::{self, AtLeast};
use session_scoped_benchmarks::{ids, is_selected, medians, nanos_each, print_row};
use tokio::sync::Mutex;

use crate::stores::{Dash, Moka, Ours, Quick, Store, bump_cell};
use crate::{repeat, runtime};

/// Wall time for each call, when `threads` tasks call random sessions.
fn random_calls<S: Store>(sessions: u32, threads: u32) -> impl FnMut() -> f64 {
    const CALLS: u32 = 2_000_000;
    let (runtime, shared) = (runtime(threads), Arc::new((S::new(), ids(sessions))));
    move || {
        let start = Instant::now();
        let mut tasks = tokio::task::JoinSet::new();
        for seed in 0..threads {
            let shared = Arc::clone(&shared);
            let calls = async move {
                let ((store, ids), mut random) = (&*shared, fastrand::Rng::with_seed(seed.into()));
                for n in 0..CALLS / threads {
                    black_box(store.bump(&ids[random.usize(..ids.len())]).await);
                    if n % 1024 == 0 {
                        tokio::task::yield_now().await;
                    }
                }
            };
            tasks.spawn_on(calls, runtime.handle());
        }
        runtime.block_on(tasks.join_all());
        nanos_each(start.elapsed(), CALLS)
    }
}

fn print_peers(work: &str, [ours, moka, dash, quick]: [f64; 4], dash_target: Target) {
    print_row(work, "ns", ours, "`moka`", moka, AtLeast(2.0));
    print_row(work, "ns", ours, "`DashMap`", dash, dash_target);
    print_row(work, "ns", ours, "`quick_cache`", quick, Target::None);
}

pub fn by_id() {
    for (sessions, threads) in [(1000, 1), (1000, 2), (100_000, 1), (100_000, 2)] {
        let work = format!(
            "Call by id, {sessions} sessions, {threads} thread{}",
            if threads == 1 { "" } else { "s" }
        );
        if is_selected(&work) {
            let figures = medians([
                &mut random_calls::<Ours>(sessions, threads),
                &mut random_calls::<Moka>(sessions, threads),
                &mut random_calls::<Dash>(sessions, threads),
                &mut random_calls::<Quick>(sessions, threads),
            ]);
            print_peers(&work, figures, AtLeast(1.0));
        }
    }
}

pub fn in_hand() {
    const WORK: &str = "Call with the run in hand";
    const CALLS: u32 = 5_000_000;
    if !is_selected(WORK) {
        return;
    }
    let (runtime, Ours(sessions, counter), cell) = (runtime(1), Ours::new(), Mutex::new(0));
    let run = runtime.block_on(sessions.run("a")).unwrap();
    let [ours, mutex] = medians([
        &mut || {
            runtime.block_on(repeat(CALLS, async |_| {
                counter.bump(black_box(&run)).await.unwrap()
            }))
        },
        &mut || runtime.block_on(repeat(CALLS, async |_| bump_cell(black_box(&cell)).await)),
    ]);
    print_row(
        WORK,
        "ns",
        ours,
        "`tokio::sync::Mutex`",
        mutex,
        AtLeast(1.2),
    );
}

pub fn open_write_end() {
    const WORK: &str = "Open, write, end";
    const SESSIONS: u32 = 100_000;

    fn short_lives<S: Store>() -> impl FnMut() -> f64 {
        let (runtime, store, ids) = (runtime(1), S::new(), ids(SESSIONS + 1000));
        runtime.block_on(repeat(1000, async |n| {
            store.bump(&ids[(SESSIONS + n) as usize]).await
        }));
        move || {
            runtime.block_on(repeat(SESSIONS, async |n| {
                store.open_bump_end(&ids[n as usize]).await
            }))
        }
    }

    if is_selected(WORK) {
        let figures = medians([
            &mut short_lives::<Ours>(),
            &mut short_lives::<Moka>(),
            &mut short_lives::<Dash>(),
            &mut short_lives::<Quick>(),
        ]);
        print_peers(WORK, figures, Target::None);
    }
}
