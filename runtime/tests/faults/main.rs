//! What happens when user code, a caller or a runtime misbehaves.

mod hooks;
mod interruption;
mod nesting;
mod panics;
mod runtimes;
mod support;
mod zombies;
