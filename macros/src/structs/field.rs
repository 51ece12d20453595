//! Reads `#[session(...)]`, `#[user(...)]` and `#[shared]` off a field.

use syn::{Attribute, Expr, Field, Ident, Meta, Type};

use super::{Owner, validate};
use crate::manifest::Kind;
use crate::options::{self, Settings, Spec, Value};
use crate::report::Report;
use crate::syntax;

const fn spec(name: &'static str, value: Value) -> Spec {
    Spec { name, value }
}

const SPECS: &[Spec] = &[
    spec("init", Value::Required("expression")),
    spec("init_with", Value::Optional),
    spec("inherit", Value::Required("copy")),
    spec("copy_with", Value::Required("function")),
    spec("on_drop", Value::Required("function")),
    spec("inject", Value::Optional),
    spec("max_bytes", Value::Required("64 * 1024")),
    spec("trim", Value::Required("function")),
    spec("opaque", Value::None),
    spec("size", Value::Required("function")),
    spec("local", Value::None),
];

/// A field marked `#[session]` or `#[user]`.
pub struct ScopedField {
    pub name: Ident,
    /// The type as the user wrote it.
    pub ty: Type,
    /// Its place among the struct's scoped fields.
    pub position: usize,
    pub kind: Kind,
    pub settings: Settings,
    /// False after a mistake. The options are then left out, lest they set off more errors.
    pub valid: bool,
}

impl ScopedField {
    /// Removes our attributes from `field` and checks them. An ordinary field gives `None`.
    pub(super) fn take(
        field: &mut Field,
        position: usize,
        owner: &Owner,
        report: &mut Report,
    ) -> Option<Self> {
        let name = field.ident.clone()?;
        let ours = field.attrs.extract_if(.., |attr| is_ours(attr));
        let (shared, marks): (Vec<_>, Vec<_>) = ours.partition(|a| a.path().is_ident("shared"));
        let Some(first) = marks.first() else {
            validate::ordinary(&name, &field.ty, shared.first(), report);
            return None;
        };

        let mistakes = report.count();
        let mut settings = Settings::default();
        let user = first.path().is_ident("user");
        for attr in marks.iter().chain(&shared) {
            if attr.path().get_ident() == first.path().get_ident() {
                parse_options(attr, &mut settings, report);
            } else {
                validate::second_scope(&name, first, attr, report);
            }
        }
        let kind = match settings.value("inherit") {
            _ if user => Kind::User,
            Some(rule) => parse_inherit(rule, report),
            None => Kind::Isolate,
        };
        let mut scoped = Self {
            name,
            ty: field.ty.clone(),
            position,
            kind,
            settings,
            valid: report.count() == mistakes,
        };
        validate::options(&scoped, owner, report);
        if !validate::field_type(&scoped, report) {
            scoped.kind = Kind::Refused;
        }
        scoped.valid = report.count() == mistakes;
        Some(scoped)
    }

    /// Whether its options make it a resource, whatever its type.
    pub fn is_declared_resource(&self) -> bool {
        let options = ["on_drop", "local", "opaque", "size"];
        options.iter().any(|it| self.settings.get(it).is_some())
    }

    /// The option that stands in for `SessionValue`, if there is one.
    pub fn foreign_sizing(&self) -> Option<&Ident> {
        let setting = self.settings.get("opaque");
        Some(&setting.or_else(|| self.settings.get("size"))?.key)
    }
}

pub fn is_ours(attr: &Attribute) -> bool {
    let names = ["session", "user", "shared"];
    names.iter().any(|name| attr.path().is_ident(name))
}

pub fn strip(field: &mut Field) {
    field.attrs.retain(|attr| !is_ours(attr));
}

fn parse_options(attr: &Attribute, settings: &mut Settings, report: &mut Report) {
    match &attr.meta {
        Meta::Path(_) => {}
        Meta::List(list) => settings.parse(list.tokens.clone(), SPECS, report),
        Meta::NameValue(pair) => report.error(
            pair,
            "options go in parentheses",
            "write them as in `#[session(init = 1, inherit = copy)]`",
        ),
    }
}

fn parse_inherit(rule: &Expr, report: &mut Report) -> Kind {
    let path = syntax::as_path(rule);
    let word = path.as_ref().and_then(syn::Path::get_ident);
    let kind = word.and_then(Kind::from_word);
    kind.filter(|kind| matches!(kind, Kind::Isolate | Kind::Copy | Kind::Share))
        .unwrap_or_else(|| {
            let word = word.map(Ident::to_string).unwrap_or_default();
            let fix = options::suggest(&word, &["isolate", "copy", "share"]);
            report.error(rule, "unknown `inherit` rule", fix);
            Kind::Isolate
        })
}
