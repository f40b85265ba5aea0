//! Finds misspelt keys in a pod that was written by hand. Other unknown keys pass, since every
//! release of Kubernetes adds some.

use anyhow::bail;
use serde_json::Value;

use crate::config::closest_match;

/// The keys that rules read under a key.
fn keys_under(parent: &str) -> &'static str {
    match parent {
        "pod" => "metadata spec status",
        "metadata" => "name labels annotations creationTimestamp deletionTimestamp",
        "spec" => "nodeName containers initContainers volumes",
        "containers" | "initContainers" => "name restartPolicy env",
        "volumes" => "hostPath",
        "status" => {
            "phase reason message startTime conditions containerStatuses initContainerStatuses"
        }
        "conditions" => "type status reason lastTransitionTime",
        "containerStatuses" | "initContainerStatuses" => {
            "name state lastState restartCount containerID"
        }
        "state" | "lastState" => "waiting running terminated",
        "waiting" | "running" | "terminated" => "reason message exitCode startedAt finishedAt",
        "events" => "type reason message count firstTimestamp lastTimestamp involvedObject",
        "involvedObject" => "fieldPath",
        _ => "",
    }
}

/// `parent` is the key that holds the value.
pub fn check(value: &Value, parent: &str) -> anyhow::Result<()> {
    match value {
        Value::Array(items) => items.iter().try_for_each(|item| check(item, parent)),
        Value::Object(fields) => fields.iter().try_for_each(|(key, value)| {
            match closest_match(key, keys_under(parent).split_whitespace()) {
                Some(known) if known == key => check(value, key),
                Some(meant) => bail!("`{parent}` has no key {key:?}; did you mean `{meant}`?"),
                None if (parent, key.as_str()) == ("pod", "events") => {
                    bail!("`events` belongs beside `pod`, not under it")
                }
                None => Ok(()),
            }
        }),
        _ => Ok(()),
    }
}
