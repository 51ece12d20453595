//! Rendering state for a system message.

use std::fmt::Write;

use serde::Serialize;

use crate::call::{self, Access, Claim, Plan, Use};
use crate::field::{FieldDef, Label};
use crate::{Error, ErrorKind, Run, sync};

/// Renders a struct's `inject` fields for a system message. `#[session_scoped]` implements it.
///
/// Each field that has a value becomes one block, in the order of declaration:
///
/// ```text
/// <session_state name="todos">
/// ["ship it"]
/// </session_state>
/// ```
///
/// A stored value cannot close or forge these delimiters, because it never yields a `<` or a `>`:
/// JSON spells them `\u003c` and `\u003e`, and the text of `inject = path` has them and `&` escaped
/// as in XML.
pub trait Inject {
    /// The blocks for `run`. No run, a stale run or nothing stored gives an empty string, and
    /// creates nothing.
    ///
    /// # Errors
    ///
    /// `Reentrant` inside a writer of one of the fields; `Busy` if one is a resource and stays held;
    /// `Encoding` or `TooLarge` if one cannot be rendered.
    fn inject(&self, run: Option<&Run>) -> impl Future<Output = Result<String, Error>> + Send;
}

/// The body of [`Inject::inject`].
///
/// # Errors
///
/// See there.
pub async fn inject<const N: usize>(
    run: Option<&Run>,
    fields: [&FieldDef; N],
) -> Result<String, Error> {
    let Some(run) = run.filter(|run| run.is_live()) else {
        sync::consume_budget().await;
        return Ok(String::new());
    };
    let plan = || Plan::new("Inject::inject", Access::INJECT, fields.map(Use::read));
    match call::run(run, plan, Err, |claims| render(claims)).await {
        Err(error) if error.kind() == ErrorKind::Stale => Ok(String::new()),
        outcome => outcome.map_err(|error| run.generation().refuse(error)),
    }
}

fn render(claims: &[Claim<'_>]) -> Result<String, Error> {
    let mut text = String::new();
    for claim in claims {
        claim.check_depth()?;
        let Some(value) = claim.value() else { continue };
        let Some(body) = value.render().transpose()? else {
            continue;
        };
        let (name, gap) = (
            value.field().label.name,
            if text.is_empty() { "" } else { "\n" },
        );
        _ = write!(
            text,
            "{gap}<session_state name=\"{name}\">\n{body}\n</session_state>"
        );
    }
    Ok(text)
}

pub(crate) fn json<T: Serialize>(value: &T, label: Label) -> Result<String, Error> {
    let json = serde_json::to_string(value).map_err(|cause| {
        let message = format!("{label} cannot be rendered as JSON, so it needs `inject = path`");
        Error::caused(ErrorKind::Encoding, message, cause)
    })?;
    // In JSON these occur only inside strings, where the escapes mean the same.
    Ok(replace_each(json, &[('<', "\\u003c"), ('>', "\\u003e")]))
}

pub(crate) fn escape_text(text: String) -> String {
    replace_each(text, &[('&', "&amp;"), ('<', "&lt;"), ('>', "&gt;")])
}

fn replace_each(text: String, escapes: &[(char, &str)]) -> String {
    escapes.iter().fold(text, |text, &(special, escape)| {
        if text.contains(special) {
            text.replace(special, escape)
        } else {
            text
        }
    })
}
