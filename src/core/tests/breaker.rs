use super::rig::{Rig, error, in_namespace, lease};
use super::statuses::*;
use crate::armada::messages::proto::JobRunLease;
use crate::model::keys;

const SETTINGS: &str = "slipway: {quarantine: {enabled: false}, breaker: {failures: 4}}";

fn fail_on(rig: &mut Rig, nodes: &[usize]) {
    let first = rig.calls.len();
    let jobs = || nodes.iter().zip(first..).map(|(node, n)| (format!("j{n}"), format!("n{node}")));
    rig.offer(jobs().map(|(job, node)| lease(&job, &node, &[])));
    jobs().for_each(|(job, _)| rig.status(&job, refused));
}

fn is_open(rig: &Rig) -> bool {
    rig.core.status().breaker.is_some()
}

#[test]
fn it_takes_enough_failures_on_three_nodes() {
    let mut rig = Rig::new(9, SETTINGS);
    fail_on(&mut rig, &[1, 2, 1, 2, 1]);
    assert!(!is_open(&rig));
    fail_on(&mut rig, &[3]);
    assert!(is_open(&rig));
    assert_eq!(rig.closed_nodes().len(), 7);
}

#[test]
fn failures_among_many_starts_do_not_open_it() {
    let mut rig = Rig::new(9, SETTINGS);
    for n in 1..=9 {
        fail_on(&mut rig, &[n]);
        for job in [format!("a{n}"), format!("b{n}")] {
            rig.launch(&job, "n1", &[]);
            rig.status(&job, running);
        }
    }
    assert!(!is_open(&rig));
}

#[test]
fn one_queue_cannot_open_it_while_another_starts_pods() {
    let mut rig = Rig::new(9, SETTINGS);
    rig.offer([JobRunLease { queue: "other".into(), ..lease("fine", "n1", &[]) }]);
    rig.status("fine", running);
    fail_on(&mut rig, &[1, 2, 3, 4, 5, 6, 7, 8, 9, 1, 2, 3]);
    assert!(!is_open(&rig));
}

#[test]
fn while_it_is_open_failures_cost_nothing_and_stuck_pods_wait() {
    let mut rig =
        Rig::new(9, "slipway: {quarantine: {enabled: false}, breaker: {failures: 4, window: 2h}}");
    rig.offer([
        lease("plain", "n1", &[]),
        lease("fast", "n1", &[(keys::FAIL_FAST, "true")]),
        lease("stuck", "n1", &[]),
        lease("own", "n1", &[]),
    ]);
    fail_on(&mut rig, &[1, 2, 3, 4]);
    rig.status("plain", refused);
    rig.status("stuck", unreachable_registry);
    rig.status("own", exited(1));
    for _ in 0..6 {
        rig.status("fast", refused);
        rig.pass(290);
    }
    assert_eq!(
        ["plain", "fast", "stuck", "own"].map(|run| rig.reported(run)),
        ["assigned returned-free", "assigned", "assigned", "assigned running failed"]
    );
    assert!(rig.pod("stuck").deletion.is_none());
    rig.status("fast", running);
    rig.pass(29);
    assert!(!is_open(&rig) && rig.pod("stuck").deletion.is_none());
    rig.pass(2);
    rig.status("stuck", never_started);
    assert_eq!(rig.reported("stuck"), "assigned returned-free");
}

#[test]
fn it_takes_probes_and_whole_gangs_only_and_a_probe_that_starts_closes_it() {
    let mut rig = Rig::new(9, SETTINGS);
    rig.launch("earlier", "n1", &[]);
    fail_on(&mut rig, &[1, 2, 3, 4]);
    let member = |run| lease(run, "n1", &[(keys::GANG_ID, "g"), (keys::GANG_CARDINALITY, "3")]);
    rig.offer([
        lease("p1", "n1", &[]),
        member("p2"),
        member("p3"),
        member("p4"),
        lease("p5", "n1", &[]),
    ]);
    let launched = |rig: &Rig| rig.pods.keys().filter(|job| job.starts_with('p')).count();
    rig.status("earlier", running);
    rig.pass(25);
    assert_eq!(launched(&rig), 0);
    rig.pass(20);
    assert_eq!(launched(&rig), 4);
    rig.status("p1", running);
    assert!(rig.closed_nodes().is_empty());
    assert_eq!(launched(&rig), 5);
    fail_on(&mut rig, &[1, 2, 3]);
    assert!(!is_open(&rig));
}

#[test]
fn with_no_probe_to_tell_it_closes_after_a_window() {
    let mut rig = Rig::new(9, SETTINGS);
    fail_on(&mut rig, &[1, 2, 3, 4]);
    rig.pass(299);
    assert!(is_open(&rig));
    rig.pass(2);
    assert!(!is_open(&rig));
}

#[test]
fn creates_that_a_webhook_outage_refuses_in_many_namespaces_open_it_and_spare_gang_members() {
    let mut rig = Rig::new(9, SETTINGS);
    rig.api_fault = Box::new(|_| Some(error(500, "failed calling webhook")));
    let member = lease("z", "n1", &[(keys::GANG_ID, "g"), (keys::GANG_CARDINALITY, "2")]);
    let lone = |n| in_namespace(lease(&format!("j{n}"), &format!("n{n}"), &[]), &format!("ns{n}"));
    rig.offer((1..=6).map(lone).chain([member]));
    rig.pass(6);
    assert_eq!(
        ["j1", "j6", "z"].map(|run| rig.reported(run)),
        ["returned-free", "returned-free", ""]
    );
    rig.api_fault = Box::new(|_| None);
    rig.pass(11);
    assert_eq!(rig.reported("z"), "assigned");
}
