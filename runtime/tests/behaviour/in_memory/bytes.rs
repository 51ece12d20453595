use std::collections::HashMap;
use std::time::Duration;

use session_scoped::{ErrorKind, Inject, Run, Scoped, SessionValue, Sessions, session_scoped};

use crate::support::{Notes, Outcome, assert_empty, assert_refused, kind};

fn paused_runtime() -> tokio::runtime::Runtime {
    tokio::runtime::Builder::new_current_thread()
        .enable_time()
        .start_paused(true)
        .build()
        .unwrap()
}

/// The bytes that `work` leaves allocated on this thread.
fn retained(runtime: &tokio::runtime::Runtime, work: impl Future<Output = Outcome>) -> i64 {
    allocation_counter::measure(|| runtime.block_on(work).unwrap()).bytes_current
}

fn assert_counted_within_15_percent<T: SessionValue + Default>(make: impl Fn(usize) -> T) {
    for size in [10, 1000] {
        let (runtime, sessions, field) = (paused_runtime(), Sessions::new(), Scoped::<T>::new());
        let runs: Vec<_> = (1..=50)
            .map(|id| runtime.block_on(sessions.run(id)).unwrap())
            .collect();
        let actual = retained(&runtime, async {
            for run in &runs {
                field.write(run, |value| *value = make(size)).await?;
            }
            Ok(())
        });
        let counted = i64::try_from(sessions.stats().bytes).unwrap();
        assert!(
            (counted - actual).abs() * 100 <= actual * 15,
            "{counted} counted, {actual} allocated"
        );
    }
}

#[test]
fn stats_agree_with_the_allocator() {
    assert_counted_within_15_percent(|size| "word ".repeat(size * 10));
    assert_counted_within_15_percent(|size| vec![vec![0_u32; 9]; size]);
    assert_counted_within_15_percent(|size| {
        (0..size)
            .map(|n| (n.to_string(), n))
            .collect::<HashMap<_, _>>()
    });
    #[cfg(feature = "serde_json")]
    assert_counted_within_15_percent(|size| {
        let items = vec![r#"{"id": 1, "tags": ["a", "b"], "done": false}"#; size].join(",");
        serde_json::from_str::<serde_json::Value>(&format!("[{items}]")).unwrap()
    });
}

#[test]
fn abandoned_sessions_give_their_memory_back() {
    let (runtime, notes) = (paused_runtime(), Notes::default());
    let sessions = Sessions::builder().max_sessions(200_000).build();
    let mut children = Vec::with_capacity(1000);
    let filled = retained(&runtime, async {
        for id in 1..=100_000 {
            let run = match id % 10 {
                0 => sessions.user(id)?.run(id).await?,
                _ => sessions.run(id).await?,
            };
            notes.add(&run, "abandoned").await?;
            if id % 100 == 0 {
                notes.set_language(&run, "fr", None).await?;
                children.push(run.child().await?);
            }
        }
        Ok(())
    });
    assert_eq!(sessions.stats().sessions, 101_000);

    let returned = -retained(&runtime, async {
        tokio::time::sleep(Duration::from_hours(49)).await;
        assert_empty(&sessions);
        children.clear();
        Ok(())
    });
    assert!(
        (filled - returned) * 200 < filled,
        "{returned} of {filled} bytes came back"
    );
}

#[test]
fn a_call_that_cannot_suspend_does_not_allocate() {
    for len in [10, 100_000] {
        let (runtime, sessions, notes) = (paused_runtime(), Sessions::new(), Notes::default());
        let run = runtime.block_on(sessions.run("a")).unwrap();
        let fill = |own: &mut Vec<String>| own.resize(len, "note".into());
        runtime.block_on(notes.own.write(&run, fill)).unwrap();
        let call = || {
            runtime.block_on(notes.swap_ends(&run)).unwrap();
            runtime
                .block_on(notes.own.write(&run, |own| own.swap(0, 1)))
                .unwrap();
            runtime.block_on(notes.own.read(&run, |_| ())).unwrap();
        };
        call();
        let calls = allocation_counter::measure(|| (0..2000).for_each(|_| call()));
        assert_eq!(calls.count_total, 0, "with {len} elements");
    }
}

#[session_scoped]
impl Notes {
    async fn swap_ends(&mut self, run: &Run) -> Outcome {
        let last = self.own.len() - 1;
        self.own.swap(0, last);
        Ok(())
    }
}

#[tokio::test(start_paused = true)]
async fn a_large_value_that_grows_steadily_is_stopped_at_its_cap() -> Outcome {
    let sessions = Sessions::builder().max_value_bytes(1 << 20).build();
    let (notes, run, line) = (Notes::default(), sessions.run("a").await?, "x".repeat(100));
    notes.own.write(&run, |own| own.reserve(9000)).await?;
    while notes.add(&run, &line).await.is_ok() {}
    let lines = notes.own.read(&run, Vec::len).await?;
    assert_eq!(lines, ((1 << 20) - 24) / (100 + 24) + 1);
    Ok(())
}

#[tokio::test(start_paused = true)]
async fn a_sweep_measures_what_a_write_left_unmeasured() -> Outcome {
    let (sessions, notes) = (Sessions::new(), Notes::default());
    let run = sessions.run("a").await?;
    notes
        .own
        .write(&run, |own| own.resize(100_000, String::new()))
        .await?;
    for _ in 0..100 {
        notes.own.write(&run, |_| ()).await?;
    }
    for round in 1..=2 {
        let before = sessions.stats().bytes;
        notes
            .own
            .write(&run, |own| own[round] = "x".repeat(1000))
            .await?;
        sessions.sweep().await;
        assert_eq!(sessions.stats().bytes, before + 1000);
    }
    Ok(())
}

#[derive(Clone, Default, SessionValue, serde::Serialize)]
struct Chain(Option<Box<Chain>>);

#[session_scoped]
#[derive(Default)]
struct Deep {
    #[session(inherit = copy, inject)]
    chain: Chain,
}

#[tokio::test]
async fn a_value_nested_too_deep_is_never_walked() -> Outcome {
    let (sessions, tool) = (Sessions::new(), Deep::default());
    let run = sessions.run("a").await?;
    let chain = (0..100_000).fold(Chain(None), |inner, _| Chain(Some(Box::new(inner))));
    tool.chain.write(&run, |it| *it = chain).await?;
    assert_refused(
        tool.chain.write(&run, |_| ()).await,
        ErrorKind::TooLarge,
        "256 levels",
    );
    assert_eq!(kind(run.child().await), ErrorKind::TooLarge);
    assert_eq!(kind(tool.inject(Some(&run)).await), ErrorKind::TooLarge);
    tool.chain.reset(&run).await?;
    tool.chain.write(&run, |_| ()).await
}
