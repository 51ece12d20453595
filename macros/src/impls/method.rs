//! One method of the block, with what its signature and its body say.

use syn::{Attribute, Ident, Meta, PatType};

use super::block::Function;
use super::body::{self, Body};
use super::declared::{self, Declared};
use super::signature::{self, Borrow, Returns};
use crate::manifest::Manifest;
use crate::report::Report;

pub struct Method {
    /// Without `#[helper]`, `#[reads]` and `#[writes]`.
    pub function: Function,
    pub is_helper: bool,
    pub borrow: Option<Borrow>,
    /// The position of its run among the parameters after `self`.
    pub run: Option<usize>,
    pub returns: Returns,
    pub body: Body,
    pub may_suspend: bool,
    pub declared: Vec<Declared>,
    /// A mistake in `#[reads]` or `#[writes]` is reported, so what they leave unclear need not be.
    pub is_misdeclared: bool,
}

impl Method {
    pub fn new(mut function: Function, manifest: &Manifest, report: &mut Report) -> Self {
        let mut is_helper = false;
        for attr in function
            .attrs
            .extract_if(.., |attr| attr.path().is_ident("helper"))
        {
            is_helper = true;
            if !matches!(attr.meta, Meta::Path(_)) {
                report.error(attr, "`#[helper]` takes no options", "write `#[helper]`");
            }
        }
        let mistakes = report.count();
        let declared = declared::take(&mut function.attrs, manifest, report);
        let is_misdeclared = report.count() != mistakes;
        function
            .attrs
            .retain(|attr| !uses_scoped_field(attr, manifest, report));
        Self {
            is_helper,
            borrow: Borrow::of(&function.sig),
            run: signature::run_position(&function.sig),
            returns: Returns::of(&function.sig),
            body: Body::scan(function.body.stream(), manifest),
            may_suspend: body::may_suspend(function.body.stream()),
            declared,
            is_misdeclared,
            function,
        }
    }

    pub fn name(&self) -> &Ident {
        &self.function.sig.ident
    }

    pub fn is_mutable(&self) -> bool {
        self.borrow.as_ref().is_some_and(|borrow| borrow.mutable)
    }

    /// True for `#[writes(field)]`, and false for `#[reads(field)]`.
    pub fn declares_write(&self, field: usize) -> Option<bool> {
        let declared = self.declared.iter().find(|it| it.field == field)?;
        Some(declared.writes)
    }

    pub fn run_parameter(&self) -> Option<&PatType> {
        signature::parameters(&self.function.sig).nth(self.run?)
    }

    /// Whether it has a handler's signature, the return type aside.
    pub fn is_shaped_like_handler(&self) -> bool {
        let is_async = self.function.sig.asyncness.is_some();
        !self.is_helper && is_async && self.borrow.is_some() && self.run.is_some()
    }
}

/// Another macro's arguments, as in `#[instrument(fields(..))]`, run before any field is held.
fn uses_scoped_field(attr: &Attribute, manifest: &Manifest, report: &mut Report) -> bool {
    let Meta::List(list) = &attr.meta else {
        return false;
    };
    let arguments = Body::scan(list.tokens.clone(), manifest);
    let mention = arguments.mentions().into_iter().find(|m| m.field.is_some());
    if let Some(mention) = mention {
        let field = &mention.name;
        report.error(
            mention,
            format!("an attribute cannot use `{field}`: the field is held only inside the body"),
            "use it there; for a span, call `tracing::Span::current().record(..)`",
        );
    }
    mention.is_some()
}
