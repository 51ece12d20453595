//! When a value is measured: often enough for the limits, and no more.

use std::cell::Cell;
use std::time::Duration;

use session_scoped::{
    Builder, ErrorKind, Meter, Run, Scoped, SessionValue, Sessions, session_scoped,
};

use crate::support::{Outcome, kind};

const LARGE: usize = 100_000;

thread_local! {
    /// How often a [`Lines`] was walked.
    static WALKS: Cell<usize> = Cell::default();
}

#[derive(Default)]
struct Lines(Vec<String>);

impl SessionValue for Lines {
    fn measure(&self, meter: &mut Meter) {
        self.0.measure(meter);
        WALKS.set(WALKS.get() + 1);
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
    assert_eq!(WALKS.get(), 200);
    Ok(())
}

#[tokio::test(start_paused = true)]
async fn a_large_value_is_walked_at_one_write_for_every_64_elements() -> Outcome {
    let it = Setup::new(Sessions::builder(), LARGE).await;
    for walks in 0..3 {
        for line in 0..LARGE / 64 {
            it.set(line, 10).await?;
        }
        assert_eq!(WALKS.get(), walks);
        it.set(0, 10).await?;
    }
    Ok(())
}

#[tokio::test(start_paused = true)]
async fn the_background_task_recounts_at_most_once_a_second() -> Outcome {
    for drops_registry in [false, true] {
        let Setup {
            sessions,
            field,
            run,
        } = Setup::new(Sessions::builder(), LARGE).await;
        let _kept = (!drops_registry).then_some(sessions);
        for _ in 0..300 {
            field.write(&run, |_| ()).await?;
            tokio::time::sleep(Duration::from_millis(10)).await;
        }
        assert!((2..=3).contains(&WALKS.get()), "{} walks", WALKS.get());
    }
    Ok(())
}

#[tokio::test(start_paused = true)]
async fn a_cap_refuses_the_same_write_at_any_pace() -> Outcome {
    let mut accepted = Vec::new();
    for pause in [Duration::ZERO, Duration::from_mins(1)] {
        let it = Setup::new(Sessions::builder().max_value_bytes(1 << 20), 6400).await;
        let mut line = 0;
        while it.set(line, 50_000).await.is_ok() {
            line += 1;
            tokio::time::advance(pause).await;
        }
        accepted.push(line);
    }
    assert_eq!(accepted, [6400 / 64 + 1; 2]);
    Ok(())
}

#[tokio::test(start_paused = true)]
async fn a_write_that_was_not_measured_soon_counts_against_the_totals() -> Outcome {
    let it = Setup::new(Sessions::builder().max_bytes_per_user(8 << 20), LARGE).await;
    it.set(0, 8 << 20).await?;
    assert_eq!(WALKS.get(), 0);
    tokio::time::sleep(Duration::from_secs(2)).await;
    assert_eq!(kind(it.set(1, 1).await), ErrorKind::Full);
    Ok(())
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
