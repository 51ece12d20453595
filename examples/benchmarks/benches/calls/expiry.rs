//! What callers feel while many sessions expire at once.

use std::sync::Arc;
use std::time::{Duration, Instant};

use session_scoped_benchmarks::Target::AtLeast;
use session_scoped_benchmarks::{ids, is_selected, medians, print_row};

use crate::runtime;
use crate::stores::{Moka, Ours, Store};

const TTL: Duration = Duration::from_secs(1);
/// Calls are due at a fixed rate and timed from when they were due, so a stall counts for every call
/// that it delays.
const INTERVAL: Duration = Duration::from_micros(10);

/// The 99.9th percentile, in microseconds, of calls to 1,000 sessions while 100,000 others expire.
fn p999<S: Store>() -> f64 {
    let (store, ids) = (Arc::new(S::with_ttl(TTL, 200_000)), ids(101_000));
    let calls = async move {
        let (active, abandoned) = ids.split_at(1000);
        let expiry_starts = Instant::now() + TTL;
        for id in abandoned {
            store.bump(id).await;
        }
        // moka's timer wheel takes up to a second more.
        let (mut due, end) = (
            Instant::now(),
            Instant::now() + TTL + Duration::from_millis(1200),
        );
        let mut latencies = Vec::with_capacity(300_000);
        for id in active.iter().cycle() {
            due += INTERVAL;
            if due > end {
                break;
            }
            while Instant::now() < due {
                tokio::task::yield_now().await;
            }
            store.bump(id).await;
            if due >= expiry_starts {
                latencies.push(due.elapsed());
            }
        }
        latencies.sort_unstable();
        latencies[latencies.len() * 999 / 1000]
    };
    runtime(1).block_on(calls).as_secs_f64() * 1e6
}

pub fn tail_latency() {
    const WORK: &str = "p99.9 of calls while 100,000 sessions expire";
    if is_selected(WORK) {
        let [ours, moka] = medians([&mut p999::<Ours>, &mut p999::<Moka>]);
        print_row(WORK, "µs", ours, "`moka`", moka, AtLeast(1.0));
    }
}
