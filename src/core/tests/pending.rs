use serde_json::json;

use super::rig::Rig;
use super::statuses::*;
use crate::kubernetes::codec::call::Call;
use crate::model::ApiError;
use crate::model::keys;

/// A pod that has been stuck for so long that it is being deleted.
fn stuck(status: fn(crate::model::Time) -> serde_json::Value) -> Rig {
    let mut rig = Rig::new(1, "");
    rig.launch("a", "n1", &[]);
    rig.status("a", status);
    while rig.pod("a").deletion.is_none() {
        assert!(rig.requests.len() < 1000, "it was never deleted");
        rig.pass(1);
    }
    assert_eq!(rig.reported("a"), "assigned");
    rig
}

#[test]
fn a_stuck_pod_is_handed_back_on_the_kubelets_last_word_and_held_until_the_cancellation() {
    let mut rig = stuck(unreachable_registry);
    rig.restart();
    rig.status("a", never_started);
    assert!(rig.reported("a").ends_with("assigned returned"));
    assert!(rig.pod("a").annotations.has_finalizer);
    rig.pass(5);
    assert!(rig.pods.is_empty());
}

#[test]
fn a_lone_job_whose_pod_is_being_deleted_outlasts_a_restart_of_its_node() {
    let mut rig = stuck(unreachable_registry);
    rig.pass(20 * 60);
    rig.status("a", never_started);
    assert_eq!(rig.reported("a"), "assigned returned");
}

#[test]
fn a_pod_that_starts_while_it_is_deleted_fails() {
    let mut rig = stuck(unreachable_registry);
    rig.status("a", exited(143));
    assert_eq!(rig.reported("a"), "assigned running failed");
    rig.assert_says("a", "Pod unexpectedly started up");
}

#[test]
fn without_the_last_word_only_a_pod_on_a_silent_node_is_handed_back() {
    for (mut rig, wait, reported) in [
        (stuck(silent), 38, "assigned returned"),
        (stuck(unreachable_registry), 3608, "assigned failed"),
    ] {
        rig.pass(wait);
        assert_eq!(rig.reported("a"), "assigned");
        rig.pass(10);
        assert_eq!((rig.reported("a").as_str(), rig.pods.len()), (reported, 0));
    }
}

#[test]
fn a_pod_that_never_got_a_node_is_handed_back_for_free() {
    let mut rig = Rig::new(1, "");
    rig.launch("a", "n1", &[]);
    rig.pass(310);
    assert_eq!((rig.reported("a").as_str(), rig.pods.len()), ("assigned returned-free", 0));
}

#[test]
fn a_pod_that_starts_before_its_deletion_goes_on_running() {
    let mut rig = Rig::new(1, "slipway: {holdPods: false}");
    rig.api_fault = Box::new(|call| matches!(call, Call::Delete { .. }).then(ApiError::default));
    rig.launch("a", "n1", &[]);
    rig.status("a", silent);
    rig.pass(310);
    assert!(rig.pod("a").annotations.decision.is_some());
    rig.status("a", running);
    rig.api_fault = Box::new(|_| None);
    rig.pass(60);
    let pod = rig.pod("a");
    assert!(
        pod.annotations.decision.is_none()
            && !pod.annotations.has_finalizer
            && !pod.annotations.deletion_requested
            && pod.deletion.is_none()
    );
    assert_eq!(rig.reported("a"), "assigned running");
}

#[test]
fn a_hopeless_pod_fails_at_once_and_is_deleted() {
    let mut rig = Rig::new(1, "");
    rig.launch("a", "n1", &[]);
    rig.status("a", waiting("InvalidImageName", "invalid reference format"));
    rig.pass(1);
    assert_eq!(rig.reported("a"), "assigned failed");
    assert!(rig.pod("a").deletion.is_some());
}

#[test]
fn a_pod_that_armadas_executor_was_deleting_to_retry_is_handed_back() {
    let mut rig = Rig::new(2, "");
    rig.launch("a", "n1", &[]);
    rig.status("a", unreachable_registry);
    rig.edit("a", |pod| pod["metadata"]["annotations"][keys::DELETION_REQUESTED] = json!("then"));
    rig.delete("a", false);
    rig.status("a", never_started);
    rig.pass(3);
    assert_eq!(rig.reported("a"), "assigned returned");
}

fn launched(settings: &str, annotations: &[(&str, &str)]) -> Rig {
    let mut rig = Rig::new(1, settings);
    rig.launch("a", "n1", annotations);
    rig
}

#[test]
fn a_running_pod_whose_main_container_cannot_start_is_stopped_and_fails() {
    let mut rig = launched("", &[]);
    rig.status("a", beside_a_helper(failed_to_start));
    rig.pass(31);
    assert_eq!(rig.reported("a"), "assigned running failed");
    rig.assert_says("a", "container-not-started. Blame: Job.");
    assert_eq!(rig.pod("a").active_deadline_seconds, Some(1));
}

#[test]
fn a_container_that_its_own_policy_restarts_in_vain_fails_the_job() {
    let mut rig = launched("", &[]);
    for restarts in 0..6 {
        assert!(!rig.reported("a").contains("failed"), "after {restarts} restarts");
        rig.status("a", backing_off(restarts, failed_to_start));
        rig.pass(55);
    }
    assert_eq!(rig.reported("a"), "assigned running failed");
    assert_eq!(rig.pod("a").active_deadline_seconds, Some(1));
}

#[test]
fn a_running_pod_is_left_alone_if_its_containers_did_start() {
    let (mut exited_early, mut crashing, mut recovered) =
        (launched("", &[]), launched("", &[]), launched("", &[]));
    exited_early.status("a", beside_a_helper(exited(1)));
    crashing.status("a", backing_off(9, exited(1)));
    recovered.status("a", backing_off(1, failed_to_start));
    recovered.pass(60);
    recovered.status("a", running);
    for mut rig in [exited_early, crashing, recovered] {
        rig.pass(2 * 3600);
        assert_eq!(rig.reported("a"), "assigned running");
        assert!(rig.pod("a").annotations.decision.is_none());
    }
}

#[test]
fn an_operators_rule_retries_a_running_pod_only_once_it_has_stopped() {
    let rule =
        "{name: r, phase: Pending, ranAtMost: App, container: {reason: Start}, action: Retry}";
    let mut rig = launched(&format!("slipway: {{rules: [{rule}]}}"), &[]);
    rig.status("a", beside_a_helper(failed_to_start));
    rig.pass(31);
    assert!(rig.pod("a").deletion.is_some());
    assert_eq!(rig.reported("a"), "assigned running");
    rig.status("a", failed_to_start);
    assert_eq!(rig.reported("a"), "assigned running returned");
}

#[test]
fn no_run_ends_with_the_verdict_retry() {
    let gang = [(keys::GANG_ID, "g"), (keys::GANG_CARDINALITY, "2")];
    let refused_under = |annotations: &[(&str, &str)], cordoned_before: bool| {
        let mut rig = launched("", annotations);
        rig.cordon("n1", cordoned_before);
        rig.status("a", refused);
        rig.cordon("n1", true);
        rig.pass(5);
        rig
    };
    let mut started_late = stuck(unreachable_registry);
    started_late.status("a", exited(143));
    let mut unconfirmed = stuck(unreachable_registry);
    unconfirmed.pass(3700);
    let failed = "\nVerdict: Fail, despite the retry asked for by the built-in rule";
    for (rig, line) in [
        (started_late, failed),
        (unconfirmed, failed),
        (refused_under(&gang, true), failed),
        (refused_under(&gang, false), failed),
        (
            refused_under(&[(keys::FAIL_FAST, "true")], false),
            "\nVerdict: Fail, as the job is failFast",
        ),
        (refused_under(&[], false), "\nVerdict: Hand back to the scheduler, by the built-in rule"),
    ] {
        rig.assert_says("a", line);
        assert!(!format!("{:?}", rig.error_of("a")).contains("Verdict: Retry"));
    }
}
