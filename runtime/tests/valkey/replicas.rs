//! Two replicas of one application. Each has its own value of every struct, as a process would.

use std::time::Duration;

use session_scoped::DropReason::{Ended, ParentEnded};
use session_scoped::{
    Credential, Error, ErrorKind, Memory, Run, Scope, Scoped, Sessions, session_scoped,
};
use tokio::task::JoinSet;

use crate::replicas;
use crate::support::{Hooked, Notes, Outcome, assert_empty, assert_refused, kind};

#[session_scoped(persist = "mixed")]
#[derive(Default)]
struct Mixed {
    #[session(inherit = copy, copy_with = next_in_line)]
    place: u32,
    #[session]
    odd: (f64, std::collections::HashMap<(u8, u8), Vec<u8>>),
    #[session(local, inherit = copy)]
    connection: String,
    #[user(local)]
    cache: String,
}

#[expect(
    clippy::trivially_copy_pass_by_ref,
    reason = "`copy_with` takes a reference"
)]
fn next_in_line(place: &u32) -> u32 {
    place + 1
}

async fn secret(run: &Run) -> Result<String, Error> {
    run.capability("mail")?
        .call(async |credential| Ok(credential.expose().to_owned()))
        .await
}

on_any_back_end!(
    async fn parallel_appends_on_both_lose_nothing() -> Outcome {
        let (hosts, mut calls) = (replicas::<2>(Sessions::builder()).await, JoinSet::new());
        let tools = [Notes::default(), Notes::default()];
        for call in 0..300 {
            let (sessions, notes) = (hosts[call % 2].clone(), tools[call % 2].clone());
            calls.spawn(async move { notes.read_await_append(&sessions.run("a").await?).await });
        }
        calls.join_all().await.into_iter().collect::<Outcome>()?;
        let run = hosts[0].run("a").await?;
        assert_eq!(
            tools[0].list(&run).await?,
            (0..300).map(|n| n.to_string()).collect::<Vec<_>>()
        );
        assert_eq!(run.key(), hosts[1].run("a").await?.key());
        Ok(())
    }

    async fn a_revoke_cancels_the_call_on_the_other() -> Outcome {
        let [here, there] = replicas(Sessions::builder()).await;
        let (notes, run) = (Notes::default(), there.run("a").await?);
        let call = notes.pause_in(&run).await;
        here.open("a").await?.revoke().await?;
        assert_refused(call.cancelled().await, ErrorKind::Stale, "signed out");
        assert!(notes.list(&there.run("a").await?).await?.is_empty());
        Ok(())
    }

    async fn each_has_its_own_credentials_and_a_rotation_voids_them_all() -> Outcome {
        let [here, there] = replicas(Sessions::builder()).await;
        let session = here.open("a").await?;
        session.rotate(Credential::new("mail", "here")).await?;
        assert_eq!(
            kind(secret(&there.run("a").await?).await),
            ErrorKind::NoCredential
        );
        there
            .run("a")
            .await?
            .add_credential(Credential::new("mail", "there"))
            .await?;

        session.clear().await?;
        there.sweep().await;
        assert_eq!(secret(&there.run("a").await?).await?, "there");
        session.rotate(Credential::new("mail", "next")).await?;
        assert_eq!(secret(&session.clear().await?).await?, "next");
        assert_eq!(
            kind(secret(&there.run("a").await?).await),
            ErrorKind::NoCredential
        );
        Ok(())
    }

    async fn a_shutdown_ends_nothing_and_hooks_run_on_whoever_is_left() -> Outcome {
        let [old, new] = replicas(Sessions::builder()).await;
        let ((old_tool, old_log), (new_tool, new_log)) = (Hooked::new(), Hooked::new());
        let minted = old.user("u")?.create().await?;
        let root = minted.run().await?;
        let child = root.child().await?;
        old_tool.set(&root, "root").await?;
        old_tool.set(&child, "child").await?;
        old.shutdown().await;
        drop((child, old_tool));

        new.user("u")?.resume(minted.id()).await?.end().await?;
        new_log.assert(&[]);
        new.register(&new_tool)?;
        new.sweep().await;
        new_log.assert(&[("child", ParentEnded), ("root", Ended)]);
        old_log.assert(&[]);
        assert_empty(&new);
        Ok(())
    }

    async fn a_child_made_by_a_replica_that_has_not_used_a_field_still_copies_it() -> Outcome {
        let [here, there] = replicas(Sessions::builder()).await;
        let (mine, theirs) = (Mixed::default(), Mixed::default());
        let root = here.run("a").await?;
        mine.place.write(&root, |place| *place = 10).await?;
        let child = there.run("a").await?.child().await?;
        mine.place.write(&root, |place| *place = 20).await?;
        for _ in 0..2 {
            assert_eq!(theirs.place.peek(&child, |place| *place).await?, Some(11));
        }
        Ok(())
    }

    async fn values_that_json_would_mangle_come_back_whole() -> Outcome {
        let [here, there] = replicas(Sessions::builder()).await;
        let (mine, theirs) = (Mixed::default(), Mixed::default());
        let value = (f64::NAN, [((1, 2), vec![0, 255])].into());
        mine.odd
            .write(&here.run("a").await?, |odd| *odd = value)
            .await?;
        let (number, map) = theirs
            .odd
            .read(&there.run("a").await?, Clone::clone)
            .await?;
        assert!(number.is_nan());
        assert_eq!(map[&(1, 2)], [0, 255]);
        Ok(())
    }

    async fn local_fields_stay_on_their_replica_and_end_with_the_session() -> Outcome {
        let [here, there] = replicas(Sessions::builder()).await;
        let (mine, theirs, user) = (Mixed::default(), Mixed::default(), here.user("u")?);
        let run = user.run("a").await?;
        mine.connection
            .write(&run, |it| it.push_str("open"))
            .await?;
        mine.cache.write(&run, |it| it.push_str("warm")).await?;
        assert_eq!(
            mine.connection
                .read(&*run.child().await?, String::clone)
                .await?,
            "open"
        );
        assert_eq!(
            theirs
                .connection
                .peek(&there.user("u")?.run("a").await?, |_| ())
                .await?,
            None
        );

        there.user("u")?.end_sessions().await?;
        assert_eq!(
            kind(mine.connection.read(&run, |_| ()).await),
            ErrorKind::Stale
        );
        assert_eq!(
            mine.cache
                .read(&user.run("a").await?, String::clone)
                .await?,
            "warm"
        );
        there.user("u")?.forget().await?;
        assert_eq!(
            mine.cache
                .read(&user.run("a").await?, String::clone)
                .await?,
            ""
        );
        Ok(())
    }

    async fn a_handle_on_one_protects_from_eviction_by_the_other() -> Outcome {
        let builder = Sessions::builder()
            .max_sessions(1)
            .evict_after(Duration::from_millis(600));
        let [here, there] = replicas(builder).await;
        let held = here.run("held").await?;
        tokio::time::sleep(Duration::from_millis(700)).await;
        here.sweep().await;
        there.sweep().await;
        assert_eq!(kind(there.run("new").await), ErrorKind::Full);
        drop(held);
        here.sweep().await;
        there.run("new").await?;
        assert!(here.get("held").await?.is_none());
        Ok(())
    }

    async fn global_memory_is_the_same_everywhere() -> Outcome {
        let [here, there] = replicas(Sessions::builder()).await;
        let (mine, theirs, early) = (Memory::default(), Memory::default(), Memory::default());
        early
            .set(None, Scope::Global, "key", "only in this process")
            .await?;
        assert_refused(here.register(&early), ErrorKind::Conflict, "register");
        drop(early);

        here.register(&mine)?;
        mine.set(None, Scope::Global, "key", "everyone's").await?;
        let run = there.run("a").await?;
        assert_eq!(
            theirs
                .get(Some(&run), Scope::Global, "key", ())
                .await?
                .value,
            "everyone's"
        );
        assert_eq!(there.stats().sessions, 1);
        Ok(())
    }

    async fn state_that_could_differ_between_replicas_is_refused() -> Outcome {
        let [sessions] = replicas(Sessions::builder()).await;
        let run = sessions.run("a").await?;
        let unnamed = Scoped::<u8>::new();
        assert_refused(
            unnamed.write(&run, |_| ()).await,
            ErrorKind::Backend,
            "persist",
        );
        assert_refused(unnamed.reset(&run).await, ErrorKind::Backend, "persist");

        let (first, second) = (Notes::default(), Notes::default());
        first.add(&run, "kept").await?;
        assert_refused(
            second.list(&run).await,
            ErrorKind::Conflict,
            "two separately built values",
        );
        assert_eq!(kind(sessions.register(&second)), ErrorKind::Conflict);
        drop(first);
        assert_eq!(second.list(&run).await?, ["kept"]);
        Ok(())
    }
);
