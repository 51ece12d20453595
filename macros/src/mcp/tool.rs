//! What a `#[tool]` method's attribute and parameters say.

use proc_macro2::TokenStream;
use quote::quote;
use syn::punctuated::Punctuated;
use syn::{Attribute, FnArg, Meta, PatType, ReturnType, Token, Type, parse_quote};

use super::{is_named, set_body};
use crate::impls::block::Function;
use crate::impls::signature;
use crate::report::Report;
use crate::syntax::{self, bare_type, type_name};

/// A tool that needs a session.
pub struct Tool {
    pub attribute: Attribute,
    pub options: Vec<Meta>,
    /// The return type as the user wrote it.
    pub output: Type,
}

/// Where a parameter's value comes from.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Source {
    Run,
    Session,
    /// One of rmcp's extractors.
    Request,
}

impl Source {
    pub fn of_each(function: &Function) -> impl Iterator<Item = (&PatType, Self)> {
        signature::parameters(&function.sig).map(|parameter| (parameter, Self::of(parameter)))
    }

    fn of(parameter: &PatType) -> Self {
        match bare_type(&parameter.ty) {
            _ if signature::is_run(parameter) => Self::Run,
            Type::Reference(ty) if ty.mutability.is_none() && is_called(&ty.elem, "Session") => {
                Self::Session
            }
            _ => Self::Request,
        }
    }
}

impl Tool {
    /// Takes `#[tool]` off `function`, if it needs a session.
    pub fn take(
        function: &mut Function,
        private: &TokenStream,
        report: &mut Report,
    ) -> Option<Self> {
        let position = function.attrs.iter().position(|a| is_named(a, "tool"))?;
        mend_runs(function, private, report);
        if Source::of_each(function).all(|(_, source)| source == Source::Request) {
            return None;
        }
        let attribute = function.attrs.remove(position);
        let options = match attribute.meta {
            Meta::Path(_) => None,
            _ => report.ok(attribute.parse_args_with(Punctuated::<_, Token![,]>::parse_terminated)),
        };
        Some(Self {
            attribute,
            options: options.into_iter().flatten().collect(),
            output: match &function.sig.output {
                ReturnType::Default => parse_quote!(()),
                ReturnType::Type(_, ty) => Type::clone(ty),
            },
        })
    }
}

pub fn is_called(ty: &Type, name: &str) -> bool {
    type_name(ty).is_some_and(|actual| actual == name)
}

/// Reports a `Run`, `&mut Run` or `Option<&Run>`, and goes on as if it were a `&Run`.
fn mend_runs(function: &mut Function, private: &TokenStream, report: &mut Report) {
    let mut bindings = TokenStream::new();
    for input in &mut function.sig.inputs {
        let FnArg::Typed(parameter) = input else {
            continue;
        };
        let is_wrong = match bare_type(&parameter.ty) {
            Type::Reference(ty) => ty.mutability.is_some() && is_called(&ty.elem, "Run"),
            ty if is_called(ty, "Option") => syntax::any_ident(ty, &|name| name == "Run"),
            ty => is_called(ty, "Run"),
        };
        if is_wrong {
            report.error(
                &parameter.ty,
                "a tool must take its run as `&Run`: without a session, it is not called",
                "change this type to `&Run`",
            );
            bindings.extend(quote!(#[allow(unused)] let #parameter = #private::placeholder();));
            *parameter = parse_quote!(_: &#private::Run);
        }
    }
    if !bindings.is_empty() {
        let statements = function.body.stream();
        set_body(function, quote!(#bindings #statements));
    }
}
