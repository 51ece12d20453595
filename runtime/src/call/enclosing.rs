//! What the calls being polled on this thread are using.
//!
//! Marks last for one poll, so nothing here is a "current session", and calls that are merely
//! polled by the same task do not see each other's.

use std::cell::{Cell, RefCell};

use super::claim::Mode;
use crate::slot::Slot;
use crate::sync::thread_local;

/// The address of something in use, with the [`Mode`] of that use in its low bits.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Mark(usize);

const MODE_BITS: usize = 0b11;

impl Mark {
    pub const NONE: Self = Self(0);

    /// For a lock that is not a field's.
    pub fn of<T>(held: &T) -> Self {
        Self::new(held, Mode::Exclusive)
    }

    #[inline]
    pub(super) fn of_slot(slot: &Slot, mode: Mode) -> Self {
        Self::new(slot, mode)
    }

    #[inline]
    fn new<T>(used: &T, mode: Mode) -> Self {
        const { assert!(align_of::<T>() > MODE_BITS) };
        Self(std::ptr::from_ref(used).addr() | mode as usize)
    }

    #[inline]
    pub(super) fn address(self) -> usize {
        self.0 & !MODE_BITS
    }

    #[inline]
    pub(super) fn mode(self) -> Mode {
        match self.0 & MODE_BITS {
            0 => Mode::Snapshot,
            1 => Mode::Shared,
            2 => Mode::Exclusive,
            _ => Mode::Initialize,
        }
    }
}

thread_local! {
    /// Most calls hold one field and are not nested. This spares them the vector.
    static OUTERMOST: Cell<Mark> = const { Cell::new(Mark::NONE) };
    static OTHERS: RefCell<Vec<Mark>> = const { RefCell::new(Vec::new()) };
}

/// Whether an enclosing call is using the same thing, unless both only want a snapshot of it.
///
/// If that call holds the lock, waiting for it could never end. If it has a snapshot, it would go on
/// to see its field unchanged by a write that it made itself.
#[inline]
pub(crate) fn is_reentrant(wanted: Mark) -> bool {
    let outermost = OUTERMOST.with(Cell::get);
    let clashes = |used: &Mark| {
        used.address() == wanted.address()
            && (used.mode(), wanted.mode()) != (Mode::Snapshot, Mode::Snapshot)
    };
    outermost != Mark::NONE
        && wanted != Mark::NONE
        && (clashes(&outermost) || OTHERS.with(|others| others.borrow().iter().any(clashes)))
}

/// What the enclosing calls have locked.
pub(super) fn locked() -> Vec<Mark> {
    let outermost = [OUTERMOST.with(Cell::get)];
    OTHERS.with(|others| {
        let others = others.borrow();
        let all = outermost.iter().chain(&*others).copied();
        all.filter(|mark| mark.mode() != Mode::Snapshot).collect()
    })
}

/// Takes the marks back when the poll ends.
pub(super) struct Enclosing {
    is_outermost: bool,
    others_before: Option<usize>,
}

impl Enclosing {
    #[inline]
    pub fn holding(marks: &[Mark]) -> Self {
        match marks {
            [] => Self {
                is_outermost: false,
                others_before: None,
            },
            &[mark] if OUTERMOST.with(Cell::get) == Mark::NONE => {
                OUTERMOST.with(|outermost| outermost.set(mark));
                Self {
                    is_outermost: true,
                    others_before: None,
                }
            }
            _ => Self::holding_more(marks),
        }
    }

    fn holding_more(marks: &[Mark]) -> Self {
        let is_outermost = OUTERMOST.with(Cell::get) == Mark::NONE;
        if is_outermost {
            let first = marks.iter().find(|mark| **mark != Mark::NONE);
            OUTERMOST.with(|outermost| outermost.set(*first.unwrap_or(&Mark::NONE)));
        }
        let others_before = OTHERS.with(|others| {
            let mut others = others.borrow_mut();
            others.extend_from_slice(marks);
            others.len() - marks.len()
        });
        Self {
            is_outermost,
            others_before: Some(others_before),
        }
    }
}

impl Drop for Enclosing {
    #[inline]
    fn drop(&mut self) {
        if self.is_outermost {
            OUTERMOST.with(|outermost| outermost.set(Mark::NONE));
        }
        if let Some(len) = self.others_before {
            OTHERS.with(|others| others.borrow_mut().truncate(len));
        }
    }
}
