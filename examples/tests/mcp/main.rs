//! `session_scoped::mcp` and `workspace-server`, driven by rmcp's client in both protocol eras.

mod connections;
mod conversations;
mod handles;
mod http;
mod passthrough;
mod porting;
mod signatures;
mod start_up;
mod support;
#[cfg(unix)]
mod workspace;
