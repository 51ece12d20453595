//! rmcp's `#[tool]` methods that take a `&Run` or a `&Session`.
//!
//! Each is split in two: a method with the user's name and body, which is a handler like any other,
//! and a hidden wrapper, which keeps `#[tool]` and finds the session.

mod output;
mod tool;
mod wrapper;

use proc_macro2::{Delimiter, Group, TokenStream};
use quote::quote;
use syn::{Attribute, PatType, Path, parse_quote};

use self::tool::{Source, Tool};
use crate::impls::block::{Block, Function, Member};
use crate::report::Report;
use crate::syntax;

pub fn split_tools(block: &mut Block, krate: &Path, report: &mut Report) {
    let has_attribute = |name| block.header.attrs.iter().any(|attr| is_named(attr, name));
    let has_router = has_attribute("tool_router");
    let router_ran_first = block.members.iter().any(|member| match member {
        Member::Function(function) => is_router(function),
        Member::Other(..) => false,
    });
    // Other crates have attributes called `tool` and `prompt` too.
    if !(has_router || router_ran_first || has_attribute("prompt_router")) {
        return;
    }

    let mistake = if router_ran_first {
        Some((
            "`#[tool_router]` routed this tool before `#[session_scoped]` could give it a session",
            "put `#[session_scoped]` above `#[tool_router]`",
        ))
    } else if cfg!(not(feature = "mcp")) {
        Some((
            "a tool with a session needs the `mcp` feature of `session-scoped`",
            "run `cargo add session-scoped --features mcp`",
        ))
    } else {
        None
    };

    let mut wrappers = Vec::new();
    for member in &mut block.members {
        let Member::Function(function) = member else {
            continue;
        };
        let private = syntax::private(krate, function.sig.ident.span());
        refuse_prompt(function, &private, report);
        let Some(tool) = Tool::take(function, &private, report) else {
            continue;
        };
        output::make_refusable(function, &tool, &private);
        let wrapper = match mistake {
            None => wrapper::expand(function, &tool, &private),
            Some((problem, fix)) => {
                if wrappers.is_empty() {
                    report.error(tool.attribute.path(), problem, fix);
                }
                wrapper::stand_in(function, &tool)
            }
        };
        wrappers.push(Member::Other(Vec::new(), wrapper));
    }
    if router_ran_first && !wrappers.is_empty() {
        empty_router(block, krate);
    }
    block.members.extend(wrappers);
}

fn is_named(attr: &Attribute, name: &str) -> bool {
    let last = attr.path().segments.last();
    last.is_some_and(|segment| segment.ident == name)
}

/// Whether `#[tool_router]` or `#[prompt_router]` wrote this function.
fn is_router(function: &Function) -> bool {
    syntax::any_ident(&function.body, &|name| name == "__rmcp_router")
}

/// Keeps a router that was generated too early from setting off more errors.
fn empty_router(block: &mut Block, krate: &Path) {
    for member in &mut block.members {
        if let Member::Function(function) = member
            && is_router(function)
        {
            let private = syntax::private(krate, function.sig.ident.span());
            set_body(function, quote!(#private::placeholder()));
        }
    }
}

/// Reports a prompt that asks for a session, and leaves one that does not.
fn refuse_prompt(function: &mut Function, private: &TokenStream, report: &mut Report) {
    if !function.attrs.iter().any(|attr| is_named(attr, "prompt")) {
        return;
    }
    let session = Source::of_each(function).find(|(_, source)| *source != Source::Request);
    let Some((PatType { ty, .. }, _)) = session else {
        return;
    };
    report.error(
        ty,
        "a prompt has no session: only tool calls carry one",
        "make it a `#[tool]`, or remove this parameter",
    );
    let statements = quote!(let _: #ty; #private::placeholder());
    set_body(function, statements);
    function.sig.inputs = parse_quote!(&self);
}

fn set_body(function: &mut Function, statements: TokenStream) {
    let span = function.body.span();
    function.body = Group::new(Delimiter::Brace, statements);
    function.body.set_span(span);
}
