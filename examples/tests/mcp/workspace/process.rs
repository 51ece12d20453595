//! The command line, and the ways to stop.

use std::fs;

use serde_json::json;

use super::running::{Process, Scratch};
use crate::support::{Era, Link, Raw};

#[tokio::test]
async fn every_way_to_stop_runs_the_hooks() {
    for (link, signal) in [
        (Link::Stream, Some("INT")),
        (Link::Stream, Some("TERM")),
        (Link::Stream, None),
        (Link::Http, Some("INT")),
    ] {
        let scratch = Scratch::new();
        let (process, client) = Process::connect(&scratch, link, Era::Legacy).await;
        let session = client.start().await;
        client
            .call_in(&session, "todo_add", json!({ "text": "ship" }))
            .await
            .json();
        match signal {
            Some(signal) => process.signal(signal).await,
            None => client.close().await,
        }
        let log = process.log_at_exit().await;
        assert!(
            log.ends_with("closed (Shutdown) with 1 of 1 todos open\n"),
            "{log}"
        );
        assert!(!log.contains(&session));
    }
}

#[tokio::test]
async fn help_and_an_empty_input_end_cleanly() {
    for (arguments, words) in [(&["--help"][..], "--http [<ADDR>]"), (&[], "")] {
        let output = Scratch::new()
            .command(arguments)
            .stdin(std::process::Stdio::null())
            .output()
            .await
            .unwrap();
        assert!(
            output.status.success() && output.stderr.is_empty(),
            "{output:?}"
        );
        assert!(String::from_utf8(output.stdout).unwrap().contains(words));
    }
}

#[tokio::test]
async fn http_is_on_loopback_and_refuses_other_hosts() {
    let scratch = Scratch::new();
    let mut process = Process::spawn(&scratch, &["--http", "localhost:0"]);
    let url = process.url().await;
    assert!(url.starts_with("http://127.0.0.1:"), "{url}");
    for header in [
        ("host", "rebound.example"),
        ("origin", "https://page.example"),
    ] {
        assert_eq!(Raw::new(&url, &[header]).initialize().await.status(), 403);
    }

    fs::write(scratch.outside("tokens"), "ann 0123456789abcdef").unwrap();
    let arguments = [
        "--http",
        "0",
        "--tokens",
        "tokens",
        "--allow-host",
        "mcp.example",
    ];
    let mut process = Process::spawn(&scratch, &arguments);
    let headers = [
        ("host", "mcp.example"),
        ("authorization", "bearer 0123456789abcdef"),
    ];
    assert_eq!(
        Raw::new(&process.url().await, &headers)
            .initialize()
            .await
            .status(),
        200
    );
}

async fn assert_refused(scratch: &Scratch, arguments: &[&str], words: &str) {
    let output = scratch.command(arguments).output().await.unwrap();
    let log = String::from_utf8(output.stderr).unwrap();
    assert!(!output.status.success() && log.contains(words), "{log}");
}

#[tokio::test]
async fn a_bad_set_up_is_refused_with_its_cause() {
    let scratch = Scratch::new();
    assert_refused(&scratch, &["--http", "0.0.0.0:0"], "pass --tokens").await;
    assert_refused(&scratch, &["--http", "eighty"], "expected a port").await;
    assert_refused(&scratch, &["--tokens", "tokens"], "--http").await;

    for (path, tokens, words) in [
        ("tokens", "# none\n", "it has no line"),
        ("tokens", "ann short", "line 1: a token needs 16"),
        (
            "tokens",
            "\r\n0123456789abcdef",
            "line 2: expected two words",
        ),
        ("tokens", "null 0123456789abcdef", "line 1: the user id"),
        (
            "tokens",
            "a 0123456789abcdef\rb 0123456789abcdef",
            "line 2: another user",
        ),
        ("root/tokens", "ann 0123456789abcdef", "inside the root"),
    ] {
        fs::write(scratch.outside(path), tokens).unwrap();
        assert_refused(&scratch, &["--http", "0", "--tokens", path], words).await;
    }

    fs::remove_dir_all(scratch.inside("")).unwrap();
    assert_refused(&scratch, &[], "cannot open the root `root`").await;
}
