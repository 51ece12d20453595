//! One agent loop at a time.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use session_scoped::{ErrorKind, Run, Sessions};
use tokio::task::{JoinSet, yield_now};

use crate::support::{Notes, Outcome, assert_refused, kind, soon, waiting, with_defaults};
use crate::with;

/// An agent loop that holds no field while it waits for its model and its tool.
pub async fn submit(notes: &Notes, run: &Run) -> Outcome {
    let _turn = run.turn().await?;
    for message in ["user", "tool call", "tool result"] {
        notes.add(run, message).await?;
        yield_now().await;
    }
    Ok(())
}

pub async fn assert_whole_turns(notes: &Notes, run: &Run, turns: usize) -> Outcome {
    let expected = ["user", "tool call", "tool result"].repeat(turns);
    assert_eq!(notes.list(run).await?, expected);
    Ok(())
}

on_any_back_end!(
    async fn no_message_lands_between_a_tool_call_and_its_result() -> Outcome {
        let (run, notes) = (with_defaults().await.run("a").await?, Notes::default());
        let submits = (0..20).map(|_| with!(notes, run => submit(&notes, &run).await));
        let outcomes = submits.collect::<JoinSet<_>>().join_all().await;
        outcomes.into_iter().collect::<Outcome>()?;
        assert_whole_turns(&notes, &run, 20).await
    }

    async fn turns_start_in_the_order_in_which_they_were_asked_for() -> Outcome {
        let (run, order) = (
            with_defaults().await.run("a").await?,
            Arc::new(Mutex::new(Vec::new())),
        );
        let take = async |number| {
            let _turn = run.turn().await?;
            yield_now().await;
            order.lock().unwrap().push(number);
            Ok(())
        };
        // A fresh budget, so that each is polled as far as its request.
        yield_now().await;
        let outcomes = tokio::join!(biased; take(1), take(2), take(3), take(4), take(5));
        <[Outcome; 5]>::from(outcomes)
            .into_iter()
            .collect::<Outcome>()?;
        assert_eq!(*order.lock().unwrap(), [1, 2, 3, 4, 5]);
        Ok(())
    }

    async fn a_turn_keeps_out_only_the_turns_of_its_own_session_or_child() -> Outcome {
        let (sessions, notes) = (with_defaults().await, Notes::default());
        let run = sessions.run("a").await?;
        let turn = run.turn().await?;
        assert!(sessions.run("a").await?.try_turn().await?.is_none());
        soon(notes.add_everywhere(&run, "no field is held")).await?;
        assert!(sessions.run("b").await?.try_turn().await?.is_some());

        let child = soon(run.child()).await?;
        let _childs_turn = soon(child.turn()).await?;
        assert!(child.try_turn().await?.is_none());
        drop(turn);
        assert!(run.try_turn().await?.is_some());
        Ok(())
    }

    async fn a_wait_for_a_turn_ends_with_busy_and_leaves_no_trace() -> Outcome {
        let builder = Sessions::builder().lock_timeout(Duration::from_millis(50));
        let run = crate::build(builder).await.run("a").await?;
        let turn = run.turn().await?;
        assert_refused(run.turn().await, ErrorKind::Busy, "turn");
        let cancelled = tokio::time::timeout(Duration::from_millis(1), run.turn());
        assert!(!matches!(cancelled.await, Ok(Ok(_))));
        drop(turn);
        assert!(run.try_turn().await?.is_some());
        Ok(())
    }

    async fn a_turn_ends_with_its_generation() -> Outcome {
        let session = with_defaults().await.open("a").await?;
        let old = session.run().await?;
        let stale_turn = old.turn().await?;
        let next = waiting(with!(old => old.turn().await)).await;
        let new = session.clear().await?;
        assert_eq!(kind(next.await), ErrorKind::Stale);
        assert_eq!(kind(old.try_turn().await), ErrorKind::Stale);

        let _turn = soon(new.turn()).await?;
        drop(stale_turn);
        assert!(new.try_turn().await?.is_none());
        Ok(())
    }
);
