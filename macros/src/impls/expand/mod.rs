//! Generates each method according to its role.

mod broken;
mod handler;
mod helper;
mod places;

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::Signature;

use super::graph::Graph;
use super::method::Method;
use super::role::Role;

/// `owner` is the struct's name, for the runtime's messages.
pub fn method(method: &Method, role: Role, graph: &Graph, owner: &str) -> TokenStream {
    match role {
        Role::Handler | Role::HandlerIfResult => handler::expand(method, role, graph, owner),
        Role::Helper => helper::expand(method, graph),
        Role::Broken => broken::expand(method, graph),
        Role::Plain => method.function.to_token_stream(),
    }
}

/// `method` with another signature and other statements, in the user's own braces.
fn rebuild(method: &Method, sig: &Signature, statements: &TokenStream) -> TokenStream {
    let (attrs, vis) = (&method.function.attrs, &method.function.vis);
    let body = braces(method.function.body.span(), statements);
    // These would ask the user to simplify `*self_todos`, which they wrote as `self.todos`.
    quote! {
        #[allow(clippy::borrow_deref_ref, clippy::explicit_auto_deref)]
        #(#attrs)* #vis #sig #body
    }
}

fn braces(span: Span, statements: &TokenStream) -> TokenStream {
    quote_spanned!(span=> { #statements })
}
