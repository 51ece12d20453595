//! Runnable examples of `session-scoped`.
