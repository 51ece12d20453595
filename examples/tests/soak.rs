//! A short run of the `soak` binary.

use std::process::Command;

#[test]
fn a_short_run_does_real_work_and_finds_no_violation() {
    let output = Command::new(env!("CARGO_BIN_EXE_soak"))
        .args(["--operations", "50000", "--sessions", "500"])
        .output()
        .unwrap();
    let report = String::from_utf8_lossy(&output.stdout);
    assert!(output.status.success(), "{output:?}");
    let count = |name: &str| -> u64 {
        let line = report.lines().find_map(|line| line.strip_prefix(name));
        line.expect(name).trim().parse().unwrap()
    };
    assert!(count("operations:") >= 50_000, "{report}");
    for name in ["stale calls:", "evictions:", "hooks:"] {
        assert_ne!(count(name), 0, "{report}");
    }
}
