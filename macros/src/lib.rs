//! The macros of `session-scoped`. Depend on that crate instead.

mod session_value;

/// Derives `SessionValue` for a struct or enum whose fields are plain data.
///
/// | Attribute | On | Meaning |
/// |---|---|---|
/// | `#[session_value(opaque)]` | a field | Its type is not a `SessionValue`. Count no heap memory for it. |
/// | `#[session_value(size = path)]` | a field | The same, but `path`, a `fn(&T) -> usize`, gives its heap bytes. |
/// | `#[session_value(crate = path)]` | the type | Where `session_scoped` is, if it is renamed or re-exported. |
///
/// A type parameter must be a `SessionValue` if a field without these attributes uses it.
#[proc_macro_derive(SessionValue, attributes(session_value))]
pub fn derive_session_value(input: proc_macro::TokenStream) -> proc_macro::TokenStream {
    session_value::derive(&syn::parse_macro_input!(input)).into()
}
