//! `#[reads(..)]` and `#[writes(..)]`, by which a method says what the macro cannot tell.

use syn::punctuated::Punctuated;
use syn::{Attribute, Ident, Token};

use crate::manifest::Manifest;
use crate::report::Report;
use crate::{options, syntax};

/// One field in one of those attributes.
pub struct Declared {
    pub name: Ident,
    /// Its position in the manifest.
    pub field: usize,
    pub writes: bool,
}

/// Removes the attributes from `attrs`, and gives the fields that they name.
pub fn take(attrs: &mut Vec<Attribute>, manifest: &Manifest, report: &mut Report) -> Vec<Declared> {
    let is_ours = |attr: &mut Attribute| {
        ["reads", "writes"]
            .iter()
            .any(|it| attr.path().is_ident(it))
    };
    let mut declared = Vec::<Declared>::new();
    for attr in attrs.extract_if(.., is_ours) {
        let writes = attr.path().is_ident("writes");
        let names = attr.parse_args_with(Punctuated::<Ident, Token![,]>::parse_terminated);
        let Some(names) = names.ok().filter(|names| !names.is_empty()) else {
            let word = if writes { "writes" } else { "reads" };
            report.error(
                &attr,
                format!("`#[{word}]` takes the names of scoped fields"),
                format!("write them as in `#[{word}(language, todos)]`"),
            );
            continue;
        };
        for name in names {
            match manifest.position(&name) {
                None => report_unknown(&name, manifest, report),
                Some(field) if declared.iter().any(|earlier| earlier.field == field) => {
                    let fix = "name it once: in `#[writes]` if the method ever changes it";
                    report.error(&name, format!("`{name}` is declared twice"), fix);
                }
                Some(field) => declared.push(Declared {
                    name,
                    field,
                    writes,
                }),
            }
        }
    }
    declared
}

fn report_unknown(name: &Ident, manifest: &Manifest, report: &mut Report) {
    let fields = manifest.fields.iter();
    let fields: Vec<_> = fields.map(|it| syntax::plain_name(&it.name)).collect();
    let fields: Vec<_> = fields.iter().map(String::as_str).collect();
    let fix = if fields.is_empty() {
        "remove it".to_owned()
    } else {
        options::suggest(&syntax::plain_name(name), &fields)
    };
    report.error(name, format!("`{name}` is not a scoped field"), fix);
}
