//! Whether a body may give a name a second meaning.

use proc_macro2::{Delimiter, Ident, TokenStream, TokenTree};

use super::tokens::{is_group, is_punct, is_word, operator};
use crate::syntax;

/// Errs towards yes: that only leaves a check to the runtime, while a wrong no refuses good code.
pub fn may_rebind(stream: TokenStream, name: &Ident) -> bool {
    let tokens: Vec<_> = stream.into_iter().collect();
    let mut in_closure_parameters = false;
    (0..tokens.len()).any(|position| {
        let (before, [token, after @ ..]) = tokens.split_at(position) else {
            return false;
        };
        if is_punct(token, '|') {
            in_closure_parameters = !in_closure_parameters;
        } else if is_punct(token, ';') {
            in_closure_parameters = false;
        }
        let is_pattern =
            in_closure_parameters || ends_pattern(token, after) && !is_argument_list(before);
        is_pattern && syntax::any_ident(token, &|ident| ident == name)
            || matches!(token, TokenTree::Group(group) if may_rebind(group.stream(), name))
    })
}

fn ends_pattern(token: &TokenTree, after: &[TokenTree]) -> bool {
    let operator = operator(after);
    let is_block = is_group(token, Delimiter::Brace);
    operator.starts_with('=') && !operator.starts_with("==")
        || [":", "|", "@"].contains(&operator.as_str())
        || after
            .first()
            .is_some_and(|next| is_word(next, "in") || is_word(next, "if") && !is_block)
}

/// Whether the token after `before` holds a method's arguments.
fn is_argument_list(before: &[TokenTree]) -> bool {
    matches!(before, [.., dot, TokenTree::Ident(_)] if is_punct(dot, '.'))
}
