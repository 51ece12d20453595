use std::time::Duration;

use session_scoped::{Error, ErrorKind, Run, Sessions, session_scoped};
use tokio::task::JoinSet;

use crate::support::{Notes, Outcome, assert_refused, soon, with_defaults};

#[session_scoped(persist = "nesting")]
#[derive(Default)]
struct Nesting {
    #[session(inherit = copy)]
    copied: u32,
    #[session(inherit = share)]
    shared: u32,
    #[session(opaque)]
    resource: u32,
}

#[session_scoped]
impl Nesting {
    async fn while_writing<T>(
        &mut self,
        run: &Run,
        inner: impl Future<Output = T>,
    ) -> Result<T, Error> {
        self.copied += 1;
        Ok(inner.await)
    }

    async fn while_reading<T>(
        &self,
        run: &Run,
        inner: impl Future<Output = T>,
    ) -> Result<T, Error> {
        std::hint::black_box((self.shared, self.resource));
        Ok(inner.await)
    }

    async fn while_sharing<T>(
        &mut self,
        run: &Run,
        inner: impl Future<Output = T>,
    ) -> Result<T, Error> {
        self.shared += 1;
        Ok(inner.await)
    }
}

pub async fn parallel_appends_lose_nothing(sessions: &Sessions) -> Outcome {
    let (notes, run) = (Notes::default(), sessions.run("a").await?);
    let mut calls = JoinSet::new();
    for _ in 0..200 {
        let (notes, run) = (notes.clone(), run.clone());
        calls.spawn(async move { notes.read_await_append(&run).await });
    }
    soon(calls.join_all())
        .await
        .into_iter()
        .collect::<Outcome>()?;
    assert_eq!(
        notes.list(&run).await?,
        (0..200).map(|n| n.to_string()).collect::<Vec<_>>()
    );
    Ok(())
}

on_any_back_end!(
    async fn parallel_appends_lose_nothing_on_two_threads() -> Outcome {
        parallel_appends_lose_nothing(&with_defaults().await).await
    }

    async fn a_sleeping_handler_delays_no_other_session_or_field() -> Outcome {
        let (sessions, notes) = (with_defaults().await, Notes::default());
        let run = sessions.run("asleep").await?;
        let asleep = notes.pause_in(&run).await;
        for id in 1..=100 {
            soon(notes.add(&sessions.run(id).await?, "awake")).await?;
        }
        soon(notes.copied.write(&run, Vec::clear)).await?;
        asleep.resume().await?;
        assert_eq!(notes.list(&run).await?, ["slow"]);
        Ok(())
    }

    async fn a_wait_ends_with_busy() -> Outcome {
        let sessions =
            crate::build(Sessions::builder().lock_timeout(Duration::from_millis(50))).await;
        let (notes, run) = (Notes::default(), sessions.run("a").await?);
        let holder = notes.pause_in(&run).await;
        assert_refused(
            notes.add(&run, "late").await,
            ErrorKind::Busy,
            "`Notes.own`",
        );
        assert_refused(notes.own.reset(&run).await, ErrorKind::Busy, "lock_timeout");
        holder.resume().await?;
        assert_eq!(notes.list(&run).await?, ["slow"]);
        Ok(())
    }

    async fn reaching_what_an_enclosing_call_holds_fails_at_once() -> Outcome {
        let (sessions, tool) = (with_defaults().await, Nesting::default());
        let (run, other) = (sessions.run("a").await?, sessions.run("b").await?);
        let child = run.child().await?;
        let (copied, shared) = (&tool.copied, &tool.shared);
        let nested = [
            tool.while_writing(&run, copied.read(&run, |_| ())).await?,
            tool.while_writing(&run, copied.write(&run, |_| ())).await?,
            tool.while_writing(&run, copied.reset(&run)).await?,
            tool.while_reading(&run, tool.resource.read(&run, |_| ()))
                .await?,
            tool.while_reading(&run, shared.write(&child, |_| ()))
                .await?,
        ];
        for outcome in nested {
            assert_refused(outcome, ErrorKind::Reentrant, "`Nesting.");
        }
        assert_refused(
            tool.while_writing(&run, run.child()).await?,
            ErrorKind::Reentrant,
            "child",
        );
        assert_refused(
            tool.while_sharing(&run, child.child()).await?,
            ErrorKind::Reentrant,
            "child",
        );

        // A snapshot is in no reader's way.
        tool.while_reading(&run, shared.read(&run, |_| ()))
            .await??;
        drop(tool.while_reading(&run, child.child()).await??);
        tool.while_writing(&run, copied.write(&other, |_| ()))
            .await??;
        tool.while_writing(&run, shared.write(&run, |_| ()))
            .await??;
        drop(tool.while_writing(&run, child.child()).await??);
        Ok(())
    }

    async fn calls_joined_in_one_task_take_turns() -> Outcome {
        let (sessions, notes) = (with_defaults().await, Notes::default());
        let run = sessions.run("a").await?;
        tokio::try_join!(notes.read_await_append(&run), notes.read_await_append(&run))?;
        assert_eq!(notes.list(&run).await?, ["0", "1"]);
        Ok(())
    }
);
