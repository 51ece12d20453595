//! Whether a body can suspend.

use proc_macro2::{TokenStream, TokenTree};

use super::known;
use super::tokens::is_word;

/// True for any `.await`, and for any macro that could hide one, as `join!` does.
pub fn may_suspend(stream: TokenStream) -> bool {
    let tokens: Vec<_> = stream.into_iter().collect();
    tokens.iter().enumerate().any(|(position, token)| {
        let before = &tokens[..position];
        match token {
            TokenTree::Ident(word) => word == "await",
            TokenTree::Group(_) if starts_async_block(before) => false,
            TokenTree::Group(group) => {
                known::macro_before(before).is_some_and(|name| !known::is_transparent(name))
                    || may_suspend(group.stream())
            }
            _ => false,
        }
    })
}

/// What such a block awaits suspends the body only if the block is awaited in turn.
fn starts_async_block(before: &[TokenTree]) -> bool {
    match before {
        [.., first, last] if is_word(last, "move") => is_word(first, "async"),
        [.., last] => is_word(last, "async"),
        [] => false,
    }
}
