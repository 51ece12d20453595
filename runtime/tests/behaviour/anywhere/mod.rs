//! What holds on every back end.

mod cancellation;
mod children;
mod credentials;
mod fields;
mod generations;
mod hooks;
mod identity;
mod injection;
mod limits;
#[cfg(feature = "memory")]
mod memory;
mod nesting;
mod snapshots;
pub mod turns;
pub mod waiting;
