//! Gives a helper its fields as extra parameters.
//!
//! They are passed as `dyn Any` and downcast, because the fields' types cannot be named here.

use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};
use syn::{FnArg, Lifetime, ReturnType, parse_quote, parse_quote_spanned};

use super::places::Places;
use super::rebuild;
use crate::impls::graph::Graph;
use crate::impls::method::Method;
use crate::syntax::{self, generated};

/// The name under which handlers call it. The user's name goes to the [`stand_in`].
pub fn inner_name(name: &Ident) -> Ident {
    format_ident!("__helper_{}", name, span = name.span())
}

pub fn expand(method: &Method, graph: &Graph) -> TokenStream {
    let span = generated(method.name().span());
    let places = Places::new(method, graph);
    let private = &places.private;
    let mut sig = method.function.sig.clone();
    sig.ident = inner_name(method.name());

    // The fields share the receiver's lifetime, so that the helper can return a borrow of one.
    let mut lifetime = Lifetime::new("'__fields", span);
    if let Some(mut borrow) = method.borrow.clone() {
        match borrow.lifetime.filter(|named| named.ident != "_") {
            Some(named) => lifetime = named,
            None => sig.generics.params.insert(0, parse_quote!(#lifetime)),
        }
        borrow.lifetime = Some(lifetime.clone());
        borrow.share(&mut sig);
    }
    let mut statements = TokenStream::new();
    for (index, place) in places.iter().enumerate() {
        let (mutability, view) = if place.is_written {
            (Some(quote!(mut)), quote!(lent_mut))
        } else {
            (None, quote!(lent))
        };
        let (lent, scoped) = (format_ident!("__field{index}", span = span), &place.scoped);
        sig.inputs
            .push(parse_quote_spanned!(span=> #lent: &#lifetime #mutability #private::Lent));
        statements.extend(places.bind(&place, &quote!(#private::#view(#scoped, #lent))));
    }
    statements.extend(places.statements());

    let (inner, stand_in) = (rebuild(method, &sig, &statements), stand_in(method, graph));
    quote! {
        #[allow(
            mismatched_lifetime_syntaxes,
            single_use_lifetimes,
            clippy::elidable_lifetime_names,
            clippy::needless_lifetimes,
            clippy::too_many_arguments,
            clippy::used_underscore_items
        )]
        #inner
        #stand_in
    }
}

/// A method with the helper's own name and a bound that never holds.
/// Any call that was not rewritten lands here, and gets that bound's message.
fn stand_in(method: &Method, graph: &Graph) -> TokenStream {
    let mut sig = method.function.sig.clone();
    if let Some(borrow) = &method.borrow {
        borrow.share(&mut sig);
    }
    for input in &mut sig.inputs {
        if let FnArg::Typed(parameter) = input {
            *parameter.pat = parse_quote!(_);
        }
    }
    if syntax::any_ident(&sig.output, &|word| word == "impl") {
        sig.output = ReturnType::Default;
    }
    // A bound with no parameter in it would be checked here, and not at the call.
    let span = method.name().span();
    let private = &syntax::private(&graph.manifest.krate, span);
    let bound =
        parse_quote_spanned!(span=> for<'__any> &'__any Self: #private::CalledByItsOwnBlock);
    sig.generics.make_where_clause().predicates.push(bound);
    let body = super::braces(span, &quote!(#private::placeholder()));
    // If nothing calls the helper, the compiler says so of this method.
    let used = graph.is_called(method).then(|| quote!(#[allow(dead_code)]));
    quote! {
        #used
        #[allow(clippy::all, clippy::pedantic)]
        #sig #body
    }
}
