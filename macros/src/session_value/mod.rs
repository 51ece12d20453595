//! `#[derive(SessionValue)]`.

mod attr;
mod bounds;
mod expand;
mod handles;
mod model;

use proc_macro2::TokenStream;
use syn::DeriveInput;

pub(crate) use handles::refuse_handles;

pub(crate) fn derive(input: &DeriveInput) -> TokenStream {
    let mut errors = Vec::new();
    let item = model::Item::new(input, &mut errors);
    // The impl is emitted even after a mistake, so that no use of the type reports a second one.
    let mut tokens = expand::implementation(&item);
    tokens.extend(errors.iter().map(syn::Error::to_compile_error));
    tokens
}
