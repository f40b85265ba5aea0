//! The executor's own pod, and the older pods of its Deployment.

use std::time::Duration;

use k8s_openapi::api::core::v1::{Container, Pod};
use kube::ResourceExt;

use crate::model::{Time, keys};

pub const TEMPLATE_HASH: &str = "pod-template-hash";
/// How long after its grace period a pod that nobody confirms as stopped is given up on.
pub const DEAD_NODE_WAIT: Duration = Duration::from_secs(30);
/// For a process that starts later than its container, and a probe that comes early.
const PROBE_MARGIN: Duration = Duration::from_secs(5);

/// Read from the name of its ReplicaSet, which the stock role may not get.
fn deployment(pod: &Pod) -> Option<&str> {
    let owner = pod.owner_references().iter().find(|it| it.kind == "ReplicaSet")?;
    owner.name.strip_suffix(pod.labels().get(TEMPLATE_HASH)?)?.strip_suffix('-')
}

/// Whether `own` must wait for `other`. Among the users of one Lease, the Lease decides.
pub fn is_predecessor(other: &Pod, own: &Pod, lease: Option<&str>, now: Time) -> bool {
    let age = |pod: &Pod| (pod.creation_timestamp(), pod.name_any());
    let phase = other.status.as_ref().and_then(|it| it.phase.as_deref());
    let grace_ends = other.metadata.deletion_timestamp.as_ref();
    let is_overdue = grace_ends
        .is_some_and(|end| Time::from_micros(end.0.as_microsecond()) + DEAD_NODE_WAIT <= now);
    let shares_lease =
        lease.is_some() && other.annotations().get(keys::LEASE).map(String::as_str) == lease;
    deployment(own).is_some_and(|name| deployment(other) == Some(name))
        && age(other) < age(own)
        && !matches!(phase, Some("Succeeded" | "Failed"))
        && !is_overdue
        && !shares_lease
}

/// How long `/health` may fail from the start, if a liveness probe will then end the process.
pub fn liveness_patience(pod: &Pod) -> Option<Duration> {
    let patience = |container: &Container| {
        let probe =
            container.liveness_probe.as_ref().filter(|_| container.startup_probe.is_none())?;
        probe.http_get.as_ref().filter(|it| it.path.as_deref() == Some("/health"))?;
        let number = |it: Option<i32>, default| u64::try_from(it.unwrap_or(default)).unwrap_or(0);
        let spared = number(probe.failure_threshold, 3).saturating_sub(1);
        let seconds =
            number(probe.initial_delay_seconds, 0) + spared * number(probe.period_seconds, 10);
        Some(Duration::from_secs(seconds).saturating_sub(PROBE_MARGIN))
    };
    pod.spec.iter().flat_map(|spec| &spec.containers).filter_map(patience).min()
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    fn pod(replica_set: &str, second: u32, edit: impl FnOnce(&mut Value)) -> Pod {
        let owner =
            json!({"apiVersion": "apps/v1", "kind": "ReplicaSet", "name": replica_set, "uid": ""});
        let mut pod = json!({"metadata": {
            "name": format!("{replica_set}-x"),
            "creationTimestamp": format!("2025-01-01T00:00:{second:02}Z"),
            "labels": {TEMPLATE_HASH: replica_set.rsplit('-').next()},
            "ownerReferences": [owner],
        }});
        edit(&mut pod);
        serde_json::from_value(pod).unwrap()
    }

    #[test]
    fn only_older_pods_of_the_same_deployment_that_may_still_act_are_waited_for() {
        let (own, now) = (pod("executor-b2", 10, |_| ()), "2025-01-01T00:10:00Z".parse().unwrap());
        let older = |edit: &dyn Fn(&mut Value)| pod("executor-a1", 5, edit);
        let deleted = |at: &str| older(&|it| it["metadata"]["deletionTimestamp"] = at.into());
        let electing =
            older(&|it| it["metadata"]["annotations"] = json!({keys::LEASE: "ns/lease"}));
        for (other, lease, expected) in [
            (older(&|_| ()), None, true),
            (older(&|_| ()), Some("ns/lease"), true),
            (pod("executor-a1", 10, |_| ()), None, true),
            (deleted("2025-01-01T00:09:31Z"), None, true),
            (electing.clone(), None, true),
            (electing.clone(), Some("ns/other"), true),
            (electing, Some("ns/lease"), false),
            (deleted("2025-01-01T00:09:30Z"), None, false),
            (older(&|it| it["status"]["phase"] = "Failed".into()), None, false),
            (pod("executor-a1", 11, |_| ()), None, false),
            (pod("executor-gpu-a1", 5, |_| ()), None, false),
            (own.clone(), None, false),
        ] {
            assert_eq!(is_predecessor(&other, &own, lease, now), expected, "{other:?} {lease:?}");
        }
    }

    #[test]
    fn a_liveness_probe_limits_the_start_only_without_a_startup_probe() {
        let probe = json!({"httpGet": {"path": "/health", "port": 1}, "initialDelaySeconds": 10});
        let patience = |startup: Value| {
            let container = json!({"name": "c", "livenessProbe": probe, "startupProbe": startup});
            liveness_patience(&pod("e-a", 0, |it| it["spec"] = json!({"containers": [container]})))
        };
        assert_eq!(patience(Value::Null), Some(Duration::from_secs(25)));
        assert_eq!(patience(probe.clone()), None);
    }
}
