use serde_json::{Value, json};

use super::quarantine::{fail, states};
use super::rig::{GPU, Rig, error, lease, unlike};
use super::statuses::*;
use crate::core::status::NodeState;
use crate::model::{Time, keys};

const SETTINGS: &str = "slipway: {state: {configMap: state}, quarantine: {probe: {enabled: true}}}";
const WITH_COMMAND: &str = "slipway: {quarantine: {probe: {enabled: true, command: [check]}}}";

type Status = Box<dyn FnOnce(Time) -> Value>;

/// One job has been refused on `n1`.
fn suspecting(settings: &str) -> Rig {
    let mut rig = Rig::new(3, settings);
    rig.pass(1);
    fail(&mut rig, "n1", &["victim"]);
    rig
}

fn await_probe(rig: &mut Rig, node: &str) -> u64 {
    (0..4000)
        .find(|_| {
            rig.probes.contains_key(node) || {
                rig.pass(1);
                false
            }
        })
        .expect("a probe comes")
}

fn rejected(reason: &'static str, message: &'static str) -> Status {
    Box::new(move |_| json!({"phase": "Failed", "reason": reason, "message": message}))
}

#[test]
fn one_victim_and_a_failed_probe_keep_a_node_out_until_a_probe_passes() {
    let mut rig = suspecting(SETTINGS);
    assert_eq!(rig.closed_nodes(), ["n1"]);
    let mut pauses = Vec::new();
    for round in 0..200 {
        pauses.push(await_probe(&mut rig, "n1"));
        rig.probe("n1", refused);
        if round == 100 {
            rig.pods.clear();
            rig.restart();
        }
    }
    assert_eq!(pauses[..5], [0, 15, 30, 60, 60]);
    assert!(rig.requests.iter().skip(3).all(|request| request.nodes[0].unschedulable));
    await_probe(&mut rig, "n1");
    rig.probe("n1", exited(0));
    assert!(rig.closed_nodes().is_empty() && rig.probes.is_empty());
    assert_eq!(states(&rig), [("n1".into(), NodeState::Released)]);
}

#[test]
fn a_probe_asks_for_the_free_devices_only_and_leases_wait_for_its_result() {
    for (status, expected) in
        [(Box::new(exited(0)) as Status, "assigned"), (Box::new(refused), "returned-free")]
    {
        let mut rig = Rig::new(3, SETTINGS);
        rig.pass(1);
        rig.offer(["running", "unbound"].map(|job| lease(job, "n1", &[])));
        rig.status("running", running);
        fail(&mut rig, "n1", &["victim"]);
        assert_eq!(
            rig.probes["n1"]["spec"]["containers"][0]["resources"]["requests"],
            json!({GPU: "6"})
        );
        rig.offer([lease("next", "n1", &[]), lease("elsewhere", "n2", &[])]);
        assert_eq!([rig.reported("next"), rig.reported("elsewhere")], ["", "assigned"]);
        rig.probe("n1", status);
        rig.pass(1);
        assert_eq!(rig.reported("next"), expected);
    }
}

#[test]
fn a_probe_that_hangs_gives_way_to_a_job_that_cannot_go_elsewhere() {
    let mut rig = suspecting(SETTINGS);
    rig.offer([lease("lone", "n1", &[])]);
    rig.launch("fast", "n1", &[(keys::FAIL_FAST, "true")]);
    rig.pass(21);
    assert_eq!([rig.reported("lone"), rig.reported("fast")], ["returned-free", "assigned"]);
    assert!(rig.probes.is_empty() && rig.closed_nodes().is_empty());
}

#[test]
fn a_probe_that_cannot_run_for_its_own_reasons_says_so_and_holds_no_node() {
    let unavailable =
        "Allocate failed due to requested number of devices unavailable for nvidia.com/gpu";
    let cases: [(&str, Status, &str); 7] = [
        (SETTINGS, Box::new(unreachable_registry), "rule registry-unreachable"),
        (SETTINGS, Box::new(failed_to_start), "it met the rule"),
        (SETTINGS, rejected("OutOfpods", "Pod was rejected"), "not free"),
        (SETTINGS, rejected("UnexpectedAdmissionError", unavailable), "not free"),
        (SETTINGS, rejected("TopologyAffinityError", "Pod was rejected"), "rule topology"),
        (WITH_COMMAND, Box::new(exited(127)), "exited with 127"),
        (WITH_COMMAND, Box::new(running), "ran out of time"),
    ];
    for (settings, status, cause) in cases {
        let mut rig = suspecting(settings);
        rig.probe("n1", status);
        rig.pass(121);
        let said = rig.core.status().probe_error.unwrap_or_default();
        assert!(said.contains(cause), "{cause}: {said}");
        assert!(rig.probes.is_empty() && rig.closed_nodes().is_empty(), "{cause}");
    }
}

#[test]
fn where_no_probe_can_be_created_the_quarantine_works_as_without_them() {
    let mut rig = Rig::new(3, SETTINGS);
    rig.node_fault = Box::new(|_| Some(error(403, "exceeded quota: pods")));
    rig.pass(1);
    fail(&mut rig, "n1", &["a", "b", "c"]);
    assert!(rig.core.status().probe_error.unwrap().contains("exceeded quota"));
    assert_eq!(rig.closed_nodes(), ["n1"]);
    rig.pass(301);
    assert_eq!(states(&rig), [("n1".into(), NodeState::Probation)]);
    assert!(rig.node_calls.len() < 10, "{}", rig.node_calls.len());
}

#[test]
fn only_an_operators_command_is_judged_by_its_exit_code() {
    for (settings, held) in [(SETTINGS, 0), (WITH_COMMAND, 1)] {
        let mut rig = suspecting(settings);
        rig.probe("n1", exited(1));
        assert_eq!(rig.closed_nodes().len(), held);
    }
}

#[test]
fn a_probe_clears_a_node_of_one_queues_lies_but_not_of_a_fault_that_it_misses() {
    for (is_one_queue, held) in [(true, 0), (false, 1)] {
        let mut rig = Rig::new(3, SETTINGS);
        for job in ["a", "b", "c"] {
            rig.pass(20);
            let lease = lease(job, "n1", &[]);
            rig.offer([if is_one_queue { lease } else { unlike(lease) }]);
            rig.status(job, refused);
            rig.probe("n1", exited(0));
        }
        rig.pass(200);
        assert_eq!(rig.closed_nodes().len(), held);
    }
}

#[test]
fn a_fault_that_probes_do_not_meet_ends_in_probation_after_a_last_probe() {
    let mut rig = Rig::new(3, SETTINGS);
    for job in ["a", "b", "c"] {
        rig.pass(1);
        rig.launch(job, "n1", &[]);
        rig.status(job, evicted);
    }
    rig.probe("n1", exited(0));
    assert!((290..=300).contains(&await_probe(&mut rig, "n1")));
    assert_eq!(rig.closed_nodes(), ["n1"]);
    rig.probe("n1", exited(0));
    assert_eq!(states(&rig), [("n1".into(), NodeState::Probation)]);
}

#[test]
fn a_probe_is_removed_at_a_shutdown_and_after_a_crash_and_is_never_taken_for_a_job() {
    for stop in [Rig::restart, |rig: &mut Rig| rig.core.shut_down()] {
        let mut rig = suspecting(SETTINGS);
        let name = rig.probes["n1"]["metadata"]["name"].clone();
        rig.offer([]);
        let taken = &rig.requests.last().unwrap().nodes[0].non_armada_allocated_resources;
        assert!(taken.values().all(|it| !it.resources.contains_key(GPU)));
        rig.pods.clear();
        stop(&mut rig);
        rig.pass(1);
        assert!(rig.probes.values().all(|it| it["metadata"]["name"] != name));
        assert!(rig.events.iter().all(|(run, _)| run == "victim"));
    }
}

#[test]
fn probes_are_few_at_a_time_and_none_begins_in_an_outage() {
    let mut rig = Rig::new(200, SETTINGS);
    rig.pass(1);
    rig.offer((1..=30).map(|n| unlike(lease(&format!("j{n}"), &format!("n{n}"), &[]))));
    for n in 1..=12 {
        rig.status(&format!("j{n}"), refused);
        rig.pass(1);
    }
    assert_eq!(rig.probes.len(), 8);

    let mut rig =
        Rig::new(200, &SETTINGS.replace("state: {configMap: state}", "breaker: {failures: 6}"));
    rig.offer((1..=10).map(|n| unlike(lease(&format!("j{n}"), &format!("n{n}"), &[]))));
    (1..=10).for_each(|n| rig.status(&format!("j{n}"), unreachable_registry));
    rig.pass(25);
    rig.edit_node("n50", |it| {
        it["status"]["conditions"] = json!([{"type": "KernelDeadlock", "status": "True"}])
    });
    rig.pass(20);
    assert!(!rig.core.status().breakers.is_empty() && rig.probes.is_empty());
    await_probe(&mut rig, "n50");
    assert!(rig.core.status().breakers.is_empty());
}
