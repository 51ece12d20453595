//! What holds on every back end. These tests use real time, as a store does.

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
pub mod waiting;
