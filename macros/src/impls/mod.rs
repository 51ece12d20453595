//! `#[session_scoped]` on an impl: handlers hold their fields, and helpers borrow them.
//!
//! It runs in two stages, joined by the struct's [`Manifest`]. The second parses the block, scans
//! each body for uses of `self`, gives each method a role, checks the rules and expands.

pub(crate) mod block;
mod body;
mod calls;
mod declared;
mod effects;
mod expand;
mod graph;
mod method;
mod role;
pub(crate) mod signature;
mod writes;

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::parse::{Parse, ParseStream};
use syn::{Path, PathArguments, Type, parenthesized};

pub use self::block::Header;
use self::block::{Block, Member};
use self::graph::Graph;
use self::method::Method;
use crate::args::Args;
use crate::manifest::Manifest;
use crate::report::Report;
use crate::{cfg, mcp, syntax};

/// The first stage: hands the impl to the macro that has its struct's name.
pub fn forward(args: &TokenStream, header: &Header, item: &TokenStream) -> TokenStream {
    if let Some(callback) = struct_path(&header.0.self_ty) {
        return quote!(#callback! { (#args) #item });
    }
    let mut report = Report::default();
    report.error(
        &header.0.self_ty,
        "this is not the name of a `#[session_scoped]` struct",
        "put the handlers in an impl of the struct itself, and call them from here",
    );
    quote!(#report #item)
}

fn struct_path(ty: &Type) -> Option<Path> {
    let Type::Path(ty) = syntax::bare_type(ty) else {
        return None;
    };
    let mut path = ty.qself.is_none().then(|| ty.path.clone())?;
    for segment in &mut path.segments {
        segment.arguments = PathArguments::None;
    }
    Some(path)
}

/// What the struct's macro passes to the second stage.
pub struct Input {
    manifest: Manifest,
    args: TokenStream,
    block: Block,
}

impl Parse for Input {
    fn parse(input: ParseStream) -> syn::Result<Self> {
        let manifest = input.parse()?;
        let args;
        parenthesized!(args in input);
        Ok(Self {
            manifest,
            args: args.parse()?,
            block: input.parse()?,
        })
    }
}

/// The second stage.
pub fn expand(input: Input) -> TokenStream {
    let Input {
        mut manifest,
        args,
        mut block,
    } = input;
    let retry = |members| {
        let private = syntax::private(&manifest.krate, block.header.impl_token.span);
        let block = Block {
            members,
            ..block.clone()
        };
        quote!(#private::expand_impl! { #manifest (#args) #block })
    };
    if let Some(branches) = cfg::split(&block.members, retry) {
        return branches;
    }

    let mut report = Report::default();
    let args = Args::parse(args, &mut report);
    if let Some(name) = args.persist {
        let fix = "move `persist` to the attribute on the struct";
        report.error(name, "an `impl` block has no stored name", fix);
    }
    manifest.krate = args.krate.unwrap_or(manifest.krate);
    mcp::split_tools(&mut block, &manifest.krate, &mut report);

    let mut methods = Vec::new();
    let mut others = Vec::new();
    for member in &block.members {
        match member {
            Member::Function(function) => {
                methods.push(Method::new(*function.clone(), &manifest, &mut report));
            }
            Member::Other(..) => others.push(member.to_token_stream()),
        }
    }
    let graph = Graph::new(&manifest, &block.header, &methods);

    let mut helpers = Vec::new();
    let mut members = others;
    for method in &methods {
        let role = role::assign(method, &graph, &mut report);
        calls::check(method, role, &graph, &mut report);
        effects::check(method, role, &graph, &mut report);
        writes::check(method, role, &graph, &mut report);
        let tokens = expand::method(method, role, &graph);
        // A trait has no place for a helper.
        if method.is_helper && block.header.trait_.is_some() {
            helpers.push(tokens);
        } else {
            members.push(tokens);
        }
    }
    let (main, inherent) = (block.with(&members), block.inherent(&helpers));
    quote!(#report #main #inherent)
}
