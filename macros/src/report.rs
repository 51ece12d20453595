//! Collects mistakes, so that one build reports all of them.

use std::fmt::Display;

use proc_macro2::TokenStream;
use quote::ToTokens;

/// The mistakes found in one item. Expansion goes on regardless of them.
#[derive(Default)]
pub struct Report(Vec<syn::Error>);

impl Report {
    /// Underlines the user's `tokens`. Every mistake comes with its fix.
    pub fn error(&mut self, tokens: impl ToTokens, problem: impl Display, fix: impl Display) {
        let message = format!("{problem}\nhelp: {fix}");
        self.0.push(syn::Error::new_spanned(tokens, message));
    }

    /// Records the syntax error in `result`, if there is one.
    pub fn ok<T>(&mut self, result: syn::Result<T>) -> Option<T> {
        result.map_err(|error| self.0.push(error)).ok()
    }

    pub fn count(&self) -> usize {
        self.0.len()
    }
}

impl ToTokens for Report {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        tokens.extend(self.0.iter().map(syn::Error::to_compile_error));
    }
}
