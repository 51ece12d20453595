//! Questions about single tokens.

use proc_macro2::{Delimiter, Spacing, TokenTree};

pub fn is_punct(token: &TokenTree, ch: char) -> bool {
    matches!(token, TokenTree::Punct(punct) if punct.as_char() == ch)
}

pub fn is_word(token: &TokenTree, word: &str) -> bool {
    matches!(token, TokenTree::Ident(ident) if ident == word)
}

pub fn is_group(token: &TokenTree, delimiter: Delimiter) -> bool {
    matches!(token, TokenTree::Group(group) if group.delimiter() == delimiter)
}

/// The run of joined punctuation at the start of `tokens`, such as `+=` or `=>`.
pub fn operator(tokens: &[TokenTree]) -> String {
    let mut text = String::new();
    for token in tokens {
        let TokenTree::Punct(punct) = token else {
            break;
        };
        text.push(punct.as_char());
        if punct.spacing() == Spacing::Alone {
            break;
        }
    }
    text
}
