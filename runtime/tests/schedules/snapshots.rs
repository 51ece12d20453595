//! Snapshots, drafts, nested calls and turns against each other, and against an ending.

use std::future::pending;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use tokio::sync::oneshot;

use super::contention::{succeeded, with};
use super::explore::{builder, explore, finish, start};
use super::tool::Log;
use crate::sync::{preempt, yield_now};
use crate::{Error, ErrorKind, Run, Session, Sessions, session_scoped};

type Outcome = Result<(), Error>;

#[session_scoped]
#[derive(Clone, Default)]
struct Plain {
    #[session(init = Log::new("plain"), inherit = copy)]
    first: Log,
    #[session(init = Log::new("plain"), inherit = copy)]
    second: Log,
    #[session(init_with = load)]
    lazy: Log,
    #[user(init = Log::new("plain"))]
    profile: Log,
}

async fn load(_: &Run) -> Result<Log, Error> {
    yield_now().await;
    Ok(Log::new("plain"))
}

#[session_scoped]
impl Plain {
    async fn mark_quickly(&mut self, run: &Run, mark: u8) -> Outcome {
        self.first.marks.push(mark);
        preempt();
        self.second.marks.push(mark);
        Ok(())
    }

    async fn mark_then(&mut self, run: &Run, mark: u8, then: impl Future<Output = ()>) -> Outcome {
        self.first.marks.push(mark);
        self.second.marks.push(mark);
        self.profile.marks.push(mark);
        then.await;
        Ok(())
    }

    async fn mark_lazy_then(&mut self, run: &Run, then: impl Future<Output = ()>) -> Outcome {
        self.lazy.marks.push(1);
        then.await;
        Ok(())
    }

    async fn in_first(&mut self, run: &Run, inner: impl Future<Output = Outcome>) -> Outcome {
        self.first.marks.push(0);
        inner.await
    }

    async fn in_second(&mut self, run: &Run, inner: impl Future<Output = Outcome>) -> Outcome {
        self.second.marks.push(0);
        inner.await
    }

    /// The marks of both fields, which must be the same, and must not change while it is suspended.
    async fn marks(&self, run: &Run) -> Result<Vec<u8>, Error> {
        let marks = self.first.marks();
        yield_now().await;
        assert_eq!([self.first.marks(), self.second.marks()], [&marks[..]; 2]);
        Ok(marks)
    }
}

async fn set_up() -> (Sessions, Session, Plain, Run) {
    let (sessions, tool) = (builder().build(), Plain::default());
    let session = sessions.user("ann").unwrap().open("chat").await.unwrap();
    let run = session.run().await.unwrap();
    (sessions, session, tool, run)
}

fn done() -> impl Future<Output = Outcome> {
    std::future::ready(Ok(()))
}

#[test]
fn readers_see_whole_commits_and_writers_lose_none() {
    explore(|| async {
        let (sessions, _, tool, run) = set_up().await;
        tool.mark_quickly(&run, 0).await.unwrap();
        let quick = with!(tool, run => tool.mark_quickly(&run, 1).await);
        let slow = with!(tool, run => tool.mark_then(&run, 2, yield_now()).await);
        let reader = with!(tool, run => tool.marks(&run).await);
        let child = run.child().await.unwrap();
        let seen = [reader.await.unwrap(), tool.marks(&child).await.unwrap()];
        quick.await.and(slow.await).unwrap();
        let all = tool.marks(&run).await.unwrap();
        assert!(all == [0, 1, 2] || all == [0, 2, 1], "{all:?}");
        assert!(seen.iter().all(|marks| all.starts_with(marks)));
        finish(&sessions).await;
    });
}

#[test]
fn a_child_inherits_both_first_writes_or_neither() {
    explore(|| async {
        let (sessions, _, tool, run) = set_up().await;
        let writer = with!(tool, run => tool.mark_then(&run, 1, yield_now()).await);
        let child = with!(run => run.child().await.unwrap()).await;
        tool.marks(&child).await.unwrap();
        writer.await.unwrap();
        finish(&sessions).await;
    });
}

/// Each writer stays suspended until the reader is done, so a reader that waited for it would hang.
#[test]
fn a_reader_never_waits_for_a_suspended_writer() {
    explore(|| async {
        let (sessions, _, tool, run) = set_up().await;
        let ((read, was_read), (loaded, was_loaded)) = (oneshot::channel(), oneshot::channel());
        let quick = with!(tool, run => tool.mark_quickly(&run, 1).await);
        let slow =
            with!(tool, run => tool.mark_then(&run, 2, async { was_read.await.unwrap() }).await);
        let lazy = with!(tool, run => tool.mark_lazy_then(&run, async { was_loaded.await.unwrap() }).await);
        assert!(!tool.marks(&run).await.unwrap().contains(&2));
        assert_eq!(tool.lazy.read(&run, Log::marks).await.unwrap(), [0; 0]);
        read.send(()).and(loaded.send(())).unwrap();
        quick.await.and(slow.await).and(lazy.await).unwrap();
        finish(&sessions).await;
    });
}

#[test]
fn a_cancelled_writer_commits_as_one() {
    explore(|| async {
        let (sessions, _, tool, run) = set_up().await;
        let (written, was_written) = oneshot::channel();
        let cancelled = with!(tool, run => {
            let then = async {
                written.send(()).unwrap();
                pending::<()>().await;
            };
            tokio::select! {
                biased;
                outcome = tool.mark_then(&run, 1, then) => panic!("it returned {outcome:?}"),
                _ = was_written => {}
            }
        });
        let next = with!(tool, run => tool.mark_quickly(&run, 2).await);
        tool.marks(&run).await.unwrap();
        cancelled.await;
        next.await.unwrap();
        assert_eq!(tool.marks(&run).await.unwrap().len(), 2);
        finish(&sessions).await;
    });
}

#[test]
fn an_ending_discards_drafts_and_withholds_what_snapshots_saw() {
    explore(|| async {
        let (sessions, session, tool, run) = set_up().await;
        tool.mark_then(&run, 0, async {}).await.unwrap();
        let writer = with!(tool, run => tool.mark_then(&run, 1, yield_now()).await);
        let reader = with!(tool, run => tool.first.read(&run, |_| run.is_live()).await);
        let next = with!(session => session.revoke().await).await.unwrap();
        assert!(reader.await.unwrap_or(true), "a stale result got out");
        let expected: &[u8] = if succeeded(writer.await) {
            &[0, 1]
        } else {
            &[0]
        };
        assert_eq!(
            tool.profile.read(&next, Log::marks).await.unwrap(),
            expected
        );
        assert_eq!(tool.marks(&next).await.unwrap(), [0; 0]);
        finish(&sessions).await;
    });
}

#[test]
fn a_nested_call_and_a_writer_of_both_fields_take_turns() {
    explore(|| async {
        let (sessions, _, tool, run) = set_up().await;
        let nested = with!(tool, run => tool.in_second(&run, tool.in_first(&run, done())).await);
        let both = with!(tool, run => tool.mark_then(&run, 0, yield_now()).await);
        let single = with!(tool, run => tool.first.write(&run, |_| ()).await);
        nested.await.and(both.await).and(single.await).unwrap();
        assert_eq!(tool.marks(&run).await.unwrap(), [0, 0]);
        finish(&sessions).await;
    });
}

#[test]
fn of_two_opposite_orders_at_most_one_is_refused() {
    explore(|| async {
        let (sessions, _, tool, run) = set_up().await;
        let forwards = with!(tool, run => tool.in_first(&run, tool.in_second(&run, done())).await);
        let backwards = with!(tool, run => tool.in_second(&run, tool.in_first(&run, done())).await);
        let outcomes = [forwards.await, backwards.await];
        let refusals: Vec<_> = outcomes.iter().filter_map(|it| it.as_ref().err()).collect();
        assert!(refusals.len() <= 1 && refusals.iter().all(|it| it.kind() == ErrorKind::Busy));
        finish(&sessions).await;
    });
}

#[test]
fn turns_never_overlap_and_end_with_their_generation() {
    explore(|| async {
        let (sessions, session, _, run) = set_up().await;
        let in_turn = Arc::new(AtomicBool::new(false));
        let loops = [true, true, false].map(|waits| {
            with!(run, in_turn => {
                let turn = if waits { Some(run.turn().await?) } else { run.try_turn().await? };
                if turn.is_some() {
                    assert!(!in_turn.swap(true, Relaxed), "two turns overlap");
                    yield_now().await;
                    in_turn.store(false, Relaxed);
                }
                Ok(())
            })
        });
        let next = start(async move { session.clear().await }).await.unwrap();
        assert!(next.try_turn().await.unwrap().is_some());
        for agent_loop in loops {
            succeeded(agent_loop.await);
        }
        finish(&sessions).await;
    });
}
