//! Values as the store keeps them: one byte for their kind, then `MessagePack`.
//!
//! JSON could not bring back a NaN or a map with keys that are not strings.

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::error::BoxError;

const VALUE: u8 = b'v';
const SEED: u8 = b's';

/// What a field's struct says about storing it.
pub(crate) enum Persistence<T> {
    Undeclared,
    Local,
    Stored {
        struct_name: &'static str,
        codec: Codec<T>,
    },
}

pub(crate) struct Codec<T> {
    pub encode: fn(&T) -> Result<Vec<u8>, BoxError>,
    pub decode: fn(&[u8]) -> Result<T, BoxError>,
}

impl<T: Serialize + DeserializeOwned> Codec<T> {
    /// Fields go by name, so that a type can gain one. The human-readable forms are the ones that
    /// survive `flatten` and `untagged`.
    pub(crate) fn new() -> Self {
        Self {
            encode: |value| {
                let mut bytes = vec![VALUE];
                let serializer = rmp_serde::Serializer::new(&mut bytes);
                value.serialize(&mut serializer.with_struct_map().with_human_readable())?;
                Ok(bytes)
            },
            decode: |bytes| {
                let [VALUE | SEED, packed @ ..] = bytes else {
                    return Err("unknown kind".into());
                };
                let deserializer = rmp_serde::Deserializer::from_read_ref(packed);
                Ok(T::deserialize(&mut deserializer.with_human_readable())?)
            },
        }
    }
}

/// What the store has for one field.
pub(crate) enum Stashed {
    Nothing,
    /// The parent's value when this child was made. The child's own is a copy of it.
    Seed(Vec<u8>),
    Value(Vec<u8>),
}

impl From<Option<Vec<u8>>> for Stashed {
    fn from(bytes: Option<Vec<u8>>) -> Self {
        match bytes {
            None => Self::Nothing,
            Some(bytes) if bytes.first() == Some(&SEED) => Self::Seed(bytes),
            Some(bytes) => Self::Value(bytes),
        }
    }
}
