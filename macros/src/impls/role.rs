//! Decides what each method is, and explains why one that uses scoped state is no handler.

use proc_macro2::TokenStream;
use quote::ToTokens;
use syn::{ReturnType, Visibility};

use super::body::Usage;
use super::graph::Graph;
use super::method::Method;
use super::signature::{self, Returns};
use crate::manifest::Kind;
use crate::report::Report;
use crate::syntax;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Handler,
    /// It holds nothing, and only the compiler can tell whether it returns a `Result`.
    HandlerIfResult,
    Helper,
    /// Left as it is.
    Plain,
    /// Its mistake is reported. It expands to code that sets off no more errors.
    Broken,
}

pub fn assign(method: &Method, graph: &Graph, report: &mut Report) -> Role {
    if method.is_helper {
        return helper(method, report);
    }
    if signature::is_boxed_by_async_trait(&method.function.sig) && method.run.is_some() {
        report.error(
            method.name(),
            "`#[async_trait]` rewrote this handler before `#[session_scoped]` could",
            "put `#[session_scoped]` above `#[async_trait]`",
        );
        return Role::Broken;
    }
    let sig = &method.function.sig;
    let fits = method.is_shaped_like_handler() && !matches!(sig.output, ReturnType::Default);
    let is_refused = |&field: &usize| graph.manifest.fields[field].kind == Kind::Refused;
    match (first_need(method, graph), method.returns) {
        (Some(need), _) if !fits => {
            explain(method, &need, graph, report);
            Role::Broken
        }
        _ if !fits => Role::Plain,
        (None, Returns::Other) => Role::Plain,
        (None, Returns::Unknown) if !method.is_mutable() && graph.fields(method).is_empty() => {
            Role::HandlerIfResult
        }
        _ if graph.fields(method).iter().any(is_refused) => Role::Broken,
        _ => Role::Handler,
    }
}

/// The first thing in a body that only a handler or a helper may do.
struct Need {
    tokens: TokenStream,
    /// Completes "`method` ...".
    what: String,
}

fn first_need(method: &Method, graph: &Graph) -> Option<Need> {
    let mut mentions = method
        .body
        .mentions()
        .into_iter()
        .filter(|m| m.usage != Usage::Direct);
    let field = mentions.find_map(|mention| {
        let scope = graph.manifest.fields[mention.field?].kind.scope();
        Some(Need {
            tokens: mention.to_token_stream(),
            what: format!("uses the {scope} field `{}`", mention.name),
        })
    });
    field.or_else(|| {
        let call = method
            .body
            .calls()
            .into_iter()
            .find(|call| graph.helper(&call.name).is_some())?;
        Some(Need {
            tokens: call.name.to_token_stream(),
            what: format!("calls the helper `{}`", call.name),
        })
    })
}

/// Reports the first defect only. The fix names the whole signature, in case there are more.
fn explain(method: &Method, need: &Need, graph: &Graph, report: &mut Report) {
    let (name, what, sig) = (method.name(), &need.what, &method.function.sig);
    let mut error = |tokens: &dyn ToTokens, but: &str, fix: &str| {
        report.error(tokens, format!("`{name}` {what}, {but}"), fix);
    };
    let receiver = if method.is_mutable() {
        "&mut self"
    } else {
        "&self"
    };
    let handler = format!("`async fn {name}({receiver}, run: &Run, ..) -> Result<_, Error>`");
    let mut runs = signature::parameters(sig).filter(|p| signature::is_run(p));
    let near_run =
        signature::parameters(sig).find(|p| syntax::any_ident(&p.ty, &|name| name == "Run"));

    if method.run.is_none() {
        if let Some(second) = runs.nth(1) {
            error(
                second,
                "but has several runs to choose a session from",
                "call the one whose session it works on `run`",
            );
        } else if let Some(parameter) = near_run {
            error(
                &parameter.ty,
                "so it must take its run as `&Run`",
                "change this type to `&Run`",
            );
        } else {
            let mut fix = format!("make it a handler: {handler}");
            if graph.header.trait_.is_some() {
                fix += "\nhelp: if the trait cannot change, implement it for a copy that a handler returns";
            } else if matches!(method.function.vis, Visibility::Inherited) {
                fix += "\nhelp: or mark it `#[helper]`, if only this block's handlers call it";
            }
            error(
                &need.tokens,
                "but takes no `&Run` to say whose session it is in",
                &fix,
            );
        }
    } else if let (None, Some(receiver)) = (&method.borrow, sig.receiver()) {
        error(
            receiver,
            "so it must take `&self` or `&mut self`",
            "borrow `self`: one value of the struct serves every session",
        );
    } else if sig.asyncness.is_none() {
        error(
            &sig.fn_token,
            "so it must be `async`: it may have to wait for another call",
            &format!("write {handler}"),
        );
    } else {
        error(
            name,
            "so it must return a `Result`: its session may have ended",
            "add `-> Result<(), session_scoped::Error>`",
        );
    }
}

fn helper(method: &Method, report: &mut Report) -> Role {
    let (name, function) = (method.name(), &method.function);
    if !matches!(function.vis, Visibility::Inherited) {
        report.error(
            &function.vis,
            format!("the helper `{name}` must be private: it borrows its fields from a handler in this block"),
            "remove the visibility; for other callers, add a handler that calls it",
        );
    }
    if let Some(run) = signature::parameters(&function.sig).find(|p| signature::is_run(p)) {
        report.error(
            run,
            format!("the helper `{name}` cannot take a run: it works on its caller's session"),
            "pass what it needs from the run, such as `run.key()`, or remove `#[helper]` to make it a handler",
        );
    }
    if method.borrow.is_some() {
        return Role::Helper;
    }
    let problem = format!("the helper `{name}` must take `&self` or `&mut self`");
    match function.sig.receiver() {
        Some(receiver) => report.error(receiver, problem, "borrow `self`"),
        None => report.error(
            name,
            problem,
            "remove `#[helper]`: a function without `self` does not need it",
        ),
    }
    Role::Broken
}
