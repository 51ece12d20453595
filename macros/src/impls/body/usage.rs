//! Tells from the tokens around `self.name` what is done with it.

use proc_macro2::{Delimiter, TokenTree};

use super::tokens::{is_group, is_punct, is_word, operator};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Usage {
    /// An assignment to it or to a part of it, or `&mut` of either.
    Write,
    /// A call of `Scoped`'s own `read`, `write`, `peek` or `reset`, which brings its own run.
    Direct,
    /// Anything else. A method call may still write.
    Other,
}

impl Usage {
    pub fn of(before: &[TokenTree], after: &[TokenTree], in_macro: bool) -> Self {
        if is_direct(after) {
            return Self::Direct;
        }
        let rest = &after[projections(after)..];
        let goes_on = rest
            .first()
            .is_some_and(|next| is_punct(next, '.') || is_punct(next, '?'));
        let borrowed =
            matches!(before, [.., and, word] if is_punct(and, '&') && is_word(word, "mut"));
        // A macro may give `=` its own meaning.
        let assigned = !in_macro && is_assignment(&operator(rest));
        if borrowed && !goes_on || assigned {
            Self::Write
        } else {
            Self::Other
        }
    }
}

/// How many of `tokens` are `.field`, `.0` and `[index]` steps.
pub fn projections(tokens: &[TokenTree]) -> usize {
    let mut rest = tokens;
    loop {
        rest = match rest {
            [index, tail @ ..] if is_group(index, Delimiter::Bracket) => tail,
            [
                dot,
                name @ (TokenTree::Ident(_) | TokenTree::Literal(_)),
                tail @ ..,
            ] if is_punct(dot, '.') && !is_word(name, "await") && !starts_call(tail) => tail,
            _ => return tokens.len() - rest.len(),
        };
    }
}

/// Whether the name before `tokens` is a method's.
pub fn starts_call(tokens: &[TokenTree]) -> bool {
    tokens
        .first()
        .is_some_and(|next| is_group(next, Delimiter::Parenthesis))
        || operator(tokens).starts_with("::")
}

fn is_assignment(operator: &str) -> bool {
    const COMPOUND: [&str; 10] = ["+=", "-=", "*=", "/=", "%=", "^=", "&=", "|=", "<<=", ">>="];
    let plain =
        operator.starts_with('=') && !operator.starts_with("==") && !operator.starts_with("=>");
    plain
        || COMPOUND
            .iter()
            .any(|compound| operator.starts_with(compound))
}

/// The number of arguments tells `Scoped::write(run, f)` from a file's `write(bytes)`.
fn is_direct(after: &[TokenTree]) -> bool {
    let [
        dot,
        TokenTree::Ident(method),
        TokenTree::Group(arguments),
        ..,
    ] = after
    else {
        return false;
    };
    let takes_closure = ["read", "write", "peek"].iter().any(|name| method == name);
    let mut arguments = arguments.stream().into_iter();
    is_punct(dot, '.')
        && if takes_closure {
            arguments.any(|token| is_punct(&token, ',')) && arguments.next().is_some()
        } else {
            method == "reset" && arguments.next().is_some()
        }
}
