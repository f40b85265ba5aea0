//! An interface as a set of lines. A later version may add lines, and must keep each recorded one.

use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use serde_json::Value;

pub type Facts = BTreeSet<String>;

/// The keys whose text is one of a few words, on which scripts depend.
const ENUMS: [&str; 14] = [
    "actions[]",
    "asks",
    "blame",
    "ending",
    "grounds",
    "kind",
    "layer",
    "level",
    "outcome",
    "phase",
    "ran",
    "state",
    "then",
    "verdict",
];

/// Every scalar and empty collection, with its path. Unless `indexed`, list items share one path.
pub fn leaves<'a>(path: &str, value: &'a Value, indexed: bool) -> Vec<(String, &'a Value)> {
    let item = |i| if indexed { format!("{path}[{i}]") } else { format!("{path}[]") };
    match value {
        Value::Object(map) if !map.is_empty() => {
            map.iter().flat_map(|(key, it)| leaves(&format!("{path}.{key}"), it, indexed)).collect()
        }
        Value::Array(list) if !list.is_empty() => {
            list.iter().enumerate().flat_map(|(i, it)| leaves(&item(i), it, indexed)).collect()
        }
        _ => vec![(path.to_owned(), value)],
    }
}

pub fn values(name: &str, value: &Value, indexed: bool) -> Facts {
    leaves(name, value, indexed).iter().map(|(path, value)| format!("{path} = {value}")).collect()
}

/// The keys and types in a stream of JSON documents.
pub fn types(name: &str, json: &str) -> Facts {
    let describe = |(path, value): (String, &Value)| match value {
        Value::String(_) if ENUMS.contains(&path.rsplit('.').next()?) => {
            Some(format!("{path} = {value}"))
        }
        Value::String(_) => Some(format!("{path}: string")),
        Value::Number(number) if number.is_f64() => Some(format!("{path}: float")),
        Value::Number(_) => Some(format!("{path}: integer")),
        Value::Bool(_) => Some(format!("{path}: boolean")),
        _ => Some(format!("{path} = {value}")),
    };
    let documents: Result<Vec<Value>, _> =
        serde_json::Deserializer::from_str(json).into_iter().collect();
    let documents = documents.unwrap_or_else(|error| panic!("{name}: {error}\n{json}"));
    documents.iter().flat_map(|it| leaves(name, it, false)).filter_map(describe).collect()
}

/// The lines of a record that no longer hold.
pub fn lost(record: &str, facts: &Facts) -> Vec<String> {
    let recorded = super::read(record);
    assert!(!recorded.is_empty(), "{record} is empty");
    let lost = recorded.lines().filter(|line| !facts.contains(*line));
    lost.map(|line| format!("{record}: {line}")).collect()
}

pub fn assert_none(lost: &[String]) {
    assert!(lost.is_empty(), "no longer as released:\n{}", lost.join("\n"));
}

/// Waits until `check` finds nothing lost. Unlike `eventually`, it names what is still missing.
pub async fn eventually_none(mut check: impl AsyncFnMut() -> Vec<String>) {
    let deadline = Instant::now() + Duration::from_secs(90);
    loop {
        let lost = check().await;
        if lost.is_empty() || Instant::now() > deadline {
            return assert_none(&lost);
        }
        tokio::time::sleep(Duration::from_millis(200)).await;
    }
}
