//! Writes that cannot work. The compiler would refuse them too, but in terms of generated code.

use super::body::{Mention, Usage};
use super::graph::Graph;
use super::method::Method;
use super::role::Role;
use crate::report::Report;

/// Whether `mention` is a write that [`check`] reports.
pub fn is_refused(mention: &Mention, method: &Method) -> bool {
    let may_write = |field| method.is_mutable() && method.declares_write(field) != Some(false);
    mention.usage == Usage::Write && !mention.field.is_some_and(may_write)
}

pub fn check(method: &Method, role: Role, graph: &Graph, report: &mut Report) {
    if matches!(role, Role::Plain | Role::Broken) {
        return;
    }
    let name = method.name();
    let mut refused = method.body.mentions();
    refused.retain(|mention| is_refused(mention, method));

    let mut reported = Vec::new();
    for mention in &refused {
        let field = &mention.name;
        if reported.contains(&field) {
            continue;
        }
        reported.push(field);
        if mention.field.is_none() {
            report.error(
                mention,
                format!(
                    "`{name}` cannot change `{field}`: every session shares this ordinary field"
                ),
                "mark the field `#[session]` for a value per session\n\
                 help: for one value in all, mark it `#[shared]` and use a lock or an atomic",
            );
        } else if method.is_mutable() {
            report.error(
                mention,
                format!("`{name}` is marked `#[reads({field})]`, but changes it"),
                format!("remove `{field}` from `#[reads]`"),
            );
        }
    }
    if method.is_mutable() {
        return;
    }
    // One `&self` is one mistake, however many writes follow from it.
    let fix = format!("declare `{name}` with `&mut self`; its callers still need only `&self`");
    let mut calls = method.body.calls().into_iter();
    if let Some(mention) = refused.iter().find(|mention| mention.field.is_some()) {
        report.error(
            mention,
            format!(
                "`{name}` takes `&self`, so it cannot change `{}`",
                mention.name
            ),
            fix,
        );
    } else if let Some(call) =
        calls.find(|call| graph.helper(&call.name).is_some_and(Method::is_mutable))
    {
        let helper = &call.name;
        report.error(
            helper,
            format!("`{name}` takes `&self`, so it cannot call the `&mut self` helper `{helper}`"),
            fix,
        );
    }
}
