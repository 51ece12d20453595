//! A tool's return type, which need not be a `Result`.

use proc_macro2::TokenStream;
use quote::quote_spanned;
use syn::spanned::Spanned;
use syn::{GenericArgument, PathArguments, Type, parse_quote_spanned};

use super::set_body;
use super::tool::{Source, Tool, is_called};
use crate::impls::block::Function;
use crate::impls::signature;
use crate::syntax::{bare_type, generated};

/// `T`, if `ty` is spelled `Result<T, ..>`. That is also how `#[tool]` tells.
pub fn success_type(ty: &Type) -> Option<&Type> {
    let Type::Path(path) = bare_type(ty) else {
        return None;
    };
    let PathArguments::AngleBracketed(arguments) = &path.path.segments.last()?.arguments else {
        return None;
    };
    match arguments.args.first()? {
        GenericArgument::Type(success) if is_called(ty, "Result") => Some(success),
        _ => None,
    }
}

/// Makes a handler that returns `T` return `Result<T, Error>`, since any call can be refused.
pub fn make_refusable(function: &mut Function, tool: &Tool, private: &TokenStream) {
    let is_handler = function.sig.asyncness.is_some()
        && function.sig.receiver().is_some()
        && Source::of_each(function).any(|(_, source)| source == Source::Run);
    if !is_handler || success_type(&tool.output).is_some() {
        return;
    }
    let span = generated(function.sig.ident.span());
    let (output, nameable) = (&tool.output, signature::nameable_output(&function.sig));
    let statements = function.body.stream();
    // The dead `return` gives the block its type up front, so that coercions work.
    let typed = quote_spanned! {generated(output.span())=>
        let () = if false { return #private::placeholder::<#nameable>(); };
    };
    let body = quote_spanned!(function.body.span()=> { #typed #statements });
    set_body(
        function,
        quote_spanned!(span=> ::core::result::Result::Ok(async move #body.await)),
    );
    function.sig.output =
        parse_quote_spanned!(span=> -> ::core::result::Result<#output, #private::Error>);
    function.attrs.push(parse_quote_spanned!(span=>
        #[allow(clippy::missing_errors_doc, clippy::unit_arg)]
    ));
}
