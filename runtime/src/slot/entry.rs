//! A committed value and its size, which is kept current without a walk of it at every write.
//!
//! When a value is measured follows from its own writes and the room that it has left. No clock is
//! involved, so the same writes are refused or trimmed at the same point on any machine.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use super::snapshot::too_deep;
use super::{Slot, Snapshot};
use crate::field::Value;
use crate::value::Measurement;
use crate::{Error, ErrorKind};

/// A value with at most this many elements to visit is measured at every write.
const SMALL: usize = 256;
/// A larger one may skip one write for this many elements, which bounds the cost of a write.
const ELEMENTS_PER_WRITE: usize = 64;
/// It skips no more writes than would fit within its limits if each added this many bytes, or two of
/// its average elements if that is more.
const ASSUMED_GROWTH: usize = 1024;
/// What it costs to store a value, beyond the value itself: its slot, its `Arc` and its field.
const OVERHEAD: usize = size_of::<Slot>() + 3 * size_of::<usize>();

/// What a slot holds.
pub(crate) struct Entry {
    value: Arc<dyn Value>,
    bytes: usize,
    /// `None` for a small value within its cap.
    condition: Option<Box<Condition>>,
}

enum Condition {
    Large {
        writes_to_skip: usize,
        /// A write was skipped, and the value has not been [recounted](Entry::recount) since.
        awaits_recount: bool,
    },
    PastCap {
        cap: usize,
    },
    TooDeep,
    /// Its `size` function panicked.
    Unmeasurable,
}

/// The limits that a value is measured against.
#[derive(Clone, Copy)]
pub(crate) struct Room {
    /// The cap of a field that has none of its own.
    pub default_cap: usize,
    /// How many more bytes fit within the limits that it shares with other values.
    pub headroom: usize,
}

/// What must follow a write in place.
#[derive(PartialEq)]
pub(crate) enum Measuring {
    Now,
    /// Nothing now, but a [`recount`](Entry::recount) soon, in case no further write comes.
    Later,
    /// Nothing: a recount is on its way.
    Skipped,
}

impl Entry {
    /// It counts no bytes until it is [measured](Self::measure).
    pub fn new(value: Arc<dyn Value>) -> Self {
        Self {
            value,
            bytes: 0,
            condition: None,
        }
    }

    #[inline]
    pub fn value(&self) -> &dyn Value {
        &*self.value
    }

    /// # Panics
    ///
    /// If the value [is shared](Self::is_shared).
    #[inline]
    pub fn value_mut(&mut self) -> &mut dyn Value {
        Arc::get_mut(&mut self.value).expect("a value that has a snapshot is written on a draft")
    }

    pub fn into_value(self) -> Arc<dyn Value> {
        self.value
    }

    /// Whether a snapshot of the value exists.
    #[inline]
    pub fn is_shared(&self) -> bool {
        Arc::strong_count(&self.value) != 1
    }

    #[inline]
    pub fn snapshot(&self) -> Snapshot {
        Snapshot {
            value: Arc::clone(&self.value),
            is_too_deep: self.is_too_deep(),
        }
    }

    pub fn into_snapshot(self) -> Snapshot {
        Snapshot {
            is_too_deep: self.is_too_deep(),
            value: self.value,
        }
    }

    /// Makes `draft` the value, and gives the one before. It must be [measured](Self::measure) next.
    pub fn replace(&mut self, draft: Arc<dyn Value>) -> Snapshot {
        Snapshot {
            is_too_deep: self.is_too_deep(),
            value: std::mem::replace(&mut self.value, draft),
        }
    }

    /// What the byte limits count for it.
    #[inline]
    pub fn bytes(&self) -> usize {
        self.bytes
    }

    #[inline]
    fn is_too_deep(&self) -> bool {
        matches!(self.condition.as_deref(), Some(Condition::TooDeep))
    }

    pub fn check_depth(&self) -> Result<(), Error> {
        if self.is_too_deep() {
            return Err(too_deep(self.value()));
        }
        Ok(())
    }

    #[inline]
    pub fn is_writable(&self) -> bool {
        matches!(
            self.condition.as_deref(),
            None | Some(Condition::Large { .. })
        )
    }

    pub fn check_writable(&self) -> Result<(), Error> {
        let flaw = match self.condition.as_deref() {
            None | Some(Condition::Large { .. }) => return Ok(()),
            Some(Condition::TooDeep) => return self.check_depth(),
            Some(Condition::PastCap { cap }) => {
                let bytes = self.bytes - OVERHEAD;
                format!("holds {bytes} bytes, past its limit of {cap}")
            }
            Some(Condition::Unmeasurable) => "could not be measured".to_owned(),
        };
        Err(too_large(self.value(), &flaw))
    }

    #[inline]
    pub fn note_write_in_place(&mut self) -> Measuring {
        match self.condition.as_deref_mut() {
            Some(Condition::Large {
                writes_to_skip: skips @ 1..,
                awaits_recount,
            }) => {
                *skips -= 1;
                if std::mem::replace(awaits_recount, true) {
                    Measuring::Skipped
                } else {
                    Measuring::Later
                }
            }
            _ => Measuring::Now,
        }
    }

    /// Measures the value, and slims it if it is past its cap. False if its `size` function panicked.
    #[inline]
    pub fn measure(&mut self, room: Room) -> bool {
        let cap = self.value.field().max_bytes.unwrap_or(room.default_cap);
        let Some(size) = fit(self.value_mut(), cap) else {
            self.condition = Some(Box::new(Condition::Unmeasurable));
            return false;
        };
        let before = std::mem::replace(&mut self.bytes, with_overhead(size));
        let condition = if size.too_deep {
            Condition::TooDeep
        } else if size.bytes > cap {
            Condition::PastCap { cap }
        } else if size.work > SMALL {
            let growth = self.bytes.saturating_sub(before);
            let headroom = room.headroom.saturating_sub(growth).min(cap - size.bytes);
            Condition::Large {
                writes_to_skip: writes_to_skip(size, headroom),
                awaits_recount: self.awaits_recount(),
            }
        } else {
            self.condition = None;
            return true;
        };
        match &mut self.condition {
            Some(existing) => **existing = condition,
            none => *none = Some(Box::new(condition)),
        }
        true
    }

    fn awaits_recount(&self) -> bool {
        matches!(
            self.condition.as_deref(),
            Some(Condition::Large {
                awaits_recount: true,
                ..
            })
        )
    }

    /// Brings [`Self::bytes`] up to date after skipped writes. This happens in the background, so it
    /// neither changes the value nor judges it by its cap.
    pub fn recount(&mut self) {
        if let Some(Condition::Large { awaits_recount, .. }) = self.condition.as_deref_mut()
            && std::mem::take(awaits_recount)
            && let Ok(size) = catch_unwind(AssertUnwindSafe(|| self.value.measure()))
        {
            self.bytes = with_overhead(size);
        }
    }
}

pub(super) fn too_large(value: &dyn Value, flaw: &str) -> Error {
    let label = value.field().label;
    let message = format!("{label} {flaw}; reset it or start a new session to write again");
    Error::new(ErrorKind::TooLarge, message)
}

/// Clamped, so that no `size` function can wrap the totals around.
#[inline]
fn with_overhead(size: Measurement) -> usize {
    size.bytes.min(usize::MAX >> (usize::BITS / 4)) + OVERHEAD
}

fn writes_to_skip(size: Measurement, headroom: usize) -> usize {
    let growth = ASSUMED_GROWTH.max(2 * (size.bytes / size.work));
    (headroom / growth).min(size.work / ELEMENTS_PER_WRITE)
}

/// Measures `value`, and slims it if it is past `cap`. `None` if it cannot be measured.
#[inline]
fn fit(value: &mut dyn Value, cap: usize) -> Option<Measurement> {
    let size = catch_unwind(AssertUnwindSafe(|| value.measure_mut())).ok()?;
    if fits(size, cap) {
        Some(size)
    } else {
        slim(value, size, cap)
    }
}

fn fits(size: Measurement, cap: usize) -> bool {
    size.bytes <= cap && !size.too_deep
}

#[cold]
fn slim(value: &mut dyn Value, size: Measurement, cap: usize) -> Option<Measurement> {
    let shrunk = |value: &mut dyn Value, size: Measurement| {
        if fits(size, cap) || size.too_deep {
            return size;
        }
        value.shrink();
        value.measure_mut()
    };
    let steps = || {
        let size = shrunk(value, size);
        // Whatever a panicking `trim` left behind is judged as it is.
        if fits(size, cap) || !catch_unwind(AssertUnwindSafe(|| value.trim())).unwrap_or(true) {
            return size;
        }
        let trimmed = value.measure_mut();
        shrunk(value, trimmed)
    };
    catch_unwind(AssertUnwindSafe(steps)).ok()
}
