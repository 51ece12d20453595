//! What a field's options require of its type.

use std::marker::PhantomData;

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::__private::{Options, Sizing};
use crate::SessionValue;

/// Defines a trait that means [`SessionValue`], with a message of its own.
macro_rules! session_value_with_message {
    ($(#[$attr:meta])* $name:ident) => {
        $(#[$attr])*
        pub trait $name: Sized {
            /// The options of a field that is measured as a [`SessionValue`].
            fn options(owner: &'static str, name: &'static str) -> Options<Self>;
        }

        #[diagnostic::do_not_recommend]
        impl<T: SessionValue> $name for T {
            fn options(owner: &'static str, name: &'static str) -> Options<Self> {
                Options::new(owner, name, Sizing::value())
            }
        }
    };
}

session_value_with_message! {
    /// For a type whose spelling suggests nothing more.
    #[diagnostic::on_unimplemented(
        message = "`{Self}` is not a `SessionValue`, so its size cannot be counted",
        label = "a scoped field needs plain data of a known size",
        note = "for a type of your own, add `#[derive(SessionValue)]`",
        note = "for a resource or another crate's type, add the option `opaque` or `size = function`",
        note = "for a type from serde_json, uuid, chrono, indexmap, bytes or url, turn on session-scoped's feature of that name"
    )]
    IsPlainData
}

session_value_with_message! {
    /// For a type that spells a lock, a cell or an atomic.
    #[diagnostic::on_unimplemented(
        message = "`{Self}` is not a `SessionValue`: it can change behind a shared reference",
        label = "a scoped field needs no lock, cell or atomic",
        note = "use the plain type: a `&mut self` handler already has the field to itself",
        note = "if a background task must share the value, add the option `opaque`"
    )]
    HoldsNoLock
}

session_value_with_message! {
    /// For a type that spells the name of a handle.
    #[diagnostic::on_unimplemented(
        message = "`{Self}` is not a `SessionValue`",
        label = "session state cannot hold a `Run`, `Session`, `Credential` or `Capability`",
        note = "every handler is given its run; keep a secret with `run.add_credential(..)`, and reach it with `run.capability(name)`",
        note = "if the type only shares such a name, add `#[derive(SessionValue)]` to it, or the option `opaque` to the field"
    )]
    HoldsNoHandle
}

/// A field with `opaque` or `size`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be session state: it is not `Send + Sync + 'static`",
    label = "a session's calls may run on any thread",
    note = "if the type is `Send` but not `Sync`, wrap it in a `Mutex`"
)]
pub trait IsThreadSafe: Sized {
    /// [`Options::new`].
    fn options(owner: &'static str, name: &'static str, sizing: Sizing<Self>) -> Options<Self>;
}

#[diagnostic::do_not_recommend]
impl<T: Send + Sync + 'static> IsThreadSafe for T {
    fn options(owner: &'static str, name: &'static str, sizing: Sizing<Self>) -> Options<Self> {
        Options::new(owner, name, sizing)
    }
}

/// A field with neither `init` nor `init_with`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` has no `Default`, so a new session has nothing to start from",
    label = "this field needs an initial value",
    note = "add the option `init = expression` or `init_with = async_function`, or implement `Default`"
)]
pub trait HasInitialValue {
    /// [`Default::default`].
    fn initial() -> Self;
}

#[diagnostic::do_not_recommend]
impl<T: Default> HasInitialValue for T {
    fn initial() -> Self {
        Self::default()
    }
}

/// Defines a trait that means [`Clone`], with a message of its own.
macro_rules! clone_with_message {
    ($(#[$attr:meta])* $name:ident) => {
        $(#[$attr])*
        pub trait $name {
            /// [`Clone::clone`].
            #[must_use]
            fn copy(&self) -> Self;
        }

        #[diagnostic::do_not_recommend]
        impl<T: Clone> $name for T {
            fn copy(&self) -> Self {
                self.clone()
            }
        }
    };
}

clone_with_message! {
    /// A field with `inherit = copy` and no `copy_with`.
    #[diagnostic::on_unimplemented(
        message = "`inherit = copy` gives each child a clone, but `{Self}` is not `Clone`",
        label = "cannot be cloned",
        note = "implement `Clone`, or add the option `copy_with = function`"
    )]
    CopiesForChild
}

clone_with_message! {
    /// A `#[user]` field with no `copy_with`.
    #[diagnostic::on_unimplemented(
        message = "a `#[user]` field must be `Clone`, and `{Self}` is not",
        label = "cannot be cloned",
        note = "a handler changes a copy, so that a revoked call leaves no trace",
        note = "implement `Clone`, or add the option `copy_with = function`"
    )]
    CopiesForUser
}

/// Tells whether `T` is known to be `Clone`, which is no error either way.
///
/// The inherent `CLONE` applies if it is, and that of [`NotClone`] otherwise.
pub struct Cloning<T>(PhantomData<T>);

impl<T: Clone> Cloning<T> {
    /// [`Clone::clone`].
    pub const CLONE: Option<fn(&T) -> T> = Some(T::clone);
}

/// The fallback of [`Cloning`].
pub trait NotClone<T> {
    /// Nothing: the field is a resource.
    const CLONE: Option<fn(&T) -> T> = None;
}

impl<T> NotClone<T> for Cloning<T> {}

/// A field with a bare `inject`.
#[diagnostic::on_unimplemented(
    message = "`inject` renders the field as JSON, but `{Self}` is not `Serialize`",
    label = "cannot be written as JSON",
    note = "derive `serde::Serialize`, or write `inject = function`, naming a `fn(&T) -> String`"
)]
pub trait InjectsAsJson: Sized {
    /// Adds the option.
    fn inject(options: Options<Self>) -> Options<Self>;
}

#[diagnostic::do_not_recommend]
impl<T: Serialize + Send + Sync + 'static> InjectsAsJson for T {
    fn inject(options: Options<Self>) -> Options<Self> {
        options.inject_json()
    }
}

/// A field of a `persist` struct that is not `local`.
#[diagnostic::on_unimplemented(
    message = "the struct has `persist`, but `{Self}` cannot be written to a store and read back",
    label = "not `Serialize` and `DeserializeOwned`",
    note = "for data, derive `serde::Serialize` and `serde::Deserialize`",
    note = "for a process, a connection or anything else that stays on one replica, add the option `local`"
)]
pub trait Persists: Sized {
    /// Adds the option.
    fn persist(options: Options<Self>, struct_name: &'static str) -> Options<Self>;
}

#[diagnostic::do_not_recommend]
impl<T: Serialize + DeserializeOwned + Send + Sync + 'static> Persists for T {
    fn persist(options: Options<Self>, struct_name: &'static str) -> Options<Self> {
        options.persist(struct_name)
    }
}
