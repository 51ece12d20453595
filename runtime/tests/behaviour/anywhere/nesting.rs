//! Handlers that call others while they hold a field.

use session_scoped::{ErrorKind, Inject, Run};

use crate::support::{
    Outcome, Pair, Paused, after, assert_refused, done, soon, waiting, with_defaults,
};
use crate::{paused, with};

async fn counts(pair: &Pair, run: &Run) -> (u32, u32) {
    let counts = tokio::try_join!(pair.a.read(run, u32::clone), pair.b.read(run, u32::clone));
    counts.unwrap()
}

on_any_back_end!(
    async fn a_reader_of_both_fields_does_not_stall_a_nested_call() -> Outcome {
        let (run, pair) = (with_defaults().await.run("a").await?, Pair::default());
        pair.in_a(&run, done()).await?;
        let outer = paused!(pair, run => |gate| pair.in_b(&run, after(gate, pair.in_a(&run, done()))).await);
        // Two of the fields are resources, so it has to wait.
        let prompt = waiting(with!(pair, run => pair.inject(Some(&run)).await)).await;
        outer.resume().await?;
        let prompt = prompt.await?;
        let values: Vec<_> = prompt.lines().skip(1).step_by(3).collect();
        assert_eq!(values, ["2", "1", "2", "1"]);
        Ok(())
    }

    async fn a_writer_of_both_fields_does_not_stall_a_nested_call() -> Outcome {
        let (run, pair) = (with_defaults().await.run("a").await?, Pair::default());
        let outer = paused!(pair, run => |gate| pair.in_b(&run, after(gate, pair.in_a(&run, done()))).await);
        let both = waiting(with!(pair, run => pair.both(&run).await)).await;
        outer.resume().await?;
        assert_eq!(both.await?, (2, 2));

        let outer = paused!(pair, run => |gate| pair.in_a(&run, after(gate, pair.in_b(&run, done()))).await);
        let both = waiting(with!(pair, run => pair.both(&run).await)).await;
        outer.resume().await?;
        assert_eq!(both.await?, (4, 4));
        Ok(())
    }

    async fn a_writer_gives_up_a_field_that_it_waited_for_while_another_is_held() -> Outcome {
        let (run, pair) = (with_defaults().await.run("a").await?, Pair::default());
        let in_a = paused!(pair, run => |gate| pair.in_a(&run, after(gate, done())).await);
        let both = waiting(with!(pair, run => pair.both(&run).await)).await;
        let in_b = paused!(pair, run => |gate| pair.in_b(&run, after(gate, done())).await);
        in_a.resume().await?;
        // `both` was first in line for `a`, and now waits for `b`.
        soon(pair.in_a(&run, done())).await?;
        in_b.resume().await?;
        assert_eq!(both.await?, (3, 2));
        Ok(())
    }

    async fn opposite_orders_are_refused_at_once() -> Outcome {
        let (run, pair) = (with_defaults().await.run("a").await?, Pair::default());
        let forwards = paused!(pair, run => |gate| pair.in_a(&run, after(gate, pair.in_b(&run, done()))).await);
        let backwards = paused!(pair, run => |gate| pair.in_b(&run, after(gate, pair.in_a(&run, done()))).await);
        let (forwards, backwards) = tokio::join!(forwards.resume(), backwards.resume());
        assert!(forwards.is_ok() || backwards.is_ok(), "only one gives way");
        assert_refused(forwards.and(backwards), ErrorKind::Busy, "would deadlock");
        let (a, b) = counts(&pair, &run).await;
        assert_eq!(a + b, 3);
        Ok(())
    }

    async fn a_longer_cycle_through_several_sessions_is_refused_at_once() -> Outcome {
        let (sessions, pair, mut calls) = (with_defaults().await, Pair::default(), Vec::new());
        for (here, next) in [("a", "b"), ("b", "c"), ("c", "a")] {
            let (here, next) = (sessions.run(here).await?, sessions.run(next).await?);
            calls.push(paused!(pair => |gate| pair.in_a(&here, after(gate, pair.in_a(&next, done()))).await));
        }
        let calls: tokio::task::JoinSet<_> = calls.into_iter().map(Paused::resume).collect();
        let mut refused = calls.join_all().await;
        refused.retain(Result::is_err);
        assert_eq!(refused.len(), 1);
        assert_refused(refused.remove(0), ErrorKind::Busy, "would deadlock");
        Ok(())
    }

    async fn handlers_nested_in_one_order_all_finish() -> Outcome {
        let (run, pair) = (with_defaults().await.run("a").await?, Pair::default());
        let mut calls = tokio::task::JoinSet::new();
        for _ in 0..30 {
            calls.spawn(with!(pair, run => pair.in_b(&run, pair.in_a(&run, done())).await));
            calls.spawn(with!(pair, run => pair.both(&run).await.map(drop)));
            calls.spawn(with!(pair, run => pair.inject(Some(&run)).await.map(drop)));
            calls.spawn(with!(pair, run => pair.in_a(&run, done()).await));
        }
        calls.join_all().await.into_iter().collect::<Outcome>()?;
        assert_eq!(counts(&pair, &run).await, (90, 60));
        Ok(())
    }
);
