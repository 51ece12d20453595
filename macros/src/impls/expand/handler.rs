//! Wraps a handler's body in a call that holds its fields.

use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote, quote_spanned};
use syn::{FnArg, Signature, parse_quote};

use super::places::Places;
use super::{braces, rebuild};
use crate::impls::graph::Graph;
use crate::impls::method::Method;
use crate::impls::role::Role;
use crate::impls::signature;
use crate::syntax::{self, generated};

pub fn expand(method: &Method, role: Role, graph: &Graph, owner: &str) -> TokenStream {
    let span = generated(method.name().span());
    let places = Places::new(method, graph);
    let private = &places.private;
    let mut sig = method.function.sig.clone();
    if let Some(borrow) = &method.borrow {
        borrow.share(&mut sig);
    }
    let run = name_run(&mut sig, method);
    let label = format!("{owner}::{}", syntax::plain_name(method.name()));
    let output = signature::nameable_output(&sig);

    let (open, view) = if method.is_mutable() {
        (
            quote_spanned!(span=> write),
            quote_spanned!(span=> place_mut),
        )
    } else {
        (quote_spanned!(span=> read), quote_spanned!(span=> place))
    };
    let (mut fields, mut holds, mut bindings) = (Vec::new(), Vec::new(), Vec::new());
    for (index, place) in places.iter().enumerate() {
        let (hold, scoped) = (format_ident!("__hold{index}", span = span), &place.scoped);
        fields.push(quote_spanned!(span=> #private::field(#scoped)));
        bindings.push(places.bind(
            &place,
            &quote_spanned!(span=> #private::#view(#scoped, #hold)),
        ));
        holds.push(hold);
    }

    // The dead `return` gives the block its type up front, so that `?` and coercions work.
    let typed = quote_spanned!(span=> if false { return #private::placeholder::<#output>(); });
    let statements = places.statements();
    let body = braces(method.function.body.span(), &quote!(#typed #statements));
    let body = quote_spanned!(span=> async move #body);

    let statements = if role == Role::HandlerIfResult {
        quote_spanned! {span=>
            #[allow(unused_imports)]
            use #private::NotAResult as _;
            #private::call_if_result(#run, #label, #private::Output::<#output>::REFUSE, #body).await
        }
    } else {
        quote_spanned! {span=>
            let __refuse = <#output as #private::HandlerResult>::refuse;
            let mut session_lock = #private::Call::#open(#run, #label, [#(#fields),*]);
            let (__driver, [#(#holds),*]) = match session_lock.enter().await {
                ::core::result::Result::Ok(__entered) => __entered,
                ::core::result::Result::Err(__error) => return __refuse(__error),
            };
            #(#bindings)*
            let __output = __driver.drive(#body).await;
            session_lock.finish(__output).await.unwrap_or_else(__refuse)
        }
    };
    rebuild(method, &sig, &statements)
}

/// The run parameter's name. A pattern such as `_` is given one.
fn name_run(sig: &mut Signature, method: &Method) -> Ident {
    if let Some(name) = method.run_parameter().and_then(signature::binding) {
        return name.clone();
    }
    let name = Ident::new("__run", generated(method.name().span()));
    let parameter = method
        .run
        .and_then(|position| sig.inputs.iter_mut().nth(position + 1));
    if let Some(FnArg::Typed(parameter)) = parameter {
        let pattern = &parameter.pat;
        *parameter.pat = match **pattern {
            syn::Pat::Wild(_) => parse_quote!(#name),
            _ => parse_quote!(#name @ #pattern),
        };
    }
    name
}
