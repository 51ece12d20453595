//! Calls that need a field that the caller itself is using.
//!
//! The runtime refuses these with `Reentrant`. Those that can be seen here never get that far.

use syn::Ident;

use super::body::{self, Call};
use super::effects::may_snapshot;
use super::graph::{self, Graph};
use super::method::Method;
use super::role::Role;
use super::signature;
use crate::manifest::Kind;
use crate::report::Report;

pub fn check<'a>(method: &'a Method, role: Role, graph: &Graph<'a>, report: &mut Report) {
    let held = graph.fields(method);
    if role != Role::Handler || held.is_empty() {
        return;
    }
    let name = method.name();
    let entry = |position: &usize| &graph.manifest.fields[*position];
    let inherited = held
        .iter()
        .filter(|field| !may_snapshot(method, **field, graph))
        .map(entry)
        .find(|field| matches!(field.kind, Kind::Copy | Kind::Share));
    let split = |field: &Ident| {
        format!(
            "move the use of `{field}` to a handler of its own, and call both from one that names no scoped field"
        )
    };

    if let Some(field) = inherited {
        let (field, inherit) = (&field.name, field.kind.word());
        for child in children(method) {
            let problem = format!(
                "`{name}` cannot make a child while it holds `{field}`, which has `inherit = {inherit}`"
            );
            report.error(child, problem, split(field));
        }
    }
    for (call, callee) in nested(method, graph) {
        let callees = |method| {
            nested(method, graph)
                .into_iter()
                .map(|(_, callee)| callee)
                .collect()
        };
        let reached = graph::reachable(callee, callees);
        let clashes = |field: &&usize| {
            let mut users = reached.iter().filter(|it| graph.fields(it).contains(field));
            users.any(|it| {
                !may_snapshot(method, **field, graph) || !may_snapshot(it, **field, graph)
            })
        };
        let other = &call.name;
        if let Some(field) = held.iter().find(clashes).map(|p| &entry(p).name) {
            report.error(
                other,
                format!("`{name}` holds `{field}` until it returns, so it cannot call `{other}`, which needs it too"),
                format!("move the code that both need to a `#[helper]` method\nhelp: or {}", split(field)),
            );
        } else if let Some(field) =
            inherited.filter(|_| reached.iter().any(|m| !children(m).is_empty()))
        {
            let (field, inherit) = (&field.name, field.kind.word());
            let problem = format!(
                "`{other}` makes a child, but `{name}` holds `{field}`, which has `inherit = {inherit}`"
            );
            report.error(other, problem, split(field));
        }
    }
}

/// The name of a method's run, if it means that run throughout the body.
fn own_run(method: &Method) -> Option<&Ident> {
    let name = signature::binding(method.run_parameter()?)?;
    (!body::may_rebind(method.function.body.stream(), name)).then_some(name)
}

/// The calls in which `method` passes its own run to another handler of the block.
fn nested<'a>(method: &'a Method, graph: &Graph<'a>) -> Vec<(&'a Call, &'a Method)> {
    let with_own_run = |call: &'a Call| {
        let callee = graph
            .method(&call.name)
            .filter(|m| m.is_shaped_like_handler())?;
        let argument = call.plain_argument(callee.run?)?;
        (argument == own_run(method)?).then_some((call, callee))
    };
    method
        .body
        .calls()
        .into_iter()
        .filter_map(with_own_run)
        .collect()
}

/// The `child` of each `run.child()`.
fn children(method: &Method) -> Vec<&Ident> {
    let forks = method.body.forks().into_iter();
    forks
        .filter(|fork| Some(&fork.run) == own_run(method))
        .map(|fork| &fork.child)
        .collect()
}
