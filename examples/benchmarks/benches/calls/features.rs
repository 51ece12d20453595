//! The other features at a small and a large size. No peer has them, so they stand alone.

use std::sync::Arc;
use std::time::Instant;

use session_scoped::{
    Credential, Dropped, Error, Inject, Memory, Run, Scope, Sessions, session_scoped,
};
use session_scoped_benchmarks::{ids, is_selected, medians, nanos_each};

use crate::{repeat, runtime};

#[session_scoped]
#[derive(Default)]
struct Tool {
    #[session]
    first: Vec<String>,
    #[session]
    second: u64,
    #[session(inherit = share)]
    third: u64,
    #[session(inherit = copy, inject)]
    todos: Vec<String>,
    #[user]
    history: Vec<String>,
    #[session(on_drop = sync_hook)]
    with_sync_hook: Vec<String>,
    #[session(on_drop = async_hook)]
    with_async_hook: Vec<String>,
}

fn sync_hook(_: Vec<String>, _: Dropped) {}

async fn async_hook(_: Vec<String>, _: Dropped) {}

#[session_scoped]
impl Tool {
    async fn three_fields(&mut self, run: &Run) -> Result<(), Error> {
        self.first.swap(0, 1);
        self.second += 1;
        self.third += 1;
        Ok(())
    }

    async fn read_user(&self, run: &Run) -> Result<usize, Error> {
        Ok(self.history.len())
    }

    async fn write_user(&mut self, run: &Run) -> Result<(), Error> {
        self.history.swap(0, 1);
        Ok(())
    }

    async fn contend(&mut self, run: &Run) -> Result<(), Error> {
        tokio::task::yield_now().await;
        self.second += 1;
        Ok(())
    }
}

struct Setup {
    sessions: Sessions,
    tool: Arc<Tool>,
    memory: Memory,
    run: Run,
}

impl Setup {
    async fn new(size: u32) -> Result<Self, Error> {
        let (sessions, tool, memory) = (
            Sessions::new(),
            Arc::new(Tool::default()),
            Memory::default(),
        );
        let run = sessions
            .user("u")?
            .open("a")
            .await?
            .rotate(Credential::new("mail", "secret"))
            .await?;
        tool.first.write(&run, |it| *it = ids(size)).await?;
        tool.todos.write(&run, |it| *it = ids(size)).await?;
        tool.history.write(&run, |it| *it = ids(size)).await?;
        for key in ids(size) {
            memory.set(Some(&run), Scope::User, &key, 1).await?;
        }
        Ok(Self {
            sessions,
            tool,
            memory,
            run,
        })
    }
}

/// `count` is for the small size, and is scaled down for the large one if the work `grows` with it.
fn row<T>(
    work: &str,
    count: u32,
    grows: bool,
    step: impl AsyncFn(&Setup) -> Result<T, Error> + Copy,
) {
    if !is_selected(work) {
        return;
    }
    let time = |size, count| {
        let runtime = runtime(1);
        let setup = runtime.block_on(Setup::new(size)).unwrap();
        move || runtime.block_on(repeat(count, async |_| step(&setup).await.unwrap()))
    };
    let large_count = if grows { count / 1000 } else { count };
    let [small, large] = medians([&mut time(10, count), &mut time(10_000, large_count)]);
    println!("| {work} | {small:.0} ns | {large:.0} ns |");
}

pub fn all() {
    println!("\n| Work | 10 elements | 10,000 elements |\n|---|--:|--:|");
    row("Write three fields", 500_000, false, async |it| {
        it.tool.three_fields(&it.run).await
    });
    row(
        "Read a `#[user]` field, by user and id",
        500_000,
        false,
        async |it| {
            it.tool
                .read_user(&it.sessions.user("u")?.run("a").await?)
                .await
        },
    );
    row("Write a `#[user]` field", 100_000, true, async |it| {
        it.tool.write_user(&it.run).await
    });
    row("Child with a `copy` field", 100_000, true, async |it| {
        it.run.child().await
    });
    row("`inject`", 100_000, true, async |it| {
        it.tool.inject(Some(&it.run)).await
    });
    row("`turn`", 500_000, false, async |it| it.run.turn().await);
    row("`Memory::get`", 500_000, false, async |it| {
        it.memory.get(Some(&it.run), Scope::User, "key", 0).await
    });
    row("`Memory::set`", 500_000, false, async |it| {
        it.memory.set(Some(&it.run), Scope::User, "key", 0).await
    });
    row("`capability` and `call`", 500_000, false, async |it| {
        it.run
            .capability("mail")?
            .call(async |credential| Ok(credential.expose().len()))
            .await
    });
    row(
        "First use and `reset`, async hook",
        20_000,
        false,
        async |it| {
            it.tool.with_async_hook.read(&it.run, |_| ()).await?;
            it.tool.with_async_hook.reset(&it.run).await
        },
    );
    row(
        "First use and `reset`, sync hook",
        5000,
        false,
        async |it| {
            it.tool.with_sync_hook.read(&it.run, |_| ()).await?;
            it.tool.with_sync_hook.reset(&it.run).await
        },
    );
    contended();
}

/// Tasks that yield while they hold one value, so that every call waits its turn.
fn contended() {
    const CALLS: u32 = 100_000;

    fn time<F>(tasks: u32, calls: impl Fn(u32) -> F) -> f64
    where
        F: Future<Output = ()> + Send + 'static,
    {
        let (runtime, start) = (runtime(2), Instant::now());
        let _entered = runtime.enter();
        let tasks: tokio::task::JoinSet<()> = (0..tasks).map(|_| calls(CALLS / tasks)).collect();
        runtime.block_on(tasks.join_all());
        nanos_each(start.elapsed(), CALLS)
    }

    if !is_selected("Contended") {
        return;
    }
    session_scoped_benchmarks::print_header();
    for tasks in [2, 200] {
        let setup = runtime(1).block_on(Setup::new(2)).unwrap();
        let mutex = Arc::new(tokio::sync::Mutex::new(0_u64));
        let handlers = |calls| {
            let (tool, run) = (Arc::clone(&setup.tool), setup.run.clone());
            async move {
                for _ in 0..calls {
                    tool.contend(&run).await.unwrap();
                }
            }
        };
        let by_hand = |calls| {
            let mutex = Arc::clone(&mutex);
            async move {
                for _ in 0..calls {
                    let mut count = mutex.lock().await;
                    tokio::task::yield_now().await;
                    *count += 1;
                }
            }
        };
        let [ours, theirs] = medians([&mut || time(tasks, handlers), &mut || time(tasks, by_hand)]);
        let (work, target) = (
            format!("Contended call, {tasks} tasks"),
            session_scoped_benchmarks::Target::None,
        );
        session_scoped_benchmarks::print_row(
            &work,
            "ns",
            ours,
            "`tokio::sync::Mutex`",
            theirs,
            target,
        );
    }
}
