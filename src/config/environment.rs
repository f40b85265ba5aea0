//! `ARMADA_APPLICATION_CLUSTERID` overrides `application.clusterId`, and so on.

use std::collections::BTreeMap;
use std::ffi::OsString;

use ::config::{Value, ValueKind};

use super::layer::Table;
use super::problem::{Errors, Location, closest_match};
use super::schema::Shape;

const PREFIX: &str = "ARMADA_";

struct Target {
    keys: Vec<String>,
    no_effect: Option<&'static str>,
}

/// A layer for each variable that names a key. `files` says which entries the maps have.
pub fn layers(
    variables: impl IntoIterator<Item = (OsString, OsString)>,
    schema: &Shape,
    files: &Value,
    found: &mut Errors,
) -> Vec<Value> {
    let targets = targets(schema, files);
    let variables: BTreeMap<String, OsString> = variables
        .into_iter()
        .filter_map(|(name, value)| Some((name.into_string().ok()?, value)))
        .filter(|(name, value)| name.starts_with(PREFIX) && !value.is_empty())
        .collect();
    let mut layers = Vec::new();
    for (name, value) in variables {
        let source = format!("${name}");
        let Some(target) = targets.get(&name) else {
            // Most unknown names are harmless: Kubernetes adds variables for each Service named armada-*.
            let known = targets.keys().filter_map(|known| known.strip_prefix(PREFIX));
            if let Some(meant) = closest_match(&name[PREFIX.len()..], known) {
                let message =
                    format!("names no key, and is ignored; did you mean {PREFIX}{meant}?");
                found.warn(&Location::top(source), message);
            }
            continue;
        };
        let at = Location { source, key: target.keys.join(".") };
        if let Some(why) = target.no_effect {
            found.warn(&at, format!("has no effect: {why}"));
        }
        match value.into_string() {
            Ok(text) => layers.push(layer(&target.keys, text, &at.source)),
            Err(_) => found.error(&at, "is not UTF-8 text"),
        }
    }
    layers
}

fn targets(schema: &Shape, files: &Value) -> BTreeMap<String, Target> {
    let mut targets = BTreeMap::new();
    for (path, field) in schema.keys("").into_iter().filter(|(path, _)| !path.contains("[]")) {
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
            let name = format!("{PREFIX}{}", keys.join("_").to_uppercase());
            targets.insert(name, Target { keys, no_effect: field.no_effect });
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

fn layer(keys: &[String], text: String, source: &String) -> Value {
    let nest = |inner, key: &String| Value::new(Some(source), Table::from([(key.clone(), inner)]));
    keys.iter().rev().fold(Value::new(Some(source), text), nest)
}
