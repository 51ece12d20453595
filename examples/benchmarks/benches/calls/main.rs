//! Calls and life-cycle steps in memory, through the public macro API.

mod expiry;
mod features;
mod scale;
mod stores;
mod versus;

use std::time::Instant;

use session_scoped_benchmarks::{nanos_each, print_header};
use tokio::runtime::{Builder, Runtime};

fn main() {
    print_header();
    versus::by_id();
    versus::in_hand();
    versus::open_write_end();
    scale::small_write();
    scale::draft();
    scale::among_many();
    expiry::tail_latency();
    features::all();
}

fn runtime(threads: u32) -> Runtime {
    let mut builder = if threads == 1 {
        Builder::new_current_thread()
    } else {
        Builder::new_multi_thread()
    };
    builder
        .worker_threads(threads as usize)
        .enable_time()
        .build()
        .unwrap()
}

/// Nanoseconds for each call of `work`. It yields now and then, so background work is counted too.
async fn repeat<T>(count: u32, mut work: impl AsyncFnMut(u32) -> T) -> f64 {
    let start = Instant::now();
    for n in 0..count {
        std::hint::black_box(work(n).await);
        if n % 1024 == 0 {
            tokio::task::yield_now().await;
        }
    }
    nanos_each(start.elapsed(), count)
}
