//! Any crate in the build can change `serde_json`'s layout through a feature, which `cfg` cannot
//! see from here. The types' own properties show it.

use std::collections::BTreeMap;
use std::fmt::{self, Write};
use std::mem;

use serde_json::{Map, Number, Value};

use super::index_map_bytes;
use crate::value::btree::measure_nodes;
use crate::value::hash::Table;
use crate::value::shrunk;
use crate::{Meter, SessionValue};

/// With `preserve_order`, a `Map` is an `IndexMap`.
const PRESERVE_ORDER: bool =
    size_of::<Map<String, Value>>() != size_of::<BTreeMap<String, Value>>();

#[diagnostic::do_not_recommend]
impl SessionValue for Value {
    #[inline]
    fn measure(&self, meter: &mut Meter) {
        match self {
            Self::Null | Self::Bool(_) => {}
            Self::Number(number) => number.measure(meter),
            Self::String(text) => text.measure(meter),
            Self::Array(array) => array.measure(meter),
            Self::Object(object) => object.measure(meter),
        }
    }

    fn shrink(&mut self) {
        match self {
            Self::Null | Self::Bool(_) | Self::Number(_) => {}
            Self::String(text) => text.shrink(),
            Self::Array(array) => array.shrink(),
            Self::Object(object) => object.shrink(),
        }
    }
}

#[diagnostic::do_not_recommend]
impl SessionValue for Map<String, Value> {
    fn measure(&self, meter: &mut Meter) {
        if PRESERVE_ORDER {
            // `Map` hides its capacity. This is what parsing, inserting and `json!` leave.
            let capacity = Table::holding(self.len()).capacity();
            meter.add(index_map_bytes::<String, Value>(capacity));
        } else {
            measure_nodes::<String, Value>(self.keys(), meter);
        }
        meter.entries(self);
    }

    fn shrink(&mut self) {
        let entries = mem::take(self).into_iter().map(shrunk);
        if PRESERVE_ORDER {
            // One by one, for the capacity that `measure` assumes.
            for (key, value) in entries {
                self.insert(key, value);
            }
        } else {
            *self = entries.collect();
        }
    }
}

#[diagnostic::do_not_recommend]
impl SessionValue for Number {
    /// With `arbitrary_precision`, a number is its text.
    const HAS_HEAP: bool = mem::needs_drop::<Self>();

    #[inline]
    fn measure(&self, meter: &mut Meter) {
        if Self::HAS_HEAP {
            // The parser leaves integers exact, and starts other numbers with room for 16 bytes.
            let mut text = Length(0);
            write!(text, "{self}").expect("counting cannot fail");
            let is_integer = self.is_i64() || self.is_u64();
            meter.add(if is_integer { text.0 } else { text.0.max(16) });
        }
    }
}

struct Length(usize);

impl Write for Length {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.0 += text.len();
        Ok(())
    }
}
