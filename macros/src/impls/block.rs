//! Parses an impl down to its signatures.
//!
//! Bodies stay tokens. That is faster, and a half-typed one still expands for the editor.

use proc_macro2::{Delimiter, Group, Span, TokenStream, TokenTree};
use quote::{ToTokens, quote, quote_spanned};
use syn::parse::discouraged::Speculative;
use syn::parse::{Parse, ParseStream};
use syn::{AttrStyle, Attribute, ImplItem, ItemImpl, Signature, Visibility, braced};

use crate::cfg;

/// An impl, with its members left out.
pub struct Header(pub ItemImpl);

#[derive(Clone)]
pub struct Block {
    pub header: ItemImpl,
    pub braces: Span,
    pub members: Vec<Member>,
}

#[derive(Clone)]
pub enum Member {
    Function(Box<Function>),
    /// A constant, a type, a macro call or a syntax error.
    Other(Vec<Attribute>, TokenStream),
}

#[derive(Clone)]
pub struct Function {
    /// Inner attributes too, as outer ones: the body may become a nested block.
    pub attrs: Vec<Attribute>,
    pub vis: Visibility,
    pub sig: Signature,
    pub body: Group,
}

impl Block {
    /// This impl with other members.
    pub fn with(&self, members: &[impl ToTokens]) -> TokenStream {
        let mut tokens: Vec<_> = self.header.to_token_stream().into_iter().collect();
        tokens.pop();
        quote_spanned!(self.braces=> #(#tokens)* { #(#members)* })
    }

    /// An inherent impl of the same type, if there are `members` for it.
    pub fn inherent(&self, members: &[TokenStream]) -> Option<TokenStream> {
        let (generics, _, where_clause) = self.header.generics.split_for_impl();
        let ty = &self.header.self_ty;
        (!members.is_empty()).then(|| quote!(impl #generics #ty #where_clause { #(#members)* }))
    }
}

impl Parse for Header {
    fn parse(input: ParseStream) -> syn::Result<Self> {
        Ok(Self(split(input)?.0))
    }
}

impl Parse for Block {
    fn parse(input: ParseStream) -> syn::Result<Self> {
        let (mut header, body) = split(input)?;
        let mut members = Vec::new();
        let parser = |input: ParseStream| {
            header.attrs.extend(inner_attributes(input)?);
            while !input.is_empty() {
                members.push(input.parse()?);
            }
            Ok(())
        };
        syn::parse::Parser::parse2(parser, body.stream())?;
        Ok(Self {
            header,
            braces: body.span(),
            members,
        })
    }
}

/// Parses the header, and gives the braces after it as they are.
fn split(input: ParseStream) -> syn::Result<(ItemImpl, Group)> {
    let mut tokens: Vec<_> = input.parse::<TokenStream>()?.into_iter().collect();
    match tokens.pop() {
        Some(TokenTree::Group(body)) if body.delimiter() == Delimiter::Brace => {
            Ok((syn::parse2(quote!(#(#tokens)* {}))?, body))
        }
        _ => Err(input.error("expected an impl")),
    }
}

impl Parse for Member {
    fn parse(input: ParseStream) -> syn::Result<Self> {
        let ahead = input.fork();
        if let Ok(function) = ahead.parse() {
            input.advance_to(&ahead);
            return Ok(Self::Function(function));
        }
        let attrs = Attribute::parse_outer(input)?;
        let ahead = input.fork();
        if let Ok(item) = ahead.parse::<ImplItem>() {
            input.advance_to(&ahead);
            return Ok(Self::Other(attrs, item.into_token_stream()));
        }
        // A syntax error. Its tokens are kept one by one, until something parses again.
        let token: Option<TokenTree> = input.parse()?;
        Ok(Self::Other(attrs, token.into_token_stream()))
    }
}

impl Parse for Function {
    fn parse(input: ParseStream) -> syn::Result<Self> {
        let mut attrs = Attribute::parse_outer(input)?;
        let (vis, sig) = (input.parse()?, input.parse()?);
        let content;
        let braces = braced!(content in input);
        attrs.extend(inner_attributes(&content)?);
        let mut body = Group::new(Delimiter::Brace, content.parse()?);
        body.set_span(braces.span.join());
        Ok(Self {
            attrs,
            vis,
            sig,
            body,
        })
    }
}

fn inner_attributes(input: ParseStream) -> syn::Result<impl Iterator<Item = Attribute> + use<>> {
    let outer = |attr| Attribute {
        style: AttrStyle::Outer,
        ..attr
    };
    Ok(Attribute::parse_inner(input)?.into_iter().map(outer))
}

impl ToTokens for Block {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        tokens.extend(self.with(&self.members));
    }
}

impl ToTokens for Member {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        match self {
            Self::Function(function) => function.to_tokens(tokens),
            Self::Other(attrs, rest) => tokens.extend(quote!(#(#attrs)* #rest)),
        }
    }
}

impl ToTokens for Function {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        let Self {
            attrs,
            vis,
            sig,
            body,
        } = self;
        tokens.extend(quote!(#(#attrs)* #vis #sig #body));
    }
}

impl cfg::Member for Member {
    fn attrs(&self) -> &[Attribute] {
        match self {
            Self::Function(function) => &function.attrs,
            Self::Other(attrs, _) => attrs,
        }
    }

    fn set_attrs(&mut self, new: Vec<Attribute>) {
        match self {
            Self::Function(function) => function.attrs = new,
            Self::Other(attrs, _) => *attrs = new,
        }
    }
}
