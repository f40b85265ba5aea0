//! Single faults whose cost can be worked out by hand, under both executors.

use std::time::Duration;

use super::executors::{Executor, PROBES};
use super::faults::*;
use super::ledger::Cost;
use super::scenes::set;
use super::workload::JobSet;
use super::world::Scene;

const HOUR: Duration = Duration::from_hours(1);

/// Under the tuned Armada, and under Slipway. The job takes whole nodes from the first on, for a day.
fn costs(members: usize, fault: Fault) -> [Cost; 2] {
    let job = JobSet {
        is_gang: members > 1,
        gpus: 8,
        claim: Some(0),
        length: HOUR * 24,
        ..set(0, 0, members)
    };
    let (sets, faults) = (vec![job], vec![fault]);
    let scene = Scene { pools: vec![6], sets, faults, length: HOUR * 2, ..Scene::default() };
    [Executor::tuned_armada(), Executor::slipway(PROBES)]
        .map(|executor| scene.play(&executor).cost(|_| true))
}

fn after_an_hour(symptom: Symptom, victims: Victims) -> Fault {
    Fault { victims, ..Fault::of_node(0, symptom, HOUR, HOUR * 9) }
}

#[test]
fn a_gang_that_is_killed_loses_its_work_and_the_wait_of_its_other_members() {
    for cost in costs(3, after_an_hour(CRASH, Victims::GangMembers)) {
        assert!((cost.killed - 24.0).abs() < 0.1, "{cost:?}");
        assert!((cost.held - 16.0 / 6.0).abs() < 0.1, "{cost:?}");
        assert_eq!(cost.failed_jobs, 3);
    }
}

#[test]
fn a_fault_that_spares_the_running_app_costs_nothing() {
    for (symptom, victims) in [(SIGNAL, Victims::Nobody), (CRASH, Victims::GangMembers)] {
        for cost in costs(1, after_an_hour(symptom, victims)) {
            assert_eq!((cost.killed, cost.held, cost.failed_jobs), (0.0, 0.0, 0));
        }
    }
}

#[test]
fn only_the_tuned_armada_runs_an_app_again_that_names_a_hard_fault() {
    let failed = |symptom| costs(1, after_an_hour(symptom, Victims::All)).map(|it| it.failed_jobs);
    assert_eq!((failed(HARD_FAULT), failed(CRASH)), ([0, 1], [1, 1]));
}

#[test]
fn the_tuned_armada_saves_a_lone_job_from_every_failed_start_and_no_gang() {
    for symptom in [&KNOWN_WORDS[..], &UNKNOWN_WORDS, &[SILENCE]].concat() {
        let fault = Fault::of_node(0, symptom, Duration::ZERO, HOUR * 9);
        let ([lone, _], [gang, _]) = (costs(1, fault), costs(3, fault));
        assert!(lone.failed_jobs == 0 && lone.held > 0.0, "{symptom:?}: {lone:?}");
        assert_eq!(gang.failed_jobs, 3, "{symptom:?}");
    }
}
