//! Mixed load on two threads, with every value checked at every use.
//!
//! `cargo run --release --bin soak -- --seconds 10`. It exits non-zero on any violation.

mod audit;
mod load;
mod plain;
mod tool;

use std::process::ExitCode;
use std::sync::Arc;
use std::time::{Duration, Instant};

use clap::{Parser, value_parser};
use cpu_time::ProcessTime;
use session_scoped::Error;
use tokio::task::JoinSet;

use crate::audit::AUDIT;
use crate::load::Load;

const WORKERS: u64 = 8;
const TICK: Duration = Duration::from_millis(50);
const TICKS_PER_PROGRESS_LINE: usize = 100;

/// Loads a registry on two threads, and checks every value at every use.
#[derive(Clone, Copy, Parser)]
struct Settings {
    /// Stop after this long [default: 10, or no limit with --operations]
    #[arg(long, value_parser = value_parser!(u64).range(1..))]
    seconds: Option<u64>,
    /// Stop after this many operations
    #[arg(long, value_parser = value_parser!(u64).range(1..))]
    operations: Option<u64>,
    /// The registry's limit, which the load keeps it at
    #[arg(long, default_value_t = 100_000, value_parser = value_parser!(u32).range(100..1 << 30))]
    sessions: u32,
}

impl Settings {
    fn goes_on(self, start: Instant) -> bool {
        let seconds = self.seconds.or(self.operations.is_none().then_some(10));
        seconds.is_none_or(|limit| start.elapsed().as_secs() < limit)
            && (self.operations).is_none_or(|limit| AUDIT.operations.get() < limit)
    }
}

#[tokio::main(worker_threads = 2)]
async fn main() -> Result<ExitCode, Error> {
    let settings = Settings::parse();
    let load = Arc::new(Load::new(settings.sessions));
    let mut memory = Vec::new();

    let cpu = ProcessTime::now();
    load.fill().await?;
    let (filling, cpu) = (cpu.elapsed(), ProcessTime::now());
    run(&load, settings, &mut memory).await;
    let (running, cpu) = (cpu.elapsed(), ProcessTime::now());
    let evictions = load.evictions();
    let under_load = memory.len();
    let mut shutdown = tokio::spawn(async move { load.shut_down().await });
    while tokio::time::timeout(TICK, &mut shutdown).await.is_err() {
        memory.push(resident_mib());
    }
    let ending = cpu.elapsed();

    let operations = AUDIT.operations.get();
    let quarters = [1, 2, 3, 4].map(|it| memory[(under_load - 1) * it / 4]);
    let peak = |samples: &[usize]| samples.iter().copied().max().unwrap_or_default();
    println!("operations: {operations}");
    println!("stale calls: {}", AUDIT.stale_calls.get());
    println!("evictions: {evictions}");
    println!("hooks: {}", AUDIT.hooks.get());
    println!("hooks for expiry: {}", AUDIT.expiry_hooks.get());
    println!("CPU time to fill, run, shut down: {filling:.1?}, {running:.1?}, {ending:.1?}");
    println!(
        "CPU ns per operation: {}",
        running.as_nanos() / u128::from(operations.max(1))
    );
    println!("resident MiB after each quarter: {quarters:?}");
    println!("peak MiB under load: {}", peak(&memory[..under_load]));
    println!("peak MiB with shutdown: {}", peak(&memory));
    let violations = AUDIT.violations();
    for (name, count) in violations {
        println!("{name}: {count}");
    }
    let is_clean = violations.iter().all(|(_, count)| *count == 0);
    Ok(if is_clean {
        ExitCode::SUCCESS
    } else {
        ExitCode::FAILURE
    })
}

/// Runs the workers to the end, and samples resident memory meanwhile.
async fn run(load: &Arc<Load>, settings: Settings, memory: &mut Vec<usize>) {
    let start = Instant::now();
    let goes_on = move || settings.goes_on(start);
    let workers = (0..WORKERS).map(|seed| Arc::clone(load).work(seed, goes_on));
    let mut finished = std::pin::pin!(workers.collect::<JoinSet<_>>().join_all());
    memory.push(resident_mib());
    while tokio::time::timeout(TICK, &mut finished).await.is_err() {
        let resident = resident_mib();
        memory.push(resident);
        if memory.len().is_multiple_of(TICKS_PER_PROGRESS_LINE) {
            let (time, operations) = (start.elapsed(), AUDIT.operations.get());
            let sessions = load.sessions();
            eprintln!(
                "{time:>5.0?} {operations:>11} operations, {sessions} sessions, {resident} MiB"
            );
        }
    }
}

fn resident_mib() -> usize {
    let usage = memory_stats::memory_stats().expect("this platform reports memory use");
    usage.physical_mem >> 20
}
