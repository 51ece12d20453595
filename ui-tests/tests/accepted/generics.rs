//! Type, lifetime and const parameters, on the struct and on handlers.

use std::collections::HashMap;
use std::fmt::Display;
use std::hash::Hash;

use session_scoped::{Error, Inject, Run, SessionValue, session_scoped};

use crate::two_runs;

#[session_scoped]
#[derive(Default)]
struct Cache<'a, K, V = String, const LIMIT: usize = 2>
where
    K: Eq + Hash,
{
    prefix: &'a str,
    #[session(inherit = copy, inject)]
    entries: HashMap<K, V>,
    #[session(init = [0; LIMIT])]
    hits: [u8; LIMIT],
    #[session(opaque)]
    last: Option<V>,
}

#[session_scoped]
impl<'a, K, V, const LIMIT: usize> Cache<'a, K, V, LIMIT>
where
    K: Eq + Hash + Clone + SessionValue + serde::Serialize,
    V: Clone + SessionValue + serde::Serialize,
{
    async fn put(&mut self, run: &Run, key: impl Into<K>, value: V) -> Result<bool, Error> {
        self.last = Some(value.clone());
        let fits = self.entries.len() < self.hits.len();
        Ok(fits && self.entries.insert(key.into(), value).is_none())
    }

    async fn map<T, F>(&self, run: &Run, key: &K, f: F) -> Result<Option<T>, Error>
    where
        F: FnOnce(&V) -> T,
    {
        Ok(self.entries.get(key).map(f))
    }

    async fn prefix(&self, run: &Run) -> Result<(&'a str, usize), Error> {
        Ok((self.prefix, self.entries.len()))
    }
}

#[session_scoped]
impl Cache<'_, String> {
    async fn or<'d>(&self, run: &Run, key: &str, default: &'d str) -> Result<&'d str, Error> {
        Ok(if self.entries.contains_key(key) {
            "cached"
        } else {
            default
        })
    }

    async fn keys(&self, run: &Run) -> Result<impl Iterator<Item = impl Display>, Error> {
        let keys: Vec<_> = self.entries.keys().cloned().collect();
        Ok(keys.into_iter().map(|key| key.to_uppercase()))
    }

    async fn boxed(&self, run: &Run) -> Result<Box<dyn Display + Send>, Error> {
        if self.entries.is_empty() {
            return Ok(Box::new("empty"));
        }
        Ok(Box::new(self.entries.len()))
    }
}

#[tokio::test]
async fn a_generic_struct_keeps_sessions_apart() {
    let prefix = String::from("cache");
    let cache = Cache::<String> {
        prefix: &prefix,
        ..Cache::default()
    };
    let (a, b) = two_runs().await;
    for (key, fits) in [("x", true), ("y", true), ("z", false)] {
        assert_eq!(cache.put(&a, key, "value".into()).await.unwrap(), fits);
    }
    assert_eq!(
        cache.map(&a, &"x".into(), String::len).await.unwrap(),
        Some(5)
    );
    assert_eq!(cache.map(&b, &"x".into(), String::len).await.unwrap(), None);
    assert_eq!(cache.prefix(&a).await.unwrap(), ("cache", 2));
    assert!(cache.inject(Some(&a)).await.unwrap().contains("value"));
}

#[tokio::test]
async fn return_types_can_borrow_arguments_be_opaque_or_coerce() {
    let (cache, (a, b)) = (Cache::<String>::default(), two_runs().await);
    cache.put(&a, "x", String::new()).await.unwrap();
    assert_eq!(cache.or(&b, "x", "none").await.unwrap(), "none");
    assert_eq!(
        cache.keys(&a).await.unwrap().next().unwrap().to_string(),
        "X"
    );
    assert_eq!(cache.boxed(&a).await.unwrap().to_string(), "1");
    assert_eq!(cache.boxed(&b).await.unwrap().to_string(), "empty");
}
