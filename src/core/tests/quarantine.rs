use serde_json::json;

use super::rig::{GPU, Rig, error, lease, unlike};
use super::statuses::*;
use crate::core::io::Note;
use crate::core::status::NodeState;
use crate::model::keys;
use crate::model::state::State;

pub fn fail(rig: &mut Rig, node: &str, runs: &[&str]) {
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

const DAY: u64 = 86_400;
const STORE: &str = "{task: {jobLeaseRenewalInterval: 10m}, slipway: {state: {configMap: state}}}";

pub fn states(rig: &Rig) -> Vec<(String, NodeState)> {
    let reports = rig.core.node_reports(rig.now).unwrap();
    reports.into_iter().map(|it| (it.node.to_string(), it.state)).collect()
}

/// How many GPUs the next request keeps from the scheduler.
fn withheld(rig: &mut Rig) -> u32 {
    rig.offer([]);
    let taken = rig
        .requests
        .last()
        .unwrap()
        .nodes
        .iter()
        .flat_map(|it| it.non_armada_allocated_resources.values());
    taken.filter_map(|it| it.resources.get(GPU)?.string.as_ref()?.parse::<u32>().ok()).sum()
}

#[test]
fn on_probation_a_node_offers_one_gpu_and_starts_one_job_at_a_time_until_one_passes() {
    let mut rig = Rig::new(3, "");
    rig.launch("old", "n1", &[]);
    rig.status("old", running);
    fail(&mut rig, "n1", &["a", "b", "c"]);
    rig.pass(300);
    assert_eq!((states(&rig), withheld(&mut rig)), (vec![("n1".into(), NodeState::Probation)], 6));

    rig.offer([lease("first", "n1", &[]), lease("second", "n1", &[])]);
    assert_eq!(
        (rig.closed_nodes(), rig.reported("second")),
        (vec!["n1".into()], "returned-free".into())
    );
    rig.status("old", exited(0));
    rig.pass(10);
    assert_eq!(withheld(&mut rig), 6);
    rig.status("first", running);
    rig.pass(2);
    assert_eq!((rig.closed_nodes().len(), withheld(&mut rig)), (0, 0));
}

#[test]
fn probation_is_bounded_and_withholds_nothing_where_a_gang_may_need_every_node() {
    for (size, expected) in [("2", 7), ("3", 0)] {
        let mut rig = Rig::new(4, "");
        rig.launch("member", "n2", &[(keys::GANG_ID, "g"), (keys::GANG_CARDINALITY, size)]);
        rig.status("member", running);
        fail(&mut rig, "n1", &["a", "b", "c"]);
        rig.pass(300);
        assert_eq!(withheld(&mut rig), expected);
        rig.pass(300);
        assert_eq!(
            (states(&rig), withheld(&mut rig)),
            (vec![("n1".into(), NodeState::Failing)], 0)
        );
    }
}

#[test]
fn a_repeat_offender_needs_less_evidence_for_30_days_through_restarts() {
    for (pause, needed) in [(DAY / 2, 1), (29 * DAY, 2), (31 * DAY, 3)] {
        let mut rig = Rig::new(3, STORE);
        rig.pass(1);
        rig.offer(["a", "b", "c"].map(|job| lease(job, "n1", &[])));
        ["a", "b", "c"].into_iter().for_each(|job| rig.status(job, refused));
        rig.pass(pause);
        rig.restart();
        rig.pass(1);
        let jobs = ["d", "e", "f"];
        rig.offer(jobs.map(|job| lease(job, "n1", &[])));
        let closes = |job: &&str| {
            rig.status(job, refused);
            !rig.core.status().quarantined.is_empty()
        };
        assert_eq!(jobs.iter().position(closes), Some(needed - 1), "after {pause} s");
    }
}

#[test]
fn a_quarantine_outlasts_its_victims_pods_and_a_failover_and_is_in_the_first_request() {
    let mut rig = Rig::new(3, "slipway: {state: {configMap: state}}");
    rig.start_standby();
    rig.pass(1);
    fail(&mut rig, "n1", &["a", "b", "c"]);
    rig.pass(1);
    for take_over in [Rig::fail_over, Rig::restart] {
        rig.pods.clear();
        rig.requests.clear();
        take_over(&mut rig);
        rig.pass(1);
        assert!(rig.requests[0].nodes[0].unschedulable);
    }
    rig.cordon("n1", true);
    rig.cordon("n1", false);
    rig.pass(1);
    rig.restart();
    assert!(rig.closed_nodes().is_empty());
}

#[test]
fn without_the_store_it_is_rebuilt_from_the_attempt_histories_of_the_victims() {
    let mut rig = Rig::new(3, "");
    fail(&mut rig, "n1", &["a.1", "b.1", "c.1"]);
    for job in ["a", "b", "c"] {
        rig.launch(&format!("{job}.2"), "n2", &[]);
        rig.status(job, running);
    }
    rig.restart();
    assert_eq!(rig.closed_nodes(), ["n1"]);

    rig.pass(7200);
    rig.restart();
    assert!(rig.closed_nodes().is_empty());
    fail(&mut rig, "n1", &["d"]);
    assert_eq!(rig.closed_nodes(), ["n1"]);
}

#[test]
fn the_stored_history_is_bounded_and_keeps_the_open_quarantines() {
    let settings = "slipway: {state: {configMap: state}, quarantine: {maxFraction: 1, duration: 1s}, \
        nodeSignals: [{name: bad, label: {key: bad}, action: Quarantine}]}";
    let mut rig = Rig::new(200, settings);
    for round in 0..=20 {
        for node in 1..200 {
            let labels = if round % 2 == 0 { json!({"bad": ""}) } else { json!({}) };
            rig.nodes.get_mut(&format!("n{node}")).unwrap()["metadata"]["labels"] = labels;
        }
        rig.restart();
        rig.pass(2);
    }
    let stored = State::decode(&rig.state.text).unwrap().nodes;
    assert!((200 << 10..260 << 10).contains(&rig.state.text.len()), "{}", rig.state.text.len());
    assert_eq!(stored.values().filter(|it| it.last().unwrap().ending.is_none()).count(), 199);
}

#[test]
fn a_held_node_carries_a_condition_and_a_refusal_to_write_it_is_said_once() {
    let mut rig = Rig::new(3, "slipway: {quarantine: {nodeCondition: true}}");
    rig.node_fault = Box::new(|_| Some(error(403, "forbidden")));
    fail(&mut rig, "n1", &["a", "b", "c"]);
    rig.pass(130);
    let refusals = rig.notes.iter().filter(|it| matches!(it, Note::ConditionRefused { .. }));
    assert_eq!((refusals.count(), rig.node_calls.len(), rig.closed_nodes().len()), (1, 3, 1));

    rig.node_fault = Box::new(|_| None);
    rig.pass(60);
    let condition = &rig.nodes["n1"]["status"]["conditions"][0];
    assert_eq!([&condition["type"], &condition["reason"]], ["SlipwayQuarantined", "FailedJobs"]);
    rig.pass(120);
    assert_eq!((&rig.nodes["n1"]["status"]["conditions"], rig.node_calls.len()), (&json!([]), 5));
}
