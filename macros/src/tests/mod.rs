//! Tests that call the macro as a function. Those that compile its output are in `ui-tests/`.

mod expansion;
mod mutation;

use proc_macro2::{Delimiter, TokenStream, TokenTree};
use quote::quote;

use crate::{attribute, impls};

/// Expands an impl as the compiler would, given the expansion of its struct.
fn expand_impl(struct_expansion: &TokenStream, item: &TokenStream) -> Option<TokenStream> {
    let manifest = manifest(struct_expansion.clone())?;
    let forwarded = attribute::expand(&TokenStream::new(), item);
    let Some(TokenTree::Group(arguments)) = forwarded.into_iter().last() else {
        return None;
    };
    let arguments = arguments.stream();
    let input = syn::parse2(quote!(#manifest #arguments)).ok()?;
    Some(impls::expand(input))
}

/// The tokens before `$($input)*` in the call of `expand_impl!`.
fn manifest(tokens: TokenStream) -> Option<TokenStream> {
    let mut in_call = false;
    tokens.into_iter().find_map(|token| match token {
        TokenTree::Ident(name) => {
            in_call = name == "expand_impl";
            None
        }
        TokenTree::Group(group) if in_call => {
            let is_manifest = |token: &TokenTree| token.to_string() != "$";
            Some(group.stream().into_iter().take_while(is_manifest).collect())
        }
        TokenTree::Group(group) if group.delimiter() == Delimiter::Brace => {
            manifest(group.stream())
        }
        _ => None,
    })
}
