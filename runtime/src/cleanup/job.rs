//! The way of one value from its slot to the end of its hook.

use std::future::{pending, poll_fn};
use std::mem;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::pin::{Pin, pin};
use std::sync::Arc;
use std::task::Poll;

use super::order::{HoldBack, HooksBelow};
use super::queue::Batch;
use super::{DropReason, Dropped, discard, discard_snapshot, report_failure};
use crate::field::{BoxFuture, FieldInfo, Label, Tag};
use crate::registry::Generation;
use crate::slot::Entry;
use crate::sync::{self, Mutex};

sync::task_local! {
    static INSIDE_HOOK: ();
}

pub(super) fn is_inside_hook() -> bool {
    INSIDE_HOOK.try_with(|()| ()).is_ok()
}

/// A hook with its arguments, not yet started.
pub enum Hook {
    Blocking(Box<dyn FnOnce() + Send>),
    Async(BoxFuture<'static, ()>),
}

type Unclaimed = Arc<Mutex<Option<Box<dyn FnOnce() + Send>>>>;

/// All progress is kept in `stage`, so a job that loses its runtime can go on in the next one.
pub(super) struct Job {
    pub owner: Arc<Generation>,
    reason: DropReason,
    stage: Stage,
    hold_back: Option<HoldBack>,
    pub batch: Option<Arc<Batch>>,
}

pub(super) enum Stage {
    /// A call still holds the value.
    Held(Tag),
    Taken(Entry),
    /// The hook, until a blocking thread picks it up.
    Blocking(Label, Unclaimed),
    Async(Label, BoxFuture<'static, ()>),
    Finished,
}

impl Job {
    pub fn new(owner: &Arc<Generation>, reason: DropReason, stage: Stage) -> Self {
        let hold_back = Some(HoldBack::ancestors_of(owner));
        Self {
            owner: Arc::clone(owner),
            reason,
            stage,
            hold_back,
            batch: None,
        }
    }

    pub async fn run(&mut self) {
        if let Stage::Held(tag) = self.stage {
            self.stage = self
                .take_when_released(tag)
                .await
                .map_or(Stage::Finished, Stage::Taken);
        }
        if let Stage::Taken(_) = self.stage {
            wait_for_children(&self.owner, self.reason).await;
            self.prepare_hook();
        }
        let registry = self.owner.registry();
        let limit = registry.limits.hook_timeout;
        let (label, outcome) = match &mut self.stage {
            Stage::Blocking(label, hook) => {
                // The clock starts with the thread, not while other hooks have them all.
                let _thread = registry.hooks.threads.acquire().await;
                (
                    *label,
                    sync::timeout(limit, run_blocking(Arc::clone(hook))).await,
                )
            }
            Stage::Async(label, hook) => {
                (*label, sync::timeout(limit, run_async(hook.as_mut())).await)
            }
            _ => return,
        };
        discard(&self.owner, mem::replace(&mut self.stage, Stage::Finished));
        let how = match outcome {
            Ok(true) => return,
            Ok(false) => "panicked",
            Err(_) => "overran `hook_timeout` and was abandoned",
        };
        report_failure(&self.owner, format_args!("the drop hook of {label}"), how);
    }

    async fn take_when_released(&mut self, tag: Tag) -> Option<Entry> {
        let owner = &self.owner;
        let mut released = pin!(owner.lock_first(owner.slots.find(tag)?));
        let limit = owner.registry().limits.hook_timeout;
        if let Ok(lock) = sync::timeout(limit, &mut released).await {
            return lock.vacate(tag);
        }
        // The holder is not being polled. Its hook still runs some day; the others need not wait.
        tracing::warn!(key = %owner.key(), "a stale call is holding up a drop hook");
        (self.hold_back, self.batch) = (None, None);
        released.await.vacate(tag)
    }

    fn prepare_hook(&mut self) {
        let Stage::Taken(entry) = mem::replace(&mut self.stage, Stage::Finished) else {
            return;
        };
        let &FieldInfo { label, tag, .. } = entry.value().field();
        if !tag.has_hook() {
            return discard_snapshot(&self.owner, entry.into_snapshot());
        }
        let dropped = Dropped {
            reason: self.reason,
            owner: Arc::clone(&self.owner),
        };
        self.stage = match entry.into_value().into_hook(dropped) {
            Hook::Blocking(hook) => Stage::Blocking(label, Arc::new(Mutex::new(Some(hook)))),
            Hook::Async(hook) => Stage::Async(label, hook),
        };
    }
}

async fn wait_for_children(owner: &Generation, reason: DropReason) {
    let children = HooksBelow::finished(owner);
    if reason == DropReason::Reset {
        return;
    }
    if owner.is_live() {
        // Its children may never stop coming and going.
        _ = sync::timeout(owner.registry().limits.hook_timeout, children).await;
    } else {
        children.await;
    }
}

/// False if the hook panicked.
async fn run_blocking(hook: Unclaimed) -> bool {
    let finished = sync::spawn_blocking(move || {
        let hook = hook.lock().take();
        hook.is_none_or(|hook| {
            INSIDE_HOOK
                .sync_scope((), || catch_unwind(AssertUnwindSafe(hook)))
                .is_ok()
        })
    });
    match finished.await {
        Ok(returned) => returned,
        // The runtime is shutting down and is about to hand this job back.
        Err(_) => pending().await,
    }
}

/// False if the hook panicked.
async fn run_async(mut hook: Pin<&mut (dyn Future<Output = ()> + Send)>) -> bool {
    let caught = poll_fn(
        |cx| match catch_unwind(AssertUnwindSafe(|| hook.as_mut().poll(cx))) {
            Ok(poll) => poll.map(|()| true),
            Err(_) => Poll::Ready(false),
        },
    );
    INSIDE_HOOK.scope((), caught).await
}
