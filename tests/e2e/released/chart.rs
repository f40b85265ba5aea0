//! The chart's values.

use std::process::Command;

use serde_json::Value;

use super::facts::{Facts, assert_none, values};
use super::{read_yaml, stdout};

const CHART: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../charts/slipway");

fn helm(args: &[&str], values: &Value) -> Vec<Value> {
    let home = tempfile::tempdir().unwrap();
    std::fs::write(home.path().join("values.json"), values.to_string()).unwrap();
    let mut helm = Command::new(lab::program("helm").unwrap());
    helm.env("HOME", home.path()).current_dir(home.path()).args(args);
    serde_saphyr::from_multiple(&stdout(&mut helm, 0)).unwrap()
}

#[test]
fn every_value_passes_the_schema_and_has_its_effect() {
    let template = ["template", "slipway", CHART, "--namespace=armada", "--values=values.json"];
    let mut lost = Vec::new();
    for case in read_yaml("chart/effects.yaml").as_array().unwrap() {
        let facts = |object: &Value| values(object["kind"].as_str().unwrap(), object, false);
        let rendered: Facts = helm(&template, &case["values"]).iter().flat_map(facts).collect();
        for (key, wanted) in [("renders", true), ("omits", false)] {
            let lines = case[key].as_array().into_iter().flatten().map(|it| it.as_str().unwrap());
            let wrong = lines.filter(|line| rendered.contains(*line) != wanted);
            lost.extend(wrong.map(|line| format!("{} {key} {line}", case["values"])));
        }
    }
    assert_none(&lost);
}
