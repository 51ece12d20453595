//! Runs one scenario under many schedules.

use std::future::pending;
use std::time::Duration;

use shuttle::scheduler::{PctScheduler, RandomScheduler, Schedule, Scheduler, Task, TaskId};
use shuttle::{Config, Runner};

use super::tool::Journal;
use crate::sync::{self, preempt, time};
use crate::{Builder, Sessions};

pub const EVICT_AFTER: Duration = Duration::from_secs(50);
pub const IDLE_TTL: Duration = Duration::from_secs(100);
/// How much time may pass with every task blocked. Far too little for a timeout to end a wait.
const PATIENCE: Duration = Duration::from_secs(5);

const SEED: u64 = 0x5e55_1095;
const DEFAULT_SCHEDULES: usize = 300;

pub fn builder() -> Builder {
    Sessions::builder()
        .idle_ttl(IDLE_TTL)
        .evict_after(EVICT_AFTER)
        .lock_timeout(Duration::MAX)
        .hook_timeout(Duration::MAX)
}

/// Returns once every other task is blocked.
pub async fn settle() {
    _ = sync::timeout(Duration::from_micros(1), pending::<()>()).await;
}

/// Shuts down, and checks that every value has gone and every hook has run.
pub async fn finish(sessions: &Sessions) {
    sessions.shutdown().await;
    let stats = sessions.stats();
    let left = (stats.sessions, stats.users, stats.values, stats.bytes);
    assert_eq!((left, stats.failed_hooks), ((0, 0, 0, 0), 0), "{stats:?}");
}

/// Starts `task` on a thread of its own.
pub fn start<R: Send + 'static>(
    task: impl Future<Output = R> + Send + 'static,
) -> impl Future<Output = R> {
    let task = shuttle::future::spawn(task);
    async { task.await.expect("nothing aborts it") }
}

/// A third of the schedules switch at random. The rest run by priority and preempt once or twice,
/// which finds the races that need one thread to stand still for long.
pub fn explore<F: Future<Output = ()> + Send + 'static>(
    scenario: impl Fn() -> F + Copy + Send + Sync + 'static,
) {
    let count = std::env::var("SCHEDULES").map_or(DEFAULT_SCHEDULES, |count| {
        count.parse().expect("SCHEDULES is a number")
    });
    let each = count.div_ceil(3);
    let schedulers: [Box<dyn Scheduler>; 3] = [
        Box::new(RandomScheduler::new_from_seed(SEED, each)),
        Box::new(PctScheduler::new_from_seed(SEED, 2, each)),
        Box::new(PctScheduler::new_from_seed(SEED, 3, each)),
    ];
    for scheduler in schedulers {
        let mut config = Config::new();
        config.silence_warnings = true;
        Runner::new(MainLast(scheduler), config).run(move || keep_time(scenario()));
    }
}

/// The main thread. Like tokio's paused clock, it skips to the next timer when nothing can run.
fn keep_time(scenario: impl Future<Output = ()> + Send + 'static) {
    time::restart();
    Journal::restart();
    sync::spawn(scenario);
    let mut patience = PATIENCE;
    preempt();
    while sync::unfinished_tasks() != 0 {
        let wait = time::until_next_timer().filter(|wait| *wait <= patience);
        let wait = wait.expect("a task hangs");
        patience -= wait;
        time::advance(wait);
        preempt();
    }
    Journal::check_nothing_is_left();
}

/// Runs the main thread only when no other can run.
struct MainLast(Box<dyn Scheduler>);

impl Scheduler for MainLast {
    fn new_execution(&mut self) -> Option<Schedule> {
        self.0.new_execution()
    }

    fn next_task(
        &mut self,
        runnable: &[&Task],
        current: Option<TaskId>,
        is_yielding: bool,
    ) -> Option<TaskId> {
        let main = TaskId::from(0);
        match runnable {
            [only] => Some(only.id()),
            [first, others @ ..] if first.id() == main => {
                self.0.next_task(others, current, is_yielding)
            }
            _ => unreachable!("the main thread never blocks, and is listed first"),
        }
    }

    fn next_u64(&mut self) -> u64 {
        self.0.next_u64()
    }
}
