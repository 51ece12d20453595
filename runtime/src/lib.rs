//! Per-session state for agent tools and MCP servers.

mod value;

pub use value::{Meter, SessionValue};
