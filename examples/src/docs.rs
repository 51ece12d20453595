//! Compiles and runs the Rust snippets of the manual.

#[doc = include_str!("../../README.md")]
mod readme {}

#[doc = include_str!("../../docs/guide.md")]
mod guide {}

#[doc = include_str!("../../docs/agent-loop.md")]
mod agent_loop {}

#[doc = include_str!("../../docs/values.md")]
mod values {}

#[doc = include_str!("../../docs/credentials.md")]
mod credentials {}

#[cfg(feature = "rig")]
#[doc = include_str!("../../docs/rig.md")]
mod rig {}

#[doc = include_str!("../../docs/mcp.md")]
mod mcp {}

#[doc = include_str!("../../docs/valkey.md")]
mod valkey {}

#[doc = include_str!("../../docs/attributes.md")]
mod attributes {}

#[doc = include_str!("../../docs/expansion.md")]
mod expansion {}

#[doc = include_str!("../../docs/errors/field-types.md")]
mod errors_field_types {}

#[doc = include_str!("../../docs/errors/helpers.md")]
mod errors_helpers {}

#[doc = include_str!("../../docs/errors/missing-run.md")]
mod errors_missing_run {}

#[doc = include_str!("../../docs/errors/options.md")]
mod errors_options {}

#[doc = include_str!("../../docs/errors/reads-and-writes.md")]
mod errors_reads_and_writes {}

#[doc = include_str!("../../docs/errors/reentrancy.md")]
mod errors_reentrancy {}

#[doc = include_str!("../../docs/errors/shared-state.md")]
mod errors_shared_state {}

#[doc = include_str!("../../docs/errors/signatures.md")]
mod errors_signatures {}

#[doc = include_str!("../../docs/errors/writes-and-borrows.md")]
mod errors_writes_and_borrows {}
