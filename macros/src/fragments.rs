//! Deals with the invisible group that `macro_rules` puts around a fragment such as `$sum:expr`.
//!
//! The compiler ignores such a group once a procedural macro has handled it, so `$sum * 2` would
//! silently change its meaning. Where it matters, the group gets real parentheses.

use proc_macro2::{Delimiter, Group, TokenStream, TokenTree};
use syn::Expr;

use crate::syntax;

pub fn reveal(tokens: &TokenStream) -> TokenStream {
    changed(tokens.clone()).unwrap_or_else(|| tokens.clone())
}

/// `None` if there is nothing to reveal, so that the user's own groups keep their exact spans.
fn changed(stream: TokenStream) -> Option<TokenStream> {
    let mut tokens: Vec<_> = stream.into_iter().collect();
    let mut any = false;
    for position in 0..tokens.len() {
        let TokenTree::Group(group) = &tokens[position] else {
            continue;
        };
        let refilled = changed(group.stream()).map(|inner| syntax::refill(group, inner));
        let revealed = fragment(refilled.as_ref().unwrap_or(group), tokens.get(position + 1));
        if let Some(token) = revealed.or(refilled.map(TokenTree::Group)) {
            tokens[position] = token;
            any = true;
        }
    }
    any.then(|| tokens.into_iter().collect())
}

fn fragment(group: &Group, next: Option<&TokenTree>) -> Option<TokenTree> {
    if group.delimiter() != Delimiter::None {
        return None;
    }
    let has_method = matches!(next, Some(TokenTree::Punct(dot)) if dot.as_char() == '.');
    match syn::parse2(group.stream()).ok()? {
        // So that `$this.todos` is found like any `self.todos`.
        Expr::Path(path) if path.path.is_ident("self") => group.stream().into_iter().next(),
        // `-1` may stand where only a literal can.
        Expr::Unary(unary) if matches!(*unary.expr, Expr::Lit(_)) && !has_method => None,
        Expr::Binary(_)
        | Expr::Cast(_)
        | Expr::Closure(_)
        | Expr::Range(_)
        | Expr::Reference(_)
        | Expr::Unary(_) => {
            let mut parens = Group::new(Delimiter::Parenthesis, group.stream());
            parens.set_span(syntax::generated(group.span()));
            Some(parens.into())
        }
        _ => None,
    }
}
