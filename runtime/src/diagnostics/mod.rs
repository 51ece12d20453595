//! What generated code uses so that a mistake gets one clear compile error.
//!
//! Each requirement is a trait of its own with a blanket impl, so that it has its own message.

mod field;
mod handler;
mod helper;
mod placeholder;

pub use serde::Serialize;
pub use serde::de::DeserializeOwned;

pub use self::field::{
    Cloning, CopiesForChild, CopiesForUser, HasInitialValue, HoldsNoHandle, HoldsNoLock,
    InjectsAsJson, IsPlainData, IsThreadSafe, NotClone, Persists,
};
pub use self::handler::{HandlerResult, NotAResult, Output};
pub use self::helper::{CalledByItsOwnBlock, Lent, lent, lent_mut};
pub use self::placeholder::{placeholder, placeholder_mut, placeholder_value};
