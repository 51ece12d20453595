//! Nothing outside the root is read, listed or written.

use std::fs;
use std::os::unix::fs::symlink;

use super::running::Conversation;

#[tokio::test]
async fn no_path_or_link_leads_outside() {
    let chat = Conversation::new().await;
    // Its name starts with the root's.
    let outside = chat.scratch.outside("root-2");
    fs::create_dir(&outside).unwrap();
    fs::write(outside.join("secret"), "secret").unwrap();
    fs::create_dir(chat.scratch.inside("docs")).unwrap();
    symlink("../root-2", chat.scratch.inside("relative")).unwrap();
    symlink(&outside, chat.scratch.inside("absolute")).unwrap();
    symlink("../root-2/secret", chat.scratch.inside("file")).unwrap();
    symlink("../root-2/new", chat.scratch.inside("broken")).unwrap();

    let through_the_root = chat.scratch.inside("../root-2");
    let absolute = [&outside, &through_the_root].map(|path| path.to_str().unwrap());
    let relative = ["../root-2", "docs/../../root-2", "relative", "absolute"];
    for folder in relative.into_iter().chain(absolute) {
        chat.list(folder).await.refused("outside the root");
        for name in ["secret", "new", "deep/new"] {
            let path = format!("{folder}/{name}");
            chat.read(&path).await.refused("outside the root");
            chat.write(&path, "x").await.refused("outside the root");
        }
    }
    for path in ["file", "broken", ".."] {
        chat.read(path).await.refused("outside the root");
        chat.write(path, "x").await.refused("outside the root");
    }
    chat.write("missing/../../root-2/new", "x")
        .await
        .refused("no such");

    assert_eq!(fs::read_dir(&outside).unwrap().count(), 1);
    assert_eq!(fs::read(outside.join("secret")).unwrap(), b"secret");
}

#[tokio::test]
async fn a_file_that_became_a_link_is_not_written_through() {
    let chat = Conversation::new().await;
    let (inside, outside) = (chat.scratch.inside("plan"), chat.scratch.outside("plan"));
    chat.write("plan", "same").await.text();
    fs::rename(&inside, &outside).unwrap();
    symlink("../plan", &inside).unwrap();
    chat.write("plan", "new").await.refused("outside the root");

    fs::remove_file(&inside).unwrap();
    fs::hard_link(&outside, &inside).unwrap();
    chat.write("plan", "new").await.text();
    assert_eq!(fs::read(outside).unwrap(), b"same");
}
