use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering::SeqCst};

use session_scoped::{ErrorKind, Run, Scoped, session_scoped};

use crate::support::{Notes, Outcome, assert_refused, with_defaults};

static NEXT_TICKET: AtomicU32 = AtomicU32::new(1);

#[session_scoped(persist = "setup")]
#[derive(Clone, Default)]
struct Setup {
    #[session(init = NEXT_TICKET.fetch_add(1, SeqCst))]
    ticket: u32,
    #[session(init_with = named_by_key)]
    folder: String,
    #[session(inherit = share, init_with = named_by_key)]
    shared_folder: String,
    #[session(local, opaque)]
    process: Option<Box<dyn Fn() -> u32 + Send + Sync>>,
}

async fn named_by_key(run: &Run) -> Result<String, String> {
    tokio::task::yield_now().await;
    Ok(run.key().to_string())
}

#[session_scoped]
impl Setup {
    async fn fail_after_writing(&mut self, run: &Run) -> Result<(), String> {
        self.ticket = 0;
        self.process = Some(Box::new(|| 7));
        Err("failed".into())
    }
}

on_any_back_end!(
    async fn peek_creates_nothing_and_reset_starts_over() -> Outcome {
        let (sessions, notes) = (with_defaults().await, Notes::default());
        let run = sessions.run("a").await?;
        assert_eq!(notes.own.peek(&run, Vec::len).await?, None);
        notes.own.reset(&run).await?;
        assert_eq!(sessions.stats().values, 0);

        assert_eq!(notes.own.read(&run, Vec::len).await?, 0);
        assert_eq!(notes.own.peek(&run, Vec::len).await?, Some(0));
        notes.add(&run, "note").await?;
        notes.own.reset(&run).await?;
        assert_eq!(notes.own.peek(&run, Vec::len).await?, None);
        assert_eq!((sessions.stats().values, sessions.stats().bytes), (0, 0));
        Ok(())
    }

    async fn an_initial_value_is_made_once_for_each_session() -> Outcome {
        let (sessions, setup) = (with_defaults().await, Setup::default());
        let (one, two) = (sessions.run("a").await?, sessions.run("b").await?);
        let ticket = setup.ticket.read(&one, |n| *n).await?;
        assert_ne!(setup.ticket.read(&two, |n| *n).await?, ticket);
        assert_eq!(setup.ticket.read(&one, |n| *n).await?, ticket);

        let child = one.child().await?;
        assert_eq!(
            setup.folder.read(&child, String::clone).await?,
            child.key().to_string()
        );
        assert_eq!(
            setup.shared_folder.read(&child, String::clone).await?,
            one.key().to_string()
        );
        Ok(())
    }

    async fn init_with_runs_once_and_a_failure_is_not_cached() -> Outcome {
        let (sessions, attempts) = (with_defaults().await, Arc::new(AtomicU32::new(0)));
        let counted = Arc::clone(&attempts);
        let folder = Scoped::new().init_with(async move |_| {
            tokio::task::yield_now().await;
            if counted.fetch_add(1, SeqCst) == 0 {
                Err("disk full")
            } else {
                Ok("made".to_owned())
            }
        });
        let (setup, run) = (
            Setup {
                folder,
                ..Setup::default()
            },
            sessions.run("a").await?,
        );
        let read = || setup.folder.read(&run, String::clone);
        assert_refused(
            read().await,
            ErrorKind::Init,
            "`Setup.folder` could not be set up: disk full",
        );
        assert_eq!(sessions.stats().values, 0);

        let values = tokio::try_join!(read(), read(), read())?;
        assert_eq!(<[_; 3]>::from(values), ["made"; 3]);
        assert_eq!(attempts.load(SeqCst), 2);
        Ok(())
    }

    async fn writes_before_an_error_stay() -> Outcome {
        let (sessions, setup) = (with_defaults().await, Setup::default());
        let run = sessions.run("a").await?;
        assert_eq!(setup.fail_after_writing(&run).await.unwrap_err(), "failed");
        drop(run);
        sessions.sweep().await;
        let run = sessions.run("a").await?;
        assert_eq!(setup.ticket.read(&run, |n| *n).await?, 0);
        assert_eq!(
            setup
                .process
                .read(&run, |it| it.as_ref().map(|f| f()))
                .await?,
            Some(7)
        );
        Ok(())
    }
);
