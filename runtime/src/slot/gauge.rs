//! Keeping a value's size current without making every write pay for a walk of it.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::{Mode, Slot};
use crate::cleanup::{discard, with_deep_stack};
use crate::field::{Tag, Value};
use crate::registry::{Chore, Generation};
use crate::value::{MAX_DEPTH, Measurement};
use crate::{Error, ErrorKind};

/// A value with at most this many elements to visit is measured at every write.
const SMALL: usize = 256;
/// A large one is measured after one write for this many elements, at the latest,
const ELEMENTS_PER_WRITE: usize = 16;
/// or once this long for each element has passed,
const TIME_PER_ELEMENT: Duration = Duration::from_nanos(32);
/// which a hot session looks at once in this many writes, and any other at every write.
const WRITES_PER_CLOCK_READ: usize = 8;
/// What it costs to store a value, beyond the value itself.
const OVERHEAD: usize = size_of::<Slot>() + size_of::<usize>();

/// A stored value and what is known of its size.
pub(crate) struct Entry {
    pub value: Box<dyn Value>,
    /// What the budgets were charged for it.
    charged: usize,
    /// `None` for a small value within its cap.
    concern: Option<Box<Concern>>,
}

enum Concern {
    Large(Lag),
    PastCap {
        cap: usize,
    },
    TooDeep,
    /// Its `size` function panicked.
    Unmeasurable,
}

struct Lag {
    unmeasured_writes: usize,
    max_writes: usize,
    /// Real time, since it stands for the work of a measurement.
    due: Instant,
    janitor_told: bool,
}

impl Entry {
    pub(super) fn new(value: Box<dyn Value>, owner: &Generation) -> Self {
        owner.count_value_added();
        let mut entry = Self {
            value,
            charged: 0,
            concern: None,
        };
        entry.measure(owner);
        entry
    }

    /// For a value that is measured and trimmed like the others, and that a store accounts for.
    #[cfg(feature = "valkey")]
    pub(crate) fn unbudgeted(value: Box<dyn Value>, owner: &Generation) -> Self {
        let mut entry = Self {
            value,
            charged: 0,
            concern: None,
        };
        entry.assess(owner);
        entry
    }

    pub(super) fn uncharge(&self, owner: &Generation) {
        owner.count_value_removed(self.charged);
    }

    /// Drops the value, with no hook.
    pub(crate) fn discard(self, owner: &Generation) {
        if !matches!(self.concern.as_deref(), Some(Concern::TooDeep)) {
            return discard(owner, self.value);
        }
        with_deep_stack(|| discard(owner, self.value));
    }

    #[inline]
    pub(crate) fn is_writable(&self) -> bool {
        matches!(self.concern.as_deref(), None | Some(Concern::Large(_)))
    }

    pub(crate) fn check_writable(&self) -> Result<(), Error> {
        let flaw = match self.concern.as_deref() {
            None | Some(Concern::Large(_)) => return Ok(()),
            Some(Concern::PastCap { cap }) => {
                format!(
                    "holds {} bytes, past its limit of {cap}",
                    self.charged - OVERHEAD
                )
            }
            Some(Concern::TooDeep) => format!("is nested more than {MAX_DEPTH} levels deep"),
            Some(Concern::Unmeasurable) => "could not be measured".to_owned(),
        };
        let label = self.value.field().label;
        let message = format!("{label} {flaw}; reset it or start a new session to write again");
        Err(Error::new(ErrorKind::TooLarge, message))
    }

    /// Copying or rendering a value that is too deep could overflow the stack.
    pub(crate) fn check_walkable(&self) -> Result<(), Error> {
        match self.concern.as_deref() {
            Some(Concern::TooDeep) => self.check_writable(),
            _ => Ok(()),
        }
    }

    pub(crate) fn after_write(&mut self, owner: &Arc<Generation>, tag: Tag) {
        if let Some(Concern::Large(lag)) = self.concern.as_deref_mut() {
            lag.unmeasured_writes += 1;
            let read_clock =
                lag.unmeasured_writes % WRITES_PER_CLOCK_READ == 0 || !owner.life.is_hot();
            let is_due = read_clock && Instant::now() >= lag.due;
            if lag.unmeasured_writes < lag.max_writes && !is_due {
                if !std::mem::replace(&mut lag.janitor_told, true) {
                    owner
                        .registry()
                        .assign(Chore::Measure(Arc::downgrade(owner), tag));
                }
                return;
            }
        }
        self.measure(owner);
    }

    fn measure(&mut self, owner: &Generation) {
        let before = self.charged;
        self.assess(owner);
        if before != self.charged {
            owner.recharge(before, self.charged);
        }
    }

    #[inline]
    fn assess(&mut self, owner: &Generation) {
        let cap = self
            .value
            .field()
            .max_bytes
            .unwrap_or(owner.registry().limits.max_value_bytes);
        let Some(size) = fit(&mut *self.value, cap) else {
            tracing::error!(key = %owner.key(), "measuring {} panicked", self.value.field().label);
            self.concern = Some(Box::new(Concern::Unmeasurable));
            return;
        };
        // Clamped so that no `size` function can wrap the totals around.
        let charge = size.bytes.min(usize::MAX >> (usize::BITS / 4)) + OVERHEAD;
        let before = std::mem::replace(&mut self.charged, charge);

        let concern = if size.too_deep {
            Concern::TooDeep
        } else if size.bytes > cap {
            Concern::PastCap { cap }
        } else if size.work > SMALL {
            let growth = charge.saturating_sub(before);
            let headroom = owner
                .headroom()
                .saturating_sub(growth)
                .min(cap - size.bytes);
            Concern::Large(self.next_lag(size.work, growth, headroom))
        } else {
            self.concern = None;
            return;
        };
        match &mut self.concern {
            Some(existing) => **existing = concern,
            none => *none = Some(Box::new(concern)),
        }
    }

    /// At the rate it has been growing, the value uses at most half its headroom unseen.
    fn next_lag(&self, elements: usize, growth: usize, headroom: usize) -> Lag {
        let (writes, janitor_told) = match self.concern.as_deref() {
            Some(Concern::Large(lag)) => (lag.unmeasured_writes.max(1), lag.janitor_told),
            _ => (1, false),
        };
        let safe_writes = (headroom / 2)
            .checked_div(growth.div_ceil(writes))
            .unwrap_or(usize::MAX);
        Lag {
            unmeasured_writes: 0,
            max_writes: safe_writes.min(elements / ELEMENTS_PER_WRITE),
            due: Instant::now() + TIME_PER_ELEMENT * u32::try_from(elements).unwrap_or(u32::MAX),
            janitor_told,
        }
    }
}

/// Measures `value`, and slims it if it is past `cap`. `None` if it cannot be measured.
#[inline]
fn fit(value: &mut dyn Value, cap: usize) -> Option<Measurement> {
    let size = catch_unwind(AssertUnwindSafe(|| value.measure())).ok()?;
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
        value.measure()
    };
    let steps = || {
        let size = shrunk(value, size);
        // Whatever a panicking `trim` left behind is judged as it is.
        if fits(size, cap) || !catch_unwind(AssertUnwindSafe(|| value.trim())).unwrap_or(true) {
            return size;
        }
        let trimmed = value.measure();
        shrunk(value, trimmed)
    };
    catch_unwind(AssertUnwindSafe(steps)).ok()
}

/// The janitor's measurement of a value whose last writes were not measured.
pub(crate) fn catch_up(owner: &Arc<Generation>, tag: Tag) {
    let Some(slot) = owner.slots.find(tag).filter(|_| owner.is_live()) else {
        return;
    };
    let Some(mut lock) = slot.try_lock(owner, Mode::Exclusive) else {
        return owner
            .registry()
            .assign(Chore::Measure(Arc::downgrade(owner), tag));
    };
    if let Some(entry) = lock.entry_mut()
        && let Some(Concern::Large(lag)) = entry.concern.as_deref_mut()
    {
        lag.janitor_told = false;
        if lag.unmeasured_writes != 0 {
            entry.measure(owner);
        }
    }
}
