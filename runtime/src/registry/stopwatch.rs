//! The time that every call and look-up reads, in order to restart its session's idle time.

use std::time::Duration;

use crate::sync::Instant;

/// Microseconds since a [`Stopwatch`] was started.
pub(super) type Micros = u64;

pub(super) enum Stopwatch {
    /// The operating system's tick, which is a few milliseconds. Reading it costs a fifth of a call,
    /// where the exact time would double one.
    Coarse(coarsetime::Instant),
    /// Tokio's, in a build whose tests can pause and advance it.
    Tokio(Instant),
}

impl Stopwatch {
    pub fn start() -> Self {
        if tokio_time_can_be_paused() {
            Self::Tokio(Instant::now())
        } else {
            Self::Coarse(coarsetime::Instant::now_without_cache_update())
        }
    }

    #[inline]
    pub fn now(&self) -> Micros {
        match self {
            Self::Coarse(start) => {
                let now = coarsetime::Instant::now_without_cache_update();
                now.duration_since(*start).as_micros()
            }
            Self::Tokio(start) => micros(Instant::now().saturating_duration_since(*start)),
        }
    }
}

pub(super) fn micros(duration: Duration) -> Micros {
    duration.as_micros().try_into().unwrap_or(Micros::MAX)
}

/// Whether any crate in the build has turned on tokio's feature `test-util`.
///
/// That feature gives the builder a `start_paused`, which hides the one here and returns a reference.
fn tokio_time_can_be_paused() -> bool {
    #[allow(dead_code, reason = "the feature hides it")]
    trait WithoutTestUtil {
        fn start_paused(&mut self, _: bool) -> [u8; 0] {
            []
        }
    }
    impl WithoutTestUtil for tokio::runtime::Builder {}

    fn has_size<T>(_: T) -> bool {
        size_of::<T>() != 0
    }
    has_size(tokio::runtime::Builder::new_current_thread().start_paused(true))
}

/// Every other test is built with `test-util`, and so never reads the coarse time.
#[cfg(all(test, not(shuttle)))]
mod tests {
    use super::*;

    #[test]
    fn coarse_time_counts_microseconds() {
        const LONGEST_TICK: Micros = 20_000;
        let exact = std::time::Instant::now();
        let stopwatch = Stopwatch::Coarse(coarsetime::Instant::now_without_cache_update());
        while stopwatch.now() < 5 * LONGEST_TICK {
            assert!(exact.elapsed().as_secs() < 60, "it is far too slow");
            std::thread::sleep(Duration::from_millis(10));
        }
        assert!(micros(exact.elapsed()) >= 4 * LONGEST_TICK, "it is fast");
    }
}
