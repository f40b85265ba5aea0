use serde_json::json;

use super::rig::{Rig, lease, unlike};
use super::statuses::*;
use crate::model::keys;

fn fail(rig: &mut Rig, node: &str, runs: &[&str]) {
    for run in runs {
        rig.launch(run, node, &[]);
        rig.status(run.split('.').next().unwrap(), refused);
    }
}

#[test]
fn three_different_jobs_close_a_node_whatever_succeeds_in_between() {
    let mut rig = Rig::new(3, "");
    fail(&mut rig, "n1", &["a.1", "a.2", "a.3", "b"]);
    rig.launch("fine", "n1", &[]);
    rig.status("fine", running);
    assert!(rig.closed_nodes().is_empty());
    fail(&mut rig, "n1", &["c"]);
    assert_eq!(rig.closed_nodes(), ["n1"]);
    rig.restart();
    assert_eq!(rig.closed_nodes(), ["n1"]);
    assert_eq!(rig.reported("fine"), "assigned running");
}

#[test]
fn with_observe_only_a_node_is_named_and_stays_open() {
    let mut rig = Rig::new(3, "slipway: {quarantine: {observeOnly: true}}");
    fail(&mut rig, "n1", &["a", "b", "c", "d"]);
    assert!(rig.core.status().quarantined[0].reason.contains("observeOnly"));
    assert!(rig.closed_nodes().is_empty());
    assert_eq!(rig.reported("d"), "assigned returned");
}

#[test]
fn failures_expire() {
    let mut rig = Rig::new(3, "");
    fail(&mut rig, "n1", &["a", "b"]);
    rig.pass(600);
    fail(&mut rig, "n1", &["c"]);
    assert!(rig.closed_nodes().is_empty());
}

#[test]
fn each_relapse_doubles_the_quarantine_up_to_the_maximum() {
    let mut rig = Rig::new(3, "slipway: {quarantine: {failures: 1, maxDuration: 15m}}");
    for (job, minutes) in [("a", 5), ("b", 10), ("c", 15), ("d", 15)] {
        fail(&mut rig, "n1", &[job]);
        rig.pass(minutes * 60 - 10);
        assert_eq!(rig.closed_nodes(), ["n1"]);
        rig.pass(10);
        assert!(rig.closed_nodes().is_empty());
    }
}

#[test]
fn only_a_share_of_the_nodes_is_held_and_never_the_last() {
    for (nodes, held) in [(1, 0), (3, 1), (20, 2)] {
        let mut rig = Rig::new(nodes, "slipway: {quarantine: {failures: 1}}");
        for (job, node) in (1..=nodes.min(5)).map(|n| (format!("j{n}"), format!("n{n}"))) {
            rig.offer([unlike(lease(&job, &node, &[]))]);
            rig.status(&job, refused);
        }
        assert_eq!(rig.closed_nodes().len(), held);
    }
    let mut rig = Rig::new(2, "slipway: {quarantine: {failures: 1}}");
    fail(&mut rig, "n1", &["a"]);
    rig.cordon("n2", true);
    assert_eq!(rig.closed_nodes(), ["n2"]);
}

#[test]
fn a_cordon_clears_the_record_and_an_annotation_exempts() {
    let mut rig = Rig::new(3, "");
    fail(&mut rig, "n1", &["a", "b", "c"]);
    rig.cordon("n1", true);
    rig.cordon("n1", false);
    fail(&mut rig, "n1", &["d"]);
    rig.edit_node("n2", |node| {
        node["metadata"]["annotations"] = json!({keys::QUARANTINE_EXEMPT: "true"})
    });
    fail(&mut rig, "n2", &["e", "f", "g"]);
    assert!(rig.closed_nodes().is_empty());
}

#[test]
fn a_lease_for_a_closed_node_goes_back_untried_unless_that_would_fail_it() {
    let mut rig = Rig::new(3, "");
    fail(&mut rig, "n1", &["a", "b", "c"]);
    rig.launch("plain", "n1", &[]);
    rig.launch("fast", "n1", &[(keys::FAIL_FAST, "true")]);
    rig.launch("member", "n1", &[(keys::GANG_ID, "g"), (keys::GANG_CARDINALITY, "2")]);
    assert_eq!(
        ["plain", "fast", "member"].map(|run| rig.reported(run)),
        ["returned-free", "assigned", "assigned"]
    );
}

#[test]
fn jobs_that_their_node_evicted_count_against_it_and_their_own_exits_do_not() {
    let mut rig = Rig::new(3, "");
    for (own, victim) in [("a", "b"), ("c", "d"), ("e", "f")] {
        rig.launch(own, "n2", &[]);
        rig.status(own, exited(137));
        rig.launch(victim, "n1", &[]);
        rig.status(victim, evicted);
        assert_eq!(rig.reported(victim), "assigned running failed");
        rig.assert_says(victim, "Blame: Node");
    }
    assert_eq!(rig.closed_nodes(), ["n1"]);
}
