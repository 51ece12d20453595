//! The compile errors of the `mcp` feature. A crate of its own, so that the others are checked without it.
