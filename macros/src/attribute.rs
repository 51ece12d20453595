//! Sends the item under `#[session_scoped]` to the module for its kind.

use proc_macro2::{TokenStream, TokenTree};
use quote::quote;
use syn::DeriveInput;

use crate::impls::{self, Header};
use crate::report::Report;
use crate::{fragments, structs};

pub fn expand(args: &TokenStream, item: &TokenStream) -> TokenStream {
    let item = &fragments::reveal(item);
    if let Ok(header) = syn::parse2::<Header>(item.clone()) {
        return impls::forward(args, &header, item);
    }
    if let Ok(definition) = syn::parse2::<DeriveInput>(item.clone()) {
        return structs::expand(args, definition);
    }
    let mut report = Report::default();
    // A struct or an impl that does not parse has a syntax error, which the compiler reports.
    if let Some(keyword) = keyword(item.clone()).filter(|word| word != "struct" && word != "impl") {
        let fix = if keyword == "fn" {
            "move it to the `impl` block around this method"
        } else {
            "put it on the struct that holds the state, and on that struct's `impl` blocks"
        };
        let problem = "`#[session_scoped]` goes on a struct or an `impl` block";
        report.error(keyword, problem, fix);
    }
    quote!(#report #item)
}

/// The word that says what kind of item this is.
fn keyword(item: TokenStream) -> Option<syn::Ident> {
    const MODIFIERS: [&str; 3] = ["pub", "async", "unsafe"];
    item.into_iter().find_map(|token| match token {
        TokenTree::Ident(word) if !MODIFIERS.iter().any(|modifier| word == modifier) => Some(word),
        _ => None,
    })
}
