//! Calls against each other.

use super::explore::{builder, explore, finish, start};
use super::tool::{Journal, Log, Tool, start_body};
use crate::sync::yield_now;
use crate::{Credential, Error, ErrorKind, Inject, Run, Sessions};

async fn set_up() -> (Sessions, Tool, Run) {
    let sessions = builder().build();
    let run = sessions.user("ann").unwrap().run("chat").await.unwrap();
    (sessions, Tool::default(), run)
}

/// Starts a block on a thread of its own, with clones of the variables named.
macro_rules! with {
    ($($name:ident),* => $body:expr) => {{
        $(let $name = $name.clone();)*
        start(async move { $body })
    }};
}
pub(super) use with;

pub fn succeeded<T>(outcome: Result<T, Error>) -> bool {
    let outcome = outcome.map(drop).map_err(|error| error.kind());
    assert!(
        matches!(outcome, Ok(()) | Err(ErrorKind::Stale)),
        "{outcome:?}"
    );
    outcome.is_ok()
}

fn sorted(log: &Log) -> Vec<u8> {
    let mut marks = log.marks();
    marks.sort_unstable();
    marks
}

#[test]
fn writers_in_one_tree_lose_no_update() {
    explore(|| async {
        let (sessions, tool, run) = set_up().await;
        let child = run.child().await.unwrap();
        let runs = [(1, &run), (2, &run), (3, &*child)];
        for writer in runs.map(|(mark, run)| with!(tool, run => tool.mark_shared(&run, mark).await))
        {
            writer.await.unwrap();
        }
        assert_eq!(tool.shared.read(&run, sorted).await.unwrap(), [1, 2, 3]);
        finish(&sessions).await;
    });
}

#[test]
fn parallel_first_uses_initialize_once() {
    explore(|| async {
        let (sessions, tool, run) = set_up().await;
        for writer in [1, 2].map(|mark| with!(tool, run => tool.mark_lazy(&run, mark).await)) {
            writer.await.unwrap();
        }
        assert_eq!(tool.lazy.read(&run, sorted).await.unwrap(), [1, 2]);
        assert_eq!(Journal::with(|journal| journal.inits), 1);
        finish(&sessions).await;
    });
}

#[test]
fn parallel_opens_find_one_session() {
    explore(|| async {
        let sessions = builder().build();
        let [one, two] = [(); 2].map(|()| with!(sessions => sessions.run("chat").await.unwrap()));
        assert_eq!(one.await.key(), two.await.key());
        finish(&sessions).await;
    });
}

#[test]
fn a_snapshot_and_an_injection_see_whole_writes() {
    explore(|| async {
        let (sessions, tool, run) = set_up().await;
        // `left` is a resource and `right` is plain. They are made in the reverse of their order.
        tool.right.read(&run, |_| ()).await.unwrap();
        tool.left.read(&run, |_| ()).await.unwrap();
        let writer = with!(tool, run => tool.mark_pair(&run, 7).await);
        let prompt = with!(tool, run => tool.inject(Some(&run)).await);
        let child = run.child().await.unwrap();
        let [left, right] = tool.pair(&child).await.unwrap();
        assert_eq!(left, right);
        assert_ne!(prompt.await.unwrap().matches("[7]").count(), 1);
        writer.await.unwrap();
        finish(&sessions).await;
    });
}

#[test]
fn a_snapshot_sees_whole_first_uses() {
    explore(|| async {
        let (sessions, tool, run) = set_up().await;
        let writer = with!(tool, run => tool.mark_pair(&run, 7).await);
        let child = with!(run => run.child().await.unwrap()).await;
        let [left, right] = tool.pair(&child).await.unwrap();
        assert_eq!(left, right);
        writer.await.unwrap();
        finish(&sessions).await;
    });
}

#[test]
fn a_write_reaches_one_side_of_a_reset() {
    explore(|| async {
        let (sessions, tool, run) = set_up().await;
        tool.mark_shared(&run, 1).await.unwrap();
        let writer = with!(tool, run => tool.mark_shared(&run, 2).await);
        with!(tool, run => tool.shared.reset(&run).await)
            .await
            .unwrap();
        writer.await.unwrap();
        finish(&sessions).await;
        let hooks = Journal::hooks_of("shared").into_iter();
        assert_eq!(
            hooks.flat_map(|hook| hook.marks).collect::<Vec<_>>(),
            [1, 2]
        );
    });
}

#[test]
fn a_reset_does_not_upset_the_lock_order() {
    explore(|| async {
        let (sessions, tool, run) = set_up().await;
        tool.mark_left_and_shared(&run, 1).await.unwrap();
        let first = with!(tool, run => tool.mark_left_and_shared(&run, 2).await);
        let reset = with!(tool, run => tool.shared.reset(&run).await);
        let second = with!(tool, run => tool.mark_own_and_left(&run, 3).await);
        first.await.and(reset.await).and(second.await).unwrap();
        finish(&sessions).await;
    });
}

#[test]
fn overlapping_refreshes_build_on_each_other() {
    explore(|| async {
        let (sessions, _, run) = set_up().await;
        run.add_credential(Credential::new("api", ""))
            .await
            .unwrap();
        let api = run.capability("api").unwrap();
        let refreshes = [(); 2].map(|()| {
            with!(api => api.refresh(async |old| {
                start_body();
                yield_now().await;
                Ok::<_, Error>(format!("{}+", old.expose()))
            }).await)
        });
        for refresh in refreshes {
            refresh.await.unwrap();
        }
        let used = api.call(async |it| Ok::<_, Error>(it.expose().len())).await;
        assert_eq!(used.unwrap(), Journal::with(|it| it.bodies_started));
        finish(&sessions).await;
    });
}

#[test]
fn a_slow_login_cannot_undo_a_revoke() {
    explore(|| async {
        let sessions = builder().build();
        let session = sessions.open("chat").await.unwrap();
        let run = session.run().await.unwrap();
        let login = with!(run => run.add_credential(Credential::new("api", "late")).await);
        let next = with!(session => session.revoke().await.unwrap()).await;
        succeeded(login.await);
        let refusal = next.capability("api").unwrap_err();
        assert_eq!(refusal.kind(), ErrorKind::NoCredential);
        finish(&sessions).await;
    });
}

#[test]
fn a_stale_call_takes_nothing_from_another_sessions_user_write() {
    explore(|| async {
        let (sessions, tool, run) = set_up().await;
        let other = sessions.user("ann").unwrap().open("other").await.unwrap();
        let doomed = other.run().await.unwrap();
        let one = with!(tool, doomed => tool.mark_own_and_profile(&doomed, 1).await);
        let two = with!(tool, run => tool.mark_own_and_profile(&run, 2).await);
        with!(other => other.end().await).await.unwrap();
        let expected: &[u8] = if succeeded(one.await) { &[1, 2] } else { &[2] };
        two.await.unwrap();
        assert_eq!(tool.profile.read(&run, sorted).await.unwrap(), expected);
        finish(&sessions).await;
    });
}

#[test]
fn a_grandchild_ends_before_its_ancestors_whoever_ends_them() {
    explore(|| async {
        let (sessions, tool, run) = set_up().await;
        tool.mark_pair(&run, 1).await.unwrap();
        let child = run.child().await.unwrap();
        let (parent, keys) = (Run::clone(&child), [child.key(), run.key()]);
        let grandchild = start(async move { parent.child().await });
        let ended = start(child.end());
        with!(sessions => sessions.user("ann").unwrap().end_sessions().await.unwrap()).await;
        assert_eq!(Journal::with(|journal| journal.owed_hooks), 0);
        assert!(!grandchild.await.is_ok_and(|it| it.is_live()));
        ended.await.unwrap();
        finish(&sessions).await;
        let order: Vec<_> = Journal::hooks_of("left").iter().map(|it| it.key).collect();
        assert!(order.ends_with(&keys), "{order:?}");
    });
}

#[test]
fn dropping_the_tool_runs_each_hook_once() {
    explore(|| async {
        let (sessions, tool, run) = set_up().await;
        tool.mark_pair(&run, 1).await.unwrap();
        let child = with!(run => run.child().await);
        let ended = with!(sessions => sessions.user("ann").unwrap().forget().await);
        start(async move { drop(tool) }).await;
        succeeded(child.await);
        ended.await.unwrap();
        finish(&sessions).await;
    });
}

#[test]
fn whoever_sees_a_child_end_with_its_parent_finds_the_parent_ended() {
    explore(|| async {
        let (sessions, tool, run) = set_up().await;
        let session = sessions.user("ann").unwrap().open("chat").await.unwrap();
        let child = run.child().await.unwrap();
        let asked = Run::clone(&child);
        let (called, awaited) = (asked.clone(), asked.clone());
        let watchers = (
            with!(run => assert!(asked.is_live() || !run.is_live())),
            with!(run, tool => assert!(tool.pair(&called).await.is_ok() || !run.is_live())),
            with!(run => {
                awaited.stale().await;
                assert!(!run.is_live());
            }),
        );
        with!(session => session.revoke().await).await.unwrap();
        tokio::join!(biased; watchers.0, watchers.1, watchers.2);
        finish(&sessions).await;
    });
}
