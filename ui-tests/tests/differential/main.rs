//! The promise: each session behaves as if it had its own copy of the struct.
//!
//! `corpus.rs` is compiled twice: under the macro, where one value serves all sessions, and as a
//! plain struct, with one value for each session. The same random calls must give the same results.

#[macro_use]
mod twice;
mod corpus;

use std::collections::BTreeSet;
use std::panic::AssertUnwindSafe;
use std::time::Duration;

use corpus::{HANDLERS, Reply, plain, scoped};
use futures_util::FutureExt;
use session_scoped::Sessions;

const SEEDS: u64 = 20;
const SESSIONS: usize = 4;
const CALLS: usize = 400;

#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Outcome {
    Ok(String),
    Err(String),
    Panicked,
    Cancelled,
}

async fn outcome(call: impl Future<Output = Reply> + Send) -> Outcome {
    let call = AssertUnwindSafe(call).catch_unwind();
    match tokio::time::timeout(Duration::from_secs(1), call).await {
        Ok(Ok(Ok(text))) => Outcome::Ok(text),
        Ok(Ok(Err(error))) => Outcome::Err(error.to_string()),
        Ok(Err(_)) => Outcome::Panicked,
        Err(_) => Outcome::Cancelled,
    }
}

/// Makes one seed's calls on both versions, and gives each handler's name with its outcome.
async fn compare(seed: u64) -> Vec<(&'static str, Outcome)> {
    let mut random = fastrand::Rng::with_seed(seed);
    let sessions = Sessions::new();
    let shared = scoped::Tool::default();
    let mut copies: [plain::Tool; SESSIONS] = Default::default();
    let mut history = Vec::new();

    for step in 0..CALLS {
        let (index, n) = (random.usize(..SESSIONS), random.u32(..12));
        let handler = HANDLERS[random.usize(..HANDLERS.len())];
        let session = sessions.open(format!("chat-{index}")).await.unwrap();
        let copy = &mut copies[index];
        if random.u32(..100) == 0 {
            session.clear().await.unwrap();
            *copy = plain::Tool::default();
        }
        let run = session.run().await.unwrap();

        let place = format!("seed {seed}, step {step}: {handler}({n})");
        let expected = outcome(plain::call(copy, handler, &run, n)).await;
        let actual = outcome(scoped::call(&shared, handler, &run, n)).await;
        assert_eq!(actual, expected, "the result differs at {place}");

        let expected = outcome(plain::call(copy, "everything", &run, 0)).await;
        let state = outcome(scoped::call(&shared, "everything", &run, 0)).await;
        assert_eq!(state, expected, "the state differs after {place}");
        history.push((handler, actual));
    }
    history
}

#[tokio::test(start_paused = true)]
async fn sessions_behave_like_copies_of_the_struct() {
    let mut seen = BTreeSet::new();
    for seed in 0..SEEDS {
        seen.extend(compare(seed).await);
    }

    // Agreement would mean little if a handler never ran, or always gave one answer.
    assert!(HANDLERS.len() >= 40);
    for handler in HANDLERS {
        let answers = seen.iter().filter(|(name, _)| name == handler).count();
        assert!(answers > 1, "`{handler}` gave {answers} distinct outcomes");
    }
    assert!(seen.contains(&("panic_after_write", Outcome::Panicked)));
    assert!(seen.contains(&("cancelled_after_write", Outcome::Cancelled)));
    assert!(seen.contains(&("error_after_write", Outcome::Err("odd".into()))));
}
