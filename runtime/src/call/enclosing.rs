//! What the calls being polled on this thread hold. Waiting for any of that could never end.
//!
//! Marks last for one poll, so nothing here is a "current session", and calls that are merely
//! polled by the same task do not see each other's.

use std::cell::{Cell, RefCell};

use crate::field::Tag;
use crate::sync::thread_local;

/// Something held: a field and the address of its owner, or a vacant tag and any address.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Mark {
    address: usize,
    pub tag: Tag,
}

impl Mark {
    pub const NONE: Self = Self {
        address: 0,
        tag: Tag::VACANT,
    };

    #[inline]
    pub fn new<T>(owner: &T, tag: Tag) -> Self {
        Self {
            address: std::ptr::from_ref(owner).addr(),
            tag,
        }
    }
}

thread_local! {
    /// Most calls hold one field and are not nested. This spares them the vector.
    static OUTERMOST: Cell<Mark> = const { Cell::new(Mark::NONE) };
    static OTHERS: RefCell<Vec<Mark>> = const { RefCell::new(Vec::new()) };
}

#[inline]
pub(super) fn any_enclosing(matches: impl Fn(Mark) -> bool) -> bool {
    let outermost = OUTERMOST.with(Cell::get);
    outermost.address != 0
        && (matches(outermost)
            || OTHERS.with(|others| others.borrow().iter().copied().any(matches)))
}

#[inline]
pub(crate) fn is_enclosed_by(mark: Mark) -> bool {
    any_enclosing(|held| held == mark)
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
            &[mark] if OUTERMOST.with(Cell::get).address == 0 => {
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
        let is_outermost = OUTERMOST.with(Cell::get).address == 0;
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
