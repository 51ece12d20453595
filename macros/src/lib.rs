//! The macros of `session-scoped`. Depend on that crate instead.

mod args;
mod attribute;
mod cfg;
mod fragments;
mod impls;
mod manifest;
mod mcp;
mod options;
mod report;
mod session_value;
mod structs;
mod syntax;
#[cfg(test)]
mod tests;

use proc_macro::TokenStream;

/// Gives each session its own copy of a struct's marked fields.
///
/// Put it on the struct, above its derives, and on each `impl` block that has handlers, above any
/// other attribute macro.
///
/// # On a struct
///
/// | Field attribute | Meaning |
/// |---|---|
/// | `#[session]` | One value for each session. |
/// | `#[user]` | One value for each user, across that user's sessions. |
/// | `#[shared]` | An ordinary field whose lock, cell or atomic is meant to serve all sessions. |
///
/// `#[session(..)]` and `#[user(..)]` take these options. `T` is the field's type.
///
/// | Option | Meaning |
/// |---|---|
/// | `init = expr` | The initial value, in place of `Default::default()`. |
/// | `init_with = path` | The same from an `async fn(&Run) -> Result<T, E>`. Bare, the struct literal supplies it. |
/// | `inherit = isolate \| copy \| share` | What a child session starts with. Session fields only. |
/// | `copy_with = path` | `fn(&T) -> T`, in place of `Clone`. |
/// | `on_drop = path` | `fn(T, Dropped)` or its `async` form, run once for each value. |
/// | `inject`, `inject = path` | Part of the prompt context: as JSON, or by `fn(&T) -> String`. |
/// | `max_bytes = expr` | The field's own size cap. |
/// | `trim = path` | `fn(&mut T)`, to slim a value that has passed its cap. |
/// | `opaque`, `size = path` | For a type that is not a `SessionValue`: count its inline size, or ask `fn(&T) -> usize`. |
/// | `local` | In a `persist` struct, keep this field out of the store. |
///
/// The attribute itself takes `persist = "name"`, the struct's name in a shared store, and
/// `crate = path`, for a renamed or re-exported `session_scoped`.
///
/// # On an impl
///
/// A handler is an `async fn` that takes `&self` or `&mut self` and a `&Run`, and returns a
/// `Result` whose error is `From<session_scoped::Error>`. In its body, `self.field` is the value
/// of the run's session. Callers always need only `&self`.
///
/// A `&self` handler gets the last commit of plain data, and waits for nobody. A `&mut self` handler
/// holds the session's fields that it names until it returns. It holds `#[user]` and `share` fields
/// only if it writes one; where the macro cannot tell, it asks for `#[reads(field)]` or
/// `#[writes(field)]` on the method.
///
/// A private method marked `#[helper]` takes no run, and uses the fields of the handler that calls
/// it. Other methods are left as they are.
#[proc_macro_attribute]
pub fn session_scoped(args: TokenStream, item: TokenStream) -> TokenStream {
    attribute::expand(&args.into(), &item.into()).into()
}

/// The second stage of `#[session_scoped]` on an impl. Only generated code calls it.
#[doc(hidden)]
#[proc_macro]
pub fn expand_impl(input: TokenStream) -> TokenStream {
    impls::expand(syn::parse_macro_input!(input)).into()
}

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
pub fn derive_session_value(input: TokenStream) -> TokenStream {
    session_value::derive(&syn::parse_macro_input!(input)).into()
}
