use std::time::Duration;

use session_scoped::DropReason::Expired;
use session_scoped::{Credential, Error, ErrorKind, Sessions};
use tokio::time::{advance, sleep};

use crate::support::{Hooked, Notes, Outcome, Paused, assert_empty, assert_refused, kind};

const TTL: Duration = Duration::from_hours(24);
const MOMENT: Duration = Duration::from_millis(1);

async fn after(sessions: &Sessions, time: Duration) -> usize {
    advance(time).await;
    sessions.sweep().await;
    sessions.stats().sessions
}

#[tokio::test(start_paused = true)]
async fn idle_time_counts_from_the_last_call_in_the_tree() -> Outcome {
    let (sessions, notes) = (Sessions::new(), Notes::default());
    let root = sessions.run("a").await?;
    let child = root.child().await?;
    advance(TTL / 2).await;
    for _ in 0..100 {
        notes.add(&child, "busy").await?;
    }
    assert_eq!(after(&sessions, TTL.saturating_sub(MOMENT)).await, 2);
    assert_eq!(after(&sessions, MOMENT).await, 0);
    assert_refused(notes.list(&root).await, ErrorKind::Stale, "expired");
    Ok(())
}

#[tokio::test(start_paused = true)]
async fn a_look_up_refreshes_a_session_but_does_not_revive_it() -> Outcome {
    let (sessions, notes) = (Sessions::new(), Notes::default());
    let session = sessions.open("a").await?;
    notes.add(&session.run().await?, "old").await?;
    for _ in 0..3 {
        advance(TTL * 2 / 3).await;
        assert!(sessions.get("a").await?.is_some());
    }
    advance(TTL).await;
    assert_eq!(kind(session.run().await), ErrorKind::Stale);
    assert!(notes.list(&sessions.run("a").await?).await?.is_empty());
    Ok(())
}

#[tokio::test(start_paused = true)]
async fn user_values_last_one_ttl_past_the_last_session() -> Outcome {
    let (sessions, (tool, log)) = (Sessions::new(), Hooked::new());
    let session = sessions.user("u")?.open("a").await?;
    tool.per_user
        .write(&session.run().await?, |it| it.push_str("user"))
        .await?;
    advance(TTL / 2).await;
    session.end().await?;
    after(&sessions, TTL.saturating_sub(MOMENT)).await;
    log.assert(&[]);
    after(&sessions, MOMENT).await;
    log.assert(&[("user", Expired)]);
    assert_empty(&sessions);
    Ok(())
}

#[tokio::test(start_paused = true)]
async fn every_kind_of_call_in_flight_holds_off_expiry() -> Outcome {
    let (sessions, notes) = (Sessions::new(), Notes::default());
    let child = sessions.run("child").await?.child().await?;
    notes.add(&child, "already there").await?;
    let in_child = notes.pause_in(&child).await;

    let (tools, run) = (notes.clone(), sessions.user("u")?.run("user field").await?);
    notes.set_language(&run, "fr", None).await?;
    let on_user = Paused::start(async move |gate| tools.set_language(&run, "de", Some(gate)).await);
    let on_user = on_user.await;

    let run = sessions
        .open("outbound")
        .await?
        .rotate(Credential::new("mail", "secret"))
        .await?;
    let capability = run.capability("mail")?;
    let outbound = Paused::start(async move |gate| {
        let work = async |_: &Credential| {
            gate.pass().await;
            Ok::<_, Error>(())
        };
        capability.call(work).await
    });
    let outbound = outbound.await;

    assert_eq!(after(&sessions, TTL * 3 / 2).await, 4);
    advance(TTL / 3).await;
    for call in [in_child, on_user, outbound] {
        call.resume().await?;
    }
    assert_eq!(after(&sessions, TTL.saturating_sub(MOMENT)).await, 4);
    assert_eq!(after(&sessions, MOMENT).await, 0);
    Ok(())
}

/// The background task gets no chance to run between the calls and the sweep.
#[test]
fn a_busy_session_expires_although_its_runtime_stood_still() -> Outcome {
    let ttl = Duration::from_millis(20);
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_time()
        .build()
        .unwrap();
    let (sessions, notes) = (Sessions::builder().idle_ttl(ttl).build(), Notes::default());
    runtime.block_on(async {
        for _ in 0..40 {
            // A slow machine may let it expire in between, and then the look-up opens another.
            _ = notes.add(&sessions.run("a").await?, "busy").await;
        }
        Ok::<_, Error>(())
    })?;
    std::thread::sleep(ttl * 10);
    runtime.block_on(sessions.sweep());
    assert_empty(&sessions);
    Ok(())
}

#[tokio::test(start_paused = true)]
async fn the_background_task_stops_with_the_registry() -> Outcome {
    let tasks = || {
        tokio::runtime::Handle::current()
            .metrics()
            .num_alive_tasks()
    };
    for shuts_down in [true, false] {
        let sessions = Sessions::new();
        let session = sessions.open("a").await?;
        assert_eq!(tasks(), 1);
        let kept = if shuts_down {
            sessions.shutdown().await;
            Some(sessions)
        } else {
            drop(sessions);
            None
        };
        session.end().await?;
        sleep(MOMENT).await;
        assert_eq!(tasks(), 0);
        drop(kept);
    }
    Ok(())
}

#[tokio::test]
async fn limits_can_be_switched_off() -> Outcome {
    let builder = Sessions::builder()
        .idle_ttl(Duration::MAX)
        .evict_after(Duration::MAX);
    let sessions = builder
        .lock_timeout(Duration::MAX)
        .hook_timeout(Duration::MAX)
        .build();
    let ((tool, log), session) = (Hooked::new(), sessions.open("a").await?);
    tool.set(&session.run().await?, "value").await?;
    sessions.sweep().await;
    session.end().await?;
    assert_eq!(log.take_values(), ["value"]);
    Ok(())
}
