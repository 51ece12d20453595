//! Compiles and runs the Rust snippets of the manual.

#[doc = include_str!("../../docs/credentials.md")]
mod credentials {}

#[cfg(feature = "rig")]
#[doc = include_str!("../../docs/rig.md")]
mod rig {}

#[doc = include_str!("../../docs/mcp.md")]
mod mcp {}
