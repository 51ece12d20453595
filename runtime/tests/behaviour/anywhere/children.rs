use std::sync::Arc;

use session_scoped::{ErrorKind, Run, Sessions, session_scoped};

use crate::support::{Notes, Outcome, assert_refused, kind, soon, with_defaults};

#[session_scoped(persist = "pair")]
#[derive(Default)]
struct Pair {
    #[session(inherit = copy)]
    left: u32,
    #[session(inherit = copy)]
    right: u32,
    #[session(inherit = copy, copy_with = without_details)]
    plan: Vec<String>,
}

#[expect(clippy::ptr_arg, reason = "`copy_with` takes the field's own type")]
fn without_details(plan: &Vec<String>) -> Vec<String> {
    plan.iter().take(1).cloned().collect()
}

#[session_scoped]
impl Pair {
    async fn step(&mut self, run: &Run) -> Outcome {
        self.left += 1;
        tokio::task::yield_now().await;
        self.right += 1;
        Ok(())
    }

    async fn assert_in_step(&self, run: &Run) -> Outcome {
        assert_eq!(self.left, self.right);
        Ok(())
    }
}

on_any_back_end!(
    async fn each_rule_of_inheritance_holds_at_any_depth() -> Outcome {
        let (sessions, notes) = (with_defaults().await, Notes::default());
        let root = sessions.user("u")?.run("a").await?;
        notes.add_everywhere(&root, "r1").await?;
        let child = root.child().await?;
        notes.add_everywhere(&root, "r2").await?;
        notes.add_everywhere(&child, "c").await?;
        let grandchild = child.child().await?;
        notes.add_everywhere(&grandchild, "g").await?;
        notes.set_language(&grandchild, "fr", None).await?;

        assert_eq!(notes.all(&root).await?, ["r1,r2", "r1,r2", "r1,r2,c,g"]);
        assert_eq!(notes.all(&child).await?, ["c", "r1,c", "r1,r2,c,g"]);
        assert_eq!(notes.all(&grandchild).await?, ["g", "r1,c,g", "r1,r2,c,g"]);
        assert_eq!(notes.language(&root).await?, "fr");
        assert_eq!((child.session_id(), child.user_id()), ("a", Some("u")));
        assert_ne!(child.key(), root.key());
        assert_eq!(sessions.stats().sessions, 3);
        Ok(())
    }

    async fn a_miss_never_falls_back_to_the_parent() -> Outcome {
        let (sessions, notes) = (with_defaults().await, Notes::default());
        let root = sessions.run("a").await?;
        let child = root.child().await?;
        notes.add_everywhere(&root, "later").await?;
        assert_eq!(notes.all(&child).await?, ["", "", "later"]);
        Ok(())
    }

    async fn copy_with_takes_the_place_of_clone() -> Outcome {
        let (sessions, pair) = (with_defaults().await, Pair::default());
        let root = sessions.run("a").await?;
        pair.plan
            .write(&root, |plan| plan.extend(["goal".into(), "detail".into()]))
            .await?;
        let child = root.child().await?;
        assert_eq!(pair.plan.read(&child, Vec::clone).await?, ["goal"]);
        Ok(())
    }

    async fn a_child_takes_its_descendants_with_it() -> Outcome {
        let (sessions, notes) = (with_defaults().await, Notes::default());
        let session = sessions.open("a").await?;
        let root = session.run().await?;
        let (child, sibling) = (root.child().await?, root.child().await?);
        let (clone, grandchild) = (Run::clone(&child), child.child().await?);
        notes.add_everywhere(&grandchild, "g").await?;

        drop(child);
        assert_eq!(kind(notes.list(&clone).await), ErrorKind::Stale);
        assert_refused(notes.list(&grandchild).await, ErrorKind::Stale, "parent");
        assert_eq!(notes.all(&sibling).await?, ["", "", "g"]);

        session.clear().await?;
        assert_eq!(kind(notes.all(&sibling).await), ErrorKind::Stale);
        sibling.end().await?;
        assert_eq!(sessions.stats().sessions, 1);
        Ok(())
    }

    async fn a_snapshot_is_consistent_under_a_stream_of_writers() -> Outcome {
        let (sessions, pair) = (with_defaults().await, Arc::new(Pair::default()));
        let root = sessions.run("a").await?;
        let mut writers = tokio::task::JoinSet::new();
        for _ in 0..3 {
            let (pair, root) = (Arc::clone(&pair), root.clone());
            writers.spawn(async move { while pair.step(&root).await.is_ok() {} });
        }
        for _ in 0..100 {
            pair.assert_in_step(&*soon(root.child()).await?).await?;
            tokio::task::yield_now().await;
        }
        writers.shutdown().await;
        Ok(())
    }

    async fn depth_is_limited() -> Outcome {
        let sessions = crate::build(Sessions::builder().max_depth(2)).await;
        let child = sessions.run("a").await?.child().await?;
        let grandchild = child.child().await?;
        assert_refused(grandchild.child().await, ErrorKind::Full, "max_depth");
        assert_eq!(sessions.stats().sessions, 3);
        Ok(())
    }
);
