//! The rules for fields that can be checked without knowing any type.

use quote::ToTokens;
use syn::{Attribute, Ident, Meta, Type};

use super::field::ScopedField;
use super::{Owner, spelling};
use crate::manifest::Kind;
use crate::report::Report;
use crate::syntax;

pub fn ordinary(name: &Ident, ty: &Type, shared: Option<&Attribute>, report: &mut Report) {
    match shared {
        Some(attr) if !matches!(attr.meta, Meta::Path(_)) => {
            report.error(attr, "`#[shared]` takes no options", "write `#[shared]`");
        }
        Some(_) => {}
        None => {
            if let Some(cell) = spelling::mutable_state(ty) {
                report.error(
                    cell,
                    format!("every session would share `{name}`, and could change it through this `{cell}`"),
                    "for a value per session, mark the field `#[session]` and use the plain type\n\
                     help: if sharing it is intended, mark the field `#[shared]`",
                );
            }
        }
    }
}

pub fn second_scope(name: &Ident, first: &Attribute, second: &Attribute, report: &mut Report) {
    let (a, b) = (
        first.path().to_token_stream(),
        second.path().to_token_stream(),
    );
    report.error(
        second,
        format!("`{name}` cannot be both `#[{a}]` and `#[{b}]`"),
        "keep one: `#[session]` for a value per session, `#[user]` for one per user, \
         `#[shared]` for one in all",
    );
}

pub(super) fn options(field: &ScopedField, owner: &Owner, report: &mut Report) {
    let settings = &field.settings;
    for (first, second, both) in [
        ("init", "init_with", "give the initial value"),
        ("opaque", "size", "say how to measure the value"),
    ] {
        if let (Some(_), Some(setting)) = (settings.get(first), settings.get(second)) {
            let problem = format!("`{first}` and `{second}` both {both}");
            report.error(setting, problem, "keep only one");
        }
    }
    if let (Kind::User, Some(inherit)) = (field.kind, settings.get("inherit")) {
        report.error(
            inherit,
            "a `#[user]` field has no `inherit` rule: a child always has its parent's user",
            "remove the option, or make this a `#[session]` field",
        );
    }
    if let Some(local) = settings.get("local")
        && owner.persist.is_none()
        && owner.valid
    {
        report.error(
            local,
            format!(
                "`local` keeps a field out of the store, but `{}` is not stored",
                owner.item.ident
            ),
            "remove the option, or mark the struct `#[session_scoped(persist = \"name\")]`",
        );
    }
    functions(field, report);
    // A misspelt option may be the very one that these rules ask for.
    if field.valid {
        copying(field, report);
    }
}

fn functions(field: &ScopedField, report: &mut Report) {
    for option in [
        "init_with",
        "copy_with",
        "on_drop",
        "inject",
        "trim",
        "size",
    ] {
        let Some(value) = field.settings.value(option) else {
            continue;
        };
        if let syn::Expr::Lit(_) = syntax::bare_expr(value) {
            let fix = match syntax::as_string(value) {
                Some(text) => format!("remove the quotes: `{option} = {}`", text.value()),
                None if option == "inject" => "write just `inject`, or name a function".into(),
                None if option == "size" => "name a function, or set a cap with `max_bytes`".into(),
                None => format!("write `{option} = function`"),
            };
            report.error(value, format!("`{option}` takes a function"), fix);
        }
    }
}

fn copying(field: &ScopedField, report: &mut Report) {
    let name = &field.name;
    match (
        field.kind,
        field.settings.get("copy_with"),
        field.foreign_sizing(),
    ) {
        (Kind::Isolate | Kind::Share, Some(copy_with), _) => report.error(
            copy_with,
            format!("`copy_with` has no effect, because `{name}` is never copied"),
            "add `inherit = copy`, or remove `copy_with`",
        ),
        (Kind::Copy, None, Some(sizing)) => report.error(
            sizing,
            format!(
                "`{name}` is not plain data, so a child's clone could share state with its parent"
            ),
            "add `copy_with = function`, naming a `fn(&T) -> T` that makes an independent copy",
        ),
        _ => {}
    }
}

/// Whether the type may be that of a scoped field.
pub fn field_type(field: &ScopedField, report: &mut Report) -> bool {
    let mistakes = report.count();
    let (name, scope) = (&field.name, field.kind.scope());
    if spelling::is_scoped(&field.ty) {
        report.error(
            &field.ty,
            format!("`#[{scope}]` already wraps `{name}` in a `Scoped`"),
            "write the type of the value alone",
        );
    } else if let Some(culprit) = spelling::single_threaded(&field.ty) {
        report.error(
            culprit,
            format!("`{name}` must be `Send` and `Sync`, and `{culprit}` is not"),
            "use the plain type: a `&mut self` handler can change the field directly",
        );
    } else if let Some(lifetime) = spelling::borrow(&field.ty) {
        report.error(
            lifetime,
            format!("`{name}` cannot borrow, because the registry keeps its values"),
            "use an owned type, such as `String` for `&str`",
        );
    }
    report.count() == mistakes
}
