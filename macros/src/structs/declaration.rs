//! Turns one field's options into calls on the runtime's `Options`.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Expr, Generics, Ident, Type, WherePredicate, parse_quote};

use super::field::ScopedField;
use super::requirement::Requirement;
use super::{Owner, spelling};
use crate::manifest::Kind;
use crate::session_value::refuse_handles;
use crate::syntax::{self};

/// Builds the body of one field's `options()`, and notes the bounds that it needs.
pub(super) struct Declaration<'a> {
    field: &'a ScopedField,
    owner: &'a Owner<'a>,
    private: TokenStream,
    is_generic: bool,
    /// Empty unless the type is generic. A concrete type is checked in the body, once.
    pub bounds: Vec<WherePredicate>,
}

impl<'a> Declaration<'a> {
    pub fn new(field: &'a ScopedField, owner: &'a Owner) -> Self {
        let ty = &field.ty;
        let is_generic = mentions_parameter(ty, &owner.item.generics);
        Self {
            field,
            owner,
            private: syntax::private(owner.krate, ty.span()),
            is_generic,
            bounds: Vec::new(),
        }
    }

    pub fn options(&mut self) -> TokenStream {
        let field = self.field;
        let ty = &field.ty;
        let struct_name = syntax::plain_name(&self.owner.item.ident);
        let name = syntax::plain_name(&field.name);
        let start = self.start(&quote!(#struct_name, #name));
        let steps = [
            self.cloning(),
            self.init(),
            self.scope(),
            self.max_bytes(),
            self.trim(),
            self.hook(),
        ];
        let mut options = quote!(#start #(#steps)*);
        options = self.inject(options);
        options = self.storage(options);
        let checks = field
            .foreign_sizing()
            .map(|_| refuse_handles(self.owner.krate, ty));
        quote!(#checks #options)
    }

    /// Names a function of one of the runtime's requirement traits, each with its own message.
    fn require(&mut self, requirement: Requirement) -> TokenStream {
        let (ty, private) = (&self.field.ty, &self.private);
        if self.is_generic {
            let bounds = requirement.bounds(private);
            self.bounds.push(parse_quote!(#ty: #bounds));
        }
        let (name, function) = requirement.path(ty.span());
        quote!(<#ty as #private::#name>::#function)
    }

    /// The options with only the field's names and its way of being measured.
    fn start(&mut self, names: &TokenStream) -> TokenStream {
        let ty = &self.field.ty;
        if self.field.foreign_sizing().is_some() {
            let new = self.require(Requirement::ThreadSafe);
            let size = self.callback("size", &quote!(&), &quote!(::core::primitive::usize));
            let private = &self.private;
            let sizing = size.map_or_else(|| quote!(opaque()), |size| quote!(with(#size)));
            return quote!(#new(#names, #private::Sizing::#sizing));
        }
        // All three mean `SessionValue`. The spelling only picks the most useful message.
        let new = self.require(if spelling::names_handle(ty) {
            Requirement::NoHandle
        } else if spelling::mutable_state(ty).is_some() {
            Requirement::NoLock
        } else {
            Requirement::PlainData
        });
        quote!(#new(#names))
    }

    fn cloning(&self) -> Option<TokenStream> {
        let (ty, private) = (&self.field.ty, &self.private);
        (!self.field.is_declared_resource()).then(|| {
            quote!(.clone_with({
                #[allow(unused_imports)]
                use #private::NotClone as _;
                #private::Cloning::<#ty>::CLONE
            }))
        })
    }

    fn init(&mut self) -> Option<TokenStream> {
        let (settings, ty) = (&self.field.settings, &self.field.ty);
        if let Some(init_with) = settings.get("init_with") {
            // With no function here, the struct literal supplies one.
            let function = init_with.value.as_ref()?;
            return Some(quote!(.init_with(#function)));
        }
        let init = match settings.value("init") {
            Some(value) => quote!(|| -> #ty { #value }),
            None => self.require(Requirement::InitialValue),
        };
        Some(quote!(.init(#init)))
    }

    fn scope(&mut self) -> Option<TokenStream> {
        let (step, requirement) = match self.field.kind {
            Kind::Isolate | Kind::Refused => return None,
            Kind::Share => return Some(quote!(.share())),
            Kind::Copy => (quote!(copy), Requirement::CopyForChild),
            Kind::User => (quote!(user), Requirement::CopyForUser),
        };
        let ty = &self.field.ty;
        let copy = self.callback("copy_with", &quote!(&), &quote!(#ty));
        let copy = copy.unwrap_or_else(|| self.require(requirement));
        Some(quote!(.#step(#copy)))
    }

    fn inject(&mut self, options: TokenStream) -> TokenStream {
        if let Some(render) = self.callback("inject", &quote!(&), &quote!(::std::string::String)) {
            return quote!(#options.inject_with(#render));
        }
        if self.field.settings.get("inject").is_none() {
            return options;
        }
        let inject = self.require(Requirement::Json);
        quote!(#inject(#options))
    }

    fn storage(&mut self, options: TokenStream) -> TokenStream {
        let Some(name) = self.owner.persist else {
            return options;
        };
        if self.field.settings.get("local").is_some() {
            return quote!(#options.local());
        }
        let persist = self.require(Requirement::Persist);
        quote!(#persist(#options, #name))
    }

    fn max_bytes(&self) -> Option<TokenStream> {
        let limit = self.field.settings.value("max_bytes")?;
        Some(quote!(.max_bytes({ let limit: ::core::primitive::usize = #limit; limit })))
    }

    fn trim(&self) -> Option<TokenStream> {
        let trim = self.callback("trim", &quote!(&mut), &quote!(()))?;
        Some(quote!(.trim(#trim)))
    }

    fn hook(&self) -> Option<TokenStream> {
        let hook = self.field.settings.value("on_drop")?;
        Some(quote!(.on_drop(#hook)))
    }

    /// The function that `option` names, as a `fn(&T) -> output` or `fn(&mut T) -> output`.
    fn callback(
        &self,
        option: &str,
        borrow: &TokenStream,
        output: &TokenStream,
    ) -> Option<TokenStream> {
        let (function, ty) = (self.field.settings.value(option)?, &self.field.ty);
        if let Expr::Closure(_) = syntax::bare_expr(function) {
            return Some(
                quote!({ let function: fn(#borrow #ty) -> #output = #function; function }),
            );
        }
        // A call, so that `fn(&[T])` serves a `Vec<T>` and `fn(&str)` a `String`.
        let value = Ident::new("__value", function.span());
        let call = quote_spanned!(function.span()=> #function(#value));
        Some(quote!(|#value| #call))
    }
}

fn mentions_parameter(ty: &Type, generics: &Generics) -> bool {
    let types = generics.type_params().map(|param| &param.ident);
    let consts = generics.const_params().map(|param| &param.ident);
    let parameters: Vec<_> = types.chain(consts).collect();
    !parameters.is_empty() && syntax::any_ident(ty, &|ident| parameters.contains(&ident))
}
