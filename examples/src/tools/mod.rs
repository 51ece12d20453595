//! Three tools of the kind that an agent is given. Each is one value that serves every session.

pub mod editor;
pub mod fetcher;
pub mod shell;
