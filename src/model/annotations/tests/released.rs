//! The annotations that 0.1 wrote. See tests/released/README.md.

use serde_json::{Value, json};

use super::Annotations;

#[test]
fn every_field_that_0_1_stored_is_read() {
    let files = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/released/0.1/pods"));
    for file in files.unwrap().map(|file| file.unwrap().path()) {
        let record: Value =
            serde_saphyr::from_str(&std::fs::read_to_string(&file).unwrap()).unwrap();
        let text = |key: &str| record["pod"]["metadata"]["annotations"][key].as_str();
        let parsed = |key| serde_json::from_str::<Value>(text(key).unwrap_or("null")).unwrap();
        let annotations =
            Annotations::read(text, record["pod"]["metadata"]["uid"].as_str().unwrap(), false);

        assert!(!annotations.unreadable, "{file:?}");
        assert_eq!(json!(annotations.decision), parsed("slipway/verdict"), "{file:?}");
        assert_eq!(json!(annotations.lineage), parsed("slipway/lineage"), "{file:?}");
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
