//! The impl's `where` clause.
//!
//! It bounds the parameters that measured fields use. Bounding the fields' own types would be
//! more exact, but rustc cannot prove such a bound for a recursive type.

use syn::visit::{self, Visit};
use syn::{Expr, Generics, Ident, Type, parse_quote};

use super::attr::Sizing;
use super::model::Item;

pub(super) fn generics(item: &Item<'_>) -> Generics {
    let mut generics = item.generics.clone();
    if generics.params.is_empty() {
        return generics;
    }
    let mut uses = Uses {
        item: item.name,
        params: item.generics.type_params().map(|p| &p.ident).collect(),
        found: Vec::new(),
    };
    for field in item.fields() {
        if let Sizing::Value = field.sizing {
            uses.visit_type(field.ty);
        }
    }
    let krate = &item.krate;
    let predicates = &mut generics.make_where_clause().predicates;
    predicates.push(parse_quote!(Self: ::core::marker::Send + ::core::marker::Sync + 'static));
    for ty in uses.found {
        predicates.push(parse_quote!(#ty: #krate::SessionValue));
    }
    generics
}

/// Finds `T`, `T::Item` and `<T as Trait>::Item`.
struct Uses<'a> {
    item: &'a Ident,
    params: Vec<&'a Ident>,
    found: Vec<&'a Type>,
}

impl<'a> Visit<'a> for Uses<'a> {
    fn visit_type(&mut self, ty: &'a Type) {
        let Type::Path(named) = ty else {
            return visit::visit_type(self, ty);
        };
        let first = named.path.segments.first().map(|segment| &segment.ident);
        if let Some(qself) = &named.qself {
            let earlier = self.found.len();
            self.visit_type(&qself.ty);
            if self.found.drain(earlier..).next().is_some() {
                self.found.push(ty);
            }
        } else if first.is_some_and(|first| self.params.contains(&first)) {
            self.found.push(ty);
        } else if first != Some(self.item) {
            // Where the type contains itself, it needs no more than its other fields do.
            visit::visit_type(self, ty);
        }
    }

    // A parameter in an array's length is not stored.
    fn visit_expr(&mut self, _: &'a Expr) {}
}
