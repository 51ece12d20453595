//! The `workspace-server` binary, as a child process.

mod confinement;
mod files;
mod process;
mod replicas;
mod running;
mod state;
mod text;
