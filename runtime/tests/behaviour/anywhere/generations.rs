use session_scoped::{Error, ErrorKind, Run, Session, session_scoped};

use crate::support::{
    Notes, Outcome, Paused, assert_empty, assert_refused, kind, soon, with_defaults,
};

#[session_scoped(persist = "logout")]
#[derive(Default)]
struct Logout {
    #[user]
    attempts: u32,
}

#[session_scoped]
impl Logout {
    async fn log_out(&mut self, run: &Run, session: &Session) -> Result<&'static str, Error> {
        self.attempts += 1;
        session.revoke().await?;
        Ok("the old generation's answer")
    }
}

on_any_back_end!(
    async fn a_new_generation_starts_empty_and_shuts_the_old_one_out() -> Outcome {
        let (sessions, notes) = (with_defaults().await, Notes::default());
        let session = sessions.open("a").await?;
        for (clears, cause) in [(true, "reset"), (false, "signed out")] {
            let old = session.run().await?;
            notes.add(&old, "old").await?;
            let new = if clears {
                session.clear().await?
            } else {
                session.revoke().await?
            };

            assert!(!old.is_live() && new.is_live() && old.key() != new.key());
            soon(old.stale()).await;
            assert_refused(notes.add(&old, "late").await, ErrorKind::Stale, cause);
            assert_eq!(kind(notes.list(&old).await), ErrorKind::Stale);
            assert_eq!(kind(notes.own.peek(&old, Vec::len).await), ErrorKind::Stale);
            assert_eq!(kind(notes.own.reset(&old).await), ErrorKind::Stale);
            assert_eq!(kind(old.child().await), ErrorKind::Stale);
            assert!(notes.list(&new).await?.is_empty());
            assert_eq!(sessions.run("a").await?.key(), new.key());
        }
        Ok(())
    }

    async fn old_handles_cannot_touch_a_reopened_id() -> Outcome {
        let (sessions, notes) = (with_defaults().await, Notes::default());
        let old = sessions.open("a").await?;
        let old_run = old.run().await?;
        notes.add(&old_run, "old").await?;
        old.end().await?;
        assert_eq!(kind(notes.add(&old_run, "late").await), ErrorKind::Stale);
        assert!(sessions.get("a").await?.is_none());
        assert_empty(&sessions);

        let new_run = sessions.run("a").await?;
        notes.add(&new_run, "new").await?;
        assert_eq!(kind(notes.add(&old_run, "late").await), ErrorKind::Stale);
        assert_eq!(kind(old.run().await), ErrorKind::Stale);
        assert_eq!(kind(old.revoke().await), ErrorKind::Stale);
        assert_eq!(kind(old.clear().await), ErrorKind::Stale);
        old.end().await?;
        assert_eq!(notes.list(&new_run).await?, ["new"]);
        Ok(())
    }

    async fn suspended_and_waiting_handlers_are_cancelled() -> Outcome {
        let (sessions, notes) = (with_defaults().await, Notes::default());
        let session = sessions.open("a").await?;
        let run = session.run().await?;
        let suspended = notes.pause_in(&run).await;
        let (waiting, ended) = tokio::join!(biased; notes.add(&run, "queued"), session.end());
        ended?;
        assert_eq!(kind(waiting), ErrorKind::Stale);
        assert_eq!(kind(suspended.cancelled().await), ErrorKind::Stale);
        assert_empty(&sessions);
        Ok(())
    }

    async fn a_stale_call_leaves_no_trace_in_user_values() -> Outcome {
        let (sessions, notes) = (with_defaults().await, Notes::default());
        let session = sessions.user("u")?.open("a").await?;
        let (tools, run) = (notes.clone(), session.run().await?);
        notes.set_language(&run, "fr", None).await?;
        let call =
            Paused::start(async move |gate| tools.set_language(&run, "de", Some(gate)).await);
        let call = call.await;

        let run = session.revoke().await?;
        assert_eq!(kind(call.cancelled().await), ErrorKind::Stale);
        assert_eq!(notes.language(&run).await?, "fr");
        Ok(())
    }

    async fn revoking_from_inside_a_handler_withholds_its_result() -> Outcome {
        let (sessions, tool) = (with_defaults().await, Logout::default());
        let session = sessions.user("u")?.open("a").await?;
        let run = session.run().await?;
        assert_eq!(
            kind(soon(tool.log_out(&run, &session)).await),
            ErrorKind::Stale
        );
        assert!(!run.is_live());
        assert_eq!(tool.attempts.read(&session.run().await?, |n| *n).await?, 0);
        Ok(())
    }

    async fn a_closed_registry_refuses_everything() -> Outcome {
        let (sessions, notes) = (with_defaults().await, Notes::default());
        let session = sessions.open("a").await?;
        let run = session.run().await?;
        sessions.shutdown().await;
        assert_eq!(kind(sessions.run("a").await), ErrorKind::Closed);
        assert_eq!(kind(sessions.get("a").await), ErrorKind::Closed);
        assert_eq!(kind(sessions.create().await), ErrorKind::Closed);
        assert_eq!(kind(sessions.user("u")?.forget().await), ErrorKind::Closed);
        assert_eq!(
            kind(sessions.user("u")?.sessions().await),
            ErrorKind::Closed
        );
        assert_eq!(kind(session.run().await), ErrorKind::Closed);
        assert_eq!(kind(notes.add(&run, "late").await), ErrorKind::Stale);
        Ok(())
    }
);
