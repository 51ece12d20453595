//! Lets a handler return the runtime's future, where an `async fn` would await it.
//!
//! Callers see no difference, and the compiler checks one coroutine in place of two, which halves
//! the time that a handler takes to check.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::{Attribute, FnArg, Pat, ReturnType, Signature, Type};

use crate::impls::graph::Graph;
use crate::impls::method::Method;
use crate::impls::signature;
use crate::syntax::{self, generated};

/// Whether nothing else depends on the method being an `async fn`, as a trait or a macro might.
pub fn applies(method: &Method, graph: &Graph) -> bool {
    let function = &method.function;
    let mut parameters = signature::parameters(&function.sig);
    graph.header.trait_.is_none()
        && graph
            .header
            .attrs
            .iter()
            .chain(&function.attrs)
            .all(is_inert)
        && parameters
            .all(|parameter| parameter.attrs.is_empty() && signature::binding(parameter).is_some())
}

fn is_inert(attr: &Attribute) -> bool {
    const INERT: [&str; 7] = [
        "allow",
        "deny",
        "deprecated",
        "doc",
        "forbid",
        "inline",
        "warn",
    ];
    INERT.iter().any(|name| attr.path().is_ident(name))
}

/// Changes `sig` to return `impl Future`. The statements it gives move each parameter into that
/// future, as `async fn` does, so that an unused one is not dropped early.
pub fn desugar(sig: &mut Signature) -> TokenStream {
    let span = generated(sig.ident.span());
    sig.asyncness = None;
    if let ReturnType::Type(_, ty) = &mut sig.output {
        let close = syntax::closing_angle(ty);
        // With this crate's edition, `impl` captures every lifetime, whatever the user's edition.
        **ty =
            Type::Verbatim(quote_spanned!(span=> impl ::core::future::Future<Output = #ty #close));
    }
    let mut moves = TokenStream::new();
    for input in &mut sig.inputs {
        if let FnArg::Typed(parameter) = input
            && !matches!(syntax::bare_type(&parameter.ty), Type::Reference(_))
            && let Pat::Ident(pattern) = &mut *parameter.pat
        {
            let (inner, name) = (quote!(#pattern), &pattern.ident);
            moves.extend(quote_spanned!(span=> let #inner = #name;));
            pattern.mutability = None;
        }
    }
    moves
}
