//! A store or a network that fails.

use std::time::Duration;

use session_scoped::{Credential, Error, ErrorKind, Sessions};

use crate::proxy::Proxy;
use crate::server::Store;
use crate::support::{Notes, Outcome, assert_refused, kind, soon};

macro_rules! with_own_server {
    ($($test:item)*) => {$(
        #[tokio::test(flavor = "multi_thread", worker_threads = 2)]
        #[ignore = "needs valkey-server or redis-server"]
        $test
    )*};
}
pub(crate) use with_own_server;

async fn restart_loses_nothing(mut store: Store) -> Outcome {
    let builder = Sessions::builder().store_timeout(Duration::from_secs(1));
    let sessions = builder
        .lease_time(Duration::from_secs(1))
        .valkey(store.url())
        .await?;
    let (notes, run) = (Notes::default(), sessions.run("a").await?);
    for node in &store.0 {
        node.ask::<()>(&["CONFIG", "SET", "appendfsync", "always"]);
    }
    notes.add(&run, "before").await?;
    let interrupted = notes.pause_in(&run).await;

    store.0.iter_mut().for_each(crate::server::Server::kill);
    assert_refused(interrupted.resume().await, ErrorKind::Backend, "try again");
    assert_eq!(kind(soon(notes.list(&run)).await), ErrorKind::Backend);
    assert_eq!(kind(soon(sessions.run("b")).await), ErrorKind::Backend);

    store
        .0
        .iter_mut()
        .for_each(crate::server::Server::start_again);
    soon(async { while notes.list(&run).await.is_err() {} }).await;
    soon(notes.add(&run, "after")).await?;
    assert_eq!(notes.list(&run).await?, ["before", "after"]);
    Ok(())
}

with_own_server!(
    async fn a_restarted_server_keeps_what_it_acknowledged() -> Outcome {
        restart_loses_nothing(Store::single(&["--appendonly", "yes"])).await
    }

    async fn a_restarted_cluster_keeps_what_it_acknowledged() -> Outcome {
        restart_loses_nothing(Store::cluster(&["--appendonly", "yes"])).await
    }

    async fn a_store_that_lost_its_data_leaves_old_handles_stale() -> Outcome {
        let mut store = Store::single(&[]);
        let sessions = Sessions::builder().valkey(store.url()).await?;
        let (notes, old) = (Notes::default(), sessions.run("a").await?);
        store.0[0].kill();
        store.0[0].start_again();
        let other = Sessions::builder().valkey(store.url()).await?;
        assert_ne!(other.run("a").await?.key(), old.key());
        assert_eq!(kind(notes.add(&old, "late").await), ErrorKind::Stale);
        assert!(!old.is_live());
        Ok(())
    }

    async fn without_news_the_old_generation_is_still_refused() -> Outcome {
        let store = Store::single(&[]);
        store.0[0].ask::<()>(&["ACL", "SETUSER", "default", "resetchannels"]);
        let here = Sessions::builder()
            .valkey(store.url())
            .await?
            .open("a")
            .await?;
        let (there, notes) = (
            Sessions::builder().valkey(store.url()).await?,
            Notes::default(),
        );

        let writer = notes.pause_in(&there.run("a").await?).await;
        here.revoke().await?;
        assert_refused(writer.resume().await, ErrorKind::Stale, "signed out");

        let run = there.run("a").await?;
        assert!(notes.list(&run).await?.is_empty());
        run.add_credential(Credential::new("mail", "secret"))
            .await?;
        let capability = run.capability("mail")?;
        here.clear().await?;
        let unsent = capability.call(async |_| -> Outcome { unreachable!("it must not start") });
        assert_eq!(kind(unsent.await), ErrorKind::Stale);

        let capability = there.run("a").await?.capability("mail")?;
        let overtaken = capability.call(async |_| here.revoke().await.map(|_| "response"));
        assert_eq!(kind(overtaken.await), ErrorKind::Stale);

        let run = there.run("a").await?;
        here.end().await?;
        soon(run.stale()).await;
        Ok(())
    }

    async fn a_writer_stalled_past_its_lease_gets_conflict() -> Outcome {
        let store = Store::single(&[]);
        let proxy = Proxy::start(store.0[0].port, "notes.own").await;
        let builder = Sessions::builder().lease_time(Duration::from_millis(200));
        let (stalled, other) = (
            builder.clone().valkey(&proxy.url).await?,
            builder.valkey(store.url()).await?,
        );
        let (mine, theirs, run) = (Notes::default(), Notes::default(), other.run("a").await?);

        let writer = mine.pause_in(&stalled.run("a").await?).await;
        let stall = proxy.stall().await;
        soon(theirs.add(&run, "meanwhile")).await?;
        drop(stall);
        assert_refused(writer.resume().await, ErrorKind::Conflict, "not saved");
        assert_eq!(theirs.list(&run).await?, ["meanwhile"]);
        Ok(())
    }

    async fn a_step_whose_reply_is_lost_happens_once() -> Outcome {
        let store = Store::single(&[]);
        let proxy = Proxy::start(store.0[0].port, "notes.own").await;
        let (sessions, notes) = (
            Sessions::builder().valkey(&proxy.url).await?,
            Notes::default(),
        );
        let run = sessions.run("a").await?;
        notes.add(&run, "first").await?;
        proxy.lose_next_reply();
        let writer = notes.pause_in(&run).await;
        proxy.take_requests();
        proxy.lose_next_reply();
        writer.resume().await?;
        assert!(proxy.take_requests() >= 2, "the commit was repeated");
        assert_eq!(notes.list(&run).await?, ["first", "slow"]);

        let proxy = Proxy::start(store.0[0].port, "Revoked").await;
        let session = Sessions::builder()
            .valkey(&proxy.url)
            .await?
            .open("a")
            .await?;
        session.revoke().await?;
        proxy.lose_next_reply();
        let rotated = session.rotate(Credential::new("mail", "secret")).await?;
        rotated
            .capability("mail")?
            .call(async |_| Ok::<_, Error>(()))
            .await
    }

    async fn a_read_is_one_round_trip_and_a_write_two() -> Outcome {
        let store = Store::single(&[]);
        let proxy = Proxy::start(store.0[0].port, "notes.own").await;
        let builder = Sessions::builder().lease_time(Duration::from_hours(1));
        let (sessions, notes) = (builder.valkey(&proxy.url).await?, Notes::default());
        let first = sessions.run("loads the scripts").await?;
        notes.add(&first, "makes the value").await?;
        notes.add(&first, "overwrites it").await?;
        let run = sessions.run("a").await?;
        proxy.take_requests();
        for _ in 0..2 {
            notes.add_everywhere(&run, "note").await?;
            assert_eq!(proxy.take_requests(), 2);
            notes.all(&run).await?;
            assert_eq!(proxy.take_requests(), 1);
        }
        Ok(())
    }

    async fn a_server_that_could_drop_keys_is_refused() {
        for store in [Store::single(&[]), Store::cluster(&[])] {
            let last = store.0.last().unwrap();
            last.ask::<()>(&["CONFIG", "SET", "maxmemory-policy", "volatile-lru"]);
            Sessions::builder()
                .valkey(format!(" {}\n", store.url()))
                .await
                .unwrap();
            last.ask::<()>(&["CONFIG", "SET", "maxmemory-policy", "allkeys-lru"]);
            assert_refused(
                Sessions::builder().valkey(store.url()).await,
                ErrorKind::Backend,
                "noeviction",
            );
        }
    }

    async fn a_failure_to_connect_names_the_cause_and_not_the_password() {
        let mut store = Store::single(&[]);
        let url = store.url().replace("//", "//nobody:PRIVATE@");
        let refused = Sessions::builder().valkey(&url).await;
        store.0[0].kill();
        let (down, typo) = (
            Sessions::builder().valkey(&url).await,
            Sessions::builder().valkey(&url[1..]).await,
        );
        for (outcome, cause) in [(refused, "WRONGPASS"), (down, "refused"), (typo, "URL")] {
            assert!(!format!("{outcome:?}").contains("PRIVATE"));
            assert_refused(outcome, ErrorKind::Backend, cause);
        }
    }
);
