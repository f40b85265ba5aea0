//! The checks, and what they share.

use std::collections::BTreeMap;
use std::ops::Range;
use std::time::Duration;

use super::super::faults::{Fault, Stage, Symptom};
use super::super::history::{Failure, History, Pass, Probe, Run};
use super::super::workload::JobSet;
use super::scene::Trial;

/// From a decision until the scheduler has heard of it.
pub const LAG: Duration = Duration::from_secs(2);
/// How long an error has to stand before it is evidence.
pub const STANDING: Duration = Duration::from_secs(20);
/// No older failure is a reason for anything.
pub const MEMORY: Duration = Duration::from_mins(30);

/// Each is a sentence of a bound.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Check {
    Patience,
    FailFastFailsAtOnce,
    HasteIsFree,
    MovedJobGetsItsWait,
    OwnDeletionFailsNoJob,
    RefusedJobMovesAtOnce,
    LastChanceIsKept,
    EveryJobEnds,
    OwnFailuresOnly,
    OneQueueClosesNoNode,
    ShortHolds,
    GuessesAreCapped,
    HealthyNodesAreCapped,
    BadNodeIsClosed,
    TrueSize,
    OutageSpendsNoAttempt,
    OutageHurriesNothing,
    OutageLeavesNodesOpen,
    OutageEndsWithItsHolds,
    ProbeFailureNeedsProof,
    ProbeClearsWhatItTried,
}

impl Check {
    pub const ALL: [Self; 21] = [
        Self::Patience,
        Self::FailFastFailsAtOnce,
        Self::HasteIsFree,
        Self::MovedJobGetsItsWait,
        Self::OwnDeletionFailsNoJob,
        Self::RefusedJobMovesAtOnce,
        Self::LastChanceIsKept,
        Self::EveryJobEnds,
        Self::OwnFailuresOnly,
        Self::OneQueueClosesNoNode,
        Self::ShortHolds,
        Self::GuessesAreCapped,
        Self::HealthyNodesAreCapped,
        Self::BadNodeIsClosed,
        Self::TrueSize,
        Self::OutageSpendsNoAttempt,
        Self::OutageHurriesNothing,
        Self::OutageLeavesNodesOpen,
        Self::OutageEndsWithItsHolds,
        Self::ProbeFailureNeedsProof,
        Self::ProbeClearsWhatItTried,
    ];
}

#[derive(Default)]
pub struct Findings {
    /// How often each check had something to judge.
    pub judged: BTreeMap<Check, usize>,
    pub violations: Vec<(Check, String)>,
    /// More healthy nodes were closed than the cap allows, since bad jobs looked like an outage.
    pub has_waiver: bool,
}

impl Findings {
    pub fn require(&mut self, check: Check, holds: bool, what: impl FnOnce() -> String) {
        *self.judged.entry(check).or_default() += 1;
        if !holds {
            self.violations.push((check, what()));
        }
    }
}

/// All that happened on one node, in the order of time.
#[derive(Clone, Default)]
pub struct Node {
    pub pool: usize,
    pub faults: Vec<Fault>,
    pub failures: Vec<Failure>,
    pub passes: Vec<Pass>,
    pub probes: Vec<Probe>,
}

pub struct Referee<'a> {
    pub trial: &'a Trial,
    pub history: &'a History,
    pub nodes: Vec<Node>,
}

pub fn judge(trial: &Trial, history: &History) -> Findings {
    let scene = &trial.scene;
    let pools = scene.pools.iter().enumerate().flat_map(|(pool, &size)| vec![pool; size]);
    let node = |(number, pool)| {
        let faults = scene.faults.iter().filter(|it| it.reaches(number, pool));
        Node { pool, faults: faults.copied().collect(), ..Node::default() }
    };
    let mut nodes: Vec<Node> = pools.enumerate().map(node).collect();
    history.failures.iter().for_each(|it| nodes[it.node].failures.push(*it));
    history.passes.iter().for_each(|it| nodes[it.node].passes.push(*it));
    history.probes.iter().for_each(|it| nodes[it.node].probes.push(*it));

    let (referee, mut findings) = (Referee { trial, history, nodes }, Findings::default());
    referee.judge_jobs(&mut findings);
    referee.judge_closings(&mut findings);
    referee.judge_holds(&mut findings);
    referee.judge_outages(&mut findings);
    findings.require(Check::TrueSize, history.wrong_size.is_none(), || {
        let (at, node) = history.wrong_size.unwrap();
        format!("node-{node} is reported with another size than its own at {at:.1?}")
    });
    findings
}

/// How long a fault may last at this stage, and fail no job.
pub fn patience(stage: Stage) -> Duration {
    match stage {
        Stage::Admit | Stage::Pull | Stage::Start => Duration::from_secs(90),
        _ => Duration::from_mins(5),
    }
}

/// The pass that shows an executor that another pod did not meet this symptom.
pub fn disproved_at(symptom: Symptom) -> Stage {
    match symptom.stage {
        Stage::Mount if !symptom.accuses_job() => Stage::Mount,
        Stage::Pull | Stage::App => symptom.stage,
        _ => Stage::Start,
    }
}

impl Referee<'_> {
    pub fn set_of(&self, run: &Run) -> &JobSet {
        &self.trial.scene.sets[self.history.jobs[run.job].set]
    }

    pub fn set_of_run(&self, run: usize) -> &JobSet {
        self.set_of(&self.history.runs[run])
    }

    /// The same for the runs of one job, and for the members of one gang.
    pub fn job_or_gang(&self, run: usize) -> (usize, Option<usize>) {
        let job = self.history.runs[run].job;
        (self.history.jobs[job].set, (!self.set_of_run(run).is_gang).then_some(job))
    }

    pub fn fault_of(&self, failure: &Failure) -> Option<&Fault> {
        failure.fault.map(|number| &self.trial.scene.faults[number])
    }

    /// Whether its true cause would have stopped any queue's pod.
    pub fn is_everybodys(&self, failure: &Failure) -> bool {
        self.fault_of(failure).is_some_and(|fault| fault.queue.is_none())
    }

    pub fn nodes_of(&self, pool: usize) -> Range<usize> {
        let pools = &self.trial.scene.pools;
        let first = pools[..pool].iter().sum();
        first..first + pools[pool]
    }

    /// Whether it was closed at any time from `from` to `to`.
    pub fn was_closed(&self, node: usize, from: Duration, to: Duration) -> bool {
        self.history.holds[node].iter().any(|it| it.from <= to && it.until > from)
    }

    pub fn open_nodes(&self, pool: usize, at: Duration) -> usize {
        self.nodes_of(pool).filter(|&node| !self.was_closed(node, at, at)).count()
    }

    /// Those that had begun by `at`, and were not over a whole `window` earlier.
    pub fn recent_failures(
        &self,
        node: usize,
        at: Duration,
        window: Duration,
    ) -> impl Iterator<Item = &Failure> + Clone {
        let failures = self.nodes[node].failures.iter().take_while(move |it| it.first <= at);
        failures.filter(move |it| it.over + window >= at)
    }

    /// The probes that had lately failed there by `at`, and whether each failure counts.
    pub fn failed_probes(&self, node: usize, at: Duration) -> impl Iterator<Item = (Probe, bool)> {
        let probes = self.nodes[node].probes.iter().take_while(move |it| it.at <= at);
        probes.filter(move |it| it.met.is_some() && it.at + MEMORY >= at).map(move |probe| {
            let mut victims = self.recent_failures(node, probe.at, MEMORY);
            let mut others = self.history.probes.iter().take_while(|it| it.at <= at);
            // The exit code of a probe's command is not a victim's error.
            let is_victims =
                victims.any(|it| Some(it.symptom) == probe.met && it.symptom.stage != Stage::App);
            (*probe, is_victims || others.any(|it| it.met.is_none() && it.node != node))
        })
    }

    /// Whether it had a fault with this symptom at any time from `from` to `to`.
    pub fn had(&self, node: usize, symptom: Symptom, from: Duration, to: Duration) -> bool {
        let mut faults = self.nodes[node].faults.iter();
        faults.any(|it| it.symptom == symptom && it.from <= to && it.until >= from)
    }
}

pub fn distinct<T: Ord>(values: impl Iterator<Item = T>) -> usize {
    values.collect::<std::collections::BTreeSet<T>>().len()
}
