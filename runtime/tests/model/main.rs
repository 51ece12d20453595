//! Random operations on the runtime and on a plain model of it, which must agree after each one.

mod model;
mod operation;
mod overlap;
mod real;

use std::cell::RefCell;
use std::collections::BTreeSet;

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed, TestRunner};

use crate::model::Model;
use crate::operation::{Limits, Operation};
use crate::real::Real;

/// Every refusal and every reason for a hook that one thread can bring about.
const OUTCOMES: &str = "Cleared Closed Conflict Ended Evicted Expired Full NoCredential NoUser \
                        NotRoot ParentEnded Reset Revoked Shutdown Stale TooLarge ToolDropped";

#[test]
fn the_runtime_agrees_with_a_plain_model() {
    let mut config = Config {
        failure_persistence: None,
        ..Config::default()
    };
    if config.rng_seed == RngSeed::Random {
        config.rng_seed = RngSeed::Fixed(0x5e55_1095);
    }
    let cases = (
        operation::limits(),
        prop::collection::vec(operation::any_operation(), 1..200),
    );
    let seen = RefCell::default();
    let outcome = TestRunner::new(config).run(&cases, |(limits, operations)| {
        let runtime = tokio::runtime::Builder::new_current_thread()
            .enable_time()
            .start_paused(true)
            .build()?;
        runtime.block_on(compare(limits, operations, &mut seen.borrow_mut()))
    });
    outcome.unwrap_or_else(|failure| panic!("{failure}"));
    let seen = Vec::from_iter(seen.into_inner()).join(" ");
    assert_eq!(seen, OUTCOMES, "the cases no longer reach every outcome");
}

async fn compare(
    limits: Limits,
    operations: Vec<Operation>,
    seen: &mut BTreeSet<String>,
) -> Result<(), TestCaseError> {
    let mut real = Real::new(limits);
    let mut model = Model::new(limits, Real::bytes_of_an_empty_value().await);
    let ending = [Operation::Shutdown, Operation::Forget(0)];
    for operation in operations.into_iter().chain(ending) {
        // No two operations happen at the same time, so "least recently used" has one meaning.
        for step in [Operation::Wait(1), operation] {
            let expected = model.apply(step);
            prop_assert_eq!(&real.apply(step).await, &expected, "after {:?}", step);
            seen.extend(expected.answer.err().map(|kind| format!("{kind:?}")));
            seen.extend(expected.hooks.into_iter().map(|hook| hook.reason));
        }
    }
    Ok(())
}
