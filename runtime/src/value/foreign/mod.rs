//! Other crates' types, each behind the feature of its crate's name.

#[cfg(feature = "bytes")]
mod bytes;
#[cfg(feature = "chrono")]
mod chrono;
#[cfg(feature = "indexmap")]
mod indexmap;
#[cfg(feature = "serde_json")]
mod json;

#[cfg(feature = "uuid")]
super::no_heap!(uuid::Uuid);

// It hides its string's capacity, which the parser sets to the length of its input.
#[cfg(feature = "url")]
#[diagnostic::do_not_recommend]
impl super::SessionValue for url::Url {
    #[inline]
    fn measure(&self, meter: &mut super::Meter) {
        meter.add(self.as_str().len());
    }

    fn shrink(&mut self) {
        *self = self.clone();
    }
}

/// The bytes of an `IndexMap<K, V>`: a vector of hashed entries, and a table of positions in it.
#[cfg(any(feature = "indexmap", feature = "serde_json"))]
#[inline]
fn index_map_bytes<K, V>(capacity: usize) -> usize {
    let positions = super::hash::Table::holding(capacity);
    capacity * size_of::<(usize, K, V)>() + positions.bytes::<usize>()
}
