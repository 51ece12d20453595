//! Finds the mentions, calls and forks in a stream of tokens.

use proc_macro2::{Delimiter, Group, Ident, Punct, Spacing, TokenStream, TokenTree};

use super::tokens::{is_group, is_punct, is_word, operator};
use super::usage::{self, Usage};
use super::{Body, Call, Fork, Mention, Node, known};
use crate::manifest::Manifest;

pub fn scan(stream: TokenStream, manifest: &Manifest, in_macro: Option<&Ident>) -> Body {
    let tokens: Vec<_> = stream.into_iter().collect();
    let scanner = Scanner { manifest, in_macro };
    let mut nodes = Vec::new();
    let mut position = 0;
    while position < tokens.len() {
        let (before, rest) = tokens.split_at(position);
        position += scanner.step(before, rest, &mut nodes);
    }
    Body(nodes)
}

struct Scanner<'a> {
    manifest: &'a Manifest,
    /// The macro between whose delimiters these tokens directly are.
    in_macro: Option<&'a Ident>,
}

impl Scanner<'_> {
    /// Adds the nodes for the start of `rest`, and says how many tokens they cover.
    fn step(&self, before: &[TokenTree], rest: &[TokenTree], nodes: &mut Vec<Node>) -> usize {
        let found = match &rest[0] {
            TokenTree::Group(group) => Some((self.group(before, group, &rest[1..]), 1)),
            TokenTree::Ident(word) => match word.to_string().as_str() {
                "self" => self.call(rest, 2).or_else(|| self.mention(before, rest)),
                "Self" => self.call(rest, 3),
                "fn" => {
                    let length = nested_function(rest);
                    nodes.extend(rest[..length].iter().cloned().map(Node::Token));
                    return length;
                }
                _ => fork(before, rest),
            },
            TokenTree::Punct(_) if self.in_macro.is_some() => {
                nodes.extend(self.shorthand_label(before, rest).into_iter().flatten());
                None
            }
            _ => None,
        };
        let (node, length) = found.unwrap_or_else(|| (Node::Token(rest[0].clone()), 1));
        nodes.push(node);
        length
    }

    fn group(&self, before: &[TokenTree], group: &Group, after: &[TokenTree]) -> Node {
        let mut inner = scan(group.stream(), self.manifest, known::macro_before(before));
        if inner.0.iter().all(|node| matches!(node, Node::Token(_))) {
            return Node::Token(group.clone().into());
        }
        if group.delimiter() != Delimiter::Brace && starts_expression(before) {
            // As in `(*self.list).push(1)` and `(self.a, self.b) = pair`.
            match Usage::of(before, after, self.in_macro) {
                Usage::Write => inner.use_places_as(Usage::LikelyWrite),
                usage if is_one_place(group) => inner.use_places_as(usage),
                _ => {}
            }
        }
        Node::Group(group.clone(), inner)
    }

    fn mention(&self, before: &[TokenTree], rest: &[TokenTree]) -> Option<(Node, usize)> {
        let [
            TokenTree::Ident(self_token),
            dot,
            TokenTree::Ident(name),
            after @ ..,
        ] = rest
        else {
            return None;
        };
        if !is_punct(dot, '.') || usage::starts_call(after) {
            return None;
        }
        let is_postfix = |next: &TokenTree| {
            is_punct(next, '.') && !operator(after).starts_with("..")
                || is_punct(next, '?')
                || is_group(next, Delimiter::Bracket)
        };
        let mention = Mention {
            self_token: self_token.clone(),
            dot: dot.clone(),
            name: name.clone(),
            field: self.manifest.position(name),
            usage: Usage::of(before, after, self.in_macro),
            has_postfix: after.first().is_some_and(is_postfix),
        };
        Some((Node::Mention(mention), 3))
    }

    /// A call whose name follows `self.` or `Self::`, which are `prefix` tokens long.
    fn call(&self, rest: &[TokenTree], prefix: usize) -> Option<(Node, usize)> {
        let (prefix, [TokenTree::Ident(name), after @ ..]) = rest.split_at_checked(prefix)? else {
            return None;
        };
        let (turbofish, [TokenTree::Group(parens), ..]) = after.split_at(turbofish(after)) else {
            return None;
        };
        let on_self = match prefix {
            [_, dot] => is_punct(dot, '.'),
            _ => operator(&prefix[1..]) == "::" && starts_with_self(parens),
        };
        if !on_self || parens.delimiter() != Delimiter::Parenthesis {
            return None;
        }
        let call = Call {
            prefix: prefix.to_vec(),
            name: name.clone(),
            turbofish: turbofish.to_vec(),
            parens: parens.clone(),
            arguments: scan(parens.stream(), self.manifest, None),
        };
        Some((Node::Call(call), prefix.len() + turbofish.len() + 2))
    }

    /// The `self.todos =` that tracing's shorthand `?self.todos` implies.
    /// Once the field is rewritten, the shorthand alone would not parse.
    fn shorthand_label(&self, before: &[TokenTree], rest: &[TokenTree]) -> Option<Vec<Node>> {
        let [sigil, this, _, TokenTree::Ident(name), after @ ..] = rest else {
            return None;
        };
        let starts_argument = before.last().is_none_or(|last| is_punct(last, ','));
        if !(starts_argument
            && (is_punct(sigil, '?') || is_punct(sigil, '%'))
            && is_word(this, "self"))
        {
            return None;
        }
        self.manifest.position(name)?;
        let path = rest[1..4 + usage::projections(after)].iter().cloned();
        let equals = Punct::new('=', Spacing::Alone).into();
        Some(path.chain([equals]).map(Node::Token).collect())
    }
}

fn fork(before: &[TokenTree], rest: &[TokenTree]) -> Option<(Node, usize)> {
    let [
        TokenTree::Ident(run),
        dot,
        TokenTree::Ident(child),
        parens,
        ..,
    ] = rest
    else {
        return None;
    };
    let is_field = before.last().is_some_and(|last| is_punct(last, '.'));
    let is_fork =
        is_punct(dot, '.') && child == "child" && is_group(parens, Delimiter::Parenthesis);
    (is_fork && !is_field).then(|| {
        let (run, dot, child) = (run.clone(), dot.clone(), child.clone());
        (Node::Fork(Fork { run, dot, child }), 3)
    })
}

/// Whether a group after `before` stands by itself, and is no list of arguments or index.
fn starts_expression(before: &[TokenTree]) -> bool {
    match before.last() {
        Some(TokenTree::Ident(word)) => known::is_keyword(word),
        Some(TokenTree::Group(group)) => group.delimiter() == Delimiter::Brace,
        _ => known::macro_before(before).is_none(),
    }
}

/// Whether `group` holds only a field or a part of one, which may be dereferenced.
fn is_one_place(group: &Group) -> bool {
    let tokens = group.stream().into_iter();
    let tokens: Vec<_> = tokens.skip_while(|token| is_punct(token, '*')).collect();
    matches!(&tokens[..], [this, path @ ..] if is_word(this, "self") && usage::projections(path) == path.len())
}

fn starts_with_self(arguments: &Group) -> bool {
    let mut tokens = arguments.stream().into_iter();
    tokens.next().is_some_and(|first| is_word(&first, "self"))
        && tokens.next().is_none_or(|next| is_punct(&next, ','))
}

/// The length of the `::<..>` at the start of `tokens`, or 0.
fn turbofish(tokens: &[TokenTree]) -> usize {
    if !operator(tokens).starts_with("::") {
        return 0;
    }
    let mut depth = 0_usize;
    for (position, pair) in tokens.windows(2).enumerate() {
        if is_punct(&pair[1], '<') {
            depth += 1;
        } else if is_punct(&pair[1], '>') && !is_punct(&pair[0], '-') {
            depth = depth.saturating_sub(1);
            if depth == 0 {
                return position + 2;
            }
        }
    }
    0
}

/// The length of the function that starts at `fn`. A `self` in there is another one.
fn nested_function(tokens: &[TokenTree]) -> usize {
    let is_pointer_type = tokens
        .get(1)
        .is_none_or(|next| is_group(next, Delimiter::Parenthesis));
    if is_pointer_type {
        return 1;
    }
    let ends = |&position: &usize| {
        let (token, next) = (&tokens[position], tokens.get(position + 1));
        let is_const_argument = next.is_some_and(|next| is_punct(next, '>') || is_punct(next, ','));
        is_punct(token, ';') || is_group(token, Delimiter::Brace) && !is_const_argument
    };
    (0..tokens.len())
        .find(ends)
        .map_or(tokens.len(), |last| last + 1)
}
