//! The method that rmcp routes to in place of the user's.

use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Meta, ReturnType};

use super::output::success_type;
use super::tool::{Source, Tool, is_called};
use crate::impls::block::Function;
use crate::syntax::{generated, plain_name};

pub fn expand(function: &Function, tool: &Tool, private: &TokenStream) -> TokenStream {
    let Function { attrs, sig, .. } = function;
    let (name, wrapper) = (&sig.ident, wrapper_name(function));
    let span = generated(name.span());
    let mcp = quote_spanned!(span=> #private::mcp);

    let mut parameters = Vec::new();
    let mut arguments = Vec::from_iter(sig.receiver().map(|_| quote_spanned!(span=> self)));
    for (index, (parameter, source)) in Source::of_each(function).enumerate() {
        arguments.push(match source {
            Source::Run => quote_spanned!(span=> granted.run()),
            Source::Session => quote_spanned!(span=> &granted.session()),
            Source::Request => {
                let (local, ty) = (format_ident!("part{index}", span = span), &parameter.ty);
                parameters.push(quote_spanned!(span=> #local: #ty));
                local.into_token_stream()
            }
        });
    }
    let wait = sig.asyncness.map(|_| quote_spanned!(span=> .await));
    let call = quote_spanned!(span=> Self::#name(#(#arguments),*) #wait);
    let success = match &sig.output {
        ReturnType::Type(_, output) => success_type(output),
        ReturnType::Default => None,
    };
    let reply = if success.is_some() {
        quote_spanned!(generated(tool.output.span())=> #call.map_err(#mcp::Failure::new))
    } else {
        quote_spanned!(span=> ::core::result::Result::Ok(#call))
    };
    let success = success.unwrap_or(&tool.output);

    // `#[tool]` takes the description from these.
    let docs = attrs.iter().filter(|attr| attr.path().is_ident("doc"));
    let (attribute, options) = (tool.attribute.path(), options(function, tool, &mcp));
    let definition = format_ident!("{}_tool_attr", name, span = span);
    let wrapper_definition = format_ident!("{}_tool_attr", wrapper, span = span);
    quote_spanned! {span=>
        #(#docs)*
        #[#attribute(#options)]
        #[allow(deprecated, clippy::all, clippy::pedantic)]
        async fn #wrapper(
            &self,
            claim: #mcp::Claim,
            #(#parameters),*
        ) -> ::core::result::Result<#success, #mcp::Failure> {
            let granted = claim.grant().await.map_err(#mcp::Failure::new)?;
            #reply
        }

        /// The tool's definition, before the server adds its `session` argument.
        #[allow(dead_code)]
        pub fn #definition() -> rmcp::model::Tool {
            Self::#wrapper_definition()
        }
    }
}

/// Takes the place of a tool whose mistake is reported, so that `#[tool]` still has a use.
pub fn stand_in(function: &Function, tool: &Tool) -> TokenStream {
    let (attribute, wrapper) = (tool.attribute.path(), wrapper_name(function));
    quote!(#[#attribute] fn #wrapper() {})
}

fn wrapper_name(function: &Function) -> Ident {
    let name = &function.sig.ident;
    format_ident!("__tool_{}", name, span = generated(name.span()))
}

/// The user's options, with the tool's name spelled out, its schema checked and its `meta` marked.
fn options(function: &Function, tool: &Tool, mcp: &TokenStream) -> TokenStream {
    let mut others = tool.options.clone();
    let mut take = |option: &str| {
        let is_it =
            |meta: &mut Meta| matches!(meta, Meta::NameValue(pair) if pair.path.is_ident(option));
        let meta = others.extract_if(.., is_it).next()?;
        Some(meta.require_name_value().ok()?.value.to_token_stream())
    };
    let span = generated(function.sig.ident.span());
    let name = take("name").unwrap_or_else(|| plain_name(&function.sig.ident).to_token_stream());
    let meta = take("meta").map_or_else(
        || quote_spanned!(span=> ::core::option::Option::None),
        |meta| quote_spanned!(span=> ::core::option::Option::Some(#meta)),
    );
    let schema = take("input_schema").or_else(|| {
        let mut types = Source::of_each(function).map(|(parameter, _)| &parameter.ty);
        let parameters = types.find(|ty| is_called(ty, "Parameters"))?;
        Some(quote_spanned!(span=> #mcp::schema_of::<#parameters>()))
    });
    let schema = schema
        .map(|schema| quote_spanned!(span=> input_schema = #mcp::checked_schema(#name, #schema),));
    quote_spanned!(span=> name = #name, meta = #mcp::mark(#meta), #schema #(#others),*)
}
