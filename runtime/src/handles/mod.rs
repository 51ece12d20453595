//! What hosts and tools hold.

mod child;
mod run;
mod session;
mod sessions;
mod space;
mod turn;
mod user;

pub use child::Child;
pub use run::Run;
pub use session::Session;
pub use sessions::Sessions;
#[cfg(feature = "mcp")]
pub(crate) use space::Space;
pub use turn::Turn;
pub use user::User;
