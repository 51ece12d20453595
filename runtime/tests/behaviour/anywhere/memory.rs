use serde_json::json;
use session_scoped::{ErrorKind, Memory, Refusal, Resolution, Scope, Sessions};

use crate::support::{Outcome, assert_refused, kind, with_defaults};

on_any_back_end!(
    async fn each_scope_has_its_own_bucket() -> Outcome {
        let (sessions, memory) = (with_defaults().await, Memory::default());
        let user = sessions.user("u")?;
        let (run, sibling) = (user.run("a").await?, user.run("b").await?);
        let stranger = sessions.user("v")?.run("a").await?;
        for (scope, id, seen) in [
            (Scope::Session, "a", [false, false]),
            (Scope::User, "u", [true, false]),
            (Scope::Global, "", [true, true]),
        ] {
            memory.set(Some(&run), scope, "key", json!([scope])).await?;
            assert_eq!(
                json!(memory.get(Some(&run), scope, "key", 0).await?),
                json!({"value": [scope], "found": true, "scope": scope, "resolved_scope_id": id}),
            );
            for (other, seen) in [&sibling, &stranger].into_iter().zip(seen) {
                assert_eq!(memory.get(Some(other), scope, "key", 0).await?.found, seen);
            }
            assert_eq!(memory.keys(Some(&run), scope).await?, ["key"]);
            assert!(memory.delete(Some(&run), scope, "key").await?);
            assert!(!memory.delete(Some(&run), scope, "key").await?);
        }
        Ok(())
    }

    async fn a_refusal_never_selects_the_shared_bucket() -> Outcome {
        let (sessions, memory) = (with_defaults().await, Memory::default());
        let session = sessions.open("a").await?;
        let stale = session.run().await?;
        let anonymous = session.clear().await?;
        memory
            .set(Some(&anonymous), Scope::Global, "key", "everyone's")
            .await?;

        for (run, scope, refusal, expected) in [
            (None, Scope::Session, Refusal::NoRun, ErrorKind::NoSession),
            (None, Scope::User, Refusal::NoRun, ErrorKind::NoSession),
            (
                Some(&anonymous),
                Scope::User,
                Refusal::NoUser,
                ErrorKind::NoUser,
            ),
            (
                Some(&stale),
                Scope::Session,
                Refusal::Stale,
                ErrorKind::Stale,
            ),
            (
                Some(&stale),
                Scope::Global,
                Refusal::Stale,
                ErrorKind::Stale,
            ),
        ] {
            assert_eq!(scope.resolve(run), Resolution::Refused(refusal));
            assert_eq!(
                json!(memory.get(run, scope, "key", "fallback").await?),
                json!({"value": "fallback", "found": false, "scope": scope, "resolved_scope_id": ""}),
            );
            assert_eq!(kind(memory.set(run, scope, "key", "mine").await), expected);
            assert_eq!(kind(memory.delete(run, scope, "key").await), expected);
            assert_eq!(kind(memory.keys(run, scope).await), expected);
        }
        assert_eq!(
            memory.get(None, Scope::Global, "key", ()).await?.value,
            "everyone's"
        );
        Ok(())
    }

    async fn a_full_bucket_can_be_emptied_again() -> Outcome {
        let sessions = crate::build(Sessions::builder().max_value_bytes(1000)).await;
        let (memory, run) = (Memory::default(), sessions.user("u")?.run("a").await?);
        for scope in [Scope::Session, Scope::User, Scope::Global] {
            for _ in 0..50 {
                memory
                    .set(Some(&run), scope, "overwritten", "x".repeat(100))
                    .await?;
            }
            memory
                .set(Some(&run), scope, "big", "x".repeat(2000))
                .await?;
            assert_refused(
                memory.set(Some(&run), scope, "more", 1).await,
                ErrorKind::TooLarge,
                "1000",
            );
            assert!(memory.delete(Some(&run), scope, "big").await?);
            memory.set(Some(&run), scope, "more", 1).await?;
        }
        Ok(())
    }

    async fn json_past_the_depth_limit_is_refused() -> Outcome {
        let (sessions, memory) = (with_defaults().await, Memory::default());
        let run = sessions.run("a").await?;
        let nested = |depth| (0..depth).fold(json!(1), |inner, _| vec![inner].into());
        let refused = memory
            .set(Some(&run), Scope::Session, "deep", nested(100_000))
            .await;
        assert_refused(refused, ErrorKind::TooLarge, "256 levels");
        memory
            .set(Some(&run), Scope::Session, "deep", nested(256))
            .await?;
        assert_eq!(
            memory
                .get(Some(&run), Scope::Session, "deep", 0)
                .await?
                .value,
            nested(256)
        );
        Ok(())
    }

    async fn a_scope_is_read_as_models_type_it() {
        assert_eq!(
            serde_json::from_value::<Scope>(json!(" User ")).unwrap(),
            Scope::User
        );
        let error = serde_json::from_value::<Scope>(json!("team"))
            .unwrap_err()
            .to_string();
        assert!(error.contains("`session`, `user`, `global`"), "{error}");
    }
);
