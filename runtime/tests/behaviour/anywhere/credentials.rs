use std::sync::atomic::{AtomicU32, Ordering::SeqCst};

use session_scoped::{Capability, Credential, Error, ErrorKind};

use crate::support::{Hooked, Notes, Outcome, Paused, assert_refused, kind, with_defaults};

async fn secret(capability: &Capability) -> Result<String, Error> {
    capability
        .call(async |credential| Ok(credential.expose().to_owned()))
        .await
}

fn mail(secret: &str) -> Credential {
    Credential::new("mail", secret)
}

on_any_back_end!(
    async fn credentials_survive_clear_and_nothing_else() -> Outcome {
        let sessions = with_defaults().await;
        let session = sessions.open("a").await?;
        let run = session.rotate(mail("one")).await?;
        run.add_credential(Credential::new("drive", "extra"))
            .await?;
        let first = run.capability("mail")?;
        assert_eq!(secret(&first).await?, "one");

        let run = session.clear().await?;
        assert_eq!(kind(secret(&first).await), ErrorKind::Stale);
        assert_eq!(secret(&run.capability("drive")?).await?, "extra");

        let run = session.rotate(mail("two")).await?;
        assert_eq!(secret(&run.capability("mail")?).await?, "two");
        assert_refused(
            run.capability("drive"),
            ErrorKind::NoCredential,
            "\"drive\"",
        );
        assert_eq!(
            kind(session.revoke().await?.capability("mail")),
            ErrorKind::NoCredential
        );
        assert_eq!(kind(run.capability("mail")), ErrorKind::Stale);
        Ok(())
    }

    async fn adding_is_refused_when_late_taken_in_a_child_or_endless() -> Outcome {
        let sessions = with_defaults().await;
        let session = sessions.open("a").await?;
        let slow_login = session.run().await?;
        let run = session.revoke().await?;
        assert_eq!(
            kind(slow_login.add_credential(mail("late")).await),
            ErrorKind::Stale
        );

        run.add_credential(mail("one")).await?;
        assert_refused(
            run.add_credential(mail("two")).await,
            ErrorKind::Conflict,
            "rotate",
        );
        let child = run.child().await?;
        assert_eq!(
            kind(child.add_credential(Credential::new("x", "y")).await),
            ErrorKind::NotRoot
        );
        let inherited = child.capability("mail")?;
        assert_eq!(secret(&inherited).await?, "one");
        child.end().await?;
        assert_eq!(kind(secret(&inherited).await), ErrorKind::Stale);

        for name in 1..256 {
            run.add_credential(Credential::new(name.to_string(), ""))
                .await?;
        }
        assert_refused(
            run.add_credential(Credential::new("x", "")).await,
            ErrorKind::Full,
            "256",
        );
        Ok(())
    }

    async fn outbound_work_is_cancelled_or_withheld() -> Outcome {
        let sessions = with_defaults().await;
        let session = sessions.open("a").await?;
        let capability = session.rotate(mail("one")).await?.capability("mail")?;
        let slow = Paused::start(async move |gate| {
            capability
                .call(async |_| {
                    gate.pass().await;
                    Ok(())
                })
                .await
        });
        let slow = slow.await;
        let capability = session.rotate(mail("two")).await?.capability("mail")?;
        assert_eq!(kind(slow.cancelled().await), ErrorKind::Stale);

        let overtaken = capability.call(async |_| session.revoke().await.map(|_| "response"));
        assert_eq!(kind(overtaken.await), ErrorKind::Stale);
        Ok(())
    }

    async fn overlapping_refreshes_run_once_and_keep_state() -> Outcome {
        let (sessions, (tool, log)) = (with_defaults().await, Hooked::new());
        let run = sessions.open("a").await?.rotate(mail("old")).await?;
        tool.set(&run, "kept").await?;
        let (capability, runs) = (run.capability("mail")?, AtomicU32::new(0));
        let failed = capability
            .refresh(async |_| Err("offline".to_owned()))
            .await;
        assert_eq!(failed.unwrap_err(), "offline");

        let refresh = || {
            capability.refresh(async |old| {
                runs.fetch_add(1, SeqCst);
                tokio::task::yield_now().await;
                Ok::<_, Error>(format!("after {}", old.expose()))
            })
        };
        tokio::try_join!(refresh(), refresh(), refresh())?;
        assert_eq!(
            (runs.load(SeqCst), &*secret(&capability).await?),
            (1, "after old")
        );
        assert_eq!(tool.own.read(&run, String::clone).await?, "kept");
        log.assert(&[]);

        let nested = capability.refresh(async |_| refresh().await.map(|()| String::new()));
        assert_eq!(kind(nested.await), ErrorKind::Reentrant);
        Ok(())
    }

    async fn two_users_with_one_secret_share_nothing() -> Outcome {
        let (sessions, notes) = (with_defaults().await, Notes::default());
        let (one, two) = (
            sessions.user("u")?.open("a").await?,
            sessions.user("v")?.open("a").await?,
        );
        let (first, second) = (
            one.rotate(mail("same")).await?,
            two.rotate(mail("same")).await?,
        );
        notes.add(&first, "private").await?;
        first
            .capability("mail")?
            .refresh(async |_| Ok::<_, Error>("next".into()))
            .await?;
        one.revoke().await?;
        assert!(notes.list(&second).await?.is_empty());
        assert_eq!(secret(&second.capability("mail")?).await?, "same");
        Ok(())
    }
);
