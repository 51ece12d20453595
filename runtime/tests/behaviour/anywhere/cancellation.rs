//! A call that is cancelled or panics keeps its writes, and a timeout can always cancel one.

use std::future::{pending, poll_fn};
use std::sync::atomic::{AtomicU8, Ordering::Relaxed};
use std::task::Poll;
use std::time::Duration;

use session_scoped::DropReason::{Ended, Reset, Revoked};
use session_scoped::{Credential, Error, Inject, Run, Scoped, session_scoped};
use tokio::sync::Notify;
use tokio::time::timeout;

use crate::support::{Log, Notes, Outcome, soon, with_defaults};
use crate::with;

#[session_scoped(persist = "job")]
#[derive(Clone, Default)]
struct Job {
    #[session(inherit = copy, inject)]
    items: Vec<u8>,
    #[session(inherit = share)]
    shared: u8,
    #[user]
    attempts: u8,
    #[session]
    sandbox: String,
}

#[session_scoped]
impl Job {
    async fn start(&mut self, run: &Run, then: impl Future<Output = ()>) -> Outcome {
        self.items.extend([1, 2, 3]);
        self.shared += 1;
        self.attempts += 1;
        self.sandbox = "sandbox".into();
        then.await;
        Ok(())
    }

    async fn state(&self, run: &Run) -> Result<(usize, u8, u8), Error> {
        Ok((self.items.len(), self.shared, self.attempts))
    }

    async fn fail(&mut self, run: &Run) -> Outcome {
        self.items.push(1);
        std::panic::resume_unwind(Box::new("it prints nothing"))
    }
}

impl Job {
    /// Drops the call once it has made its writes, and returns in the same poll.
    async fn start_and_cancel(&self, run: &Run) {
        let written = Notify::new();
        let then = async {
            written.notify_one();
            pending::<()>().await;
        };
        tokio::select! {
            outcome = self.start(run, then) => panic!("it returned {outcome:?}"),
            () = written.notified() => {}
        }
    }
}

/// Fails unless a timeout stops a loop of `call`, which may never have to wait.
async fn assert_can_time_out<T>(name: &str, call: impl AsyncFn() -> T) {
    let deadline = std::time::Instant::now() + Duration::from_secs(20);
    let calls = async {
        while std::time::Instant::now() < deadline {
            call().await;
        }
    };
    let stopped = timeout(Duration::from_millis(1), calls).await.is_err();
    assert!(stopped, "a loop of `{name}` never yields");
}

on_any_back_end!(
    async fn the_very_next_read_sees_what_a_cancelled_call_wrote() -> Outcome {
        let (user, job) = (with_defaults().await.user("u")?, Job::default());
        let (run, other) = (user.run("a").await?, user.run("b").await?);
        job.start_and_cancel(&run).await;
        assert_eq!(job.state(&run).await?, (3, 1, 1));
        job.start_and_cancel(&run).await;
        assert_eq!(job.attempts.peek(&other, u8::clone).await?, Some(2));
        job.start_and_cancel(&run).await;
        assert_eq!(job.state(&*run.child().await?).await?, (9, 3, 3));
        job.start_and_cancel(&run).await;
        assert_eq!(soon(job.items.write(&run, |it| it.len())).await?, 12);
        Ok(())
    }

    async fn the_very_next_ending_sees_what_a_cancelled_call_wrote() -> Outcome {
        let (user, log) = (with_defaults().await.user("u")?, Log::default());
        let sandbox = Scoped::new().on_drop(log.record());
        let (job, session) = (
            Job {
                sandbox,
                ..Job::default()
            },
            user.open("a").await?,
        );

        let run = session.run().await?;
        job.start_and_cancel(&run).await;
        job.sandbox.reset(&run).await?;
        job.start_and_cancel(&run).await;
        let run = session.revoke().await?;
        log.assert(&[("sandbox", Reset), ("sandbox", Revoked)]);

        let child = run.child().await?;
        job.start_and_cancel(&child).await;
        child.end().await?;
        assert_eq!(job.state(&run).await?, (0, 1, 3));
        job.start_and_cancel(&run).await;
        user.end_sessions().await?;
        log.assert(&[("sandbox", Ended), ("sandbox", Ended)]);
        assert_eq!(job.state(&user.run("a").await?).await?, (0, 0, 4));
        Ok(())
    }

    async fn an_aborted_task_keeps_its_writes_and_lets_go() -> Outcome {
        let (run, notes) = (with_defaults().await.run("a").await?, Notes::default());
        notes.pause_in(&run).await.abort().await;
        soon(notes.add(&run, "next")).await?;
        assert_eq!(notes.list(&run).await?, ["slow", "next"]);
        Ok(())
    }

    async fn a_call_that_panics_keeps_its_writes() -> Outcome {
        let (run, job) = (with_defaults().await.run("a").await?, Job::default());
        for round in 1..=2 {
            let call = tokio::spawn(with!(job, run => job.fail(&run).await));
            assert!(call.await.is_err_and(|error| error.is_panic()));
            assert_eq!(job.items.read(&run, Vec::len).await?, round);
        }
        Ok(())
    }

    async fn wherever_a_call_is_cancelled_it_keeps_just_what_its_body_wrote() -> Outcome {
        let (user, job) = (with_defaults().await.user("u")?, Job::default());
        let (run, bodies) = (user.run("a").await?, AtomicU8::new(0));
        job.state(&run).await?;
        // Its waits are counted from its start, and then from its writes.
        for (from_writes, mut waits) in (0..10).map(|it| (it >= 5, it % 5)) {
            let before = bodies.load(Relaxed);
            let then = async {
                bodies.fetch_add(1, Relaxed);
                tokio::task::yield_now().await;
            };
            let mut call = Box::pin(job.start(&run, then));
            let cancelled = poll_fn(|cx| match call.as_mut().poll(cx) {
                Poll::Pending if from_writes && bodies.load(Relaxed) == before => Poll::Pending,
                Poll::Pending if waits == 0 => Poll::Ready(Ok(())),
                poll => {
                    waits -= 1;
                    poll
                }
            });
            cancelled.await?;
            drop(call);
            let bodies = bodies.load(Relaxed);
            assert_eq!(
                job.state(&run).await?,
                (usize::from(bodies) * 3, bodies, bodies)
            );
        }
        Ok(())
    }

    async fn a_timeout_stops_a_loop_of_calls_that_never_wait() -> Outcome {
        let (sessions, job) = (with_defaults().await, Job::default());
        let user = sessions.user("u")?;
        let session = user.open("a").await?;
        let run = session.rotate(Credential::new("api", "secret")).await?;
        let api = run.capability("api")?;
        let (outbound, refresh) = (
            async |_: &Credential| Ok::<_, Error>(()),
            async |_: &Credential| Ok::<_, Error>(String::from("next")),
        );
        assert_can_time_out("a handler", async || job.state(&run).await).await;
        assert_can_time_out("write", async || job.shared.write(&run, |_| ()).await).await;
        assert_can_time_out("reset", async || job.shared.reset(&run).await).await;
        assert_can_time_out("inject", async || job.inject(Some(&run)).await).await;
        assert_can_time_out("inject nothing", async || job.inject(None).await).await;
        assert_can_time_out("child", async || run.child().await).await;
        assert_can_time_out("turn", async || run.turn().await).await;
        assert_can_time_out("call", async || api.call(outbound).await).await;
        assert_can_time_out("refresh", async || api.refresh(refresh).await).await;
        assert_can_time_out("run", async || user.run("a").await).await;
        assert_can_time_out("get", async || user.get("a").await).await;
        assert_can_time_out("Session::run", async || session.run().await).await;
        assert_can_time_out("sessions", async || user.sessions().await).await;
        assert_can_time_out("clear", async || session.clear().await).await;
        session.end().await?;
        let stale = async || job.start(&run, async {}).await;
        assert_can_time_out("a stale handler", stale).await;
        Ok(())
    }
);
