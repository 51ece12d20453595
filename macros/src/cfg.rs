//! Evaluates `#[cfg]` and `#[cfg_attr]` on an item's members before the item is expanded.
//!
//! A macro cannot ask whether a predicate holds. So it emits the item twice, once for each answer,
//! each under the matching `#[cfg]` and handed back to the macro. The compiler keeps one. That
//! takes one round for each distinct predicate, and no other module has to know about `cfg`.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::parse::ParseStream;
use syn::punctuated::Punctuated;
use syn::{Attribute, LitBool, Meta, Token};

/// A field or a method.
pub trait Member: Clone {
    fn attrs(&self) -> &[Attribute];
    fn set_attrs(&mut self, attrs: Vec<Attribute>);
}

/// If a member is conditional, gives `retry` for both answers to one predicate.
pub fn split<M: Member>(
    members: &[M],
    retry: impl Fn(Vec<M>) -> TokenStream,
) -> Option<TokenStream> {
    let mut attrs = members.iter().flat_map(Member::attrs);
    let predicate = attrs.find_map(Conditional::parse)?.predicate;
    let assuming = |holds| {
        let decide = |member| assume(member, &predicate.to_string(), holds);
        retry(members.iter().filter_map(decide).collect())
    };
    let (yes, no) = (assuming(true), assuming(false));
    Some(quote!(#[cfg(#predicate)] #yes #[cfg(not(#predicate))] #no))
}

/// What is left of `member` once `predicate` has an answer.
fn assume<M: Member>(member: &M, predicate: &str, holds: bool) -> Option<M> {
    let mut attrs = Vec::new();
    for attr in member.attrs() {
        match Conditional::parse(attr).filter(|c| c.predicate.to_string() == predicate) {
            None => attrs.push(attr.clone()),
            Some(conditional) if holds => {
                let with_meta = |meta| Attribute {
                    meta,
                    ..attr.clone()
                };
                attrs.extend(conditional.adds.into_iter().map(with_meta));
            }
            Some(_) if attr.path().is_ident("cfg") => return None,
            Some(_) => {}
        }
    }
    let mut member = member.clone();
    member.set_attrs(attrs);
    Some(member)
}

/// `#[cfg(predicate)]` or `#[cfg_attr(predicate, adds...)]`.
struct Conditional {
    predicate: TokenStream,
    adds: Punctuated<Meta, Token![,]>,
}

impl Conditional {
    /// A malformed one is `None`: it stays in place for the compiler to report.
    fn parse(attr: &Attribute) -> Option<Self> {
        if !attr.path().is_ident("cfg") && !attr.path().is_ident("cfg_attr") {
            return None;
        }
        let parser = |input: ParseStream| {
            let predicate = match input.parse::<Option<LitBool>>()? {
                Some(constant) => constant.into_token_stream(),
                None => input.parse::<Meta>()?.into_token_stream(),
            };
            input.parse::<Option<Token![,]>>()?;
            let adds = Punctuated::parse_terminated(input)?;
            Ok(Self { predicate, adds })
        };
        attr.parse_args_with(parser).ok()
    }
}
