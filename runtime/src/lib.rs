//! Per-session state for agent tools and MCP servers.
