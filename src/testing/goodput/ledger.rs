//! What a scene cost, counted by what really happened.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::ops::Add;
use std::time::Duration;

use super::executors::number_in;
use super::faults::{Cause, SILENCE, Stage, Symptom};
use super::scheduler::{CYCLE, Job, Run};
use super::world::World;
use crate::armada::scheduler::RunEnd;
use crate::core::io::Note;
use crate::model::Blame;

/// A quarantine this soon after a fault is put down to that fault.
const AFTERMATH: Duration = Duration::from_mins(15);
/// A pod has peers if a job of its set passed the step elsewhere from this long before it stuck...
const PEERS_BEFORE: Duration = Duration::from_mins(10);
/// ...until this long after.
const PEERS_AFTER: Duration = Duration::from_secs(20);

/// A cause, and the number of its fault if it has one.
pub type Culprit = (Cause, Option<usize>);
const NOBODY: Culprit = (Cause::Nothing, None);

#[derive(Clone, Copy, Debug, Default)]
pub struct Cost {
    /// The GPU-hours that runs had used when the fault struck, if they then failed.
    pub killed: f64,
    /// Those that runs held in vain after that, and the delay of starts that got through.
    pub held: f64,
    /// Those of idle GPUs on nodes that were closed while jobs could have run there.
    pub closed: f64,
    /// Through no fault of their own.
    pub failed_jobs: usize,
}

impl Add for Cost {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            killed: self.killed + other.killed,
            held: self.held + other.held,
            closed: self.closed + other.closed,
            failed_jobs: self.failed_jobs + other.failed_jobs,
        }
    }
}

#[derive(Default)]
pub struct Ledger {
    costs: BTreeMap<Culprit, Cost>,
    /// The GPU-hours of all runs.
    pub allocated: f64,
    pub most_healthy_nodes_closed: usize,
    /// The time of all such nodes together. One that offers only a part of its GPUs counts too.
    pub closed_while_healthy: Duration,
    pub quarantines: usize,
    pub healthy_quarantines: usize,
    pub node_blames: usize,
    pub right_node_blames: usize,
    /// Through no fault of their own.
    pub failed_jobs: usize,
    /// Each fault of a node, with each job that met it.
    hurt: BTreeSet<(usize, usize)>,
    /// How long each lone job stayed pending on a bad node until its verdict, and whether it had peers.
    waits: Vec<(Duration, bool)>,
    /// When a pod first met a fault that was not its own.
    pub first_met: Option<Duration>,
    pub jobs: Vec<Job>,

    /// The runs that are in trouble on a bad node.
    stuck: HashMap<usize, (Duration, Stage)>,
    /// How long faults have held up each run's start.
    delays: HashMap<usize, Duration>,
    /// When and where the jobs of each set started, and whether they pulled their image.
    starts: HashMap<usize, Vec<(Duration, usize, bool)>>,
}

impl Ledger {
    pub fn cost(&self, counts: impl Fn(Culprit) -> bool) -> Cost {
        let counted = self.costs.iter().filter(|(culprit, _)| counts(**culprit));
        counted.fold(Cost::default(), |sum, (_, cost)| sum + *cost)
    }

    /// For each fault of a node that any job met.
    pub fn jobs_hurt(&self) -> f64 {
        let faults: BTreeSet<usize> = self.hurt.iter().map(|(fault, _)| *fault).collect();
        self.hurt.len() as f64 / faults.len().max(1) as f64
    }

    pub fn median_wait_with_peers(&self) -> Option<Duration> {
        let waits = self.waits.iter().filter(|(_, has_peers)| *has_peers);
        let mut waits: Vec<Duration> = waits.map(|(wait, _)| *wait).collect();
        waits.sort_unstable();
        waits.get(waits.len() / 2).copied()
    }
}

fn gpu_hours(gpus: u32, time: Duration) -> f64 {
    f64::from(gpus) * time.as_secs_f64() / 3600.0
}

impl World<'_> {
    /// What a job last met or, in a gang, what any member did. A bad job would have failed anyway.
    fn culprit_for(&self, job: usize) -> Option<Culprit> {
        let members = self.submitted[self.scheduler.jobs[job].set].jobs.clone();
        let set = self.set_of(job);
        let jobs = if set.is_gang { members } else { job..job + 1 };
        let met = self.scheduler.jobs[jobs].iter().filter_map(|job| job.met);
        set.flaw.map(|_| (Cause::Job, None)).or(met.max_by_key(|(_, fault)| *fault))
    }

    /// A fault that the node has, or had since that time.
    fn fault_since(&self, node: usize, since: Duration) -> Option<Culprit> {
        let mut faults = self.scene.faults.iter();
        faults
            .rposition(|it| it.node == Some(node) && it.from <= self.now && it.until >= since)
            .map(|number| (Cause::Node, Some(number)))
    }

    pub fn count_obstacle(&mut self, run: usize, symptom: Symptom, culprit: Culprit) {
        let job = self.scheduler.runs[run].job;
        self.scheduler.jobs[job].met = Some(culprit);
        if culprit.0 != Cause::Job {
            self.ledger.first_met.get_or_insert(self.now);
        }
        let (Cause::Node, Some(fault)) = culprit else { return };
        self.ledger.hurt.insert((fault, job));
        let stays_pending = symptom == SILENCE
            || !matches!(symptom.stage, Stage::Admit | Stage::Start | Stage::App);
        if stays_pending && !self.set_of(job).is_gang {
            self.ledger.stuck.insert(run, (self.now, symptom.stage));
        }
    }

    /// A pod got past a fault by itself.
    pub fn count_delay(&mut self, run: usize, since: Duration) {
        self.ledger.stuck.remove(&run);
        *self.ledger.delays.entry(run).or_default() += self.now - since;
    }

    pub fn count_start(&mut self, run: usize, pulled: bool) {
        let run = &self.scheduler.runs[run];
        let job = &mut self.scheduler.jobs[run.job];
        job.started = Some(self.now);
        self.ledger.starts.entry(job.set).or_default().push((self.now, run.node, pulled));
    }

    /// The run has started, and so has the rest of its gang. A gang that met a fault loses its whole start.
    pub fn count_work(&mut self, run: usize) {
        let Run { job, placed, .. } = self.scheduler.runs[run];
        if self.set_of(job).is_gang && self.culprit_for(job).is_some() {
            self.ledger.delays.insert(run, self.now - placed);
        }
    }

    pub fn count_verdict(&mut self, run: usize) {
        let Some((since, stage)) = self.ledger.stuck.remove(&run) else { return };
        let run = &self.scheduler.runs[run];
        let mut starts =
            self.ledger.starts.get(&self.scheduler.jobs[run.job].set).into_iter().flatten();
        let has_peers = starts.any(|&(at, node, pulled)| {
            let is_timely = at + PEERS_BEFORE >= since && at <= since + PEERS_AFTER;
            is_timely && node != run.node && (pulled || stage != Stage::Pull)
        });
        self.ledger.waits.push((self.now - since, has_peers));
    }

    /// The scheduler frees the run's GPUs.
    pub fn count_run(&mut self, run: usize, is_useful: bool) {
        let Run { job, node, placed, .. } = self.scheduler.runs[run];
        let gpus = self.set_of(job).gpus;
        self.ledger.allocated += gpu_hours(gpus, self.now - placed);
        let delay = self.ledger.delays.remove(&run);
        let Some(lost) = (if is_useful { delay } else { Some(self.now - placed) }) else { return };
        let culprit =
            self.culprit_for(job).or_else(|| self.fault_since(node, placed)).unwrap_or(NOBODY);
        let struck = culprit.1.filter(|_| !is_useful).map(|it| self.scene.faults[it].from);
        let before = struck.unwrap_or_default().saturating_sub(placed);
        let cost = self.ledger.costs.entry(culprit).or_default();
        cost.killed += gpu_hours(gpus, before);
        cost.held += gpu_hours(gpus, lost - before);
    }

    pub fn count_closed_nodes(&mut self) {
        let is_usable = |node: usize| {
            !self.is_out_of_service(node) && self.faults_on(node).all(|(_, it)| it.spares_some())
        };
        let nodes = self.scheduler.nodes.iter().enumerate();
        let closed: Vec<(usize, u32)> = nodes
            .filter(|(it, node)| (node.unschedulable || node.withheld > 0) && is_usable(*it))
            .map(|(it, node)| (it, node.free - node.offered()))
            .collect();
        let outage = self.faults_now().find(|(_, fault)| fault.node.is_none());
        let outage = outage.map(|(number, _)| (Cause::Outage, Some(number)));
        for &(node, free) in &closed {
            let culprit =
                outage.or_else(|| self.fault_since(node, self.now.saturating_sub(AFTERMATH)));
            self.ledger.costs.entry(culprit.unwrap_or(NOBODY)).or_default().closed +=
                gpu_hours(free, CYCLE);
            self.ledger.closed_while_healthy += CYCLE;
        }
        self.ledger.most_healthy_nodes_closed =
            self.ledger.most_healthy_nodes_closed.max(closed.len());
    }

    pub fn count_note(&mut self, note: &Note) {
        match note {
            Note::Decided { run, decision, .. } => {
                let number = number_in(&run.run);
                self.count_verdict(number);
                // A lease that is handed back untried repeats the quarantine's blame, and adds none.
                if decision.blame == Blame::Node && decision.rule != "quarantine" {
                    let run = &self.scheduler.runs[number];
                    let is_right = self.fault_since(run.node, run.placed).is_some();
                    self.ledger.node_blames += 1;
                    self.ledger.right_node_blames += usize::from(is_right);
                }
            }
            Note::Quarantined { node, .. } => {
                let fault = self.fault_since(number_in(node), self.now.saturating_sub(AFTERMATH));
                self.ledger.quarantines += 1;
                self.ledger.healthy_quarantines += usize::from(fault.is_none());
            }
            _ => {}
        }
    }

    pub fn close_ledger(mut self) -> Ledger {
        for run in 0..self.scheduler.runs.len() {
            let Run { job, has_ended, .. } = self.scheduler.runs[run];
            if !has_ended {
                // A run that is still held up has cost its time too.
                let has_started = self.scheduler.jobs[job].started.is_some();
                self.count_run(run, has_started || self.culprit_for(job).is_none());
            }
        }
        for job in 0..self.scheduler.jobs.len() {
            let has_failed = self.scheduler.jobs[job].end == Some(RunEnd::Failed);
            if has_failed && self.set_of(job).flaw.is_none() {
                let culprit = self.culprit_for(job).unwrap_or(NOBODY);
                self.ledger.costs.entry(culprit).or_default().failed_jobs += 1;
                self.ledger.failed_jobs += 1;
            }
        }
        Ledger { jobs: self.scheduler.jobs, ..self.ledger }
    }
}
