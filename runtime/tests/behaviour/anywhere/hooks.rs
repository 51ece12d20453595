use std::time::Duration;

use session_scoped::DropReason::{Cleared, Ended, ParentEnded, Reset, Revoked};
use session_scoped::{Credential, Dropped, Scoped, Sessions};

use crate::support::{Hooked, Outcome, assert_empty, soon, with_defaults};

on_any_back_end!(
    async fn each_life_cycle_call_runs_the_hook_before_it_returns() -> Outcome {
        let (sessions, (tool, log)) = (with_defaults().await, Hooked::new());
        let session = sessions.open("a").await?;
        tool.set(&session.run().await?, "1").await?;
        let run = session.clear().await?;
        log.assert(&[("1", Cleared)]);
        tool.set(&run, "2").await?;
        let run = session.revoke().await?;
        log.assert(&[("2", Revoked)]);
        tool.set(&run, "3").await?;
        let run = session.rotate(Credential::new("mail", "secret")).await?;
        log.assert(&[("3", Revoked)]);
        tool.set(&run, "4").await?;
        tool.own.reset(&run).await?;
        log.assert(&[("4", Reset)]);
        tool.set(&run, "5").await?;
        session.end().await?;
        log.assert(&[("5", Ended)]);

        session.end().await?;
        sessions.sweep().await;
        log.assert(&[]);
        assert_empty(&sessions);
        Ok(())
    }

    async fn children_go_before_parents_and_sessions_before_their_user() -> Outcome {
        let (sessions, (tool, log)) = (with_defaults().await, Hooked::new());
        let user = sessions.user("u")?;
        let root = user.run("a").await?;
        let child = root.child().await?;
        let grandchild = child.child().await?;
        tool.per_user.write(&root, |it| it.push_str("user")).await?;
        for (run, name) in [
            (&root, "root"),
            (&*child, "child"),
            (&*grandchild, "grandchild"),
        ] {
            tool.set(run, name).await?;
        }
        user.forget().await?;
        log.assert(&[
            ("grandchild", ParentEnded),
            ("child", ParentEnded),
            ("root", Ended),
            ("user", Ended),
        ]);
        assert_empty(&sessions);
        Ok(())
    }

    async fn a_dropped_childs_slow_hook_still_goes_first() -> Outcome {
        let (sessions, (tool, log)) = (with_defaults().await, Hooked::new());
        let record = log.record();
        let own = Scoped::new().on_drop(async move |value, dropped: Dropped| {
            if dropped.is_child() {
                tokio::time::sleep(Duration::from_millis(30)).await;
            }
            record(value, dropped);
        });
        let (tool, session) = (Hooked { own, ..tool }, sessions.open("a").await?);
        let root = session.run().await?;
        let child = root.child().await?;
        tool.set(&root, "root").await?;
        tool.set(&child, "child").await?;
        drop(child);
        session.end().await?;
        assert_eq!(log.take_values(), ["child", "root"]);
        Ok(())
    }

    async fn a_shared_value_outlives_the_child_that_made_it() -> Outcome {
        let (sessions, (tool, log)) = (with_defaults().await, Hooked::new());
        let session = sessions.open("a").await?;
        let child = session.run().await?.child().await?;
        tool.shared
            .write(&child, |it| it.push_str("shared"))
            .await?;
        tool.set(&child, "own").await?;
        child.end().await?;
        log.assert(&[("own", Ended)]);
        session.end().await?;
        log.assert(&[("shared", Ended)]);
        Ok(())
    }

    async fn a_hook_learns_whose_value_it_was() -> Outcome {
        let sessions = with_defaults().await;
        let (tell, mut told) = tokio::sync::mpsc::unbounded_channel();
        let hook = move |_: String, dropped: Dropped| tell.send(dropped).unwrap();
        let (own, per_user) = (
            Scoped::new().on_drop(hook.clone()),
            Scoped::new().on_drop(hook),
        );
        let (tool, user) = (
            Hooked {
                own,
                per_user,
                shared: Scoped::new(),
            },
            sessions.user("u")?,
        );
        let root = user.run("a").await?;
        let child = root.child().await?;
        tool.set(&root, "").await?;
        tool.set(&child, "").await?;
        tool.per_user.read(&root, |_| ()).await?;
        user.forget().await?;

        for (key, is_child) in [(child.key(), true), (root.key(), false)] {
            let it = told.try_recv().unwrap();
            assert_eq!((it.key(), it.is_child()), (key, is_child));
            assert_eq!((it.session_id(), it.user_id()), (Some("a"), Some("u")));
        }
        let it = told.try_recv().unwrap();
        assert_eq!(
            (it.session_id(), it.user_id(), it.is_child()),
            (None, Some("u"), false)
        );
        Ok(())
    }

    async fn a_hook_may_call_back_in() -> Outcome {
        let (sessions, (tool, log)) = (with_defaults().await, Hooked::new());
        let (registry, record) = (sessions.clone(), log.record());
        let own = Scoped::new().on_drop(async move |value, dropped| {
            registry.open("a").await.unwrap().end().await.unwrap();
            registry.sweep().await;
            record(value, dropped);
        });
        let (tool, root) = (Hooked { own, ..tool }, sessions.run("a").await?);
        let child = root.child().await?;
        tool.set(&child, "child").await?;
        soon(child.end()).await?;
        log.assert(&[("child", Ended)]);
        assert!(!root.is_live());
        Ok(())
    }
);

on_any_clock!(
    async fn a_hook_that_panics_or_hangs_stops_no_other() -> Outcome {
        let sessions =
            crate::build(Sessions::builder().hook_timeout(Duration::from_millis(300))).await;
        let (tool, log) = Hooked::new();
        let own = Scoped::new().on_drop(async |value: String, _| {
            assert_eq!(value, "hang", "this hook is meant to panic");
            std::future::pending::<()>().await;
        });
        let tool = Hooked { own, ..tool };
        for fault in ["panic", "hang"] {
            let session = sessions.open(fault).await?;
            let run = session.run().await?;
            tool.set(&run, fault).await?;
            tool.shared.write(&run, |it| it.push_str("fine")).await?;
            soon(session.end()).await?;
            soon(async {
                while sessions.stats().failed_hooks == 0 {
                    sessions.sweep().await;
                }
            })
            .await;
        }
        soon(async {
            while sessions.stats().failed_hooks != 2 {
                sessions.sweep().await;
            }
        })
        .await;
        log.assert(&[("fine", Ended), ("fine", Ended)]);
        Ok(())
    }
);
