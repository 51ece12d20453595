//! The macros of `session-scoped`. Depend on that crate instead.
