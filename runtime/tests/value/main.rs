//! `SessionValue`: which types have it, and its counts against the allocator's.

mod allocator;
mod collections;
mod depth;
mod derive;
mod foreign;
mod hygiene;
#[cfg(feature = "serde_json")]
mod json;
mod sharing;
mod types;
