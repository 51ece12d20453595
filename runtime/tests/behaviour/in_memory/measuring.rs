//! When a value is measured: often enough for the limits, and no more.

use std::cell::Cell;
use std::time::{Duration, Instant};

use session_scoped::{
    Builder, ErrorKind, Meter, Run, Scoped, SessionValue, Sessions, session_scoped,
};

use crate::support::{Outcome, kind};

const LARGE: usize = 100_000;
/// After this long, a write to a value of that size measures it.
const DUE: Duration = Duration::from_micros(3200);

thread_local! {
    /// How often a [`Lines`] was walked, and how long that took.
    static WALKS: Cell<(u128, Duration)> = Cell::default();
}

#[derive(Default)]
struct Lines(Vec<String>);

impl SessionValue for Lines {
    fn measure(&self, meter: &mut Meter) {
        let (start, (count, spent)) = (Instant::now(), WALKS.get());
        self.0.measure(meter);
        WALKS.set((count + 1, spent + start.elapsed()));
    }
}

struct Setup {
    sessions: Sessions,
    field: Scoped<Lines>,
    run: Run,
}

impl Setup {
    async fn new(builder: Builder, lines: usize) -> Self {
        let (sessions, field) = (builder.build(), Scoped::<Lines>::new());
        let run = sessions.run("a").await.unwrap();
        let fill = |it: &mut Lines| it.0 = vec![String::new(); lines];
        field.write(&run, fill).await.unwrap();
        WALKS.take();
        Self {
            sessions,
            field,
            run,
        }
    }

    async fn set(&self, line: usize, bytes: usize) -> Outcome {
        let set = |it: &mut Lines| it.0[line] = "x".repeat(bytes);
        self.field.write(&self.run, set).await
    }
}

#[tokio::test(start_paused = true)]
async fn a_small_value_is_measured_at_every_write() -> Outcome {
    let it = Setup::new(Sessions::builder(), 256).await;
    for _ in 0..200 {
        it.set(0, 1).await?;
    }
    assert_eq!(WALKS.get().0, 200);
    Ok(())
}

#[tokio::test(start_paused = true)]
async fn a_burst_of_small_writes_rarely_walks_a_large_value() -> Outcome {
    let (it, start) = (Setup::new(Sessions::builder(), LARGE).await, Instant::now());
    for line in 0..500 {
        it.set(line, 10).await?;
    }
    // The bound allows for however slow this machine is, and for learning the rate of growth.
    let (walks, walking) = WALKS.get();
    let fell_due = start.elapsed().saturating_sub(walking).as_nanos() / DUE.as_nanos();
    assert!(walks <= fell_due + 2, "{walks} walks, {fell_due} due");
    Ok(())
}

/// Paused time keeps a session from counting as busy.
async fn a_write_after_a_pause_is_measured_within(writes: usize) -> Outcome {
    let it = Setup::new(Sessions::builder(), LARGE).await;
    for burst in [50, 51, 52] {
        for _ in 0..burst {
            it.set(0, 0).await?;
        }
        std::thread::sleep(DUE);
        let before = it.sessions.stats().bytes;
        for _ in 0..writes {
            it.set(burst, 1000).await?;
        }
        assert_eq!(it.sessions.stats().bytes, before + 1000);
    }
    Ok(())
}

#[tokio::test(start_paused = true)]
async fn a_write_after_a_pause_is_measured() -> Outcome {
    a_write_after_a_pause_is_measured_within(1).await
}

#[tokio::test]
async fn a_busy_session_notices_a_pause_within_eight_writes() -> Outcome {
    a_write_after_a_pause_is_measured_within(8).await
}

#[tokio::test(start_paused = true)]
async fn a_steady_burst_stops_at_the_write_that_crosses_any_limit() {
    let limit = Setup::new(Sessions::builder(), LARGE)
        .await
        .sessions
        .stats()
        .bytes
        + 99_500;
    for (builder, refusal) in [
        (
            Sessions::builder().max_value_bytes(limit),
            ErrorKind::TooLarge,
        ),
        (
            Sessions::builder().max_bytes_per_user(limit),
            ErrorKind::Full,
        ),
        (Sessions::builder().max_total_bytes(limit), ErrorKind::Full),
    ] {
        let it = Setup::new(builder, LARGE).await;
        for line in 0..100 {
            it.set(line, 1000).await.unwrap();
        }
        assert_eq!(kind(it.set(100, 1000).await), refusal);
    }
}

#[tokio::test]
async fn a_limit_may_be_reached_exactly() -> Outcome {
    let limit = Setup::new(Sessions::builder(), 1)
        .await
        .sessions
        .stats()
        .bytes
        + 10;
    for builder in [
        Sessions::builder().max_bytes_per_user(limit),
        Sessions::builder().max_total_bytes(limit),
    ] {
        let it = Setup::new(builder, 1).await;
        it.set(0, 10).await?;
        it.set(0, 11).await?;
        assert_eq!(kind(it.set(0, 0).await), ErrorKind::Full);
    }
    Ok(())
}

#[session_scoped]
#[derive(Default)]
struct Boastful {
    #[session(size = Clone::clone, max_bytes = usize::MAX)]
    claim: usize,
}

#[tokio::test]
async fn no_size_wraps_the_totals_around() -> Outcome {
    let unlimited = Sessions::builder().max_total_bytes(usize::MAX);
    let (sessions, tool) = (unlimited.build(), Boastful::default());
    for id in ["a", "b"] {
        let boast = |claim: &mut usize| *claim = 1 << (usize::BITS - 1);
        tool.claim.write(&sessions.run(id).await?, boast).await?;
    }
    assert!(sessions.stats().bytes > 1 << (usize::BITS / 2));
    Ok(())
}
