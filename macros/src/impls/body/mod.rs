//! A method's body as tokens, with the places that matter picked out.
//!
//! Tokens, not syntax, so that the arguments of `format!` and `select!` are covered too.
//! A use that is missed still names a `Scoped<T, _>`, so it fails to compile.

mod known;
mod rebind;
mod scan;
mod suspension;
mod tokens;
mod usage;

use proc_macro2::{Group, Ident, TokenStream, TokenTree};
use quote::{ToTokens, TokenStreamExt};

pub use self::rebind::may_rebind;
pub use self::suspension::may_suspend;
pub use self::usage::Usage;
use crate::manifest::Manifest;
use crate::syntax;

pub struct Body(Vec<Node>);

enum Node {
    Token(TokenTree),
    /// A group with a place that matters somewhere inside.
    Group(Group, Body),
    Mention(Mention),
    Call(Call),
    Fork(Fork),
}

/// `self.name`, for a scoped or an ordinary field.
pub struct Mention {
    pub self_token: Ident,
    pub dot: TokenTree,
    pub name: Ident,
    /// Its position in the manifest, if it is scoped.
    pub field: Option<usize>,
    pub usage: Usage,
    /// Whether `.`, `[..]` or `?` follows, which bind more tightly than a `*` would.
    pub has_postfix: bool,
}

/// `self.name(..)` or `Self::name(self, ..)`.
pub struct Call {
    /// `self.` or `Self::`.
    prefix: Vec<TokenTree>,
    pub name: Ident,
    turbofish: Vec<TokenTree>,
    parens: Group,
    arguments: Body,
}

/// `run.child`, before its parentheses.
pub struct Fork {
    pub run: Ident,
    dot: TokenTree,
    pub child: Ident,
}

/// What takes the place of each mention and each call.
pub trait Rewrite {
    fn mention(&self, mention: &Mention) -> TokenStream;
    /// The name to call instead, and arguments to add after the user's.
    fn call(&self, call: &Call) -> Option<(Ident, Vec<TokenStream>)>;
}

impl Body {
    pub fn scan(tokens: TokenStream, manifest: &Manifest) -> Self {
        scan::scan(tokens, manifest, None)
    }

    pub fn mentions(&self) -> Vec<&Mention> {
        self.collect(|node| match node {
            Node::Mention(mention) => Some(mention),
            _ => None,
        })
    }

    pub fn calls(&self) -> Vec<&Call> {
        self.collect(|node| match node {
            Node::Call(call) => Some(call),
            _ => None,
        })
    }

    pub fn forks(&self) -> Vec<&Fork> {
        self.collect(|node| match node {
            Node::Fork(fork) => Some(fork),
            _ => None,
        })
    }

    /// Gives the bare places at the top of this group the use that is made of the group.
    fn use_places_as(&mut self, usage: Usage) {
        for node in &mut self.0 {
            if let Node::Mention(mention) = node
                && mention.usage == Usage::Place
            {
                mention.usage = usage;
            }
        }
    }

    /// What `pick` finds at any depth, in source order.
    fn collect<'a, T>(&'a self, pick: fn(&'a Node) -> Option<T>) -> Vec<T> {
        let mut found = Vec::new();
        for node in &self.0 {
            found.extend(pick(node));
            if let Node::Group(_, inner)
            | Node::Call(Call {
                arguments: inner, ..
            }) = node
            {
                found.extend(inner.collect(pick));
            }
        }
        found
    }

    pub fn render(&self, rewrite: &impl Rewrite) -> TokenStream {
        let mut output = TokenStream::new();
        for node in &self.0 {
            match node {
                Node::Token(token) => output.append(token.clone()),
                Node::Group(group, inner) => {
                    output.append(syntax::refill(group, inner.render(rewrite)));
                }
                Node::Mention(mention) => output.extend(rewrite.mention(mention)),
                Node::Call(call) => call.render(rewrite, &mut output),
                Node::Fork(Fork { run, dot, child }) => {
                    output.extend(quote::quote!(#run #dot #child));
                }
            }
        }
        output
    }
}

impl Call {
    /// The argument at `position` after `self`, if it is a bare `name` or `&name`.
    pub fn plain_argument(&self, position: usize) -> Option<&Ident> {
        let is_comma =
            |node: &Node| matches!(node, Node::Token(token) if tokens::is_punct(token, ','));
        let takes_self = self.prefix.len() > 2;
        match self
            .arguments
            .0
            .split(is_comma)
            .nth(position + usize::from(takes_self))?
        {
            [Node::Token(TokenTree::Ident(name))] => Some(name),
            [Node::Token(and), Node::Token(TokenTree::Ident(name))]
                if tokens::is_punct(and, '&') =>
            {
                Some(name)
            }
            _ => None,
        }
    }

    fn render(&self, rewrite: &impl Rewrite, output: &mut TokenStream) {
        let (name, extra) = rewrite
            .call(self)
            .unwrap_or_else(|| (self.name.clone(), Vec::new()));
        let mut arguments = self.arguments.render(rewrite);
        let is_open = match self.arguments.0.last() {
            Some(Node::Token(last)) => !tokens::is_punct(last, ','),
            last => last.is_some(),
        };
        if is_open && !extra.is_empty() {
            arguments.extend(quote::quote!(,));
        }
        arguments.extend(quote::quote!(#(#extra),*));
        output.append_all(&self.prefix);
        output.append(name);
        output.append_all(&self.turbofish);
        output.append(syntax::refill(&self.parens, arguments));
    }
}

impl ToTokens for Mention {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        self.self_token.to_tokens(tokens);
        self.dot.to_tokens(tokens);
        self.name.to_tokens(tokens);
    }
}
