//! Tells from the tokens around `self.name` what is done with it.

use proc_macro2::{Delimiter, Ident, TokenTree};

use super::known;
use super::tokens::{is_group, is_punct, is_word, operator};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Usage {
    /// An assignment to it or to a part of it, or `&mut` of either.
    Write,
    /// What is a write unless a name has an unusual meaning, such as a call of `push`.
    LikelyWrite,
    /// A call of `Scoped`'s own `read`, `write`, `peek` or `reset`, which brings its own run.
    Direct,
    /// A shared borrow, or a call of a method that is known to need no more.
    Read,
    /// It or a part of it, with nothing done to that. A read, unless what is around it says otherwise.
    Place,
    /// A call of any other method, or an argument of a macro that is not known.
    Unclear,
}

impl Usage {
    /// `in_macro` is the macro between whose delimiters these tokens directly are.
    pub fn of(before: &[TokenTree], after: &[TokenTree], in_macro: Option<&Ident>) -> Self {
        if is_direct(after) {
            return Self::Direct;
        }
        let rest = &after[projections(after)..];
        let derefs = before.iter().rev().take_while(|it| is_punct(it, '*'));
        let before = &before[..before.len() - derefs.count()];
        match (before, rest) {
            (_, [dot, TokenTree::Ident(method), ..]) if is_punct(dot, '.') => Self::of_call(method),
            (_, [question, ..]) if is_punct(question, '?') => Self::Read,
            ([.., and, word], _) if is_punct(and, '&') && is_word(word, "mut") => Self::Write,
            // A macro may give `=` its own meaning.
            _ if is_assignment(&operator(rest)) && in_macro.is_some() => Self::LikelyWrite,
            _ if is_assignment(&operator(rest)) => Self::Write,
            _ if is_matched_by_ref_mut(before, rest) => Self::LikelyWrite,
            ([.., and], _) if is_punct(and, '&') => Self::Read,
            _ => in_macro.map_or(Self::Place, |name| Self::of_argument(name, before, rest)),
        }
    }

    fn of_call(method: &Ident) -> Self {
        if known::only_reads(method) {
            Self::Read
        } else if known::writes(method) {
            Self::LikelyWrite
        } else {
            Self::Unclear
        }
    }

    fn of_argument(macro_name: &Ident, before: &[TokenTree], rest: &[TokenTree]) -> Self {
        let is_edge = |token: Option<&TokenTree>| token.is_none_or(|it| is_punct(it, ','));
        if before.is_empty() && (macro_name == "write" || macro_name == "writeln") {
            Self::LikelyWrite
        } else if !known::is_transparent(macro_name)
            && is_edge(before.last())
            && is_edge(rest.first())
        {
            Self::Unclear
        } else {
            Self::Place
        }
    }
}

/// Whether a place is what a `match` or a `let` takes apart with a `ref mut` pattern.
fn is_matched_by_ref_mut(before: &[TokenTree], rest: &[TokenTree]) -> bool {
    match before {
        [.., keyword] if is_word(keyword, "match") => {
            has_ref_mut(rest.get(..1).unwrap_or_default())
        }
        [statement @ .., equals] if is_punct(equals, '=') => {
            let mut parts = statement.rsplit(|it| is_word(it, "let") || is_punct(it, ';'));
            parts.next().is_some_and(has_ref_mut)
        }
        _ => false,
    }
}

fn has_ref_mut(tokens: &[TokenTree]) -> bool {
    let is_ref_mut = |pair: &[TokenTree]| is_word(&pair[0], "ref") && is_word(&pair[1], "mut");
    tokens.windows(2).any(is_ref_mut)
        || tokens.iter().any(|token| match token {
            TokenTree::Group(group) => has_ref_mut(&Vec::from_iter(group.stream())),
            _ => false,
        })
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
