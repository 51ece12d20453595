//! How the macro on an impl learns about the struct's fields.
//!
//! The struct's expansion defines a `macro_rules` macro and imports it under the struct's own name,
//! so whatever brings the struct into scope brings the macro too. An impl expands to a call of it,
//! and it passes the impl on to `expand_impl!` together with the [`Manifest`].

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, format_ident, quote};
use syn::ext::IdentExt;
use syn::parse::{Parse, ParseStream};
use syn::{Ident, Path, Token, Visibility, bracketed};

use crate::syntax;

/// What an impl needs to know. It has no types, which may not be in scope there.
pub struct Manifest {
    pub krate: Path,
    /// The scoped fields in declaration order.
    pub fields: Vec<Entry>,
}

pub struct Entry {
    pub name: Ident,
    pub kind: Kind,
    /// Its options make it a resource. Its type may make any other field one too.
    pub is_resource: bool,
}

/// A field's scope and, for a session field, its `inherit` rule.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Isolate,
    Copy,
    Share,
    User,
    /// Its type is refused. Handlers only pretend to hold it, or each would repeat the error.
    Refused,
}

impl Kind {
    const ALL: [Self; 5] = [
        Self::Isolate,
        Self::Copy,
        Self::Share,
        Self::User,
        Self::Refused,
    ];

    pub fn word(self) -> &'static str {
        match self {
            Self::Isolate => "isolate",
            Self::Copy => "copy",
            Self::Share => "share",
            Self::User => "user",
            Self::Refused => "refused",
        }
    }

    pub fn from_word(word: &Ident) -> Option<Self> {
        Self::ALL.into_iter().find(|kind| word == kind.word())
    }

    /// Whether several sessions have one value.
    pub fn is_common(self) -> bool {
        matches!(self, Self::Share | Self::User)
    }

    /// Who else has a value that [is common](Self::is_common).
    pub fn sharers(self) -> &'static str {
        match self {
            Self::User => "the user's other sessions",
            _ => "the session's other agents",
        }
    }

    /// The attribute that marks such a field.
    pub fn scope(self) -> &'static str {
        match self {
            Self::User => "user",
            _ => "session",
        }
    }
}

impl Manifest {
    /// The position of the scoped field called `name`.
    pub fn position(&self, name: &Ident) -> Option<usize> {
        let name = name.unraw();
        self.fields.iter().position(|f| f.name.unraw() == name)
    }

    /// Defines the macro that impls of the struct `name` call.
    pub fn publish(&self, name: &Ident, vis: &Visibility) -> TokenStream {
        let private = syntax::private(&self.krate, Span::call_site());
        let callback = format_ident!("__session_scoped_{}", name);
        // Only `#[macro_export]` could go further, and the fields' impls are in this crate.
        let vis = match vis {
            Visibility::Public(_) => quote!(pub(crate)),
            restricted => restricted.to_token_stream(),
        };
        quote! {
            #[allow(unused_macros)]
            macro_rules! #callback {
                ($($input:tt)*) => { #private::expand_impl! { #self $($input)* } };
            }
            #[doc(hidden)]
            #[allow(unused_imports)]
            #vis use #callback as #name;
        }
    }
}

impl ToTokens for Manifest {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        let krate = &self.krate;
        let names = self.fields.iter().map(|field| &field.name);
        let kinds = self.fields.iter();
        let kinds = kinds.map(|field| format_ident!("{}", field.kind.word()));
        let marks = self.fields.iter();
        let marks = marks.map(|field| field.is_resource.then(|| quote!(resource)));
        tokens.extend(quote!(#krate [#(#names: #kinds #marks),*]));
    }
}

impl Parse for Manifest {
    fn parse(input: ParseStream) -> syn::Result<Self> {
        let krate = input.parse()?;
        let list;
        bracketed!(list in input);
        let fields = list.parse_terminated(Entry::parse, Token![,])?;
        Ok(Self {
            krate,
            fields: fields.into_iter().collect(),
        })
    }
}

impl Parse for Entry {
    fn parse(input: ParseStream) -> syn::Result<Self> {
        let name = Ident::parse_any(input)?;
        input.parse::<Token![:]>()?;
        let kind = Kind::from_word(&input.parse()?).ok_or_else(|| input.error("unknown kind"))?;
        let is_resource = input.parse::<Option<Ident>>()?.is_some();
        Ok(Self {
            name,
            kind,
            is_resource,
        })
    }
}
