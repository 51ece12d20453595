//! Children before parents, even when they were ended by different calls.

use std::sync::Arc;
use std::sync::atomic::Ordering::SeqCst;

use crate::registry::Generation;
use crate::sync::{AtomicUsize, Notify};

/// The unfinished hooks of a generation's descendants.
#[derive(Default)]
pub(crate) struct HooksBelow {
    count: AtomicUsize,
    none_left: Notify,
}

impl HooksBelow {
    pub(super) fn any(generation: &Generation) -> bool {
        generation
            .existing_extras()
            .is_some_and(|it| it.hooks_below.count.load(SeqCst) != 0)
    }

    pub(super) async fn finished(generation: &Generation) {
        while Self::any(generation) {
            let none_left = generation.extras().hooks_below.none_left.notified();
            if Self::any(generation) {
                none_left.await;
            }
        }
    }
}

/// Keeps the hooks of a generation's ancestors waiting.
pub(super) struct HoldBack(Arc<Generation>);

impl HoldBack {
    pub fn ancestors_of(generation: &Arc<Generation>) -> Self {
        for ancestor in generation.ancestors() {
            ancestor.extras().hooks_below.count.fetch_add(1, SeqCst);
        }
        Self(Arc::clone(generation))
    }
}

impl Drop for HoldBack {
    fn drop(&mut self) {
        for ancestor in self.0.ancestors() {
            let below = &ancestor.extras().hooks_below;
            if below.count.fetch_sub(1, SeqCst) == 1 {
                below.none_left.notify_waiters();
            }
        }
    }
}
