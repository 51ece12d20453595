//! Expands a method whose mistake is reported, so that it and its callers still type-check.

use proc_macro2::TokenStream;
use quote::quote;

use super::places::Places;
use crate::impls::block::Function;
use crate::impls::graph::Graph;
use crate::impls::method::Method;
use crate::impls::signature;

pub fn expand(method: &Method, graph: &Graph) -> TokenStream {
    let mut places = Places::new(method, graph);
    places.forgiving = true;
    let private = &places.private;
    let Function {
        attrs,
        vis,
        sig,
        body,
    } = &method.function;
    let mut sig = sig.clone();
    if let Some(borrow) = &method.borrow {
        borrow.share(&mut sig);
    }
    let statements = if signature::is_boxed_by_async_trait(&sig) {
        quote!(#private::placeholder())
    } else {
        let bindings = places.iter().map(|place| {
            let scoped = &place.scoped;
            places.bind(&place, &quote!(#private::placeholder_value(#scoped)))
        });
        bindings.chain([places.statements()]).collect()
    };
    let body = super::braces(body.span(), &statements);
    quote!(#[allow(unused)] #(#attrs)* #vis #sig #body)
}
