//! The self-test passes on the CPU, where it compares each layout with a plain one.

use std::process::Command;

#[test]
fn the_checks_pass_on_the_cpu() {
    let output = Command::new(env!("CARGO_BIN_EXE_ndium-selftest"))
        .args(["--device", "cpu", "--full"])
        .output()
        .unwrap();
    let report = String::from_utf8_lossy(&output.stdout);
    assert!(
        output.status.success() && report.contains(", 0 failed"),
        "{report}{}",
        String::from_utf8_lossy(&output.stderr)
    );
}
