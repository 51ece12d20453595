//! The promised behaviour, on a registry in memory. `anywhere` also runs against a shared store.

/// Declares the tests of `anywhere` for this back end.
macro_rules! on_any_back_end {
    ($($test:item)*) => {$(
        #[tokio::test(flavor = "multi_thread", worker_threads = 2)]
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
