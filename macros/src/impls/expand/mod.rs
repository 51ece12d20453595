//! Generates each method according to its role.

mod broken;
mod handler;
mod helper;
mod places;
mod unawaited;

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::Signature;

use super::graph::Graph;
use super::method::Method;
use super::role::Role;

pub fn method(method: &Method, role: Role, graph: &Graph) -> TokenStream {
    match role {
        Role::Handler | Role::HandlerIfResult => handler::expand(method, role, graph),
        Role::Helper => helper::expand(method, graph),
        Role::Broken => broken::expand(method, graph),
        Role::Plain => method.function.to_token_stream(),
    }
}

/// `method` with another signature and other statements, in the user's own braces.
fn rebuild(method: &Method, sig: &Signature, statements: &TokenStream) -> TokenStream {
    let (attrs, vis) = (&method.function.attrs, &method.function.vis);
    let body = braces(method.function.body.span(), statements);
    // These lints would be about `*self_todos` and the statements before the user's own.
    quote! {
        #[allow(clippy::borrow_deref_ref, clippy::explicit_auto_deref, clippy::items_after_statements)]
        #(#attrs)* #vis #sig #body
    }
}

fn braces(span: Span, statements: &TokenStream) -> TokenStream {
    quote_spanned!(span=> { #statements })
}
