//! An event for the scheduler, in the form that the records have.

use serde_json::{Value, json};
use slipway::harness::proto::{ObjectMeta, error::Reason};
use slipway::harness::{EventKind, Received};

/// `None` for the events that say nothing of a run's progress.
pub fn describe(received: &Received) -> Option<Value> {
    let kind = match received.kind {
        EventKind::Assigned => "assigned",
        EventKind::Running => "running",
        EventKind::IngressInfo => "addresses",
        EventKind::Succeeded => "succeeded",
        EventKind::Failed => "failed",
        EventKind::Preempted => "preempted",
        EventKind::Returned { attempted: true } => "returned",
        EventKind::Returned { attempted: false } => "returned for free",
        EventKind::Requeued { sequence } => {
            return Some(json!({"kind": "requeued", "sequence": sequence}));
        }
        _ => return None,
    };
    let time = received.event.created.map(|time| time.to_string());
    let mut event = json!({"kind": kind, "time": time});
    let Some(error) = received.error() else { return Some(event) };
    let name = |meta: &Option<ObjectMeta>| {
        meta.as_ref().map(|it| format!("{}/{} {}", it.namespace, it.name, it.kubernetes_id))
    };
    event["category"] = json!([error.failure_category, error.failure_subcategory]);
    event["error"] = match &error.reason {
        Some(Reason::PodLeaseReturned(it)) => {
            json!({"pod": name(&it.object_meta), "message": it.message, "debug": it.debug_message})
        }
        Some(Reason::PodError(it)) => {
            let containers = it.container_errors.iter().map(|it| {
                json!({
                    "name": it.object_meta.as_ref().map(|meta| &meta.name), "exitCode": it.exit_code,
                    "reason": it.reason, "message": it.message, "cause": it.kubernetes_reason,
                })
            });
            json!({
                "pod": name(&it.object_meta), "message": it.message, "debug": it.debug_message,
                "node": it.node_name, "cause": it.kubernetes_reason,
                "containers": containers.collect::<Value>(),
            })
        }
        _ => Value::Null,
    };
    Some(event)
}
