//! Runnable examples of `session-scoped`.

#[cfg(doctest)]
mod docs;
#[cfg(feature = "rig")]
pub mod rig_agent;
pub mod tools;
