//! Run these with `serde_json/preserve_order` and `serde_json/arbitrary_precision` too.

use serde_json::{Value, json};
use session_scoped::Meter;

use crate::allocator::{LENGTHS, assert_close, assert_shrinks, roomy, words};
use crate::depth::{assert_limited, on_small_stack};

fn message(n: usize, text: &str) -> Value {
    json!({
        "role": "assistant",
        "index": n,
        "score": 0.25,
        "content": [{ "type": "text", "text": text }, { "type": "stop", "reason": null }],
    })
}

fn object(key: String, value: Value) -> Value {
    Value::Object([(key, value)].into_iter().collect())
}

#[test]
fn built_parsed_and_cloned_documents_match_the_allocator() {
    for len in LENGTHS {
        let transcript = || {
            (0..)
                .zip(words(len))
                .map(|(n, text)| message(n, &text))
                .collect()
        };
        let dictionary = || {
            let mut object = json!({});
            for (n, word) in words(len).enumerate() {
                object[word] = n.into();
            }
            object
        };
        for build in [&transcript as &dyn Fn() -> Value, &dictionary] {
            assert_close(build);
            let document = build();
            assert_close(|| document.clone());
            let text = document.to_string();
            assert_close(|| serde_json::from_str::<Value>(&text).unwrap());
        }
    }
}

#[test]
fn shrinking_reaches_keys_and_values_and_keeps_their_order() {
    assert_shrinks(|| object(roomy("key"), vec![Value::String(roomy("a"))].into()));

    let mut document = message(1, "text");
    let text = document.to_string();
    session_scoped::SessionValue::shrink(&mut document);
    assert_eq!(document.to_string(), text);
}

#[test]
fn nesting_stops_at_the_limit() {
    assert_limited(|inner| Value::Array(vec![inner]));
    assert_limited(|inner| object("key".into(), inner));
}

#[test]
fn the_deepest_document_that_parses_is_within_the_limit() {
    on_small_stack(|| {
        for (open, close) in [("[", "]"), (r#"{"a":"#, "}")] {
            let parse =
                |n| serde_json::from_str(&format!("{}0{}", open.repeat(n), close.repeat(n)));
            let deepest: Value = (1..).map_while(|n| parse(n).ok()).last().unwrap();
            assert!(Meter::heap_size(&vec![deepest]).is_some());
        }
    });
}
