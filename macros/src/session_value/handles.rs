//! Keeps runs, sessions and secrets out of fields that need not be a `SessionValue`.

use proc_macro2::{Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::spanned::Spanned;
use syn::visit::{self, Visit};
use syn::{Path, Type};

const NAMES: [&str; 8] = [
    "Capability",
    "Child",
    "Credential",
    "Run",
    "Session",
    "Sessions",
    "Turn",
    "User",
];

/// A block that fails to compile if `ty` is one of the library's handles, or spells one inside it.
///
/// Names only pick the candidates, since a generic argument may be a constant. The compiler
/// decides, so `std::process::Child` passes.
pub(crate) fn refuse_handles(krate: &Path, ty: &Type) -> TokenStream {
    let mut candidates = Candidates(vec![ty]);
    visit::visit_type(&mut candidates, ty);
    let checks = candidates.0.into_iter().map(|ty| {
        let span = Span::call_site().located_at(ty.span());
        quote_spanned!(span=> <#krate::__private::Opaque<#ty>>::check();)
    });
    quote!({
        #[allow(unused_imports)]
        use #krate::__private::NotAHandle as _;
        #(#checks)*
    })
}

struct Candidates<'a>(Vec<&'a Type>);

impl<'a> Visit<'a> for Candidates<'a> {
    fn visit_type(&mut self, ty: &'a Type) {
        if let Type::Path(named) = ty
            && let Some(last) = named.path.segments.last()
            && NAMES.iter().any(|name| last.ident == name)
        {
            self.0.push(ty);
        }
        visit::visit_type(self, ty);
    }

    // These mention types without holding them: `Box<dyn Fn(&Run)>`.
    fn visit_type_fn_ptr(&mut self, _: &'a syn::TypeFnPtr) {}
    fn visit_type_trait_object(&mut self, _: &'a syn::TypeTraitObject) {}
    fn visit_qself(&mut self, _: &'a syn::QSelf) {}
    fn visit_expr(&mut self, _: &'a syn::Expr) {}
}
