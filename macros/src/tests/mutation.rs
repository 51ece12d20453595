//! An editor runs the macro on every keystroke. It must not panic, and must keep the user's code.

use fastrand::Rng;
use proc_macro2::{Delimiter, Group, TokenStream, TokenTree};
use quote::quote;

use super::expand_impl;
use crate::{attribute, session_value};

const SEEDS: u64 = 1500;

fn arguments() -> TokenStream {
    quote!(persist = "tool", crate = ::state)
}

fn tool() -> TokenStream {
    quote! {
        pub struct Tool<'a, T: Clone = u8> where T: Send {
            #[shared] name: &'a Mutex<str>,
            #[session(inherit = copy, inject = render, max_bytes = 1 << 10, trim = |v| v.clear())]
            pub(crate) todos: Vec<T>,
            #[user(init = 1, copy_with = Clone::clone)] r#type: u8,
            #[session(opaque, local, init_with, on_drop = close)] shell: Option<Child>,
            #[session_value(size = bytes)] other: Foreign,
        }
    }
}

fn body() -> TokenStream {
    quote! {
        let child = run.child().await?;
        self.todos[0].text = self.tidy::<fn() -> u8>(self.r#type,).await;
        fn nested<const N: usize>(this: Foo<{ N }>) { self.todos }
        info!(?self.todos, %self.shell.id, "{}", Self::count(self, &run));
        match (|run| run, &mut self.name) { Some(x) if self.todos.read(run, f) => Ok(..self.r#type) }
    }
}

fn methods(body: &TokenStream) -> TokenStream {
    quote! {
        impl<'a, T> Trait for Tool<'a, T> {
            #![allow(unused)]
            const LIMIT: usize = { 1 };
            #[instrument(fields(n = self.todos))]
            pub async fn add(&mut self, run: &Run, (a, b): (u8, u8)) -> Result<impl Sized, Error> { #body }
            #[helper] async fn tidy<F>(self: &'a mut Self, mut n: u8) -> &u8 { self.tidy(n); &self.r#type }
            async fn count(&self, _: &Run) -> Reply { self.add(run) }
            fn plain(self) { self.shell.kill() }
        }
    }
}

/// Makes one edit at a random depth: drops, repeats, swaps, cuts off or inserts a token.
fn mutate(tokens: TokenStream, random: &mut Rng) -> TokenStream {
    let mut tokens: Vec<_> = tokens.into_iter().collect();
    let (here, there) = (
        random.usize(..tokens.len().max(1)),
        random.usize(..tokens.len().max(1)),
    );
    let groups = tokens.iter_mut().filter_map(|token| match token {
        TokenTree::Group(group) => Some(group),
        _ => None,
    });
    let groups: Vec<_> = groups.filter(|_| random.u8(..4) > 0).collect();
    if let Some(group) = random.choice(groups).filter(|_| random.u8(..4) > 0) {
        *group = Group::new(group.delimiter(), mutate(group.stream(), random));
        return tokens.into_iter().collect();
    }
    match random.u8(..6) {
        0 if here < tokens.len() => drop(tokens.remove(here)),
        1 if here < tokens.len() => tokens.insert(here, tokens[there].clone()),
        2 if here < tokens.len() => tokens.swap(here, there),
        3 => tokens.truncate(here),
        4 if here < tokens.len() => {
            tokens[here] = Group::new(Delimiter::None, tokens[here].clone().into()).into();
        }
        _ => {
            let fragments = [
                quote!(self),
                quote!(self.),
                quote!(Self::),
                quote!(fn),
                quote!(::<),
                quote!(r#fn),
                quote!(_),
                quote!(=),
                quote!(#[cfg(test)]),
                quote!(#[cfg_attr(test, helper)]),
                quote!(#[helper]),
                quote!(#[user]),
            ];
            tokens.splice(here..here, random.choice(fragments).unwrap());
        }
    }
    tokens.into_iter().collect()
}

fn mutated(tokens: TokenStream, random: &mut Rng) -> TokenStream {
    (0..random.u8(1..4)).fold(tokens, |tokens, _| mutate(tokens, random))
}

#[test]
fn a_damaged_struct_is_kept() {
    for seed in 0..SEEDS {
        let random = &mut Rng::with_seed(seed);
        let arguments = if random.bool() {
            arguments()
        } else {
            mutated(arguments(), random)
        };
        let item = mutated(tool(), random);
        let output = attribute::expand(&arguments, &item).to_string();
        let kept = output.contains("Tool") || !item.to_string().contains("Tool");
        assert!(kept, "seed {seed}: {item}\nbecame {output}");
        if let Ok(input) = syn::parse2(item) {
            assert!(session_value::derive(&input).to_string().contains("impl"));
        }
    }
}

#[test]
fn a_damaged_impl_is_kept() {
    let tool = attribute::expand(&arguments(), &tool());
    for seed in 0..SEEDS {
        let item = mutated(methods(&body()), &mut Rng::with_seed(seed));
        let output =
            expand_impl(&tool, &item).unwrap_or_else(|| attribute::expand(&quote!(), &item));
        let kept = output.to_string().contains("LIMIT") || !item.to_string().contains("LIMIT");
        assert!(kept, "seed {seed}: {item}\nbecame {output}");
    }
}

#[test]
fn a_half_typed_body_still_expands() {
    let tool = attribute::expand(&arguments(), &tool());
    for seed in 0..SEEDS {
        let body = mutated(body(), &mut Rng::with_seed(seed));
        let item = methods(&quote!(self.shell.typing; #body));
        let output = expand_impl(&tool, &item).unwrap().to_string();
        assert!(
            output.contains("(* self_shell) . typing"),
            "seed {seed}: {item}\nbecame {output}"
        );
    }
}
