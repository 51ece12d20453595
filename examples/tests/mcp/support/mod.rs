mod client;
mod notes;
mod raw;
mod serving;

use std::time::Duration;

pub use client::{Client, Era, Reply};
pub use notes::Notes;
pub use raw::Raw;
pub use serving::{Link, connect, every_way, listen, listen_to, listen_with_users, notes_server};

/// Waits for something that the server does in the background.
pub async fn eventually(condition: impl Fn() -> bool) {
    let wait = async {
        while !condition() {
            tokio::time::sleep(Duration::from_millis(5)).await;
        }
    };
    let waited = tokio::time::timeout(Duration::from_secs(30), wait).await;
    waited.expect("the condition never came true");
}
