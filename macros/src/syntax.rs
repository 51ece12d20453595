//! Small questions about syntax that several modules ask.

use proc_macro2::{Group, Span, TokenStream, TokenTree};
use quote::ToTokens;
use syn::ext::IdentExt;
use syn::{Expr, ExprLit, Ident, Lit, LitStr, Path, Token, Type};

/// `ty` without parentheses, or the invisible group that `macro_rules` puts around a `$ty`.
pub fn bare_type(ty: &Type) -> &Type {
    match ty {
        Type::Group(group) => bare_type(&group.elem),
        Type::Paren(paren) => bare_type(&paren.elem),
        _ => ty,
    }
}

/// The same for an expression.
pub fn bare_expr(expr: &Expr) -> &Expr {
    match expr {
        Expr::Group(group) => bare_expr(&group.expr),
        Expr::Paren(paren) => bare_expr(&paren.expr),
        _ => expr,
    }
}

/// `Vec` for `std::vec::Vec<T>`.
pub fn type_name(ty: &Type) -> Option<&Ident> {
    match bare_type(ty) {
        Type::Path(ty) => Some(&ty.path.segments.last()?.ident),
        _ => None,
    }
}

pub fn as_string(expr: &Expr) -> Option<&LitStr> {
    match bare_expr(expr) {
        Expr::Lit(ExprLit {
            lit: Lit::Str(text),
            ..
        }) => Some(text),
        _ => None,
    }
}

/// A path, bare or in quotes as serde's options have it.
pub fn as_path(expr: &Expr) -> Option<Path> {
    match bare_expr(expr) {
        Expr::Path(expr) if expr.qself.is_none() => Some(expr.path.clone()),
        other => as_string(other)?.parse().ok(),
    }
}

/// The name that `ident` stands for: `type` for `r#type`.
pub fn plain_name(ident: &Ident) -> String {
    ident.unraw().to_string()
}

/// Whether `tokens`, at any depth, has an identifier that passes `test`.
pub fn any_ident(tokens: impl ToTokens, test: &impl Fn(&Ident) -> bool) -> bool {
    let mut tokens = tokens.into_token_stream().into_iter();
    tokens.any(|token| match token {
        TokenTree::Ident(ident) => test(&ident),
        TokenTree::Group(group) => any_ident(group.stream(), test),
        _ => false,
    })
}

/// The span for generated code that belongs to the user's token at `span`.
///
/// Locals with it cannot meet the user's, and lints know that it is not the user's code.
pub fn generated(span: Span) -> Span {
    Span::mixed_site().located_at(span)
}

/// The path of the runtime's hidden module, with every token at `span`.
pub fn private(krate: &Path, span: Span) -> TokenStream {
    let relocate = |mut token: TokenTree| {
        // Its own span says which crate `$crate` is.
        if !matches!(&token, TokenTree::Ident(ident) if ident == "$crate") {
            token.set_span(span);
        }
        token
    };
    let krate = krate.to_token_stream().into_iter().map(relocate);
    quote::quote_spanned!(span=> #(#krate)*::__private)
}

/// `group` with other contents.
pub fn refill(group: &Group, contents: TokenStream) -> Group {
    let mut refilled = Group::new(group.delimiter(), contents);
    refilled.set_span(group.span());
    refilled
}

/// The `>` that ends a generated type around the user's `inner` one.
///
/// A field or a signature that ended in a generated token would get no `dead_code` warning.
pub fn closing_angle(inner: &Type) -> Token![>] {
    let last = inner.to_token_stream().into_iter().last();
    Token![>](last.map_or_else(Span::call_site, |token| token.span()))
}
