//! The short way to a session. Its tests never yield, so the background task cannot help.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::Duration;

use session_scoped::{ErrorKind, Sessions};

use crate::support::{Outcome, kind};

const TTL: Duration = Duration::from_millis(5);

#[tokio::test]
async fn an_open_session_is_found_without_checking_its_id_again() -> Outcome {
    for id in ["a".to_owned(), "a".repeat(256)] {
        let checks = Arc::new(AtomicUsize::new(0));
        let counted = Arc::clone(&checks);
        let sessions = Sessions::builder()
            .refuse_id(move |_: &str| counted.fetch_add(1, Relaxed) == usize::MAX)
            .max_sessions(1)
            .evict_after(Duration::ZERO)
            .build();
        let held = sessions.run(&id).await?;
        // An eviction that thinks better of it leaves the session as it was.
        assert_eq!(kind(sessions.run("other").await), ErrorKind::Full);
        assert_eq!(sessions.run(&id).await?.key(), held.key());
        assert_eq!(checks.load(Relaxed), 2);
    }
    Ok(())
}

#[tokio::test]
async fn a_look_up_does_not_revive_a_session_that_is_due() -> Outcome {
    let sessions = Sessions::builder().idle_ttl(TTL).build();
    let old = sessions.run("a").await?;
    std::thread::sleep(TTL);
    assert!(sessions.get("a").await?.is_none());
    assert!(!old.is_live());
    Ok(())
}

#[tokio::test]
async fn a_session_that_is_due_gives_way_even_if_it_has_a_handle() -> Outcome {
    let sessions = Sessions::builder().idle_ttl(TTL).max_sessions(1).build();
    let old = sessions.run("old").await?;
    std::thread::sleep(TTL);
    sessions.run("new").await?;
    assert!(!old.is_live());
    Ok(())
}

#[tokio::test(start_paused = true)]
async fn a_long_search_for_a_victim_does_not_settle_for_one_in_use() -> Outcome {
    let sessions = Sessions::builder().max_sessions(200).build();
    for _ in 0..2 {
        tokio::time::advance(Duration::from_hours(1)).await;
        for id in 1..=200 {
            sessions.run(id).await?;
        }
    }
    assert_eq!(kind(sessions.run("new").await), ErrorKind::Full);
    Ok(())
}
