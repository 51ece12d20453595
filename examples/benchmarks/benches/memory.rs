//! Bytes and allocations. A binary of its own, since counting them slows the allocator down.

#[path = "calls/stores.rs"]
#[expect(dead_code, reason = "the timed benchmarks use the rest")]
mod stores;

use session_scoped_benchmarks::{Target, ids, is_selected, print_header, print_row};
use stores::{Dash, Moka, Ours, Quick, Store};

/// The bytes asked of the allocator for each session, its id included.
fn bytes_each<S: Store>(sessions: u32, settle: impl AsyncFn(&S) + Copy) -> f64 {
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_time()
        .build()
        .unwrap();
    let (ids, mut kept) = (ids(sessions), None);
    let counted = allocation_counter::measure(|| {
        let store = kept.insert(S::new());
        runtime.block_on(async {
            for id in &ids {
                store.bump(id).await;
            }
            settle(store).await;
        });
    });
    f64::from(i32::try_from(counted.bytes_current).unwrap()) / f64::from(sessions)
}

fn main() {
    if !is_selected("Memory for an idle session") {
        return;
    }
    print_header();
    for sessions in [1000, 100_000] {
        let work = format!("Memory for an idle session, of {sessions}");
        let ours = bytes_each(sessions, async |ours: &Ours| ours.0.sweep().await);
        let moka = bytes_each(sessions, async |moka: &Moka| moka.run_pending_tasks().await);
        print_row(&work, "B", ours, "`moka`", moka, Target::AtLeast(1.0));
        print_row(
            &work,
            "B",
            ours,
            "`DashMap`",
            bytes_each(sessions, async |_: &Dash| ()),
            Target::None,
        );
        print_row(
            &work,
            "B",
            ours,
            "`quick_cache`",
            bytes_each(sessions, async |_: &Quick| ()),
            Target::None,
        );
    }
}
