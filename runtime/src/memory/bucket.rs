use std::collections::BTreeMap;

use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::Value;

use crate::cleanup::with_deep_stack;
use crate::field::{Declaration, Options, Sizing};
use crate::{Error, ErrorKind, Meter};

/// An entry's share of a B-tree's nodes, which are about two thirds full.
const NODE_SHARE: usize = size_of::<(String, Value)>() * 3 / 2;

/// Keeps its own byte count, so that a write costs what it adds and not what is there.
#[derive(Clone, Default)]
pub(super) struct Bucket {
    entries: BTreeMap<String, Value>,
    bytes: usize,
}

impl Bucket {
    pub fn get(&self, key: &str) -> Option<&Value> {
        self.entries.get(key)
    }

    pub fn keys(&self) -> Vec<String> {
        self.entries.keys().cloned().collect()
    }

    pub fn bytes(&self) -> usize {
        self.bytes
    }

    pub fn insert(&mut self, key: &str, value: Value) {
        self.bytes += entry_bytes(key, &value);
        match self.entries.get_mut(key) {
            Some(old) => self.bytes -= entry_bytes(key, &std::mem::replace(old, value)),
            None => _ = self.entries.insert(key.to_owned(), value),
        }
    }

    pub fn remove(&mut self, key: &str) -> bool {
        self.entries
            .remove(key)
            .inspect(|old| self.bytes -= entry_bytes(key, old))
            .is_some()
    }
}

impl Serialize for Bucket {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.entries.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Bucket {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let entries = BTreeMap::<String, Value>::deserialize(deserializer)?;
        let bytes = entries
            .iter()
            .map(|(key, value)| entry_bytes(key, value))
            .sum();
        Ok(Self { entries, bytes })
    }
}

fn entry_bytes(key: &str, value: &Value) -> usize {
    NODE_SHARE + key.len() + Meter::heap_size(value).unwrap_or_default()
}

pub(super) fn check_depth(value: Value) -> Result<Value, Error> {
    if Meter::heap_size(&value).is_some() {
        return Ok(value);
    }
    with_deep_stack(|| drop(value));
    let message = format!(
        "the value is nested more than {} levels deep; flatten it",
        Meter::MAX_DEPTH
    );
    Err(Error::new(ErrorKind::TooLarge, message))
}

pub(super) enum ForSession {}
pub(super) enum ForUser {}
pub(super) enum ForEveryone {}

fn options(name: &'static str) -> Options<Bucket> {
    Options::new("Memory", name, Sizing::with(Bucket::bytes))
        .init(Bucket::default)
        .persist("session-scoped/memory")
}

impl Declaration<Bucket> for ForSession {
    fn options() -> Options<Bucket> {
        options("session")
    }
}

impl Declaration<Bucket> for ForUser {
    fn options() -> Options<Bucket> {
        options("user").user(Bucket::clone)
    }
}

impl Declaration<Bucket> for ForEveryone {
    fn options() -> Options<Bucket> {
        options("global")
    }
}
