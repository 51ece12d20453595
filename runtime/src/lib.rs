//! Per-session state for agent tools and MCP servers.

mod builder;
mod call;
mod cleanup;
mod credential;
mod diagnostics;
mod error;
mod field;
mod handler;
mod handles;
mod id;
mod inject;
mod key;
mod limits;
#[cfg(feature = "mcp")]
pub mod mcp;
#[cfg(feature = "memory")]
mod memory;
mod registry;
mod slot;
mod stats;
mod sync;
#[cfg(feature = "tower")]
pub mod tower;
#[cfg(feature = "valkey")]
mod valkey;
mod value;

pub use builder::Builder;
pub use cleanup::{DropReason, Dropped};
pub use credential::{Capability, Credential};
pub use error::{Error, ErrorKind};
pub use field::{Declaration, DropHook, InitWith, Persistent, Plain, Scoped};
pub use handles::{Child, Run, Session, Sessions, User};
pub use id::{IdRule, IntoId};
pub use inject::Inject;
pub use key::Key;
#[cfg(feature = "memory")]
pub use memory::{Memory, Recall, Refusal, Resolution, Scope};
pub use session_scoped_macros::{SessionValue, session_scoped};
pub use stats::Stats;
pub use value::{Meter, SessionValue};

/// What generated code calls. It changes without notice, which is why the two crates are pinned to
/// each other.
#[doc(hidden)]
pub mod __private {
    pub use session_scoped_macros::expand_impl;

    pub use crate::diagnostics::*;
    pub use crate::field::{
        Declaration, Declares, Field, FieldDef, Options, Persistent, Sizing, field,
    };
    pub use crate::handler::{Handler, HeldUntilReturn};
    pub use crate::inject::inject;
    #[cfg(feature = "mcp")]
    pub use crate::mcp::__private as mcp;
    pub use crate::value::{NotAHandle, Opaque};
    pub use crate::{Error, Inject, Run, Scoped, SessionValue};
}

#[cfg(all(test, shuttle))]
extern crate self as session_scoped;
#[cfg(all(test, shuttle))]
#[path = "../tests/schedules/mod.rs"]
mod schedules;
