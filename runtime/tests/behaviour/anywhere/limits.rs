use std::time::Duration;

use session_scoped::DropReason::{Evicted, Expired, ParentEnded};
use session_scoped::{ErrorKind, Sessions, session_scoped};

use crate::support::{
    Hooked, Notes, Outcome, assert_empty, assert_refused, kind, soon, with_defaults,
};

/// Long enough for a few calls on a store, whose clock keeps running.
const TTL: Duration = Duration::from_secs(3);

#[session_scoped(persist = "capped")]
#[derive(Default)]
struct Capped {
    #[session(max_bytes = 1000)]
    text: String,
    #[session(max_bytes = 1000, trim = keep_the_last_two)]
    history: Vec<String>,
}

fn keep_the_last_two(history: &mut Vec<String>) {
    history.drain(..history.len().saturating_sub(2));
}

on_any_back_end!(
    async fn the_write_that_crosses_a_cap_is_kept_and_the_next_is_refused() -> Outcome {
        let (sessions, tool) = (with_defaults().await, Capped::default());
        let run = sessions.run("a").await?;
        tool.text
            .write(&run, |text| *text = "x".repeat(2000))
            .await?;
        let refused = tool
            .text
            .write(&run, |_| unreachable!("it is refused before it runs"))
            .await;
        assert_refused::<()>(
            refused,
            ErrorKind::TooLarge,
            "`Capped.text` holds 2024 bytes",
        );
        assert_eq!(tool.text.read(&run, String::len).await?, 2000);
        tool.text.reset(&run).await?;
        tool.text.write(&run, |text| text.push('x')).await
    }

    async fn spare_capacity_is_given_back_and_trim_makes_room() -> Outcome {
        let (sessions, tool) = (with_defaults().await, Capped::default());
        let run = sessions.run("a").await?;
        tool.text.write(&run, |text| text.reserve(1 << 20)).await?;
        assert!(tool.text.write(&run, |text| text.capacity()).await? < 1000);
        for letter in ["a", "b", "c", "d", "e"] {
            tool.history
                .write(&run, |history| history.push(letter.repeat(400)))
                .await?;
        }
        assert_eq!(
            tool.history.read(&run, Vec::clone).await?,
            ["d".repeat(400), "e".repeat(400)]
        );
        Ok(())
    }

    async fn a_flood_of_new_sessions_harms_none_in_use() -> Outcome {
        let (sessions, notes) = (
            crate::build(Sessions::builder().max_sessions(3)).await,
            Notes::default(),
        );
        let root = sessions.run("a").await?;
        let _child = root.child().await?;
        notes.add(&sessions.run("b").await?, "kept").await?;
        for id in 1..=50 {
            assert_refused(sessions.run(id).await, ErrorKind::Full, "`max_sessions`");
        }
        assert_eq!(kind(root.child().await), ErrorKind::Full);
        assert_eq!(notes.list(&sessions.run("b").await?).await?, ["kept"]);
        assert_eq!(
            (sessions.stats().sessions, sessions.stats().evictions),
            (3, 0)
        );
        Ok(())
    }

    async fn one_user_at_a_limit_does_not_affect_another() -> Outcome {
        let builder = Sessions::builder()
            .max_sessions_per_user(2)
            .max_bytes_per_user(1000);
        let (sessions, notes) = (crate::build(builder).await, Notes::default());
        let (greedy, other) = (sessions.user("greedy")?, sessions.user("other")?);
        let (first, second) = (greedy.run("a").await?, greedy.run("b").await?);
        assert_refused(
            greedy.run("c").await,
            ErrorKind::Full,
            "max_sessions_per_user",
        );
        notes.add(&first, &"x".repeat(2000)).await?;
        assert_refused(
            notes.add(&first, "more").await,
            ErrorKind::Full,
            "max_bytes_per_user",
        );
        assert_eq!(kind(notes.list(&second).await), ErrorKind::Full);
        assert_eq!(notes.list(&first).await?.len(), 1);

        notes.add(&other.run("a").await?, "fine").await?;
        notes.own.reset(&first).await?;
        notes.add(&second, "fine").await?;

        let anonymous = sessions.run("a").await?;
        let _child = anonymous.child().await?;
        assert_refused(
            anonymous.child().await,
            ErrorKind::Full,
            "max_sessions_per_user",
        );
        Ok(())
    }

    async fn past_the_total_only_reads_and_reset_work() -> Outcome {
        let sessions = crate::build(Sessions::builder().max_total_bytes(1000)).await;
        let (notes, one, two) = (
            Notes::default(),
            sessions.run("a").await?,
            sessions.run("b").await?,
        );
        notes.add(&one, &"x".repeat(2000)).await?;
        assert_refused(
            notes.add(&one, "more").await,
            ErrorKind::Full,
            "max_total_bytes",
        );
        assert_eq!(kind(notes.list(&two).await), ErrorKind::Full);
        assert_eq!(kind(two.child().await), ErrorKind::Full);
        assert_eq!(notes.list(&one).await?.len(), 1);
        notes.own.reset(&one).await?;
        notes.add(&two, "fine").await
    }
);

on_any_clock!(
    async fn the_least_recently_used_session_is_evicted() -> Outcome {
        let pause = || tokio::time::sleep(Duration::from_millis(20));
        let builder = || Sessions::builder().evict_after(Duration::from_millis(1));
        for builder in [
            builder().max_sessions(2),
            builder().max_sessions_per_user(2),
        ] {
            let (sessions, (tool, log)) = (crate::build(builder).await, Hooked::new());
            let user = sessions.user("u")?;
            for id in ["a", "b", "a"] {
                tool.set(&user.run(id).await?, id).await?;
                pause().await;
            }
            soon(async {
                while user.run("c").await.is_err() {
                    pause().await;
                }
            })
            .await;
            sessions.sweep().await;
            log.assert(&[("b", Evicted)]);
            assert_eq!(user.sessions().await?, ["a", "c"]);
            assert_eq!(sessions.stats().evictions, 1);
        }
        Ok(())
    }

    async fn idle_sessions_and_users_expire_by_themselves() -> Outcome {
        let sessions = crate::build(Sessions::builder().idle_ttl(TTL)).await;
        let ((tool, log), root) = (Hooked::new(), sessions.user("u")?.run("a").await?);
        let child = root.child().await?;
        tool.set(&root, "root").await?;
        tool.set(&child, "child").await?;
        tool.per_user.write(&root, |it| it.push_str("user")).await?;

        soon(root.stale()).await;
        soon(async {
            while sessions.stats().users != 0 {
                tokio::time::sleep(Duration::from_millis(10)).await;
            }
        })
        .await;
        sessions.sweep().await;
        log.assert(&[("child", ParentEnded), ("root", Expired), ("user", Expired)]);
        assert_empty(&sessions);
        Ok(())
    }

    async fn a_call_longer_than_the_ttl_survives() -> Outcome {
        let sessions = crate::build(Sessions::builder().idle_ttl(TTL)).await;
        let (notes, run) = (Notes::default(), sessions.run("a").await?);
        let call = notes.pause_in(&run).await;
        tokio::time::sleep(TTL * 3 / 2).await;
        sessions.sweep().await;
        call.resume().await?;
        sessions.sweep().await;
        assert_eq!(notes.list(&run).await?, ["slow"]);
        Ok(())
    }
);
