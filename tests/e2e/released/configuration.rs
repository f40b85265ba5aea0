//! Configuration keys, and the variables that set them.

use std::process::Command;

use serde_json::Value;

use super::facts::{Facts, assert_none, leaves, lost, types, values};
use super::{offline, path, read_yaml, stdout};

const UNKNOWN: &str = "is not a known key";

fn check_config(mut command: Command, code: i32) -> String {
    stdout(command.args(["check-config", "--output", "json"]), code)
}

/// The merged configuration, which must have no unknown key.
fn effective(command: Command) -> Facts {
    let report: Value = serde_json::from_str(&check_config(command, 0)).unwrap();
    let warnings = report["warnings"].to_string();
    assert!(!warnings.contains(UNKNOWN), "{warnings}");
    values("", &report["config"], true)
}

fn with_file(record: &str) -> Command {
    let mut command = offline();
    command.arg("--config").arg(path(record));
    command
}

#[test]
fn every_key_is_accepted_and_has_the_same_value() {
    assert_none(&lost("config/every-key.txt", &effective(with_file("config/every-key.yaml"))));
}

#[test]
fn a_variable_sets_every_key_outside_a_list() {
    let (file, mut command) = (read_yaml("config/every-key.yaml"), offline());
    let is_single = |(key, value): &(String, &Value)| !key.contains('[') && !value.is_array();
    for (key, value) in leaves("ARMADA", &file, true).into_iter().filter(is_single) {
        let text = value.as_str().map_or(value.to_string(), str::to_owned);
        command.env(key.replace('.', "_").to_uppercase(), text);
    }
    assert_none(&lost("config/variables.txt", &effective(command)));
}

#[test]
fn check_config_reports_mistakes_under_the_same_keys() {
    let report = check_config(with_file("config/mistakes.yaml"), 1);
    assert_none(&lost("json/check-config.txt", &types("", &report)));
    assert!(report.contains(UNKNOWN), "{report}");
}
