//! The generated impl.

use proc_macro2::{Span, TokenStream};
use quote::{format_ident, quote};
use syn::Ident;

use super::attr::Sizing;
use super::model::{Field, Item};
use super::{bounds, refuse_handles};

pub(super) fn implementation(item: &Item<'_>) -> TokenStream {
    let Item { name, krate, .. } = item;
    let generics = bounds::generics(item);
    let (impl_generics, type_generics, where_clause) = generics.split_for_impl();
    let meter = Ident::new("__meter", Span::mixed_site());

    let has_heap = item
        .fields()
        .filter_map(|Field { ty, sizing, .. }| match sizing {
            Sizing::Value => Some(quote!(<#ty as #krate::SessionValue>::HAS_HEAP)),
            Sizing::With(_) => Some(quote!(true)),
            Sizing::Opaque | Sizing::Invalid => None,
        });
    let checks = (item.fields())
        .filter(|field| matches!(field.sizing, Sizing::Opaque | Sizing::With(_)))
        .map(|field| refuse_handles(krate, field.ty));
    let measure = for_each_field(item, |Field { ty, sizing, .. }, value| match sizing {
        Sizing::Value => Some(quote!(<#ty as #krate::SessionValue>::measure(#value, #meter);)),
        // Typed first, so that a wrong signature is reported with the right one.
        Sizing::With(size) => Some(quote!({
            let __size: fn(&#ty) -> ::core::primitive::usize = #size;
            #meter.add(__size(#value));
        })),
        Sizing::Opaque | Sizing::Invalid => None,
    });
    let shrink = for_each_field(item, |Field { ty, sizing, .. }, value| {
        matches!(sizing, Sizing::Value)
            .then(|| quote!(<#ty as #krate::SessionValue>::shrink(#value);))
    });

    let parts = Ident::new("__parts", Span::mixed_site());
    let visits = item.fields().map(|Field { ty, sizing, .. }| match sizing {
        Sizing::Value => quote!(<#ty as #krate::SessionValue>::parts(#parts);),
        Sizing::Opaque | Sizing::With(_) | Sizing::Invalid => quote!(#parts.add_opaque();),
    });

    quote! {
        #[automatically_derived]
        #[allow(deprecated)]
        impl #impl_generics #krate::SessionValue for #name #type_generics #where_clause {
            const HAS_HEAP: ::core::primitive::bool = false #(|| #has_heap)*;

            #[inline]
            fn measure(&self, #meter: &mut #krate::Meter) {
                #(#checks)*
                #measure
            }

            fn shrink(&mut self) {
                #shrink
            }

            fn parts(#parts: &mut #krate::__private::Parts) {
                if #parts.enter::<Self>() {
                    #(#visits)*
                }
            }
        }
    }
}

/// A `match self` that runs `statement` for each field that has one, given a reference to it.
fn for_each_field(
    item: &Item<'_>,
    statement: impl Fn(&Field<'_>, &Ident) -> Option<TokenStream>,
) -> TokenStream {
    if item.variants.is_empty() {
        return TokenStream::new();
    }
    let arms = item.variants.iter().map(|variant| {
        let (bindings, statements): (Vec<_>, Vec<_>) = (variant.fields.iter().enumerate())
            .filter_map(|(index, field)| {
                let member = &field.member;
                let value = format_ident!("__field{index}", span = Span::mixed_site());
                Some((quote!(#member: #value), statement(field, &value)?))
            })
            .unzip();
        let path = &variant.path;
        quote!(#path { #(#bindings,)* .. } => { #(#statements)* })
    });
    quote!(match self { #(#arms)* })
}
