//! The promised behaviour, on a registry in memory. `anywhere` also runs against a shared store.

/// Declares the tests of `anywhere` for this back end.
macro_rules! on_any_back_end {
    ($($test:item)*) => {$(
        #[tokio::test(flavor = "multi_thread", worker_threads = 2)]
        $test
    )*};
}

/// The same for tests that wait for a limit on time. Here the clock is paused, so a slow machine cannot
/// reach that limit early.
macro_rules! on_any_clock {
    ($($test:item)*) => {$(
        #[tokio::test(start_paused = true)]
        $test
    )*};
}

mod anywhere;
mod in_memory;
mod support;

#[expect(clippy::unused_async, reason = "the other back end connects")]
async fn build(builder: session_scoped::Builder) -> session_scoped::Sessions {
    builder.build()
}
