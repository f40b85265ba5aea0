//! The annotations and state ConfigMaps that earlier releases wrote. See tests/released/README.md.

use serde_json::{Value, json};

use super::Annotations;
use crate::model::state::State;

/// The records in one directory of `tests/released`, each with its file's name.
fn records(directory: &str) -> Vec<(String, Value)> {
    let files =
        std::fs::read_dir(format!("{}/tests/released/{directory}", env!("CARGO_MANIFEST_DIR")));
    let read = |file: std::path::PathBuf| {
        let record = serde_saphyr::from_str(&std::fs::read_to_string(&file).unwrap()).unwrap();
        (file.display().to_string(), record)
    };
    files.unwrap().map(|file| read(file.unwrap().path())).collect()
}

/// Whether all that was stored is in what was read, which may have further fields.
fn is_kept(stored: &Value, read: &Value) -> bool {
    match (stored, read) {
        (Value::Object(stored), _) => stored.iter().all(|(key, it)| is_kept(it, &read[key])),
        (Value::Array(stored), Value::Array(read)) => {
            stored.len() == read.len()
                && stored.iter().zip(read).all(|(it, read)| is_kept(it, read))
        }
        _ => stored == read,
    }
}

#[test]
fn every_field_of_a_released_state_config_map_is_read() {
    for (file, record) in records("aef75c8/state") {
        let text = record["configMap"]["data"]["state.json"].as_str().unwrap();
        let mut stored: Value = serde_json::from_str(text).unwrap();
        assert_eq!(stored.as_object_mut().unwrap().remove("format"), Some(json!(1)), "{file}");
        let read = json!(State::decode(text).unwrap());
        assert!(is_kept(&stored, &read), "{file} is read as {read}");
    }
}

#[test]
fn every_field_that_a_release_stored_on_a_pod_is_read() {
    let all = ["174646b/pods", "aef75c8/pods"].map(records).concat();
    for (file, record) in all.iter().filter(|(_, record)| record["pod"].is_object()) {
        let text = |key: &str| record["pod"]["metadata"]["annotations"][key].as_str();
        let parsed = |key| serde_json::from_str::<Value>(text(key).unwrap_or("null")).unwrap();
        let annotations =
            Annotations::read(text, record["pod"]["metadata"]["uid"].as_str().unwrap(), false);

        assert!(!annotations.unreadable, "{file:?}");
        assert!(is_kept(&parsed("slipway/verdict"), &json!(annotations.decision)), "{file:?}");
        assert!(is_kept(&parsed("slipway/lineage"), &json!(annotations.lineage)), "{file:?}");
        assert_eq!(json!(annotations.ran), text("slipway/ran").unwrap_or("Nothing"), "{file:?}");
        let ended = text("Succeeded").or(text("Failed")).map(|time| time.parse().unwrap());
        assert_eq!(annotations.end_reported_at, ended, "{file:?}");
        for (key, is_read) in [
            ("Running", annotations.running_reported),
            ("Succeeded", annotations.succeeded_reported),
            ("Failed", annotations.failed_reported),
            ("ingress_reported", annotations.ingress_reported),
            ("deletion_requested", annotations.deletion_requested),
            ("slipway/final-success", annotations.final_success),
        ] {
            assert_eq!(is_read, text(key).is_some(), "{key} in {file:?}");
        }
    }
}
