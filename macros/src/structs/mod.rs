//! `#[session_scoped]` on a struct: each scoped field becomes a `Scoped<T, _>` with its options.

mod declaration;
mod expand;
mod field;
mod requirement;
mod spelling;
mod validate;

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::{Attribute, Data, DataStruct, DeriveInput, Field, Fields, Path, parse_quote};

use self::field::ScopedField;
use crate::args::Args;
use crate::cfg;
use crate::manifest::{Entry, Manifest};
use crate::report::Report;

/// The struct that the scoped fields belong to.
struct Owner<'a> {
    item: &'a DeriveInput,
    krate: &'a Path,
    persist: Option<&'a syn::LitStr>,
    /// False after a mistake in the struct's own options, which may have been meant as `persist`.
    valid: bool,
}

pub fn expand(arg_list: &TokenStream, mut item: DeriveInput) -> TokenStream {
    let mut report = Report::default();
    let args = Args::parse(arg_list.clone(), &mut report);
    let krate = args.krate.unwrap_or_else(|| parse_quote!(::session_scoped));

    let Some(mut fields) = named_fields(&mut item, &mut report) else {
        let fields = Vec::new();
        let callback = Manifest { krate, fields }.publish(&item.ident, &item.vis);
        return quote!(#report #item #callback);
    };
    let retry = |fields| {
        let item = with_fields(item.clone(), fields);
        quote!(#[#krate::session_scoped(#arg_list)] #item)
    };
    if let Some(branches) = cfg::split(&fields, retry) {
        return branches;
    }

    let owner = Owner {
        item: &item,
        krate: &krate,
        persist: args.persist.as_ref(),
        valid: args.valid,
    };
    let mut scoped = Vec::new();
    for field in &mut fields {
        if let Some(model) = ScopedField::take(field, scoped.len(), &owner, &mut report) {
            field.ty = expand::field_type(&model, &owner);
            scoped.push(model);
        }
    }
    let impls = expand::impls(&scoped, &owner);

    let entry = |field: ScopedField| Entry {
        is_resource: field.is_declared_resource(),
        name: field.name,
        kind: field.kind,
    };
    let manifest = Manifest {
        krate,
        fields: scoped.into_iter().map(entry).collect(),
    };
    let callback = manifest.publish(&item.ident, &item.vis);
    let item = with_fields(item, fields);
    quote!(#report #item #impls #callback)
}

/// The fields of a struct that can hold scoped state. Any other item loses our attributes.
fn named_fields(item: &mut DeriveInput, report: &mut Report) -> Option<Vec<Field>> {
    let wrap = "make it the type of a `#[session]` field in a struct";
    let (tokens, what, fix) = match &mut item.data {
        Data::Struct(data) => match &mut data.fields {
            Fields::Named(fields) => return Some(fields.named.iter().cloned().collect()),
            Fields::Unit => return Some(Vec::new()),
            Fields::Unnamed(fields) => {
                fields.unnamed.iter_mut().for_each(field::strip);
                let fix = "name the fields: `struct Tool { #[session] notes: Vec<String> }`";
                (fields.to_token_stream(), "a tuple struct", fix)
            }
        },
        Data::Enum(data) => {
            for variant in &mut data.variants {
                variant.attrs.retain(|attr| !field::is_ours(attr));
                variant.fields.iter_mut().for_each(field::strip);
            }
            (data.enum_token.to_token_stream(), "an enum", wrap)
        }
        Data::Union(data) => {
            data.fields.named.iter_mut().for_each(field::strip);
            (data.union_token.to_token_stream(), "a union", wrap)
        }
    };
    let problem = format!("`#[session_scoped]` needs a struct with named fields, not {what}");
    report.error(tokens, problem, fix);
    None
}

fn with_fields(mut item: DeriveInput, fields: Vec<Field>) -> DeriveInput {
    if let Data::Struct(DataStruct {
        fields: Fields::Named(old),
        ..
    }) = &mut item.data
    {
        old.named = fields.into_iter().collect();
    }
    item
}

impl cfg::Member for Field {
    fn attrs(&self) -> &[Attribute] {
        &self.attrs
    }

    fn set_attrs(&mut self, attrs: Vec<Attribute>) {
        self.attrs = attrs;
    }
}
