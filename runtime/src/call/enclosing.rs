//! What the calls being polled on this thread hold. Waiting for any of that could never end.
//!
//! Marks last for one poll, so nothing here is a "current session", and calls that are merely
//! polled by the same task do not see each other's.

use std::cell::RefCell;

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
    static HELD: RefCell<Vec<Mark>> = const { RefCell::new(Vec::new()) };
}

#[inline]
pub(crate) fn is_enclosed_by(mark: Mark) -> bool {
    HELD.with(|held| held.borrow().contains(&mark))
}

#[inline]
pub(super) fn while_holding<R>(marks: &[Mark], poll: impl FnOnce() -> R) -> R {
    struct Restore(usize);

    impl Drop for Restore {
        #[inline]
        fn drop(&mut self) {
            HELD.with(|held| held.borrow_mut().truncate(self.0));
        }
    }

    if marks.is_empty() {
        return poll();
    }
    let _restore = HELD.with(|held| {
        let mut held = held.borrow_mut();
        let restore = Restore(held.len());
        held.extend_from_slice(marks);
        restore
    });
    poll()
}
