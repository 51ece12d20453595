//! Parses a list of options such as `(inherit = copy, inject)`.

use proc_macro2::{Span, TokenStream, TokenTree};
use quote::ToTokens;
use syn::ext::IdentExt;
use syn::parse::{ParseStream, Parser};
use syn::{Expr, Ident, Token};

use crate::report::Report;

/// An option that some attribute accepts.
pub struct Spec {
    pub name: &'static str,
    pub value: Value,
}

/// Whether an option takes `= value`. The text is an example for error messages.
#[derive(Clone, Copy)]
pub enum Value {
    None,
    Optional,
    Required(&'static str),
}

/// An option as the user wrote it. It has a value if its [`Spec`] requires one.
pub struct Setting {
    pub key: Ident,
    pub value: Option<Expr>,
}

impl ToTokens for Setting {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        self.key.to_tokens(tokens);
        if let Some(value) = &self.value {
            Token![=](self.key.span()).to_tokens(tokens);
            value.to_tokens(tokens);
        }
    }
}

/// The well-formed options of one field or item, each at most once.
#[derive(Default)]
pub struct Settings(Vec<Setting>);

impl Settings {
    pub fn get(&self, name: &str) -> Option<&Setting> {
        self.0.iter().find(|setting| setting.key == name)
    }

    pub fn value(&self, name: &str) -> Option<&Expr> {
        self.get(name)?.value.as_ref()
    }

    /// Adds the options in `list`, and reports those that `specs` does not allow.
    pub fn parse(&mut self, list: TokenStream, specs: &[Spec], report: &mut Report) {
        let parser = |input: ParseStream| {
            while !input.is_empty() {
                self.add(parse_setting(input)?, specs, report);
            }
            Ok(())
        };
        let result = parser.parse2(list);
        report.ok(result);
    }

    fn add(&mut self, setting: Setting, specs: &[Spec], report: &mut Report) {
        let key = &setting.key;
        let Some(spec) = specs.iter().find(|spec| key == spec.name) else {
            let names: Vec<_> = specs.iter().map(|spec| spec.name).collect();
            let fix = suggest(&key.to_string(), &names);
            return report.error(key, format!("unknown option `{key}`"), fix);
        };
        match (spec.value, &setting.value) {
            _ if self.get(spec.name).is_some() => {
                report.error(&setting, format!("`{key}` is given twice"), "keep only one");
            }
            (Value::None, Some(_)) => report.error(
                &setting,
                format!("`{key}` takes no value"),
                format!("write just `{key}`"),
            ),
            (Value::Required(example), None) => report.error(
                key,
                format!("`{key}` needs a value"),
                format!("write `{key} = {example}`"),
            ),
            _ => self.0.push(setting),
        }
    }
}

fn parse_setting(input: ParseStream) -> syn::Result<Setting> {
    let expected = |span: Span, what: &str| syn::Error::new(span, format!("expected {what}"));
    let key =
        Ident::parse_any(input).map_err(|error| expected(error.span(), "an option's name"))?;
    let value = match input.parse::<Option<Token![=]>>()? {
        Some(equals) if input.is_empty() || input.peek(Token![,]) => {
            return Err(expected(equals.span, &format!("a value after `{key} =`")));
        }
        Some(_) => Some(input.parse()?),
        None => None,
    };
    if !input.is_empty() && input.parse::<Option<Token![,]>>()?.is_none() {
        return Err(match input.parse()? {
            TokenTree::Group(list) if value.is_none() => {
                expected(list.span(), &format!("`{key} = {}`", list.stream()))
            }
            other => expected(other.span(), "`,` between options"),
        });
    }
    Ok(Setting { key, value })
}

/// The fix for a word that is not in `known`: the nearest one, or else all of them.
pub fn suggest(word: &str, known: &[&str]) -> String {
    let word = word.to_lowercase();
    let nearest = known
        .iter()
        .map(|name| (strsim::jaro_winkler(&word, name), name))
        .filter(|(similarity, _)| *similarity > 0.8)
        .max_by(|a, b| a.0.total_cmp(&b.0));
    match nearest {
        Some((_, name)) => format!("did you mean `{name}`?"),
        None => format!("the choices are `{}`", known.join("`, `")),
    }
}
