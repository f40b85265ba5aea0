use serde_json::json;

use super::rig::Rig;
use super::statuses::*;
use crate::core::io::{ApiError, Call};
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
    assert_eq!(rig.told("a"), "assigned");
    rig
}

#[test]
fn a_stuck_pod_is_handed_back_on_the_kubelets_last_word_and_held_until_the_cancellation() {
    let mut rig = stuck(unreachable_registry);
    rig.restart();
    rig.status("a", never_started);
    assert!(rig.told("a").ends_with("assigned returned"));
    assert!(rig.pod("a").marks.held);
    rig.pass(5);
    assert!(rig.pods.is_empty());
}

#[test]
fn a_pod_that_starts_while_it_is_deleted_fails() {
    let mut rig = stuck(unreachable_registry);
    rig.status("a", exited(143));
    assert_eq!(rig.told("a"), "assigned running failed");
    rig.assert_says("a", "Pod unexpectedly started up");
}

#[test]
fn without_the_last_word_only_a_pod_on_a_silent_node_is_handed_back() {
    for (mut rig, told) in
        [(stuck(silent), "assigned returned"), (stuck(unreachable_registry), "assigned failed")]
    {
        rig.pass(38);
        assert_eq!(rig.told("a"), "assigned");
        rig.pass(10);
        assert_eq!((rig.told("a").as_str(), rig.pods.len()), (told, 0));
    }
}

#[test]
fn a_pod_that_never_got_a_node_is_handed_back_for_free() {
    let mut rig = Rig::new(1, "");
    rig.launch("a", "n1", &[]);
    rig.pass(310);
    assert_eq!((rig.told("a").as_str(), rig.pods.len()), ("assigned returned-free", 0));
}

#[test]
fn a_pod_that_starts_before_its_deletion_goes_on_running() {
    let mut rig = Rig::new(1, "");
    rig.api_fault = Box::new(|call| matches!(call, Call::Delete { .. }).then(ApiError::default));
    rig.launch("a", "n1", &[]);
    rig.status("a", silent);
    rig.pass(310);
    assert!(rig.pod("a").marks.decision.is_some());
    rig.status("a", running);
    rig.api_fault = Box::new(|_| None);
    rig.pass(60);
    let pod = rig.pod("a");
    assert!(
        pod.marks.decision.is_none()
            && !pod.marks.held
            && !pod.marks.deletion_requested
            && pod.deletion.is_none()
    );
    assert_eq!(rig.told("a"), "assigned running");
}

#[test]
fn a_hopeless_pod_fails_at_once_and_is_deleted() {
    let mut rig = Rig::new(1, "");
    rig.launch("a", "n1", &[]);
    rig.status("a", waiting("InvalidImageName", "invalid reference format"));
    rig.pass(1);
    assert_eq!(rig.told("a"), "assigned failed");
    assert!(rig.pod("a").deletion.is_some());
}

#[test]
fn a_pod_that_armadas_executor_was_deleting_to_retry_is_handed_back() {
    let mut rig = Rig::new(1, "");
    rig.launch("a", "n1", &[]);
    rig.status("a", unreachable_registry);
    rig.edit("a", |pod| pod["metadata"]["annotations"][keys::DELETION_REQUESTED] = json!("then"));
    rig.delete("a", false);
    rig.status("a", never_started);
    rig.pass(3);
    assert_eq!(rig.told("a"), "assigned returned");
}
