use super::lost_members::is_halting;
use super::policies::{POLICY, SETTINGS};
use super::rig::{Rig, lease};
use super::statuses::*;
use crate::armada::messages::proto::JobRunLease;
use crate::kubernetes::codec::call::Call;
use crate::model::ApiError;
use crate::model::keys;

const MEMBERS: [&str; 3] = ["a", "b", "c"];

fn member(run: &str, policy: &str) -> JobRunLease {
    let node = format!("n{}", run.as_bytes()[0] % 3 + 1);
    lease(
        run,
        &node,
        &[(keys::GANG_ID, "g"), (keys::GANG_CARDINALITY, "3"), (keys::FAILURE_POLICY, policy)],
    )
}

fn started(leases: impl IntoIterator<Item = JobRunLease>) -> Rig {
    let mut rig = Rig::new(3, SETTINGS);
    rig.offer(leases);
    rig.pods.clone().keys().for_each(|job| rig.status(job, running));
    rig
}

fn gang() -> Rig {
    started(MEMBERS.map(|run| member(run, POLICY)))
}

/// Member `a` exits with `code`, and the kubelets do as they are told.
fn fail_once(rig: &mut Rig, code: i32) {
    rig.status("a", exited(code));
    rig.pass(3);
    for job in ["b", "c"] {
        if is_halting(rig, job) {
            rig.status(job, halted(42));
        }
    }
    rig.pass(60);
    for job in MEMBERS {
        if rig.pod(job).node.is_none() {
            rig.status(job, running);
        }
    }
}

fn generations(rig: &Rig) -> [u32; 3] {
    MEMBERS.map(|job| rig.creates(job).last().unwrap().1.restart_attempt.unwrap())
}

fn ends(rig: &Rig) -> [String; 3] {
    MEMBERS.map(|run| rig.reported(run).trim_start_matches("assigned running").trim().into())
}

#[test]
fn none_is_replaced_until_all_have_stopped_and_successes_wait_for_each_other() {
    let mut rig = gang();
    rig.status("b", exited(0));
    rig.status("a", exited(1));
    rig.pass(30);
    assert!(is_halting(&rig, "c"));
    rig.restart();
    rig.pass(10);
    assert_eq!(generations(&rig), [0, 0, 0]);
    rig.status("c", halted(143));
    rig.pass(10);
    assert_eq!(generations(&rig), [1, 1, 1]);
    let ended =
        |rig: &Rig| MEMBERS.iter().filter(|run| rig.reported(run).ends_with("succeeded")).count();
    for job in MEMBERS {
        assert_eq!(ended(&rig), 0);
        rig.status(job, exited(0));
    }
    assert_eq!(ended(&rig), 3);
}

#[test]
fn count_and_no_rule_spend_restarts_and_then_the_gang_fails_as_one() {
    let mut rig = gang();
    [1, 2].into_iter().for_each(|code| fail_once(&mut rig, code));
    assert_eq!((generations(&rig), ends(&rig)), ([2; 3], [""; 3].map(String::from)));
    fail_once(&mut rig, 2);
    assert_eq!(ends(&rig), ["failed"; 3]);
    rig.assert_says("b", "2 of 2 restarts are used");
}

#[test]
fn ignore_spends_nothing_until_it_has_to_count() {
    let mut rig = gang();
    (0..3).for_each(|_| fail_once(&mut rig, 3));
    let counts = rig.pod("c").annotations.counts();
    assert_eq!((counts.uncounted, counts.restarts, generations(&rig)), (2, 1, [3; 3]));
}

#[test]
fn members_that_fail_together_cost_one_restart() {
    let mut rig = gang();
    MEMBERS.into_iter().for_each(|job| rig.status(job, exited(1)));
    rig.pass(60);
    assert_eq!(generations(&rig), [1; 3]);
}

#[test]
fn fail_job_fails_every_member_at_once_and_keeps_their_pods() {
    let mut rig = gang();
    rig.status("a", exited(42));
    assert_eq!(ends(&rig), ["failed"; 3]);
    rig.assert_says("b", "job a failed");
    rig.pass(6);
    assert!(is_halting(&rig, "b") && rig.pod("b").deletion.is_none());
}

#[test]
fn fail_job_wins_even_when_it_is_seen_after_the_restart_began() {
    let mut rig = gang();
    rig.status("a", exited(1));
    rig.pass(3);
    rig.status("c", halted(143));
    rig.status("b", exited(42));
    rig.pass(60);
    assert_eq!((generations(&rig), ends(&rig)), ([0; 3], ["failed"; 3].map(String::from)));
}

#[test]
fn a_cancellation_ends_a_restart() {
    let mut rig = gang();
    rig.status("a", exited(1));
    rig.pass(3);
    rig.cancel("c");
    rig.status("b", halted(143));
    rig.pass(60);
    assert_eq!(
        (generations(&rig), ends(&rig)),
        ([0; 3], ["failed", "failed", ""].map(String::from))
    );
}

#[test]
fn a_member_that_does_not_stop_fails_the_gang() {
    let mut rig = gang();
    rig.status("a", exited(1));
    rig.pass(3);
    rig.status("b", halted(143));
    rig.pass(80);
    assert_eq!((generations(&rig), ends(&rig)), ([0; 3], ["failed"; 3].map(String::from)));
    rig.assert_says("c", "did not confirm");
}

#[test]
fn a_gang_that_cannot_restart_reports_at_once_and_says_why() {
    let mut cordoned = gang();
    cordoned.cordon("n3", true);
    let split = started([member("a", POLICY), member("b", POLICY)]);
    let differing =
        started([member("a", POLICY), member("b", POLICY), member("c", "maxRestarts: 1")]);
    for (mut rig, reason) in
        [(cordoned, "cordoned"), (split, "split across clusters"), (differing, "policies differ")]
    {
        rig.status("b", exited(0));
        assert_eq!(rig.reported("b"), "assigned running succeeded");
        rig.status("a", exited(1));
        rig.pass(3);
        rig.assert_says("a", reason);
    }
}

#[test]
fn a_gang_that_arrives_over_several_replies_is_whole() {
    let mut rig = Rig::new(3, &format!("application: {{maxLeasedJobs: 1}}\n{SETTINGS}"));
    rig.offer(MEMBERS.map(|run| member(run, POLICY)));
    MEMBERS.into_iter().for_each(|job| rig.status(job, running));
    fail_once(&mut rig, 1);
    assert_eq!(generations(&rig), [1; 3]);
}

#[test]
fn a_gang_id_that_is_used_again_is_a_new_gang() {
    let mut rig = gang();
    rig.status("a", exited(42));
    rig.offer(["d", "e", "f"].map(|run| member(run, POLICY)));
    rig.restart();
    rig.pass(10);
    assert!(
        ["d", "e", "f"]
            .iter()
            .all(|run| !rig.reported(run).contains("failed") && rig.pods.contains_key(*run))
    );
}

#[test]
fn a_crash_before_the_others_are_stopped_does_not_save_them() {
    let mut rig = gang();
    rig.api_fault = Box::new(|call| {
        matches!(call, Call::Patch { patch, .. } if patch.stop).then(ApiError::default)
    });
    rig.status("a", exited(42));
    rig.pass(30);
    rig.api_fault = Box::new(|_| None);
    rig.restart();
    assert_eq!(ends(&rig), ["failed"; 3]);
}

#[test]
fn a_success_that_waits_for_the_gang_outlasts_a_deletion_and_a_crash() {
    let mut rig = gang();
    rig.status("a", exited(0));
    rig.delete("a", false);
    rig.restart();
    ["b", "c"].into_iter().for_each(|job| rig.status(job, exited(0)));
    rig.pass(10);
    assert!(rig.reported("a").ends_with("succeeded") && !rig.pods.contains_key("a"));
    assert_eq!(rig.creates("a").len(), 1);
}

#[test]
fn a_running_member_that_is_refused_and_loses_its_statuses_gets_its_grace_period_to_stop() {
    let mut rig = gang();
    rig.status("a", refused);
    rig.pass(3);
    ["b", "c"].into_iter().for_each(|job| rig.status(job, halted(137)));
    rig.pass(8);
    assert_eq!(generations(&rig), [0, 0, 0]);
    rig.pass(2);
    assert_eq!(generations(&rig), [1, 1, 1]);
}

#[test]
fn a_success_that_may_have_been_reported_rules_out_a_restart_after_a_crash() {
    let mut rig = gang();
    rig.ingests = false;
    rig.api_fault = Box::new(|call| {
        matches!(call, Call::Patch { patch, .. } if patch.stamps.contains(&keys::SUCCEEDED_REPORTED)).then(ApiError::default)
    });
    rig.cordon("n3", true);
    rig.status("b", exited(0));
    rig.cordon("n3", false);
    rig.report_fault = Box::new(|_| Some(crate::armada::messages::ReportError::Unreachable));
    rig.pods.get_mut("a").unwrap()["status"] = exited(1)(rig.now);
    rig.restart();
    rig.pass(60);
    assert!(!is_halting(&rig, "c"));
    assert!(rig.pod("b").annotations.decision.is_none());
}

#[test]
fn a_member_that_was_refused_with_no_statuses_gets_its_grace_period_to_stop() {
    let mut rig = Rig::new(3, SETTINGS);
    rig.offer(MEMBERS.map(|run| member(run, POLICY)));
    ["a", "b"].into_iter().for_each(|job| rig.status(job, exited(1)));
    rig.status("c", waiting("ContainerCreating", ""));
    rig.pass(30);
    rig.status("c", refused);
    rig.pass(11);
    assert_eq!(generations(&rig), [0; 3]);
    rig.pass(2);
    assert_eq!(generations(&rig), [1; 3]);
}

#[test]
fn a_clock_that_is_set_forward_does_not_shorten_that_grace_period() {
    let mut rig = gang();
    rig.status("a", refused);
    rig.pass(3);
    ["b", "c"].into_iter().for_each(|job| rig.status(job, halted(137)));
    rig.now = rig.now + std::time::Duration::from_secs(30);
    rig.input(crate::core::Input::ClockStepped);
    rig.pass(11);
    assert_eq!(generations(&rig), [0; 3]);
    rig.pass(10);
    assert_eq!(generations(&rig), [1; 3]);
}
