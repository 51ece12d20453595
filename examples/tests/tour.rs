//! Runs the tour, and checks the outcome of every step.

use std::process::Command;

/// A line that ends in `…` is matched up to there.
const EXPECTED: &str = r#"
Two conversations call one tool value at the same time
  A adds a todo                ["ship it"]
  B adds a todo                ["rest"]
  A reads plan.md              "draft"
  A overwrites it (bytes)      5
  B overwrites it              refused: read plan.md first

A sub-agent inherits each field by its rule
  parent adds a note           ["mine"]
  parent adds a todo           ["plan"]
  isolate: child adds a note   ["own"]
  copy: child adds a todo      ["plan", "test"]
  copy: parent's todos         ["plan"]
  share: child reads plan.md   "final"
  share: parent overwrites it  8

A reader passes a slow writer, and a turn keeps a second message out
  todos, while it thinks       []
  a second turn may start      false
  the slow call's todo count   2
  todos, afterwards            ["think", "act"]

A late write and a missing session are refused
  write after a revoke         refused: the session's account was signed out …
  todos after the revoke       []
  no session id                refused: the session id is missing…

State goes into the system message, and not across an account switch
  work account's ticket        ["fix the login page"]
  system message               "<session_state name=\"todos\">\n[\"fix the login page\"]\n</session_state>"
  system message, switched     ""
  home account's ticket        ["water the plants"]
  work account again           refused: the session's account was signed out or switched…

An abandoned session expires, and a hook removes its scratch folder
  folder exists                true
  hook, on Expired             "removed"
  folder exists, 25 h later    false
  todos                        refused: the session was idle for too long and has expired…
  sessions left                0
"#;

#[test]
fn every_step_has_its_outcome_and_no_file_is_left() {
    let temp = tempfile::tempdir().unwrap();
    let mut tour = Command::new(env!("CARGO_BIN_EXE_tour"));
    let output = tour.env("TMPDIR", temp.path()).output().unwrap();
    assert!(output.status.success(), "{output:?}");

    let printed = String::from_utf8(output.stdout).unwrap();
    let expected = EXPECTED.trim_start();
    for (line, expected) in printed.lines().zip(expected.lines()) {
        match expected.strip_suffix('…') {
            Some(start) => assert!(line.starts_with(start), "{line}\nis not\n{expected}"),
            None => assert_eq!(line, expected),
        }
    }
    assert_eq!(printed.lines().count(), expected.lines().count());
    assert_eq!(temp.path().read_dir().unwrap().count(), 0);
}
