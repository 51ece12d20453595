//! Generates each scoped field's type, and the impl that gives the runtime its options.

use proc_macro2::{Literal, TokenStream};
use quote::{quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Expr, Generics, Type, WherePredicate, parse_quote};

use super::field::ScopedField;
use super::{Owner, spelling};
use crate::manifest::Kind;
use crate::session_value::refuse_handles;
use crate::syntax::{self, generated};

/// `Scoped<T, Field<Struct, N>>`. It avoids `Self`, which some derives do not understand.
pub(super) fn field_type(field: &ScopedField, owner: &Owner) -> Type {
    let span = generated(field.ty.span());
    let private = syntax::private(owner.krate, span);
    let (name, ty, position) = (&owner.item.ident, &field.ty, position(field));
    let (_, generics, _) = owner.item.generics.split_for_impl();
    Type::Verbatim(quote_spanned! {span=>
        #private::Scoped<#ty, #private::Field<#name #generics, #position>>
    })
}

/// `Declares` for each field, and `Inject`.
pub(super) fn impls(fields: &[ScopedField], owner: &Owner) -> TokenStream {
    let private = syntax::private(owner.krate, owner.item.ident.span());
    let mut tokens = TokenStream::new();
    let mut inject_bounds = Vec::new();
    let mut injected = Vec::new();
    for field in fields {
        let mut declaration = Declaration::new(field, owner);
        let body = if field.valid {
            declaration.options()
        } else {
            quote!(#private::placeholder())
        };
        let (name, ty, position) = (&field.name, &field.ty, position(field));
        let header = impl_header(
            owner,
            &quote!(#private::Declares<#ty, #position>),
            &declaration.bounds,
        );
        tokens.extend(quote! {
            #header {
                fn options() -> #private::Options<#ty> {
                    #body
                }
            }
        });
        if field.valid && field.settings.get("inject").is_some() {
            inject_bounds.append(&mut declaration.bounds);
            injected.push(quote!(#private::field(&self.#name)));
        }
    }

    let header = impl_header(owner, &quote!(#private::Inject), &inject_bounds);
    quote! {
        #tokens
        #header {
            fn inject(
                &self,
                run: ::core::option::Option<&#private::Run>,
            ) -> impl ::core::future::Future<
                Output = ::core::result::Result<::std::string::String, #private::Error>,
            > + ::core::marker::Send {
                #private::inject(run, [#(#injected),*])
            }
        }
    }
}

fn impl_header(owner: &Owner, name: &TokenStream, bounds: &[WherePredicate]) -> TokenStream {
    let mut generics = owner.item.generics.clone();
    let predicates = &mut generics.make_where_clause().predicates;
    predicates.extend(bounds.iter().cloned());
    let (impl_generics, type_generics, where_clause) = generics.split_for_impl();
    let ident = &owner.item.ident;
    quote! {
        #[automatically_derived]
        impl #impl_generics #name for #ident #type_generics #where_clause
    }
}

fn position(field: &ScopedField) -> Literal {
    Literal::usize_unsuffixed(field.position)
}

/// Builds the body of one field's `options()`, and notes the bounds that it needs.
struct Declaration<'a> {
    field: &'a ScopedField,
    owner: &'a Owner<'a>,
    private: TokenStream,
    is_generic: bool,
    /// Empty unless the type is generic. A concrete type is checked in the body, once.
    bounds: Vec<WherePredicate>,
}

impl<'a> Declaration<'a> {
    fn new(field: &'a ScopedField, owner: &'a Owner) -> Self {
        let ty = &field.ty;
        let is_generic = mentions_parameter(ty, &owner.item.generics);
        let mut bounds = Vec::new();
        if is_generic {
            bounds.push(parse_quote!(#ty: ::core::marker::Send + ::core::marker::Sync + 'static));
        }
        Self {
            field,
            owner,
            private: syntax::private(owner.krate, ty.span()),
            is_generic,
            bounds,
        }
    }

    fn options(&mut self) -> TokenStream {
        let (field, private) = (self.field, self.private.clone());
        let ty = &field.ty;
        let struct_name = syntax::plain_name(&self.owner.item.ident);
        let name = syntax::plain_name(&field.name);
        let sizing = self.sizing();
        let steps = [
            self.init(),
            self.scope(),
            self.max_bytes(),
            self.trim(),
            self.hook(),
        ];
        let mut options = quote_spanned! {generated(ty.span())=>
            #private::Options::new(#struct_name, #name, #sizing) #(#steps)*
        };
        options = self.inject(options);
        options = self.storage(options);
        let checks = field
            .foreign_sizing()
            .map(|_| refuse_handles(self.owner.krate, ty));
        quote!(#checks #options)
    }

    /// Calls into one of the runtime's requirement traits, each of which has its own message.
    fn require(&mut self, requirement: &str, item: &str) -> TokenStream {
        let (ty, private) = (&self.field.ty, &self.private);
        let span = generated(ty.span());
        let (requirement, item) = (
            syn::Ident::new(requirement, span),
            syn::Ident::new(item, span),
        );
        if self.is_generic {
            self.bounds.push(parse_quote!(#ty: #private::#requirement));
        }
        quote!(<#ty as #private::#requirement>::#item)
    }

    fn sizing(&mut self) -> TokenStream {
        let (field, private) = (self.field, &self.private);
        if let Some(size) = self.callback("size", &quote!(&), &quote!(::core::primitive::usize)) {
            return quote!(#private::Sizing::with(#size));
        }
        if field.settings.get("opaque").is_some() {
            return quote!(#private::Sizing::opaque());
        }
        // All three mean `SessionValue`. The spelling only picks the most useful message.
        let requirement = if spelling::names_handle(&field.ty) {
            "HoldsNoHandle"
        } else if spelling::mutable_state(&field.ty).is_some() {
            "HoldsNoLock"
        } else {
            "IsPlainData"
        };
        let sizing = self.require(requirement, "sizing");
        quote!(#sizing())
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
            None => self.require("HasInitialValue", "initial"),
        };
        Some(quote!(.init(#init)))
    }

    fn scope(&mut self) -> Option<TokenStream> {
        let (step, requirement) = match self.field.kind {
            Kind::Isolate => return None,
            Kind::Share => return Some(quote!(.share())),
            Kind::Copy => (quote!(copy), "CopiesForChild"),
            Kind::User => (quote!(user), "CopiesForUser"),
        };
        let ty = &self.field.ty;
        let copy = self.callback("copy_with", &quote!(&), &quote!(#ty));
        let copy = copy.unwrap_or_else(|| self.require(requirement, "copy"));
        Some(quote!(.#step(#copy)))
    }

    fn inject(&mut self, options: TokenStream) -> TokenStream {
        if let Some(render) = self.callback("inject", &quote!(&), &quote!(::std::string::String)) {
            return quote!(#options.inject_with(#render));
        }
        if self.field.settings.get("inject").is_none() {
            return options;
        }
        let inject = self.require("InjectsAsJson", "inject");
        quote!(#inject(#options))
    }

    fn storage(&mut self, options: TokenStream) -> TokenStream {
        let Some(name) = self.owner.persist else {
            return options;
        };
        if self.field.settings.get("local").is_some() {
            return quote!(#options.local());
        }
        let persist = self.require("Persists", "persist");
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
        let value = syn::Ident::new("__value", function.span());
        let call = quote_spanned!(function.span()=> #function(#value));
        Some(quote!(|#value: #borrow #ty| -> #output { #call }))
    }
}

fn mentions_parameter(ty: &Type, generics: &Generics) -> bool {
    let types = generics.type_params().map(|param| &param.ident);
    let consts = generics.const_params().map(|param| &param.ident);
    let parameters: Vec<_> = types.chain(consts).collect();
    !parameters.is_empty() && syntax::any_ident(ty, &|ident| parameters.contains(&ident))
}
