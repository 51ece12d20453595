//! Which methods of a block call which, and so which fields each one holds.

use std::collections::{BTreeSet, HashMap};

use syn::{Ident, ItemImpl};

use super::method::Method;
use crate::manifest::Manifest;
use crate::syntax::{plain_name, type_name};

/// Positions in the manifest.
pub type Fields = BTreeSet<usize>;

pub struct Graph<'a> {
    pub manifest: &'a Manifest,
    pub header: &'a ItemImpl,
    /// The struct's name, for the runtime's messages.
    pub owner: String,
    methods: HashMap<String, &'a Method>,
}

impl<'a> Graph<'a> {
    pub fn new(manifest: &'a Manifest, header: &'a ItemImpl, methods: &'a [Method]) -> Self {
        let by_name = |method: &'a Method| (plain_name(method.name()), method);
        Self {
            manifest,
            header,
            owner: type_name(&header.self_ty)
                .map(plain_name)
                .unwrap_or_default(),
            methods: methods.iter().map(by_name).collect(),
        }
    }

    pub fn method(&self, name: &Ident) -> Option<&'a Method> {
        self.methods.get(&plain_name(name)).copied()
    }

    pub fn helper(&self, name: &Ident) -> Option<&'a Method> {
        self.method(name)
            .filter(|method| method.is_helper && method.borrow.is_some())
    }

    pub fn is_called(&self, callee: &Method) -> bool {
        let mut calls = self.methods.values().flat_map(|method| method.body.calls());
        calls.any(|call| plain_name(&call.name) == plain_name(callee.name()))
    }

    pub fn helpers_called_by(&self, method: &Method) -> Vec<&'a Method> {
        let calls = method.body.calls().into_iter();
        calls.filter_map(|call| self.helper(&call.name)).collect()
    }

    /// The scoped fields that `method` names, itself or through helpers.
    pub fn fields(&self, method: &'a Method) -> Fields {
        let mentions = reachable(method, |method| self.helpers_called_by(method))
            .into_iter()
            .flat_map(|m| m.body.mentions());
        mentions.filter_map(|mention| mention.field).collect()
    }
}

/// `start` and every method that `callees` leads to from there.
pub fn reachable<'a>(
    start: &'a Method,
    callees: impl Fn(&'a Method) -> Vec<&'a Method>,
) -> Vec<&'a Method> {
    let mut found = vec![start];
    let mut visited = 0;
    while let Some(method) = found.get(visited) {
        visited += 1;
        for callee in callees(method) {
            if !found.iter().any(|known| std::ptr::eq(*known, callee)) {
                found.push(callee);
            }
        }
    }
    found
}
