//! MCP servers on [`rmcp`] that keep state for each conversation.
//!
//! Put `#[session_scoped]` above `#[tool_router]`, give a tool a `&Run`, and serve the tools through
//! a [`Server`]. It adds a `session` argument to those tools, and the tools `session_start` and
//! `session_end`.
//!
//! ```
//! use rmcp::{tool, tool_router};
//! use session_scoped::{Run, Sessions, mcp, session_scoped};
//!
//! #[session_scoped]
//! #[derive(Default)]
//! struct Counter {
//!     #[session]
//!     count: u64,
//! }
//!
//! #[session_scoped]
//! #[tool_router(server_handler)]
//! impl Counter {
//!     /// Adds one to this conversation's count.
//!     #[tool]
//!     async fn increment(&mut self, run: &Run) -> String {
//!         self.count += 1;
//!         self.count.to_string()
//!     }
//! }
//!
//! # async fn serve() -> Result<(), Box<dyn std::error::Error>> {
//! let server = mcp::Server::new(Counter::default(), Sessions::new());
//! server.serve(rmcp::transport::stdio()).await?.waiting().await?;
//! # Ok(()) }
//! # fn main() {}
//! ```

mod caller;
mod claim;
mod connection;
mod conversation;
mod definitions;
mod handler;
mod http;
mod life_cycle;
mod refusal;
mod schema;
mod server;

pub use self::http::{HttpBuilder, HttpService};
pub use self::server::Server;

/// The argument that carries a minted handle.
const ARGUMENT: &str = "session";

/// What the code generated for a tool calls.
#[doc(hidden)]
pub mod __private {
    pub use super::claim::{Claim, Granted};
    pub use super::refusal::Failure;
    pub use super::schema::{checked_schema, mark, schema_of};
}
