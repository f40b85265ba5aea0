//! `ARMADA_APPLICATION_CLUSTERID` overrides `application.clusterId`, and so on.

use std::collections::BTreeMap;
use std::ffi::OsString;

use ::config::{Value, ValueKind};
use serde_json::json;

use super::layer::{Table, normalize};
use super::problem::{Errors, Location, closest_match};
use super::schema::{KEYS, SCHEMA, Shape};

const PREFIX: &str = "ARMADA_";

/// A layer for each variable that names a key. `files` says which entries the maps have.
pub fn layers(
    variables: impl IntoIterator<Item = (OsString, OsString)>,
    files: &Value,
    found: &mut Errors,
) -> Vec<Value> {
    let targets = targets(files);
    let variables: BTreeMap<String, OsString> = variables
        .into_iter()
        .filter_map(|(name, value)| Some((name.into_string().ok()?, value)))
        .filter(|(name, value)| name.starts_with(PREFIX) && !value.is_empty())
        .collect();
    let mut layers = Vec::new();
    for (name, value) in variables {
        let source = format!("${name}");
        let Some(keys) = targets.get(&name) else {
            // Most unknown names are harmless: Kubernetes adds variables for each Service named armada-*.
            let known = targets.keys().filter_map(|known| known.strip_prefix(PREFIX));
            if let Some(meant) = closest_match(&name[PREFIX.len()..], known) {
                let message =
                    format!("names no key, and is ignored; did you mean {PREFIX}{meant}?");
                found.warn(&Location::top(source), message);
            }
            continue;
        };
        let Ok(text) = value.into_string() else {
            found.error(&Location { source, key: keys.join(".") }, "is not UTF-8 text");
            continue;
        };
        let file = keys.iter().rev().fold(json!(text), |inner, key| json!({key: inner}));
        layers.push(normalize(&file, &SCHEMA, &Location::top(source), found));
    }
    layers
}

/// For each variable's name, the path of its key.
fn targets(files: &Value) -> BTreeMap<String, Vec<String>> {
    let mut targets = BTreeMap::new();
    for (path, field) in KEYS.iter().filter(|(path, _)| !path.contains("[]")) {
        let keys: Vec<String> = path.split('.').map(str::to_owned).collect();
        let leaves = match field.shape {
            Shape::Section(_) | Shape::Anything => Vec::new(),
            Shape::Map(_) => {
                let map = keys.iter().try_fold(files, |value, key| table(value)?.get(key));
                let entries = map.and_then(table).into_iter().flat_map(Table::keys);
                entries.map(|entry| keys.iter().chain([entry]).cloned().collect()).collect()
            }
            _ => vec![keys],
        };
        for keys in leaves {
            targets.insert(format!("{PREFIX}{}", keys.join("_").to_uppercase()), keys);
        }
    }
    targets
}

fn table(value: &Value) -> Option<&Table> {
    match &value.kind {
        ValueKind::Table(table) => Some(table),
        _ => None,
    }
}
