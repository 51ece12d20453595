//! Turns `self.todos` into `*self_todos`, a place behind a plain reference.
//!
//! A guard with `DerefMut` would not do: it breaks `self.todos.push(self.todos.len())`.

use std::collections::BTreeMap;

use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, format_ident, quote, quote_spanned};

use super::helper;
use crate::impls::body::{Call, Mention, Rewrite, Usage};
use crate::impls::graph::Graph;
use crate::impls::method::Method;
use crate::impls::signature::Borrow;
use crate::impls::{effects, writes};
use crate::syntax::{self, generated};

/// The scoped fields that one method can reach, each through a local variable.
pub struct Places<'a> {
    method: &'a Method,
    graph: &'a Graph<'a>,
    pub private: TokenStream,
    /// The span of the receiver's `self`. Locals share its hygiene, as every mention does.
    self_span: Span,
    locals: BTreeMap<usize, String>,
    /// Set for a method whose mistake is already reported.
    pub forgiving: bool,
}

/// One field of [`Places`].
pub struct Place {
    pub local: Ident,
    /// `&self.todos`, the `Scoped` itself.
    pub scoped: TokenStream,
    /// Whether the local is a mutable reference.
    pub is_written: bool,
}

impl<'a> Places<'a> {
    pub fn new(method: &'a Method, graph: &'a Graph<'a>) -> Self {
        let receiver = method.function.sig.receiver();
        let self_span = receiver.map_or(method.name().span(), |r| r.self_token.span);
        let mut places = Self {
            method,
            graph,
            private: syntax::private(&graph.manifest.krate, generated(method.name().span())),
            self_span,
            locals: BTreeMap::new(),
            forgiving: false,
        };
        for position in graph.fields(method) {
            let field = syntax::plain_name(&graph.manifest.fields[position].name);
            // If the method writes it after all, this name is all of ours that the compiler shows.
            let is_taken_as_read = method.is_mutable() && !effects::writes(method, position, graph);
            let hint = if is_taken_as_read {
                "_without_writes_attribute"
            } else {
                ""
            };
            let name = places.unused_name(format!("self_{field}{hint}"));
            places.locals.insert(position, name);
        }
        places
    }

    /// The compiler prints this name and underlines the user's tokens, so it cannot be hidden by
    /// hygiene. Instead it is one that the method does not use.
    fn unused_name(&self, mut name: String) -> String {
        while self.locals.values().any(|taken| *taken == name)
            || syntax::any_ident(&self.method.function, &|ident| *ident == name)
        {
            name.push('_');
        }
        name
    }

    /// In declaration order.
    pub fn iter(&self) -> impl Iterator<Item = Place> {
        let mentions = self.method.body.mentions();
        self.locals.iter().map(move |(&position, local)| {
            // With the span of a mention, an editor finds the field from there.
            let mention = mentions
                .iter()
                .find(|mention| mention.field == Some(position));
            let span = mention.map_or(self.self_span, |mention| mention.name.span());
            let mut name = self.graph.manifest.fields[position].name.clone();
            name.set_span(span);
            let this = Ident::new("self", self.self_span);
            Place {
                local: Ident::new(local, self.self_span),
                scoped: quote_spanned!(generated(span)=> &#this.#name),
                is_written: self.is_written(position),
            }
        })
    }

    fn is_written(&self, position: usize) -> bool {
        self.forgiving || effects::writes(self.method, position, self.graph)
    }

    /// The pattern for the closure's argument, and the statement that takes it apart into `locals`.
    pub fn closure_argument(&self, locals: &[Ident]) -> (TokenStream, TokenStream) {
        let mentions = self.method.body.mentions();
        let Some(first) = mentions.iter().find(|mention| mention.field.is_some()) else {
            return (quote!([#(#locals),*]), TokenStream::new());
        };
        // An error about a borrow that escapes names and underlines the argument.
        let span = self.self_span.located_at(first.name.span());
        let name = Ident::new(&self.unused_name("session_state".into()), span);
        (quote!(#name), quote!(let [#(#locals),*] = #name;))
    }

    /// Binds `place` to `value`, a reference.
    pub fn bind(&self, place: &Place, value: &TokenStream) -> TokenStream {
        let local = &place.local;
        // The compiler answers a write by asking for `mut` after this `&`, so it is the receiver's.
        let value = match &self.method.borrow {
            Some(Borrow {
                and,
                mutable: false,
                ..
            }) if !self.forgiving => {
                quote_spanned!(self.self_span=> #and *(#value))
            }
            _ => value.clone(),
        };
        // A write to a field that is taken to be read would get advice to give `self` a type.
        let (local, value) = if self.method.is_mutable() && !place.is_written {
            (quote!((#local,)), quote!((#value,)))
        } else {
            (quote!(#local), value)
        };
        // A statement that names the field may be configured out.
        quote_spanned! {generated(self.self_span)=>
            #[allow(unused_variables, non_snake_case)]
            let #local = #value;
        }
    }

    /// The body's statements, rewritten.
    pub fn statements(&self) -> TokenStream {
        self.method.body.render(self)
    }

    fn local(&self, position: usize, at: Span) -> Ident {
        format_ident!(
            "{}",
            self.locals[&position],
            span = self.self_span.located_at(at)
        )
    }

    /// Lets a write through whose refusal is already reported.
    fn writable(&self, reference: &Ident) -> TokenStream {
        let private = &self.private;
        quote!((*#private::placeholder_mut(&*#reference)))
    }
}

impl Rewrite for Places<'_> {
    fn mention(&self, mention: &Mention) -> TokenStream {
        let refused = !self.forgiving && writes::is_refused(mention, self.method);
        let Some(position) = mention.field else {
            if refused || self.forgiving && self.method.is_mutable() {
                let (this, name) = (self.writable(&mention.self_token), &mention.name);
                return quote!(#this.#name);
            }
            return mention.to_token_stream();
        };
        if self.forgiving && mention.usage == Usage::Direct {
            return mention.to_token_stream();
        }
        let local = self.local(position, mention.name.span());
        if refused {
            return self.writable(&local);
        }
        // The first token has the span of `self` and the last that of the field, so that errors
        // underline `self.todos`.
        let span = mention.self_token.span();
        if mention.has_postfix {
            quote_spanned!(span=> (*#local))
        } else {
            quote_spanned!(span=> *#local)
        }
    }

    fn call(&self, call: &Call) -> Option<(Ident, Vec<TokenStream>)> {
        let callee = self.graph.helper(&call.name)?;
        let span = call.name.span();
        let lend = |position| {
            let local = self.local(position, span);
            match (
                effects::writes(callee, position, self.graph),
                self.is_written(position),
            ) {
                (false, _) => quote_spanned!(span=> &*#local),
                (true, true) => quote_spanned!(span=> &mut *#local),
                (true, false) => {
                    let place = self.writable(&local);
                    quote!(&mut #place)
                }
            }
        };
        let fields = self.graph.fields(callee).into_iter();
        Some((helper::inner_name(&call.name), fields.map(lend).collect()))
    }
}
