//! Which of its fields a method writes, itself or through its helpers, and which it only reads.
//!
//! For a `#[user]` or `share` field the answer decides whether other sessions wait for the call.

use super::body::{Mention, Usage};
use super::graph::{self, Graph};
use super::method::Method;
use super::role::Role;
use crate::report::Report;

/// What is known of a method's effect on one field.
enum Effect<'a> {
    Reads,
    /// It is taken for a write. This use, in this method, is the first that may be one.
    Unclear(&'a Mention, &'a Method),
    Writes,
}

fn effect<'a>(method: &'a Method, field: usize, graph: &Graph<'a>) -> Effect<'a> {
    let is_open = |method: &Method| method.is_mutable() && method.declares_write(field).is_none();
    let open_helpers = |method| {
        let helpers = graph.helpers_called_by(method).into_iter();
        helpers.filter(|_| is_open(method)).collect()
    };
    // Nobody else waits for a session's own field, so there a guess would gain too little.
    let is_own = !graph.manifest.fields[field].kind.is_common();
    let mut effect = Effect::Reads;
    for method in graph::reachable(method, open_helpers) {
        if method.is_mutable() && method.declares_write(field) == Some(true) {
            return Effect::Writes;
        }
        let mentions = method.body.mentions().into_iter();
        for mention in mentions.filter(|it| is_open(method) && it.field == Some(field)) {
            match (mention.usage, &effect) {
                _ if is_own => return Effect::Writes,
                (Usage::Write | Usage::LikelyWrite | Usage::Direct, _) => return Effect::Writes,
                (Usage::Unclear, Effect::Reads) => effect = Effect::Unclear(mention, method),
                (Usage::Unclear | Usage::Read | Usage::Place, _) => {}
            }
        }
    }
    effect
}

pub fn writes<'a>(method: &'a Method, field: usize, graph: &Graph<'a>) -> bool {
    !matches!(effect(method, field, graph), Effect::Reads)
}

/// Whether a handler may get by with a snapshot of `field`. The runtime has the last word, since only
/// the compiler knows whether the field's type is plain.
pub fn may_snapshot<'a>(method: &'a Method, field: usize, graph: &Graph<'a>) -> bool {
    let entry = &graph.manifest.fields[field];
    let writes_beside = |other: usize| {
        graph.manifest.fields[other].kind == entry.kind && writes(method, other, graph)
    };
    !entry.is_resource
        && (!method.is_mutable()
            || entry.kind.is_common() && !graph.fields(method).into_iter().any(writes_beside))
}

pub fn check<'a>(method: &'a Method, role: Role, graph: &Graph<'a>, report: &mut Report) {
    if role == Role::Broken {
        return;
    }
    check_declarations(method, graph, report);
    // A call that cannot suspend keeps nobody waiting for long, so there a write is a safe guess.
    if role != Role::Handler || !method.may_suspend {
        return;
    }
    for field in graph.fields(method) {
        if let Effect::Unclear(mention, user) = effect(method, field, graph)
            && !(method.is_misdeclared || user.is_misdeclared)
        {
            let (name, user, kind) = (
                &mention.name,
                user.name(),
                graph.manifest.fields[field].kind,
            );
            report.error(
                mention,
                format!(
                    "cannot tell whether this changes `{name}`, and so whether {} must wait for the call",
                    kind.sharers()
                ),
                format!(
                    "if `{user}` only reads it, mark the method `#[reads({name})]`\n\
                     help: if it may change it, mark the method `#[writes({name})]`"
                ),
            );
        }
    }
}

fn check_declarations<'a>(method: &'a Method, graph: &Graph<'a>, report: &mut Report) {
    let (owner, used) = (method.name(), graph.fields(method));
    for declared in &method.declared {
        let name = &declared.name;
        let writing_helper = (graph.helpers_called_by(method).into_iter())
            .find(|helper| writes(helper, declared.field, graph));
        if !used.contains(&declared.field) {
            let fix = "remove it here: each handler declares only what it and its helpers use";
            report.error(name, format!("`{owner}` does not use `{name}`"), fix);
        } else if declared.writes && !method.is_mutable() {
            report.error(
                name,
                format!("`{owner}` takes `&self`, so it cannot change `{name}`"),
                format!("declare `{owner}` with `&mut self`; its callers still need only `&self`"),
            );
        } else if let Some(helper) =
            writing_helper.filter(|_| !declared.writes && method.is_mutable())
        {
            let helper = helper.name();
            report.error(
                name,
                format!("`{owner}` calls the helper `{helper}`, which may change `{name}`"),
                format!(
                    "if it does, write `#[writes({name})]` here\n\
                     help: if not, mark `{helper}` `#[reads({name})]` too"
                ),
            );
        }
    }
}
