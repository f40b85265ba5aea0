//! What a test must say even if it passes.

use std::fmt::Display;
use std::io::Write;

use crate::check_real_nodes;

/// Prints a line past the test runner's capture, which hides what a passing test prints.
pub fn announce(label: &str, text: impl Display) {
    let thread = std::thread::current();
    let line = format!("{label} {}: {text}\n", thread.name().unwrap_or("a test"));
    let _ = std::io::stderr().write_all(line.as_bytes());
}

/// Whether real kubelets can run. If not, it announces that `part` of the calling test is skipped,
/// or fails the test under `SLIPWAY_REQUIRE_KUBELETS=1`.
pub fn real_nodes_or_skip(part: &str) -> bool {
    let Err(reason) = check_real_nodes() else { return true };
    let required = std::env::var("SLIPWAY_REQUIRE_KUBELETS").is_ok_and(|value| value == "1");
    assert!(!required, "SLIPWAY_REQUIRE_KUBELETS forbids a skip: {reason:#}");
    announce("SKIPPED", format_args!("{part} did not run, since {reason:#}"));
    false
}
