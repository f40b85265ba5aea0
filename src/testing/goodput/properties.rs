//! What holds for the protections in any scene: each is played with them on, and again with them off.

use std::time::Duration;

use fastrand::Rng;

use super::executors::{Executor, PROBES};
use super::faults::*;
use super::ledger::Ledger;
use super::scenes::set;
use super::workload::JobSet;
use super::world::Scene;
use crate::armada::scheduler::RunEnd;
use crate::testing::simulation::chosen_seeds;

const OFF: &str = "slipway: {evidence: {enabled: false}, quarantine: {enabled: false}, breaker: {enabled: false}}";
/// For a breaker's next probe, and the scheduler's next cycle.
const TOLERATED_DELAY: Duration = Duration::from_secs(60);

/// Two pools with room to spare, so that a job's wait is the executor's doing.
fn scene(seed: u64) -> Scene {
    let mut rng = Rng::with_seed(seed);
    let pools = vec![rng.usize(20..40), rng.usize(10..20)];
    let mut sets = Vec::new();
    for number in 0..rng.usize(5..25) {
        let (flaw, claim) = (rng.f64() < 0.15, rng.bool());
        let jobs = rng.choice([1, 1, 4, 30]).unwrap();
        sets.push(JobSet {
            pool: usize::from(jobs < 30 && rng.bool()),
            flaw: rng.choice(FLAWS).filter(|_| flaw),
            claim: claim.then_some(number as u32),
            ..set(number, rng.u64(..900), jobs)
        });
    }
    let symptoms = [&KNOWN_WORDS[..], &UNKNOWN_WORDS, &[SILENCE]].concat();
    let mut faults = Vec::new();
    for _ in 0..rng.usize(..3) {
        let from = Duration::from_secs(rng.u64(..600));
        let until = from + Duration::from_secs(rng.choice([30, 300, 1200]).unwrap());
        if rng.f64() < 0.3 {
            faults.push(Fault::outage(
                rng.choice([NO_REGISTRY, HUNG_MOUNT, LOST_GPU]).unwrap(),
                from,
                until,
            ));
        } else {
            let (first, symptom) = (rng.usize(..3), *rng.choice(&symptoms).unwrap());
            faults.extend(
                (first..first + rng.choice([1, 1, 2, 8]).unwrap())
                    .map(|it| Fault::of_node(it, symptom, from, until)),
            );
        }
    }
    Scene { pools, sets, faults, length: Duration::from_hours(8), ..Scene::default() }
}

/// Which job meets a bad node is luck, so those that do are compared by their number.
fn harm(with: &Ledger, without: &Ledger) -> Option<String> {
    let (failed, would_fail) = (with.failed_jobs, without.failed_jobs);
    if failed > would_fail {
        return Some(format!("{failed} sound jobs fail, and {would_fail} without the protections"));
    }
    with.jobs.iter().zip(&without.jobs).enumerate().find_map(|(number, (with, without))| {
        let delay = with.started.zip(without.started).map(|(it, other)| it.saturating_sub(other));
        let harm = match (with.end, with.met.or(without.met)) {
            (None, _) => "never ends",
            (Some(end), None) if end != RunEnd::Succeeded => "meets no fault, and fails",
            (_, None) if delay > Some(TOLERATED_DELAY) => "meets no fault, and waits",
            _ => return None,
        };
        Some(format!("job {number} {harm}"))
    })
}

#[test]
fn no_protection_leaves_healthy_work_worse_off_and_every_job_ends() {
    let (on, off) = (["", PROBES].map(Executor::slipway), Executor::slipway(OFF));
    let (mut failed, mut would_fail, mut harms) = (0, 0, Vec::new());
    for seed in chosen_seeds(0..12) {
        let scene = scene(seed);
        let (with, without) = (scene.play(&on[seed as usize % 2]), scene.play(&off));
        harms.extend(harm(&with, &without).map(|harm| format!("seed {seed}: {harm}")));
        (failed, would_fail) = (failed + with.failed_jobs, would_fail + without.failed_jobs);
    }
    println!("{failed} sound jobs failed with the protections, and {would_fail} without");
    assert!(harms.is_empty(), "{harms:#?}");
}
