//! What needs paused time, or holds only for a registry in memory.

mod bytes;
mod eviction;
mod expiry;
mod look_ups;
mod measuring;
mod ownership;
mod plain;
mod queueing;
mod snapshots;
mod types;

#[tokio::test]
async fn parallel_appends_lose_nothing_on_one_thread() -> crate::support::Outcome {
    crate::anywhere::waiting::parallel_appends_lose_nothing(&session_scoped::Sessions::new()).await
}
