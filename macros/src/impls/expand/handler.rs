//! Wraps a handler's body in a call that holds its fields.

use proc_macro2::{Ident, TokenStream};
use quote::{quote, quote_spanned};
use syn::{FnArg, Pat, Signature, parse_quote};

use super::places::Places;
use super::{rebuild, unawaited};
use crate::impls::graph::Graph;
use crate::impls::method::Method;
use crate::impls::role::Role;
use crate::impls::signature;
use crate::syntax::{self, generated};

pub fn expand(method: &Method, role: Role, graph: &Graph) -> TokenStream {
    let span = generated(method.name().span());
    let places = Places::new(method, graph);
    let private = &places.private;
    let mut sig = method.function.sig.clone();
    if let Some(borrow) = &method.borrow {
        borrow.share(&mut sig);
    }
    let run = name_run(&mut sig, method);
    let label = format!("{}::{}", graph.owner, syntax::plain_name(method.name()));
    let output = signature::nameable_output(&sig);

    let receiver = if method.is_mutable() {
        quote!(mutable)
    } else {
        quote!(shared)
    };
    let (mut fields, mut holds, mut bindings) = (Vec::new(), Vec::new(), Vec::new());
    for place in places.iter() {
        let (hold, scoped) = (&place.local, &place.scoped);
        let (access, view) = if place.is_written {
            (quote!(write), quote!(get_mut))
        } else {
            (quote!(read), quote!(get))
        };
        fields.push(quote_spanned!(span=> #private::Use::#access(#private::field(#scoped))));
        bindings.push(places.bind(&place, &quote_spanned!(span=> #hold.#view(#scoped))));
        holds.push(place.local);
    }
    let (parameters, wait) = if unawaited::applies(method, graph) {
        (unawaited::desugar(&mut sig), None)
    } else {
        (TokenStream::new(), Some(quote_spanned!(span=> .await)))
    };

    // The dead `return` gives the closure its type up front, so that `?` and coercions work.
    let statements = places.statements();
    let typed = quote_spanned!(span=> if false { return #private::placeholder::<#output>(); });
    // The compiler names a closure's variables only if the closure is the user's.
    let (argument, unpack) = places.closure_argument(&holds);
    // If the guess that it cannot suspend is wrong, a plain closure does not compile.
    let body_span = method.function.body.span();
    let (call, asyncness) = if method.may_suspend || role == Role::HandlerIfResult {
        (quote!(call_async), Some(quote_spanned!(body_span=> async)))
    } else {
        (quote!(call), None)
    };
    let body = quote_spanned! {body_span=>
        #asyncness move |#argument| { #typed #unpack #parameters #(#bindings)* #statements }
    };
    let plan = quote_spanned!(span=> move || #private::Plan::#receiver(#label, [#(#fields),*]));
    let statements = if role == Role::HandlerIfResult {
        quote_spanned! {span=>
            #[allow(unused_imports)]
            use #private::NotAResult as _;
            #private::call_if_result(#run, #plan, #private::Output::<#output>::REFUSE, #body) #wait
        }
    } else {
        quote_spanned!(span=> #private::#call(#run, #plan, <#output as #private::HandlerResult>::refuse, #body) #wait)
    };
    let (lints, handler) = (lints(method), rebuild(method, &sig, &statements));
    quote!(#lints #handler)
}

/// Allows what is true only of the generated code, or what a handler's signature requires.
fn lints(method: &Method) -> TokenStream {
    let mut names = signature::parameters(&method.function.sig).filter_map(signature::binding);
    let underscored = names
        .any(|name| name.to_string().starts_with('_'))
        .then(|| {
            quote!(
                clippy::used_underscore_binding,
                clippy::no_effect_underscore_binding
            )
        });
    quote!(#[allow(clippy::unused_self, #underscored)])
}

/// The run parameter's name. A pattern such as `_` is given one.
fn name_run(sig: &mut Signature, method: &Method) -> Ident {
    if let Some(name) = method.run_parameter().and_then(signature::binding) {
        return name.clone();
    }
    let name = Ident::new("__run", generated(method.name().span()));
    let position = method.run.map(|position| position + 1);
    if let Some(FnArg::Typed(parameter)) = position.and_then(|at| sig.inputs.iter_mut().nth(at)) {
        *parameter.pat = match &*parameter.pat {
            Pat::Wild(_) => parse_quote!(#name),
            pattern => parse_quote!(#name @ #pattern),
        };
    }
    name
}
