//! Streamable HTTP, with a user for each request.

mod builder;
mod owners;
mod service;

pub use builder::HttpBuilder;
pub(super) use owners::Visit;
pub use service::HttpService;
