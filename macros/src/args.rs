//! The arguments of `#[session_scoped(...)]`.

use proc_macro2::TokenStream;
use syn::{Expr, LitStr, Path};

use crate::options::{Settings, Spec, Value};
use crate::report::Report;
use crate::syntax;

const SPECS: &[Spec] = &[
    Spec {
        name: "crate",
        value: Value::Required("path::to::session_scoped"),
    },
    Spec {
        name: "persist",
        value: Value::Required("\"name\""),
    },
];

pub struct Args {
    /// The path to the runtime, if the user gave one.
    pub krate: Option<Path>,
    /// The struct's name in a shared store.
    pub persist: Option<LitStr>,
    pub valid: bool,
}

impl Args {
    pub fn parse(list: TokenStream, report: &mut Report) -> Self {
        let mistakes = report.count();
        let mut settings = Settings::default();
        settings.parse(list, SPECS, report);
        Self {
            krate: settings.value("crate").and_then(|v| crate_path(v, report)),
            persist: settings
                .value("persist")
                .and_then(|v| stored_name(v, report)),
            valid: report.count() == mistakes,
        }
    }
}

fn crate_path(value: &Expr, report: &mut Report) -> Option<Path> {
    let path = syntax::as_path(value);
    if path.is_none() {
        report.error(
            value,
            "`crate` takes a path",
            "write `crate = path::to::session_scoped`",
        );
    }
    path
}

fn stored_name(value: &Expr, report: &mut Report) -> Option<LitStr> {
    let fix = "write the name under which the store keeps this struct: `persist = \"workspace\"`";
    let Some(name) = syntax::as_string(value) else {
        report.error(value, "`persist` takes a string literal", fix);
        return None;
    };
    let text = name.value();
    if text.is_empty() {
        report.error(name, "the stored name is empty", fix);
    } else if text.trim() != text || text.contains(char::is_control) {
        let problem = "the stored name has a control character or white space at one end";
        report.error(name, problem, fix);
    }
    Some(name.clone())
}
