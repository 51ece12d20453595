//! The item, reduced to what the impl needs. A struct is an enum of one variant.

use proc_macro2::TokenStream;
use quote::quote;
use syn::{Data, DeriveInput, Error, Fields, Generics, Ident, Member, Path, Type};

use super::attr::{self, Sizing};

pub(super) struct Item<'a> {
    pub name: &'a Ident,
    pub generics: &'a Generics,
    pub krate: Path,
    pub variants: Vec<Variant<'a>>,
}

pub(super) struct Variant<'a> {
    /// `Self` or `Self::Name`.
    pub path: TokenStream,
    pub fields: Vec<Field<'a>>,
}

pub(super) struct Field<'a> {
    pub member: Member,
    pub ty: &'a Type,
    pub sizing: Sizing,
}

impl<'a> Item<'a> {
    pub fn new(input: &'a DeriveInput, errors: &mut Vec<Error>) -> Self {
        let krate = attr::of_item(&input.attrs, errors);
        let variants = match &input.data {
            Data::Struct(data) => vec![Variant::new(quote!(Self), &data.fields, errors)],
            Data::Enum(data) => (data.variants.iter())
                .map(|variant| {
                    attr::of_variant(&variant.attrs, errors);
                    let name = &variant.ident;
                    Variant::new(quote!(Self::#name), &variant.fields, errors)
                })
                .collect(),
            Data::Union(data) => {
                let message = "a union cannot be measured: use an enum, \
                               or mark the field that holds the union `opaque`";
                errors.push(Error::new(data.union_token.span, message));
                Vec::new()
            }
        };
        Self {
            name: &input.ident,
            generics: &input.generics,
            krate,
            variants,
        }
    }

    pub fn fields(&self) -> impl Iterator<Item = &Field<'a>> {
        self.variants.iter().flat_map(|variant| &variant.fields)
    }
}

impl<'a> Variant<'a> {
    fn new(path: TokenStream, fields: &'a Fields, errors: &mut Vec<Error>) -> Self {
        let fields = (fields.iter().zip(fields.members()))
            .map(|(field, member)| Field {
                member,
                ty: &field.ty,
                sizing: attr::of_field(&field.attrs, errors),
            })
            .filter(|field| !is_marker(field.ty))
            .collect();
        Self { path, fields }
    }
}

/// A `PhantomData` holds nothing, so its parameter need not be a `SessionValue`.
fn is_marker(ty: &Type) -> bool {
    match ty {
        Type::Group(group) => is_marker(&group.elem),
        Type::Path(ty) => (ty.path.segments.last()).is_some_and(|last| last.ident == "PhantomData"),
        _ => false,
    }
}
