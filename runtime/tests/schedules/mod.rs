//! Races in the real runtime, under schedules that shuttle picks. See `docs/verification.md`.
//!
//! These are unit tests of the library, so that shuttle is only a dev-dependency.

mod contention;
mod explore;
mod matrix;
mod reaping;
mod snapshots;
mod tool;
