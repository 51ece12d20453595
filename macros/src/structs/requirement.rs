//! What options require of a field's type. The traits are in the runtime's `diagnostics` module.

use proc_macro2::{Ident, Span, TokenStream};
use quote::quote;

#[derive(Clone, Copy)]
pub enum Requirement {
    PlainData,
    NoLock,
    NoHandle,
    ThreadSafe,
    InitialValue,
    CopyForChild,
    CopyForUser,
    Json,
    Persist,
}

impl Requirement {
    /// The trait that has its message, and that trait's function.
    pub fn path(self, span: Span) -> (Ident, Ident) {
        let (name, function) = match self {
            Self::PlainData => ("IsPlainData", "options"),
            Self::NoLock => ("HoldsNoLock", "options"),
            Self::NoHandle => ("HoldsNoHandle", "options"),
            Self::ThreadSafe => ("IsThreadSafe", "options"),
            Self::InitialValue => ("HasInitialValue", "initial"),
            Self::CopyForChild => ("CopiesForChild", "copy"),
            Self::CopyForUser => ("CopiesForUser", "copy"),
            Self::Json => ("InjectsAsJson", "inject"),
            Self::Persist => ("Persists", "persist"),
        };
        (Ident::new(name, span), Ident::new(function, span))
    }

    /// The same in public traits, for a generic field: the compiler asks the user to add these.
    pub fn bounds(self, private: &TokenStream) -> TokenStream {
        match self {
            Self::PlainData | Self::NoLock | Self::NoHandle => quote!(#private::SessionValue),
            Self::ThreadSafe => quote!(::core::marker::Send + ::core::marker::Sync + 'static),
            Self::InitialValue => quote!(::core::default::Default),
            Self::CopyForChild | Self::CopyForUser => quote!(::core::clone::Clone),
            Self::Json => quote!(#private::Serialize),
            Self::Persist => quote!(#private::Serialize + #private::DeserializeOwned),
        }
    }
}
