use std::time::Duration;

use session_scoped::DropReason::Evicted;
use session_scoped::{Builder, ErrorKind, Sessions};
use tokio::time::advance;

use crate::support::{Hooked, Notes, Outcome, kind};

const EVICT_AFTER: Duration = Duration::from_mins(10);

type Setting = fn(Builder) -> Builder;

#[tokio::test(start_paused = true)]
async fn a_live_handle_protects_its_session_until_it_is_dropped() -> Outcome {
    for handle in ["session", "run", "child"] {
        let sessions = Sessions::builder()
            .max_sessions(if handle == "child" { 2 } else { 1 })
            .build();
        let session = sessions.open("held").await?;
        let stale_run = session.run().await?;
        session.clear().await?;
        let held: Box<dyn Send> = match handle {
            "session" => Box::new(session.clone()),
            "run" => Box::new(session.clear().await?),
            _ => Box::new(session.clear().await?.child().await?),
        };
        drop(session);
        advance(EVICT_AFTER).await;
        assert_eq!(kind(sessions.run("new").await), ErrorKind::Full, "{handle}");

        drop(held);
        let (_new, _newer) = (sessions.run("new").await?, sessions.run("newer").await);
        assert!(sessions.get("held").await?.is_none(), "{handle}");
        drop(stale_run);
    }
    Ok(())
}

#[tokio::test(start_paused = true)]
async fn only_a_session_idle_for_long_enough_gives_way() -> Outcome {
    let sessions = Sessions::builder().max_sessions(1).build();
    sessions.run("old").await?;
    advance(EVICT_AFTER / 2).await;
    sessions.run("old").await?;
    advance(EVICT_AFTER.saturating_sub(Duration::from_millis(1))).await;
    assert_eq!(kind(sessions.run("new").await), ErrorKind::Full);
    advance(Duration::from_millis(1)).await;
    sessions.run("new").await.map(drop)
}

#[tokio::test(start_paused = true)]
async fn a_user_with_no_session_counts_as_one() -> Outcome {
    let (sessions, (tool, log)) = (Sessions::builder().max_sessions(1).build(), Hooked::new());
    let user = sessions.user("u")?;
    tool.per_user
        .write(&user.run("a").await?, |it| it.push_str("user"))
        .await?;
    user.end_sessions().await?;
    assert_eq!(kind(sessions.run("other").await), ErrorKind::Full);
    user.open("b").await?.end().await?;

    advance(EVICT_AFTER).await;
    sessions.run("other").await?;
    sessions.sweep().await;
    log.assert(&[("user", Evicted)]);
    Ok(())
}

#[tokio::test(start_paused = true)]
async fn byte_limits_evict_just_enough_and_only_where_they_apply() -> Outcome {
    for per_user in [false, true] {
        let builder = Sessions::builder();
        let builder = if per_user {
            builder.max_bytes_per_user(35_000)
        } else {
            builder.max_total_bytes(45_000)
        };
        let (sessions, notes, big) = (builder.build(), Notes::default(), "x".repeat(10_000));
        notes.add(&sessions.run("bystander").await?, &big).await?;
        let user = sessions.user("u")?;
        for id in ["a", "b", "c"] {
            notes.add(&user.run(id).await?, &big).await?;
        }
        advance(EVICT_AFTER).await;
        let run = user.run("d").await?;
        notes.add(&run, &big).await?;
        notes.add(&run, "after the eviction").await?;

        assert_eq!(sessions.stats().evictions, 1);
        assert_eq!(sessions.get("bystander").await?.is_some(), per_user);
        assert_eq!(user.get("a").await?.is_none(), per_user);
    }
    Ok(())
}

#[tokio::test(start_paused = true)]
async fn the_background_task_evicts_without_waiting_for_a_writer() -> Outcome {
    let (sessions, notes) = (
        Sessions::builder().max_bytes_per_user(15_000).build(),
        Notes::default(),
    );
    let user = sessions.user("u")?;
    for id in ["a", "b"] {
        advance(EVICT_AFTER).await;
        notes.add(&user.run(id).await?, &"x".repeat(10_000)).await?;
    }
    tokio::time::sleep(Duration::from_secs(2)).await;
    assert_eq!(user.sessions().await?, ["b"]);
    Ok(())
}

#[test]
fn a_senseless_setting_fails_at_once() {
    let cases: [(&str, Setting); 9] = [
        ("idle_ttl", |it| it.idle_ttl(Duration::ZERO)),
        ("lock_timeout", |it| it.lock_timeout(Duration::ZERO)),
        ("hook_timeout", |it| it.hook_timeout(Duration::ZERO)),
        ("max_sessions", |it| it.max_sessions(0)),
        ("max_sessions_per_user", |it| it.max_sessions_per_user(0)),
        ("max_total_bytes", |it| it.max_total_bytes(0)),
        ("max_bytes_per_user", |it| it.max_bytes_per_user(0)),
        ("max_value_bytes", |it| it.max_value_bytes(0)),
        ("max_depth", |it| it.max_depth(1025)),
    ];
    for (name, set) in cases {
        let panic = std::panic::catch_unwind(|| drop(set(Sessions::builder()))).unwrap_err();
        let message = panic.downcast_ref::<String>().map(String::as_str);
        let message = message.or(panic.downcast_ref::<&str>().copied()).unwrap();
        assert!(message.starts_with(&format!("`{name}` must")), "{message}");
    }
}
