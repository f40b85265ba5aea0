//! A fault that passes fails no job, and a pod is given up early only where that is free.

use serde_json::json;

use super::lost_members::trio;
use super::rig::{Rig, lease};
use super::statuses::*;
use crate::core::Input;
use crate::model::{Time, keys};

const FAIL_FAST: [(&str, &str); 1] = [(keys::FAIL_FAST, "true")];

fn broken_driver(now: Time) -> serde_json::Value {
    let mut status = failed_to_start(now);
    status["containerStatuses"][0]["state"]["terminated"]["message"] =
        "error running prestart hook #0: nvidia-container-cli: initialization error: nvml error"
            .into();
    status
}

/// Each pod of the job fails for that many seconds, and the next one runs. Returns how its run ended.
fn blip(rig: &mut Rig, run: &str, seconds: u64, status: fn(Time) -> serde_json::Value) -> String {
    let job = run.split('.').next().unwrap();
    for second in 0..200 {
        if rig.pods.get(job).is_some_and(|it| it["spec"]["nodeName"].is_null()) {
            rig.status(job, if second < seconds { status } else { running });
        }
        rig.pass(1);
    }
    rig.reported(run)
}

#[test]
fn a_job_keeps_its_last_node_and_its_last_attempt_for_90_s() {
    for (seconds, end) in [(89, "assigned running"), (200, "assigned returned")] {
        let mut rig = Rig::new(2, "");
        rig.launch("a.1", "n1", &[]);
        rig.status("a", refused);
        rig.launch("a.2", "n2", &[]);
        rig.cordon("n1", true);
        assert_eq!(rig.reported("a.1"), "assigned returned");
        assert_eq!(blip(&mut rig, "a.2", seconds, refused), end);

        let mut rig = Rig::new(9, "slipway: {quarantine: {enabled: false}}");
        for n in 1..=3 {
            rig.launch(&format!("a.{n}"), &format!("n{n}"), &[]);
            rig.status("a", refused);
            assert_eq!(rig.reported(&format!("a.{n}")), "assigned returned");
            rig.pass(600);
        }
        rig.launch("a.4", "n4", &[]);
        rig.restart();
        assert!(blip(&mut rig, "a.4", seconds, refused).ends_with(end));
    }
}

#[test]
fn a_second_fault_gets_its_own_90_s_and_errors_that_take_turns_still_end_the_run() {
    let play = |seconds, is_refused: fn(u64, usize) -> bool, mended| {
        let mut rig = Rig::new(1, "");
        rig.launch("a", "n1", &[]);
        for second in 0..seconds {
            if rig.pods.get("a").is_some_and(|it| it["spec"]["nodeName"].is_null()) {
                let is_refused = is_refused(second, rig.creates("a").len());
                let fault = if is_refused { refused } else { broken_driver };
                rig.status("a", if second < mended { fault } else { running });
            }
            rig.pass(1);
        }
        rig.reported("a")
    };
    assert_eq!(play(300, |second, _| second < 60, 145), "assigned running");
    assert_eq!(play(900, |_, pods| pods % 2 == 0, 900), "assigned returned");
}

#[test]
fn a_node_counts_as_another_only_if_the_job_is_known_to_fit_it() {
    type Edit = fn(&mut serde_json::Value);
    let cases: [(Edit, Edit, &str); 5] = [
        (|_| (), |_| (), "assigned returned"),
        (|_| (), |node| node["status"]["allocatable"] = json!({"cpu": "8"}), "assigned"),
        (|_| (), |node| node["metadata"]["labels"][keys::POOL] = "other".into(), "assigned"),
        (|pod| pod["spec"]["nodeSelector"]["zone"] = "a".into(), |_| (), "assigned"),
        (
            |pod| {
                let term = json!({"matchExpressions": [{"key": "kubernetes.io/hostname", "operator": "In"}]});
                pod["spec"]["affinity"]["nodeAffinity"]["requiredDuringSchedulingIgnoredDuringExecution"] =
                    json!({"nodeSelectorTerms": [term]})
            },
            |_| (),
            "assigned",
        ),
    ];
    for (number, (pod, other, expected)) in cases.into_iter().enumerate() {
        let mut rig = Rig::new(2, "kubernetes: {trackedNodeLabels: [zone]}");
        rig.edit_node("n1", |node| node["metadata"]["labels"]["zone"] = "a".into());
        rig.edit_node("n2", other);
        rig.launch("a", "n1", &[]);
        rig.edit("a", pod);
        rig.status("a", refused);
        assert_eq!(rig.reported("a"), expected, "case {number}");
    }
}

#[test]
fn a_job_is_not_ruled_out_of_the_last_node_with_room() {
    let mut rig = Rig::new(3, "");
    rig.offer((0..8).map(|n| lease(&format!("full{n}"), "n3", &[])));
    (0..8).for_each(|n| rig.status(&format!("full{n}"), running));
    for (run, node) in [("a.1", "n1"), ("a.2", "n2")] {
        rig.pass(10);
        rig.launch(run, node, &[]);
        rig.status("a", refused);
    }
    assert_eq!(
        ["a.1", "a.2"].map(|it| rig.reported(it)),
        ["assigned returned", "assigned returned-free"]
    );
}

#[test]
fn a_fail_fast_job_ends_at_a_refusal_and_outlasts_a_start_that_fails_for_a_while() {
    let mut rig = Rig::new(3, "");
    rig.launch("a", "n1", &FAIL_FAST);
    assert_eq!(blip(&mut rig, "a", 1, refused), "assigned returned");
    rig.launch("b", "n2", &FAIL_FAST);
    assert_eq!(blip(&mut rig, "b", 89, broken_driver), "assigned running");
}

#[test]
fn a_gang_outlasts_90_s_of_refusals_whatever_is_known_of_the_node() {
    for choice in ["Continue", "Stop", "Requeue, maxRequeues: 0"] {
        let mut rig = trio(&format!("slipway: {{gangs: {{onLostMember: {choice}}}}}"), &[]);
        assert_eq!(blip(&mut rig, "a", 89, refused), "assigned running", "{choice}");
        assert!(rig.notes.iter().any(|it| matches!(it, crate::core::io::Note::Quarantined { .. })));
    }
}

/// Job `a` cannot be created on the node, while its peer starts on `n2`.
fn seconds_until_verdict(
    rig: &mut Rig,
    run: &str,
    node: &str,
    annotations: &[(&str, &str)],
) -> u64 {
    rig.offer([
        lease(run, node, annotations),
        lease(&format!("peer-{}", rig.calls.len()), "n2", &[]),
    ]);
    let peer = rig.pods.keys().rfind(|it| rig.pod(it).node.is_none()).unwrap().clone();
    rig.status("a", uncreatable);
    rig.status(&peer, running);
    (1..=3600).find(|_| (rig.pass(1), rig.pod("a").annotations.decision.is_some()).1).unwrap()
}

#[test]
fn a_stuck_pod_is_hurried_off_one_node_only_if_that_is_closed_and_for_free() {
    let mut rig = Rig::new(9, "");
    assert_eq!(seconds_until_verdict(&mut rig, "a.1", "n1", &[]), 20);
    rig.status("a", never_started);
    assert_eq!(
        (rig.reported("a.1").as_str(), rig.closed_nodes()),
        ("assigned returned-free", vec!["n1".into()])
    );
    rig.assert_says("a.1", "Evidence: lately pods with the same settings started on 1 other node");
    rig.pass(60);
    // Back on the node that it left, it has not been moved.
    assert_eq!(seconds_until_verdict(&mut rig, "a.2", "n1", &[]), 1);
    rig.status("a", never_started);
    assert_eq!(rig.reported("a.2"), "assigned returned-free");
    rig.pass(60);
    assert_eq!(seconds_until_verdict(&mut rig, "a.3", "n3", &[]), 900);

    assert_eq!(seconds_until_verdict(&mut Rig::new(9, ""), "a", "n1", &FAIL_FAST), 900);
    let mut rig = Rig::new(9, "slipway: {quarantine: {observeOnly: true}}");
    assert_eq!(seconds_until_verdict(&mut rig, "a", "n1", &[]), 900);
}

#[test]
fn a_pod_that_is_deleted_while_its_network_plugin_is_down_is_handed_back_on_the_kubelets_event() {
    let sandbox =
        "error killing pod: failed to \"KillPodSandbox\" for \"1\": failed to destroy network";
    let container =
        "error killing pod: [failed to \"KillContainer\", failed to \"KillPodSandbox\"]";
    // A kubelet that has used up its events sends the next within five minutes.
    for (delay, last_word, end) in [
        (2, sandbox, "assigned returned"),
        (290, sandbox, "assigned returned"),
        (2, container, "assigned failed"),
    ] {
        let mut rig = Rig::new(3, "slipway: {quarantine: {enabled: false}}");
        rig.launch("a", "n1", &[]);
        rig.status("a", waiting("ContainerCreating", ""));
        tell(&mut rig, "FailedCreatePodSandBox", "failed to setup network for sandbox", 0);
        rig.pass(329);
        assert!(rig.pod("a").deletion.is_none());
        rig.pass(1 + delay);
        tell(&mut rig, "FailedKillPod", last_word, 0);
        rig.pass(3700);
        assert_eq!(rig.reported("a"), end);
    }
}

/// A warning about the pod of job `a`, which was first seen that many seconds ago.
fn tell(rig: &mut Rig, reason: &str, message: &str, age: u64) {
    let event = json!({
        "metadata": {"uid": reason}, "involvedObject": {"kind": "Pod", "uid": rig.pod("a").uid},
        "type": "Warning", "reason": reason, "message": message,
        "firstTimestamp": rig.now - std::time::Duration::from_secs(age), "lastTimestamp": rig.now,
    });
    rig.input(Input::Event(serde_json::from_value(event).unwrap()));
}

#[test]
fn a_try_that_is_under_way_is_not_taken_for_one_that_failed() {
    let mut rig = Rig::new(9, "");
    rig.launch("a", "n1", &[]);
    rig.status("a", waiting("CreateContainerConfigError", "secret \"late\" not found"));
    for age in [0, 12, 24] {
        tell(&mut rig, "Failed", "Error: secret \"late\" not found", age);
        rig.pass(12);
    }
    // The Secret has come.
    rig.launch("peer", "n2", &[]);
    tell(&mut rig, "Pulled", "Successfully pulled image", 0);
    rig.status("peer", running);
    rig.pass(2);
    assert!(rig.pod("a").deletion.is_none());
}

#[test]
fn a_pod_is_not_hurried_when_its_kubelet_is_about_to_try_again() {
    let mut rig = Rig::new(9, "");
    rig.offer([lease("a", "n1", &[]), lease("peer", "n2", &[])]);
    rig.status("a", waiting("ContainerCreating", ""));
    rig.status("peer", running);
    for age in [0, 12] {
        tell(&mut rig, "FailedCreatePodSandBox", "error 17", age);
        rig.pass(12);
    }
    assert!(rig.pod("a").deletion.is_none() && !rig.core.status().quarantined.is_empty());
    tell(&mut rig, "FailedCreatePodSandBox", "error 17", 24);
    assert!(rig.pod("a").deletion.is_some());
}
