//! Each file in the folders here must fail to compile with exactly the errors in its `.stderr`.

#[test]
fn mistakes_get_their_errors() {
    trybuild::TestCases::new().compile_fail("tests/compile_fail/*/*.rs");
}

/// These parts of an error vary with `rust-src` and with the runtime's features.
#[test]
fn snapshots_are_the_same_on_every_machine() {
    let snapshots = glob::glob("tests/compile_fail/*/*.stderr").unwrap();
    let snapshots: Vec<_> = snapshots.map(Result::unwrap).collect();
    assert!(!snapshots.is_empty());
    for path in snapshots {
        let text = std::fs::read_to_string(&path).unwrap();
        for varying in ["$RUST", "$CARGO", "other types implement"] {
            assert!(
                !text.contains(varying),
                "{} has `{varying}`",
                path.display()
            );
        }
    }
}

#[test]
fn the_readme_quotes_a_real_error() {
    let readme = include_str!("../../../README.md");
    let snapshot = include_str!("missing_run/statement.stderr");
    let without_path: Vec<_> = snapshot
        .lines()
        .filter(|line| !line.contains("-->"))
        .collect();
    assert!(readme.contains(&without_path.join("\n")));
}
