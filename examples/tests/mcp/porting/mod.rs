//! The port that the manual shows.

mod after;
mod before;

use serde_json::json;

use crate::support::{Client, Era, listen_to};

#[test]
fn the_manual_shows_the_diff_of_these_two_files() {
    let manual = include_str!("../../../../docs/mcp.md");
    let lines = manual.lines().skip_while(|line| *line != "```diff").skip(1);
    let diff: Vec<_> = lines.take_while(|line| *line != "```").collect();
    let side = |other| -> Vec<_> {
        let lines = diff.iter().filter(|line| !line.starts_with(other));
        lines
            .map(|line| line.get(1..).unwrap_or_default())
            .collect()
    };
    assert_eq!(
        side('+'),
        include_str!("before.rs").lines().collect::<Vec<_>>()
    );
    assert_eq!(
        side('-'),
        include_str!("after.rs").lines().collect::<Vec<_>>()
    );
}

#[tokio::test]
async fn the_port_stops_the_leak() {
    let item = |text| json!({ "text": text });
    let client = Client::http(&listen_to(before::app()).await, Era::Modern, None).await;
    client.call("add", item("mine")).await.text();
    assert_eq!(
        client.call("add", item("yours")).await.text(),
        "mine\nyours"
    );

    let client = Client::http(&listen_to(after::app()).await, Era::Modern, None).await;
    let (mine, yours) = (client.start().await, client.start().await);
    client.add(&mine, "mine").await;
    assert_eq!(client.add(&yours, "yours").await, "yours");
    assert_eq!(client.add(&mine, "more").await, "mine\nmore");
}
