//! The `debugEvents` payload: a pod and its node as JSON, in the shape that Armada's web UI stores.

#[cfg(test)]
mod tests;

use std::borrow::Cow;
use std::collections::BTreeMap;

use serde::Serialize;
use serde_json::{Value, json};

use crate::config::DebugEvents;
use crate::model::{Container, ContainerKind, ContainerState, Event, Node, Pod, Text, Time, keys};

const SCHEMA_VERSION: u32 = 1;
// The payload ends up in a message queue and a database, so texts and lists have Armada's bounds.
const MAX_TEXT_BYTES: usize = 256;
const MAX_LIST_ENTRIES: usize = 10;

/// Why the payload was captured.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Trigger {
    PodFailed,
    StuckTerminating,
    ActiveDeadlineExceeded,
    ExternallyDeleted,
    CancelledNotStarted,
    Preempted,
}

pub struct Scene<'a> {
    pub pod: &'a Pod,
    pub pod_events: &'a [Event],
    /// `None` if the pod has no node, or the node is gone.
    pub node: Option<&'a Node>,
    pub node_events: &'a [Event],
}

/// The payload, or nothing if debug events are off.
pub fn render(config: &DebugEvents, trigger: Trigger, scene: &Scene<'_>) -> String {
    if !config.enabled {
        return String::new();
    }
    let mut payload = json!({
        "schemaVersion": SCHEMA_VERSION,
        "trigger": trigger,
        "pod": describe_pod(scene.pod, describe_events(scene.pod_events, config.pod.max_events)),
        "node": scene.pod.node.as_ref().map(|name| describe_node(name, config, scene)),
    });
    omit_empty(&mut payload);
    payload.to_string()
}

fn describe_pod(pod: &Pod, events: Vec<Value>) -> Value {
    let containers = |app: bool| -> Vec<Value> {
        let listed = pod
            .containers
            .iter()
            .filter(|c| c.status.is_some() && (c.kind == ContainerKind::App) == app);
        listed.take(MAX_LIST_ENTRIES).map(describe_container).collect()
    };
    let finalizers = pod
        .foreign_finalizers
        .iter()
        .map(Text::as_str)
        .chain(pod.annotations.has_finalizer.then_some(keys::FINALIZER));
    json!({
        "phase": pod.phase,
        "reason": bounded(&pod.reason),
        // Executors launch no other kind of pod, and the field is immutable.
        "restartPolicy": "Never",
        "deletionTimestamp": pod.deletion.map(whole_seconds),
        "forceTerminated": pod.deletion.map(|_| pod.deletion_grace == Some(0)),
        "finalizers": pod.deletion.map(|_| finalizers.take(MAX_LIST_ENTRIES).collect::<Vec<_>>()),
        "initContainers": containers(false),
        "containers": containers(true),
        "events": events,
    })
}

fn describe_container(container: &Container) -> Value {
    let (state, reason) = match container.state() {
        ContainerState::Unset => ("unknown", ""),
        ContainerState::Waiting { reason, .. } => ("waiting", reason.as_str()),
        ContainerState::Running { .. } => ("running", ""),
        ContainerState::Terminated(termination) => ("terminated", termination.reason.as_str()),
    };
    let termination = container.termination();
    json!({
        "name": bounded(&container.name),
        "restartPolicy": (container.kind == ContainerKind::Sidecar).then_some("Always"),
        "state": state,
        "exitCode": termination.map(|ended| ended.exit_code),
        "reason": bounded(reason),
        "runSeconds": termination.and_then(|ended| Some(ended.finished?.since(ended.started?).as_secs())),
    })
}

fn describe_node(name: &str, config: &DebugEvents, scene: &Scene<'_>) -> Value {
    let events = describe_events(scene.node_events, config.node.max_events);
    let Some(node) = scene.node else {
        return json!({"name": name, "exists": false, "events": events});
    };
    let ready = node.conditions.iter().rfind(|condition| condition.kind == "Ready");
    let conditions = node.conditions.iter().map(|condition| {
        json!({
            "type": condition.kind,
            "status": condition.status,
            "reason": bounded(&condition.reason),
            "message": bounded(condition.message.trim()),
        })
    });
    json!({
        "name": name,
        "exists": true,
        "unschedulable": node.cordoned,
        "ready": ready.map(|condition| &condition.status),
        "readyReason": ready.map(|condition| bounded(&condition.reason)),
        "labels": chosen(&node.labels, &config.node.labels),
        "annotations": chosen(&node.annotations, &config.node.annotations),
        "conditions": conditions.collect::<Vec<_>>(),
        "events": events,
    })
}

/// The latest `limit` events, oldest first.
fn describe_events(events: &[Event], limit: usize) -> Vec<Value> {
    let mut events: Vec<&Event> = events.iter().collect();
    events.sort_by_key(|event| event.last_seen);
    let describe = |event: &&Event| {
        json!({
            "type": if event.warning { "Warning" } else { "Normal" },
            "reason": bounded(&event.reason),
            "from": bounded(&event.source),
            "message": bounded(event.message.trim()),
            "timestamp": (event.last_seen != Time::EPOCH).then(|| whole_seconds(event.last_seen)),
        })
    };
    events.iter().skip(events.len().saturating_sub(limit)).map(describe).collect()
}

fn chosen<'a>(
    entries: &'a BTreeMap<Text, Text>,
    names: &'a [String],
) -> BTreeMap<&'a str, Cow<'a, str>> {
    names
        .iter()
        .filter_map(|name| Some((name.as_str(), bounded(entries.get(name.as_str())?))))
        .collect()
}

fn bounded(text: &str) -> Cow<'_, str> {
    if text.len() <= MAX_TEXT_BYTES {
        return text.into();
    }
    format!("{}...[truncated]", &text[..text.floor_char_boundary(MAX_TEXT_BYTES)]).into()
}

fn whole_seconds(time: Time) -> Time {
    Time::from_micros(time.micros() - time.micros() % 1_000_000)
}

/// Leaves out fields that say nothing, as Go's `omitempty` does. An empty label is data, and stays.
fn omit_empty(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(omit_empty),
        Value::Object(fields) => fields.retain(|name, field| {
            if name != "labels" && name != "annotations" {
                omit_empty(field);
            }
            match field {
                Value::Null => false,
                Value::String(text) => !text.is_empty(),
                Value::Array(items) => !items.is_empty(),
                Value::Object(fields) => !fields.is_empty(),
                Value::Bool(_) | Value::Number(_) => true,
            }
        }),
        _ => {}
    }
}
