use super::*;
use crate::config::Config;

fn enabled() -> DebugEvents {
    DebugEvents { enabled: true, ..Config::default().application.debug_events }
}

fn view<T: serde::de::DeserializeOwned>(object: Value) -> T {
    serde_json::from_str(&object.to_string()).unwrap()
}

fn payload(config: &DebugEvents, scene: &Scene<'_>) -> Value {
    serde_json::from_str(&render(config, Trigger::StuckTerminating, scene)).unwrap()
}

fn alone(pod: &Pod) -> Scene<'_> {
    Scene { pod, pod_events: &[], node: None, node_events: &[] }
}

#[test]
fn nothing_is_rendered_by_default() {
    assert_eq!(
        render(
            &Config::default().application.debug_events,
            Trigger::PodFailed,
            &alone(&Pod::default())
        ),
        ""
    );
}

#[test]
fn a_terminating_pod_is_described_with_its_containers() {
    let pod = view(json!({
        "metadata": {"deletionTimestamp": "2025-01-01T01:00:00Z", "deletionGracePeriodSeconds": 0, "finalizers": ["a/b"]},
        "spec": {"initContainers": [{"name": "proxy", "restartPolicy": "Always"}], "containers": [{"name": "unlisted"}]},
        "status": {
            "phase": "Running",
            "initContainerStatuses": [{"name": "proxy", "state": {"running": {}}}],
            "containerStatuses": [
                {"name": "done", "state": {"terminated": {
                    "reason": "Completed", "startedAt": "2025-01-01T00:00:00Z", "finishedAt": "2025-01-01T00:01:30Z"}}},
                {"name": "late", "state": {"waiting": {"reason": "ErrImagePull"}}},
            ],
        },
    }));
    let expected = json!({"schemaVersion": 1, "trigger": "stuckTerminating", "pod": {
        "phase": "Running", "restartPolicy": "Never",
        "deletionTimestamp": "2025-01-01T01:00:00Z", "forceTerminated": true, "finalizers": ["a/b"],
        "initContainers": [{"name": "proxy", "restartPolicy": "Always", "state": "running"}],
        "containers": [
            {"name": "done", "state": "terminated", "exitCode": 0, "reason": "Completed", "runSeconds": 90},
            {"name": "late", "state": "waiting", "reason": "ErrImagePull"},
        ],
    }});
    assert_eq!(payload(&enabled(), &alone(&pod)), expected);
}

#[test]
fn a_node_shows_its_conditions_and_only_the_configured_labels() {
    let pod = Pod { node: Some("n1".into()), ..Pod::default() };
    let node = view(json!({
        "metadata": {"labels": {"armadaproject.io/pool": "", "other": "x"}, "annotations": {"private": "x"}},
        "status": {"conditions": [{"type": "Ready", "status": "Unknown", "reason": "Silent", "message": " gone \n"}]},
    }));
    let expected = json!({
        "name": "n1", "exists": true, "unschedulable": false, "ready": "Unknown", "readyReason": "Silent",
        "labels": {"armadaproject.io/pool": ""},
        "conditions": [{"type": "Ready", "status": "Unknown", "reason": "Silent", "message": "gone"}],
    });
    assert_eq!(payload(&enabled(), &Scene { node: Some(&node), ..alone(&pod) })["node"], expected);
    assert_eq!(payload(&enabled(), &alone(&pod))["node"], json!({"name": "n1", "exists": false}));
}

#[test]
fn only_the_latest_events_are_kept_and_their_texts_are_cut_between_characters() {
    let event = |second: u32, message: &str| -> Event {
        let time = format!("2025-01-01T00:00:0{second}.500000Z");
        view(
            json!({"type": "Warning", "reportingComponent": "kubelet", "eventTime": time, "message": message}),
        )
    };
    let events = [event(3, &"€".repeat(100)), event(1, "dropped"), event(2, "kept")];
    let mut config = enabled();
    config.pod.max_events = 2;
    let cut = format!("{}...[truncated]", "€".repeat(85));
    let expected = json!([
        {"type": "Warning", "from": "kubelet", "message": "kept", "timestamp": "2025-01-01T00:00:02Z"},
        {"type": "Warning", "from": "kubelet", "message": cut, "timestamp": "2025-01-01T00:00:03Z"},
    ]);
    assert_eq!(
        payload(&config, &Scene { pod_events: &events, ..alone(&Pod::default()) })["pod"]["events"],
        expected
    );
}
