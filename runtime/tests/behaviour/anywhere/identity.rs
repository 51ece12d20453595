use session_scoped::{ErrorKind, Sessions};

use crate::support::{Notes, Outcome, assert_empty, assert_refused, kind, with_defaults};

on_any_back_end!(
    async fn sessions_and_registries_share_nothing() -> Outcome {
        let (sessions, other, notes) = (
            with_defaults().await,
            with_defaults().await,
            Notes::default(),
        );
        notes.add(&sessions.run("a").await?, "first").await?;

        assert_eq!(notes.list(&sessions.run("a").await?).await?, ["first"]);
        for stranger in [
            sessions.run("b").await?,
            sessions.run("A").await?,
            other.run("a").await?,
        ] {
            assert!(notes.list(&stranger).await?.is_empty());
            assert_ne!(stranger.key(), sessions.run("a").await?.key());
        }
        Ok(())
    }

    async fn every_form_of_an_id_reaches_one_session() -> Outcome {
        let sessions = with_defaults().await;
        let key = sessions.run("42").await?.key();
        let owned = String::from("42");
        assert_eq!(sessions.run(42).await?.key(), key);
        assert_eq!(sessions.run(&owned).await?.key(), key);
        assert_eq!(sessions.run(owned).await?.key(), key);
        assert_eq!(sessions.run(Some("42")).await?.key(), key);
        Ok(())
    }

    async fn ids_that_look_missing_are_refused_and_create_nothing() {
        let builder = Sessions::builder()
            .refuse_id("default")
            .refuse_id(|id: &str| id.ends_with('?'));
        let sessions = crate::build(builder).await;
        let long = "x".repeat(257);
        let flawed = [
            ("", "empty"),
            (" a", "white space"),
            ("a\n", "white space"),
            ("a\u{a0}", "white space"),
            ("a\0b", "control"),
            ("a\u{85}b", "control"),
            (&long, "256 bytes"),
            ("0", "zeros"),
            ("00000000-0000-0000-0000-000000000000", "zeros"),
            ("-", "zeros"),
            ("NULL", "missing"),
            ("Nil", "missing"),
            ("none", "missing"),
            ("undefined", "missing"),
            ("${id}", "template"),
            ("chat-{{ id }}", "template"),
            ("default", "host"),
            ("who?", "host"),
        ];
        for (id, cause) in flawed {
            assert_refused(sessions.open(id).await, ErrorKind::NoSession, cause);
            assert_refused(sessions.run(id).await, ErrorKind::NoSession, cause);
            assert_refused(sessions.get(id).await, ErrorKind::NoSession, cause);
            assert_refused(sessions.resume(id).await, ErrorKind::NoSession, cause);
            assert_refused(sessions.user(id), ErrorKind::NoUser, cause);
        }
        assert_refused(sessions.run(None).await, ErrorKind::NoSession, "missing");
        assert_refused(sessions.run(0).await, ErrorKind::NoSession, "zeros");
        assert_empty(&sessions);
        assert_eq!(sessions.stats().refusals, flawed.len() * 5 + 2);
    }

    async fn unusual_ids_are_kept_exactly() -> Outcome {
        let sessions = with_defaults().await;
        let user = sessions.user("{a}|b")?;
        let long = "x".repeat(256);
        let mut ids = [
            "a b", "0a", "nullable", "{a}", "$x", "}${", "e\u{301}", "\u{e9}", "*", &long,
        ];
        for id in ids {
            assert_eq!(user.open(id).await?.id(), id);
        }
        ids.sort_unstable();
        assert_eq!(user.sessions().await?, ids);
        Ok(())
    }

    async fn only_minted_ids_resume() -> Outcome {
        let sessions = with_defaults().await;
        let minted = sessions.create().await?;
        assert_eq!(minted.id().len(), "ssid_".len() + 32);
        assert_ne!(minted.id(), sessions.create().await?.id());
        let key = minted.run().await?.key();
        assert_eq!(sessions.resume(minted.id()).await?.run().await?.key(), key);
        assert_eq!(
            sessions.get(minted.id()).await?.unwrap().run().await?.key(),
            key
        );
        assert_refused(
            sessions.open(minted.id()).await,
            ErrorKind::NoSession,
            "reserved",
        );
        assert_refused(
            sessions.run("ssid_made-up").await,
            ErrorKind::NoSession,
            "reserved",
        );

        sessions.open("chosen").await?;
        assert_eq!(kind(sessions.resume("chosen").await), ErrorKind::Unknown);
        assert_eq!(
            kind(sessions.resume("ssid_made-up").await),
            ErrorKind::Unknown
        );
        assert!(sessions.get("absent").await?.is_none());
        assert_eq!(sessions.stats().sessions, 3);
        Ok(())
    }

    async fn another_users_id_is_just_unknown() -> Outcome {
        let sessions = with_defaults().await;
        let (owner, other) = (sessions.user("owner")?, sessions.user("other")?);
        let minted = owner.create().await?;
        let unknown = other.resume("ssid_made-up").await.unwrap_err().to_string();
        assert_eq!(
            other.resume(minted.id()).await.unwrap_err().to_string(),
            unknown
        );
        assert_eq!(
            sessions.resume(minted.id()).await.unwrap_err().to_string(),
            unknown
        );
        assert!(other.get(minted.id()).await?.is_none());
        assert!(other.sessions().await?.is_empty());
        Ok(())
    }

    async fn pairs_that_join_to_one_string_stay_apart() -> Outcome {
        let (sessions, notes) = (with_defaults().await, Notes::default());
        for glue in ["", ":", "|", ".", "/"] {
            notes
                .add(
                    &sessions.user(format!("a{glue}b"))?.run("c").await?,
                    "secret",
                )
                .await?;
            let lookalike = sessions.user("a")?.run(format!("b{glue}c")).await?;
            assert!(notes.list(&lookalike).await?.is_empty());
            assert!(
                notes
                    .list(&sessions.run(format!("a{glue}b{glue}c")).await?)
                    .await?
                    .is_empty()
            );
        }
        Ok(())
    }

    async fn a_host_can_require_a_user() -> Outcome {
        let sessions = crate::build(Sessions::builder().require_user()).await;
        assert_eq!(kind(sessions.run("a").await), ErrorKind::NoUser);
        assert_eq!(kind(sessions.create().await), ErrorKind::NoUser);
        assert_empty(&sessions);
        let run = sessions.user("u")?.run("a").await?;
        assert_eq!((run.user_id(), run.session_id()), (Some("u"), "a"));
        Ok(())
    }

    async fn user_values_follow_the_user_until_forgotten() -> Outcome {
        let (sessions, notes) = (with_defaults().await, Notes::default());
        let user = sessions.user("u")?;
        let first = user.run("a").await?;
        notes.set_language(&first, "fr", None).await?;
        assert_eq!(notes.language(&user.run("b").await?).await?, "fr");
        assert_eq!(
            notes.language(&sessions.user("v")?.run("a").await?).await?,
            ""
        );
        let anonymous = sessions.run("a").await?;
        assert_refused(
            notes.language(&anonymous).await,
            ErrorKind::NoUser,
            "`Notes.language`",
        );

        user.end_sessions().await?;
        assert!(!first.is_live() && user.sessions().await?.is_empty());
        let later = user.run("c").await?;
        assert_eq!(notes.language(&later).await?, "fr");

        user.forget().await?;
        assert_eq!(kind(notes.language(&later).await), ErrorKind::Stale);
        assert_eq!(notes.language(&user.run("c").await?).await?, "");
        Ok(())
    }
);
