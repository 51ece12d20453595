//! `#[session_value(..)]`.

use proc_macro2::TokenTree;
use syn::ext::IdentExt;
use syn::parse::{Parse, ParseStream};
use syn::{Attribute, Error, ExprPath, Ident, LitStr, Meta, Path, Token, parse_quote};

/// How a field's heap memory is found.
pub(super) enum Sizing {
    /// Through its own `SessionValue` impl.
    Value,
    Opaque,
    With(ExprPath),
    /// Its attribute has a mistake, which is reported. The field is left out of the impl.
    Invalid,
}

enum Setting {
    Opaque,
    Size(ExprPath),
    Crate(Path),
}

const CHOICES: &str = "a field takes `opaque` or `size = path`, and the type takes `crate = path`";
const SIZE_USAGE: &str =
    "write `size = path`, naming a `fn(&T) -> usize` that returns the field's heap bytes";
const CRATE_USAGE: &str = "write `crate = path`, naming the `session_scoped` crate";

/// The path of the runtime crate.
pub(super) fn of_item(attrs: &[Attribute], errors: &mut Vec<Error>) -> Path {
    let mut krate = None;
    for (name, setting) in settings(attrs, errors) {
        match setting {
            Setting::Crate(path) if krate.is_none() => krate = Some(path),
            Setting::Crate(_) => errors.push(repeated(&name)),
            Setting::Opaque | Setting::Size(_) => errors.push(misplaced(&name)),
        }
    }
    krate.unwrap_or_else(|| parse_quote!(::session_scoped))
}

pub(super) fn of_variant(attrs: &[Attribute], errors: &mut Vec<Error>) {
    for (name, _) in settings(attrs, errors) {
        errors.push(misplaced(&name));
    }
}

pub(super) fn of_field(attrs: &[Attribute], errors: &mut Vec<Error>) -> Sizing {
    let earlier_errors = errors.len();
    let mut sizing = Sizing::Value;
    for (name, setting) in settings(attrs, errors) {
        match (setting, &sizing) {
            (Setting::Crate(_), _) => errors.push(misplaced(&name)),
            (Setting::Opaque, Sizing::Value) => sizing = Sizing::Opaque,
            (Setting::Size(path), Sizing::Value) => sizing = Sizing::With(path),
            (Setting::Opaque, Sizing::Opaque) | (Setting::Size(_), Sizing::With(_)) => {
                errors.push(repeated(&name));
            }
            _ => errors.push(Error::new(
                name.span(),
                "`opaque` and `size` conflict: keep `size` to count the field's heap memory, \
                 or `opaque` to count none",
            )),
        }
    }
    if errors.len() > earlier_errors {
        return Sizing::Invalid;
    }
    sizing
}

fn repeated(name: &Ident) -> Error {
    Error::new(name.span(), format!("`{name}` is given twice: remove one"))
}

fn misplaced(name: &Ident) -> Error {
    let place = if name == "crate" {
        "the struct or enum"
    } else {
        "the field that it is meant for"
    };
    let message = format!("`{name}` has no meaning here: move it to {place}");
    Error::new(name.span(), message)
}

/// The well-formed settings in `attrs`. A bad one does not hide those after it.
fn settings(attrs: &[Attribute], errors: &mut Vec<Error>) -> Vec<(Ident, Setting)> {
    let mut found = Vec::new();
    for attr in attrs {
        if !attr.path().is_ident("session_value") {
            continue;
        }
        if !matches!(&attr.meta, Meta::List(list) if !list.tokens.is_empty()) {
            let message = format!("write `#[session_value(..)]` with an option: {CHOICES}");
            errors.push(Error::new_spanned(&attr.meta, message));
            continue;
        }
        let outcome = attr.parse_args_with(|input: ParseStream<'_>| {
            while !input.is_empty() {
                match setting(input) {
                    Ok(setting) => found.push(setting),
                    Err(error) => errors.push(error),
                }
                skip_past_comma(input)?;
            }
            Ok(())
        });
        errors.extend(outcome.err());
    }
    found
}

fn setting(input: ParseStream<'_>) -> syn::Result<(Ident, Setting)> {
    let name = Ident::parse_any(input)
        .map_err(|error| Error::new(error.span(), format!("expected an option: {CHOICES}")))?;
    let (setting, usage) = match name.to_string().as_str() {
        "opaque" => (
            Some(Setting::Opaque),
            "write `opaque` alone: it takes no value",
        ),
        "size" => (path(input).map(Setting::Size), SIZE_USAGE),
        "crate" => (path(input).map(Setting::Crate), CRATE_USAGE),
        _ => {
            let message = format!("unknown option `{name}`: {CHOICES}");
            return Err(Error::new(name.span(), message));
        }
    };
    match setting {
        Some(setting) if input.is_empty() || input.peek(Token![,]) => Ok((name, setting)),
        _ => Err(Error::new(name.span(), usage)),
    }
}

/// `= path`, or `= "path"` as serde spells it.
fn path<P: Parse>(input: ParseStream<'_>) -> Option<P> {
    input.parse::<Token![=]>().ok()?;
    match input.parse::<Option<LitStr>>().ok()? {
        Some(text) => text.parse().ok(),
        None => input.parse().ok(),
    }
}

fn skip_past_comma(input: ParseStream<'_>) -> syn::Result<()> {
    while !input.is_empty() && input.parse::<Option<Token![,]>>()?.is_none() {
        input.parse::<TokenTree>()?;
    }
    Ok(())
}
