//! The promise: each session behaves as if it had its own copy of the struct.
//!
//! `corpus.rs` is compiled under the macro, where one value serves all sessions, and as a plain
//! struct, with one value for each session. The same random calls must give the same results,
//! whichever kind of field the macro was given.

#[macro_use]
mod variants;
mod corpus;

use std::collections::BTreeSet;
use std::panic::AssertUnwindSafe;
use std::time::Duration;

use corpus::{HANDLERS, Reply, plain, resource, session, share, user};
use futures_util::FutureExt;
use session_scoped::{Run, Sessions};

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

async fn outcome(call: impl Future<Output = Reply>) -> Outcome {
    let call = AssertUnwindSafe(call).catch_unwind();
    match tokio::time::timeout(Duration::from_secs(1), call).await {
        Ok(Ok(Ok(text))) => Outcome::Ok(text),
        Ok(Ok(Err(error))) => Outcome::Err(error.to_string()),
        Ok(Err(_)) => Outcome::Panicked,
        Err(_) => Outcome::Cancelled,
    }
}

/// Makes one seed's calls on both versions, and gives each handler's name with its outcome.
async fn compare(
    seed: u64,
    call: impl AsyncFn(&str, &Run, u32) -> Reply,
) -> Vec<(&'static str, Outcome)> {
    let mut random = fastrand::Rng::with_seed(seed);
    let sessions = Sessions::new();
    let mut copies: [plain::Tool; SESSIONS] = Default::default();
    let mut history = Vec::new();

    for step in 0..CALLS {
        let (index, n) = (random.usize(..SESSIONS), random.u32(..12));
        let (handler, _) = HANDLERS[random.usize(..HANDLERS.len())];
        let user = sessions.user(format!("user-{index}")).unwrap();
        let copy = &mut copies[index];
        if random.u32(..100) == 0 {
            user.forget().await.unwrap();
            *copy = plain::Tool::default();
        }
        let run = user.run("chat").await.unwrap();

        let place = format!("seed {seed}, step {step}: {handler}({n})");
        let expected = outcome(plain::call(copy, handler, &run, n)).await;
        let actual = outcome(call(handler, &run, n)).await;
        assert_eq!(actual, expected, "the result differs at {place}");

        let expected = outcome(plain::call(copy, "everything", &run, 0)).await;
        let state = outcome(call("everything", &run, 0)).await;
        assert_eq!(state, expected, "the state differs after {place}");
        history.push((handler, actual));
    }
    history
}

macro_rules! compare {
    ($seed:expr, $kind:ident) => {{
        let tool = $kind::Tool::default();
        compare($seed, async |name, run, n| {
            $kind::call(&tool, name, run, n).await
        })
        .await
    }};
}

/// Calls each handler while `holder` has every field, and checks that just the readers get through.
async fn check_who_waits(
    holder: impl Future<Output = Reply> + Send,
    call: impl AsyncFn(&str) -> Reply,
) {
    let mut holder = std::pin::pin!(holder);
    assert_eq!(outcome(&mut holder).await, Outcome::Cancelled);
    for (handler, signature) in HANDLERS {
        let only_reads = signature.starts_with("(&self") || handler.starts_with("only_reads");
        let waited = outcome(call(handler)).await == Outcome::Cancelled;
        assert_eq!(waited, !only_reads, "whether `{handler}` waited");
    }
}

#[tokio::test(start_paused = true)]
async fn only_handlers_that_write_a_common_field_wait_for_another_session() {
    let account = Sessions::new().user("user").unwrap();
    let (one, two) = (
        account.run("one").await.unwrap(),
        account.run("two").await.unwrap(),
    );
    let tool = user::Tool::default();
    let call = async |name: &str| user::call(&tool, name, &two, 1).await;
    check_who_waits(tool.hold_everything(&one), call).await;

    let (tool, child) = (share::Tool::default(), one.child().await.unwrap());
    let call = async |name: &str| share::call(&tool, name, &child, 1).await;
    check_who_waits(tool.hold_everything(&one), call).await;
}

#[tokio::test(start_paused = true)]
async fn sessions_behave_like_copies_of_the_struct() {
    let mut seen = BTreeSet::new();
    for seed in 0..SEEDS {
        seen.extend(compare!(seed, session));
        seen.extend(compare!(seed + SEEDS, resource));
        seen.extend(compare!(seed + 2 * SEEDS, share));
        seen.extend(compare!(seed + 3 * SEEDS, user));
    }

    // Agreement would mean little if a handler never ran, or always gave one answer.
    assert!(HANDLERS.len() >= 40);
    for (handler, _) in HANDLERS {
        let answers = seen.iter().filter(|(name, _)| name == handler).count();
        assert!(answers > 1, "`{handler}` gave {answers} distinct outcomes");
    }
    assert!(seen.contains(&("panic_after_write", Outcome::Panicked)));
    assert!(seen.contains(&("cancelled_after_write", Outcome::Cancelled)));
    assert!(seen.contains(&("error_after_write", Outcome::Err("odd".into()))));
}
