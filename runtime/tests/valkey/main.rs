//! The shared store, on real servers that these tests start on loopback.
//!
//! They need `valkey-server` or `redis-server` on the `PATH`, so they are ignored unless asked for:
//! `cargo test -p session-scoped --features memory,valkey --test valkey -- --include-ignored`

/// Declares each test twice: for a single server, and for a cluster of three.
macro_rules! on_any_back_end {
    ($(async fn $name:ident() $(-> $output:ty)? $body:block)*) => {$(
        async fn $name() $(-> $output)? $body

        mod $name {
            #[allow(unused_imports, reason = "only some tests return a result")]
            use crate::support::Outcome;

            #[tokio::test(flavor = "multi_thread", worker_threads = 2)]
            #[ignore = "needs valkey-server or redis-server"]
            async fn single() $(-> $output)? {
                crate::STORE.scope(crate::server::Store::single(&[]).into(), super::$name()).await
            }

            #[tokio::test(flavor = "multi_thread", worker_threads = 2)]
            #[ignore = "needs valkey-server or redis-server"]
            async fn cluster() $(-> $output)? {
                crate::STORE.scope(crate::server::Store::shared_cluster(), super::$name()).await
            }
        }
    )*};
}

/// The server's clock cannot be paused.
macro_rules! on_any_clock {
    ($($test:tt)*) => { on_any_back_end!($($test)*); };
}

#[path = "../behaviour/anywhere/mod.rs"]
mod anywhere;
mod dump;
mod failures;
mod format;
mod hooks;
mod pressure;
mod proxy;
mod random;
mod recovery;
mod replicas;
mod server;
mod slow_calls;
#[path = "../behaviour/support.rs"]
mod support;

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use session_scoped::{Builder, Sessions};

tokio::task_local! {
    static STORE: Arc<server::Store>;
}

/// Replicas of one application that no other test shares.
async fn replicas<const N: usize>(builder: Builder) -> [Sessions; N] {
    static APPLICATIONS: AtomicU32 = AtomicU32::new(0);
    let builder = builder.store_prefix(format!("test-{}", APPLICATIONS.fetch_add(1, Relaxed)));
    let mut replicas = Vec::new();
    for _ in 0..N {
        replicas.push(
            builder
                .clone()
                .valkey(STORE.with(|store| store.url()))
                .await
                .unwrap(),
        );
    }
    replicas.try_into().unwrap()
}

async fn build(builder: Builder) -> Sessions {
    let [sessions] = replicas(builder).await;
    sessions
}
