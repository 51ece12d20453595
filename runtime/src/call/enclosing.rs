//! What the calls being polled on this thread hold. Waiting for any of that could never end.
//!
//! Marks last for one poll, so nothing here is a "current session", and calls that are merely
//! polled by the same task do not see each other's.

use std::cell::{Cell, RefCell};

use crate::sync::thread_local;

/// The address of something held.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Mark(usize);

impl Mark {
    pub const NONE: Self = Self(0);

    #[inline]
    pub fn of<T>(held: &T) -> Self {
        Self(std::ptr::from_ref(held).addr())
    }
}

thread_local! {
    /// Most calls hold one field and are not nested. This spares them the vector.
    static OUTERMOST: Cell<Mark> = const { Cell::new(Mark::NONE) };
    static OTHERS: RefCell<Vec<Mark>> = const { RefCell::new(Vec::new()) };
}

#[inline]
pub(crate) fn is_enclosed_by(mark: Mark) -> bool {
    let outermost = OUTERMOST.with(Cell::get);
    outermost != Mark::NONE
        && (outermost == mark || OTHERS.with(|others| others.borrow().contains(&mark)))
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
