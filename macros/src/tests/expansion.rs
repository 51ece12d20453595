//! Keeps `docs/expansion.md` true. `UPDATE_EXPECT=1` rewrites the page's expansions.

use proc_macro2::TokenStream;
use quote::ToTokens;
use syn::Item;

use super::expand_impl;
use crate::attribute;

const PAGE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../docs/expansion.md");

#[test]
fn the_page_shows_the_real_expansion() {
    let page = std::fs::read_to_string(PAGE).unwrap();
    let mut parts: Vec<_> = page.split("```").map(String::from).collect();
    let input = parts.iter().find_map(|part| part.strip_prefix("rust\n"));
    let items = syn::parse_file(input.unwrap()).unwrap().items;
    let [_, Item::Struct(mut tool), Item::Impl(mut methods)] =
        <[_; 3]>::try_from(items).ok().unwrap()
    else {
        panic!("the page's example is an import, a struct and an impl");
    };
    tool.attrs.remove(0);
    methods.attrs.remove(0);

    let tool = attribute::expand(&TokenStream::new(), &tool.to_token_stream());
    let methods = expand_impl(&tool, &methods.to_token_stream()).unwrap();
    let outputs = parts.iter_mut().filter(|part| part.starts_with("rs\n"));
    let [first, second] = <[_; 2]>::try_from(outputs.collect::<Vec<_>>()).unwrap();
    (*first, *second) = (listing(&tool), listing(&methods));

    expect_test::expect_file![PAGE].assert_eq(&parts.join("```"));
}

/// The code as the page has it: formatted, with short paths and no lint attributes.
fn listing(tokens: &TokenStream) -> String {
    const PREFIXES: [&str; 8] = [
        ":: session_scoped :: __private ::",
        ":: core :: clone ::",
        ":: core :: future ::",
        ":: core :: marker ::",
        ":: core :: option ::",
        ":: core :: primitive ::",
        ":: core :: result ::",
        ":: std :: string ::",
    ];
    let mut code = PREFIXES
        .iter()
        .fold(tokens.to_string(), |code, prefix| code.replace(prefix, ""));
    while let Some(start) = code.find("# [allow") {
        let length = code[start..].find(']').unwrap();
        code.replace_range(start..=start + length, "");
    }
    format!(
        "rs\n{}",
        prettyplease::unparse(&syn::parse_file(&code).unwrap())
    )
}
