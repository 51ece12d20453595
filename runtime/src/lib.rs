//! Per-session state for agent tools and MCP servers.

mod value;

pub use session_scoped_macros::SessionValue;
pub use value::{Meter, SessionValue};

#[doc(hidden)]
pub mod __private {
    pub use crate::value::{NotAHandle, Opaque};
}
