//! The guard against overwriting, and what a write leaves on disk.

use std::fs::{self, File, Permissions};
use std::io::Read;
use std::os::unix::fs::{PermissionsExt, symlink};

use futures::future::join_all;
use serde_json::json;

use super::running::Conversation;

#[tokio::test]
async fn a_new_file_needs_no_read_and_can_be_rewritten() {
    let chat = Conversation::new().await;
    assert_eq!(chat.list(".").await.text(), "The folder is empty.");
    assert_eq!(
        chat.write("a/b/é\n.md", "one").await.text(),
        r#"Created "a/b/é\n.md"."#
    );
    assert_eq!(
        chat.write("a/b/é\n.md", "").await.text(),
        r#"Replaced "a/b/é\n.md"."#
    );
    assert_eq!(chat.read("a/b/é\n.md").await.text(), "");
    assert_eq!(chat.list("a/").await.text(), r#""b/""#);
    assert_eq!(chat.list("a/b").await.text(), r#""é\n.md""#);
}

#[tokio::test]
async fn only_the_session_that_read_a_file_may_replace_it() {
    let mut chat = Conversation::new().await;
    chat.save("plan", "old");
    chat.write("plan", "new").await.refused("has not read it");
    chat.read("plan").await.text();

    let other = chat.client.start().await;
    let reader = std::mem::replace(&mut chat.session, other);
    chat.write("plan", "new").await.refused("has not read it");
    assert_eq!(chat.on_disk("plan"), b"old");

    chat.session = reader;
    chat.write("plan", "new").await.text();
    assert_eq!(chat.on_disk("plan"), b"new");
}

#[tokio::test]
async fn a_change_is_noticed_even_with_the_same_size_and_time() {
    let chat = Conversation::new().await;
    chat.save("plan", "one");
    chat.read("plan").await.text();
    let file = File::open(chat.scratch.inside("plan")).unwrap();
    let time = file.metadata().unwrap().modified().unwrap();
    chat.save("plan", "two");
    file.set_modified(time).unwrap();

    for _ in 0..2 {
        chat.write("plan", "mine").await.refused("has changed");
    }
    assert_eq!(chat.read("plan").await.text(), "two");
    chat.write("plan", "mine").await.text();
}

#[tokio::test]
async fn a_deletion_is_a_change() {
    let chat = Conversation::new().await;
    chat.write("plan", "one").await.text();
    fs::remove_file(chat.scratch.inside("plan")).unwrap();
    chat.write("plan", "two").await.refused("has changed");
    chat.read("plan").await.refused("no such file");
    chat.write("plan", "two").await.text();
}

#[tokio::test]
async fn every_spelling_of_a_path_is_one_file() {
    let chat = Conversation::new().await;
    chat.write("docs/plan", "").await.text();
    symlink("docs/plan", chat.scratch.inside("link")).unwrap();
    symlink("docs", chat.scratch.inside("folder")).unwrap();
    let absolute = chat.scratch.inside("docs/plan").canonicalize().unwrap();
    let absolute = absolute.to_str().unwrap();
    for path in [
        "./docs//plan",
        "docs/../docs/plan",
        "link",
        "folder/plan",
        absolute,
    ] {
        assert_eq!(
            chat.write(path, path).await.text(),
            r#"Replaced "docs/plan"."#
        );
        assert_eq!(chat.on_disk("docs/plan"), path.as_bytes());
    }
    assert!(chat.scratch.inside("link").is_symlink());
}

#[tokio::test]
async fn of_many_sessions_that_race_for_a_file_one_wins() {
    let chat = Conversation::new().await;
    let sessions = join_all((0..20).map(|_| chat.client.start())).await;
    for refusal in ["has not read it", "has changed"] {
        let text = |session| format!("{session} {refusal}");
        let writes = sessions.iter().map(|session| {
            let arguments = json!({ "path": "plan", "text": text(session) });
            chat.client.call_in(session, "write_file", arguments)
        });
        let mut winners = Vec::new();
        for (reply, session) in join_all(writes).await.iter().zip(&sessions) {
            if reply.is_error() {
                reply.refused(refusal);
            } else {
                winners.push(text(session));
            }
        }
        for session in &sessions {
            let read = chat
                .client
                .call_in(session, "read_file", json!({ "path": "plan" }));
            assert_eq!(winners, [read.await.text()]);
        }
    }
}

#[tokio::test]
async fn a_replacement_is_atomic_and_keeps_the_permissions() {
    let chat = Conversation::new().await;
    let path = chat.scratch.inside("run.sh");
    chat.write("run.sh", "old").await.text();
    for mode in [0o750, 0o600] {
        fs::set_permissions(&path, Permissions::from_mode(mode)).unwrap();
        let (before, mut reader) = (chat.on_disk("run.sh"), File::open(&path).unwrap());
        chat.write("run.sh", &mode.to_string()).await.text();

        assert_eq!(path.metadata().unwrap().permissions().mode() & 0o777, mode);
        let mut seen = Vec::new();
        reader.read_to_end(&mut seen).unwrap();
        assert_eq!(seen, before);
    }
    assert_eq!(chat.list(".").await.text(), r#""run.sh""#);

    fs::set_permissions(&path, Permissions::from_mode(0o444)).unwrap();
    chat.write("run.sh", "").await.refused("read-only");
}

#[tokio::test]
async fn what_is_no_regular_file_is_refused_without_blocking() {
    let chat = Conversation::new().await;
    let mkfifo = std::process::Command::new("mkfifo")
        .arg(chat.scratch.inside("pipe"))
        .status();
    assert!(mkfifo.unwrap().success());
    symlink("nowhere", chat.scratch.inside("broken")).unwrap();
    symlink("loop", chat.scratch.inside("loop")).unwrap();
    chat.write("folder/file", "").await.text();

    for (path, problem) in [
        ("pipe", "only regular files"),
        ("broken", "only regular files"),
        ("loop", "symbolic links"),
        ("folder", "is a folder"),
        (".", "is a folder"),
        ("new/", "no such folder"),
        ("folder/file/more", "Not a directory"),
        ("", "no path"),
        ("a\0b", "no path"),
        (&"a/".repeat(3000), "no path"),
    ] {
        chat.read(path).await.refused(problem);
        chat.write(path, "text").await.refused(problem);
    }
    chat.list("pipe").await.refused("Not a directory");
    assert_eq!(
        chat.list(".").await.text(),
        "\"broken\"\n\"folder/\"\n\"loop\"\n\"pipe\""
    );
}

#[tokio::test]
async fn the_size_limit_is_one_mebibyte() {
    let chat = Conversation::new().await;
    let most = "x".repeat(1 << 20);
    chat.write("big", &most).await.text();
    chat.write("big", &format!("{most}x"))
        .await
        .refused("over the limit");
    assert!(chat.read("big").await.text() == most);

    let sparse = File::create(chat.scratch.inside("huge")).unwrap();
    sparse.set_len(1 << 36).unwrap();
    chat.read("huge").await.refused("over the limit");
    chat.write("huge", "").await.refused("has not read it");
}

#[tokio::test]
async fn a_file_that_another_server_is_swapping_is_left_alone() {
    let chat = Conversation::new().await;
    chat.write("plan", "one").await.text();
    let file = File::open(chat.scratch.inside("plan")).unwrap();
    file.lock().unwrap();
    chat.write("plan", "two").await.refused("another program");
    assert_eq!(chat.on_disk("plan"), b"one");
    file.unlock().unwrap();
    chat.write("plan", "two").await.text();
}
