//! Generates each scoped field's type, and the impl that gives the runtime its options.

use proc_macro2::{Literal, TokenStream};
use quote::{quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Type, WherePredicate};

use super::Owner;
use super::declaration::Declaration;
use super::field::ScopedField;
use crate::syntax::{self, generated};

/// `Scoped<T, Field<Struct, N>>`. It avoids `Self`, which some derives do not understand.
pub(super) fn field_type(field: &ScopedField, owner: &Owner) -> Type {
    let span = generated(field.ty.span());
    let private = syntax::private(owner.krate, span);
    let (name, ty, position) = (&owner.item.ident, &field.ty, position(field));
    let (_, generics, _) = owner.item.generics.split_for_impl();
    let close = syntax::closing_angle(ty);
    Type::Verbatim(quote_spanned! {span=>
        #private::Scoped<#ty, #private::Field<#name #generics, #position> #close
    })
}

/// `Declares` for each field, `Inject`, and `Persistent` if the struct has a stored name.
pub(super) fn impls(fields: &[ScopedField], owner: &Owner) -> TokenStream {
    let private = syntax::private(owner.krate, generated(owner.item.ident.span()));
    let mut tokens = TokenStream::new();
    let mut inject_bounds = Vec::new();
    let mut injected = Vec::new();
    let mut all_bounds = Vec::new();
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
        all_bounds.extend(declaration.bounds.iter().cloned());
        if field.valid && field.settings.get("inject").is_some() {
            inject_bounds.append(&mut declaration.bounds);
            injected.push(quote!(#private::field(&self.#name)));
        }
    }

    if owner.persist.is_some() {
        let header = impl_header(owner, &quote!(#private::Persistent), &all_bounds);
        let names = fields
            .iter()
            .filter(|field| field.valid)
            .map(|field| &field.name);
        tokens.extend(quote! {
            #header {
                fn fields(&self) -> ::std::vec::Vec<&#private::FieldDef> {
                    ::std::vec![#(#private::field(&self.#names)),*]
                }
            }
        });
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
