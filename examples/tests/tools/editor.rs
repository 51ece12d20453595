use session_scoped::Inject;
use session_scoped_examples::tools::editor::{EditError, Editor, HISTORY_BYTES};

use crate::sessions;

#[tokio::test]
async fn each_session_undoes_its_own_steps() {
    let (editor, (_, run, other)) = (Editor::default(), sessions().await);
    editor.append(&run, "héllo world").await.unwrap();
    editor.replace(&run, "world", "there").await.unwrap();
    editor.append(&other, "elsewhere").await.unwrap();

    editor.undo(&run).await.unwrap();
    assert_eq!(editor.text(&run).await.unwrap(), "héllo world");
    assert!(matches!(
        editor.redo(&other).await,
        Err(EditError::NoStep(_))
    ));
    editor.redo(&run).await.unwrap();
    assert!(
        editor
            .inject(Some(&run))
            .await
            .unwrap()
            .contains("héllo there")
    );
    assert_eq!(editor.text(&other).await.unwrap(), "elsewhere");
}

#[tokio::test]
async fn an_ambiguous_edit_changes_nothing() {
    let (editor, (_, run, _)) = (Editor::default(), sessions().await);
    editor.append(&run, "aaa").await.unwrap();
    assert!(matches!(
        editor.replace(&run, "aa", "b").await,
        Err(EditError::Matches(2))
    ));
    assert!(matches!(
        editor.replace(&run, "c", "b").await,
        Err(EditError::Matches(0))
    ));
    assert_eq!(editor.text(&run).await.unwrap(), "aaa");
}

#[tokio::test]
async fn a_sub_agent_edits_a_draft() {
    let (editor, (_, run, _)) = (Editor::default(), sessions().await);
    editor.append(&run, "plan").await.unwrap();
    let child = run.child().await.unwrap();
    assert!(matches!(
        editor.undo(&child).await,
        Err(EditError::NoStep(_))
    ));
    editor.append(&child, " b").await.unwrap();
    assert_eq!(editor.text(&child).await.unwrap(), "plan b");
    assert_eq!(editor.text(&run).await.unwrap(), "plan");
}

#[tokio::test]
async fn a_long_history_loses_only_its_oldest_steps() {
    const STEPS: usize = 100;
    let (editor, (_, run, _)) = (Editor::default(), sessions().await);
    let version = |step: usize| format!("<{step}{}>", ".".repeat(HISTORY_BYTES / 20));
    editor.append(&run, &version(0)).await.unwrap();
    for step in 1..=STEPS {
        editor
            .replace(&run, &version(step - 1), &version(step))
            .await
            .unwrap();
    }
    let mut undone = 0;
    while editor.undo(&run).await.is_ok() {
        undone += 1;
        assert_eq!(editor.text(&run).await.unwrap(), version(STEPS - undone));
    }
    assert!((4..40).contains(&undone), "undid {undone} steps");
}
