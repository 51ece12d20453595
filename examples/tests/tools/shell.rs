use std::fs;
use std::path::PathBuf;
use std::process::{Command, Stdio};

use session_scoped_examples::tools::shell::Shell;
use tempfile::TempDir;

use crate::sessions;

/// A shell at home in a folder with `src/main.rs`.
fn shell() -> (Shell, PathBuf, TempDir) {
    let folder = tempfile::tempdir().unwrap();
    let home = folder.path().canonicalize().unwrap();
    fs::create_dir(home.join("src")).unwrap();
    fs::write(home.join("src/main.rs"), "").unwrap();
    (Shell::new(&home), home, folder)
}

fn is_running(id: u32) -> bool {
    let mut probe = Command::new("sh");
    probe
        .args(["-c", "kill -0 \"$0\"", &id.to_string()])
        .stderr(Stdio::null());
    probe.status().unwrap().success()
}

#[tokio::test]
async fn each_session_has_its_own_directory() {
    let ((shell, home, _folder), (_, run, other)) = (shell(), sessions().await);
    shell.cd(&run, "src").await.unwrap();
    assert_eq!(shell.exec(&run, "ls", &[]).await.unwrap().1, "main.rs\n");
    assert_eq!(shell.exec(&other, "ls", &[]).await.unwrap().1, "src\n");

    let child = run.child().await.unwrap();
    assert_eq!(shell.pwd(&child).await.unwrap(), home.join("src"));
    shell.cd(&child, "..").await.unwrap();
    assert_eq!(shell.pwd(&run).await.unwrap(), home.join("src"));
}

#[tokio::test]
async fn a_failed_cd_changes_nothing() {
    let ((shell, home, _folder), (_, run, _)) = (shell(), sessions().await);
    assert!(shell.cd(&run, "missing").await.is_err());
    assert!(shell.cd(&run, "src/main.rs").await.is_err());
    assert_eq!(shell.pwd(&run).await.unwrap(), home);
}

#[tokio::test]
async fn endless_output_is_refused() {
    let ((shell, _, _folder), (_, run, _)) = (shell(), sessions().await);
    let error = shell.exec(&run, "yes", &[]).await.unwrap_err();
    assert_eq!(error.to_string(), "`yes` printed over 65536 bytes");
}

#[tokio::test]
async fn a_job_belongs_to_its_session_and_ends_with_it() {
    let ((shell, _, _folder), (session, run, other)) = (shell(), sessions().await);
    let mine = shell.start(&run, "sleep", &["60"]).await.unwrap().unwrap();
    assert!(shell.start(&run, "sleep", &["60"]).await.is_err());
    assert!(!shell.stop(&other).await.unwrap());
    let theirs = shell
        .start(&other, "sleep", &["60"])
        .await
        .unwrap()
        .unwrap();

    session.end().await.unwrap();
    assert!(!is_running(mine));
    assert!(is_running(theirs));
    assert!(shell.stop(&other).await.unwrap());
    assert!(!is_running(theirs));
}
