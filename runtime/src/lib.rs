//! Per-session state for agent tools and MCP servers.
//!
//! One process serves many conversations, so a tool that keeps state on itself pools it across all of
//! them. With [`#[session_scoped]`](macro@session_scoped), each session behaves as if it had its own
//! copy of the struct, and using that state without a session does not compile.
//!
//! ```
//! use session_scoped::{Error, Run, Sessions, session_scoped};
//!
//! #[session_scoped]
//! #[derive(Default)]
//! struct Tools {
//!     #[session]
//!     todos: Vec<String>,
//! }
//!
//! #[session_scoped]
//! impl Tools {
//!     async fn add(&mut self, run: &Run, text: &str) -> Result<usize, Error> {
//!         self.todos.push(text.into());
//!         Ok(self.todos.len())
//!     }
//! }
//!
//! # #[tokio::main(flavor = "current_thread")]
//! # async fn main() -> Result<(), Error> {
//! let (sessions, tools) = (Sessions::new(), Tools::default());
//! assert_eq!(tools.add(&sessions.run("chat-1").await?, "ship it").await?, 1);
//! assert_eq!(tools.add(&sessions.run("chat-2").await?, "rest").await?, 1);
//! # Ok(()) }
//! ```
//!
//! | To | Start at |
//! |---|---|
//! | Write a tool | [`macro@session_scoped`], [`Run`], [`trait@SessionValue`] |
//! | Host sessions | [`Sessions`], [`User`], [`Session`], and [`Builder`] for the limits |
//! | Run an agent loop | [`Run::turn`] |
//! | Start a sub-agent | [`Run::child`] |
//! | Use a secret | [`Credential`], [`Capability`] |
//! | Put state in a prompt | [`Inject`] |
//! | Do without the macro | [`Scoped`] |
//!
//! # Features
//!
//! All are off by default.
//!
//! | Feature | Adds |
//! |---|---|
//! | `mcp` | The module `mcp`: servers on rmcp |
//! | `valkey` | `Builder::valkey`: sessions in Valkey or Redis |
//! | `tower` | The module `tower`: a credential gate for HTTP clients |
//! | `memory` | `Memory`: a key-value tool whose scope is chosen at run time |
//! | `serde_json`, `uuid`, `chrono`, `indexmap`, `bytes`, `url` | [`trait@SessionValue`] for those crates' types |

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
mod queue;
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
pub use handles::{Child, Run, Session, Sessions, Turn, User};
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

    pub use crate::call::{Plan, Use};
    pub use crate::diagnostics::*;
    pub use crate::field::{
        Declaration, Declares, Field, FieldDef, Options, Persistent, Sizing, field,
    };
    pub use crate::handler::{HeldUntilReturn, call, call_async, call_if_result};
    pub use crate::inject::inject;
    #[cfg(feature = "mcp")]
    pub use crate::mcp::__private as mcp;
    pub use crate::value::{NotAHandle, Opaque, Parts};
    pub use crate::{Error, Inject, Run, Scoped, SessionValue};
}

#[cfg(all(test, shuttle))]
extern crate self as session_scoped;
#[cfg(all(test, shuttle))]
#[path = "../tests/schedules/mod.rs"]
mod schedules;
