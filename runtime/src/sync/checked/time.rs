//! A clock that moves when a test says so.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::future::poll_fn;
use std::pin::pin;
use std::task::{Poll, Waker};
use std::time::Duration;

use super::preempt;

#[derive(Default)]
struct Clock {
    now: Duration,
    /// By deadline, then by the order in which they were set.
    timers: BTreeMap<(Duration, u64), Waker>,
    timers_set: u64,
}

// One exploration stays on one real thread, so this is shared by all of its tasks.
std::thread_local! {
    static CLOCK: RefCell<Clock> = RefCell::default();
}

#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(crate) struct Instant(Duration);

impl Instant {
    /// Each reading is a nanosecond after the last, so the clock does not pass for a paused one.
    pub(crate) fn now() -> Self {
        preempt();
        CLOCK.with_borrow_mut(|clock| {
            clock.now += Duration::from_nanos(1);
            Self(clock.now)
        })
    }

    pub(crate) fn saturating_duration_since(self, earlier: Self) -> Duration {
        self.0.saturating_sub(earlier.0)
    }
}

pub(crate) struct Elapsed;

struct Timer((Duration, u64));

impl Drop for Timer {
    fn drop(&mut self) {
        CLOCK.with_borrow_mut(|clock| clock.timers.remove(&self.0));
    }
}

pub(crate) async fn timeout<F: Future>(limit: Duration, work: F) -> Result<F::Output, Elapsed> {
    let timer = CLOCK.with_borrow_mut(|clock| {
        clock.timers_set += 1;
        Timer((clock.now.saturating_add(limit), clock.timers_set))
    });
    let mut work = pin!(work);
    poll_fn(|cx| {
        if let Poll::Ready(output) = work.as_mut().poll(cx) {
            return Poll::Ready(Ok(output));
        }
        CLOCK.with_borrow_mut(|clock| {
            if timer.0.0 <= clock.now {
                return Poll::Ready(Err(Elapsed));
            }
            clock.timers.insert(timer.0, cx.waker().clone());
            Poll::Pending
        })
    })
    .await
}

pub(crate) fn restart() {
    CLOCK.take();
}

pub(crate) fn until_next_timer() -> Option<Duration> {
    CLOCK.with_borrow(|clock| Some(clock.timers.keys().next()?.0.saturating_sub(clock.now)))
}

pub(crate) fn advance(by: Duration) {
    preempt();
    let due = CLOCK.with_borrow_mut(|clock| {
        clock.now += by;
        let later = clock.timers.split_off(&(clock.now, u64::MAX));
        std::mem::replace(&mut clock.timers, later)
    });
    due.into_values().for_each(Waker::wake);
}
