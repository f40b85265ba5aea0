//! What a scene cost, counted by what really happened.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::time::Duration;

use super::executors::{node_name, number_in};
use super::faults::{Cause, SILENCE, Stage, Symptom};
use super::scheduler::{CYCLE, Job};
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

#[derive(Default)]
pub struct Ledger {
    /// GPU-hours, by cause and by whether a gang held them.
    lost: BTreeMap<(Cause, bool), f64>,
    /// Of those, the idle GPUs of nodes that were closed while nothing was wrong with them.
    pub on_closed_nodes: f64,
    pub most_healthy_nodes_closed: usize,
    /// The time of all such nodes together, by what closed them. One that offers only a part of its GPUs counts too.
    pub closed_while_healthy: BTreeMap<Option<&'static str>, Duration>,
    pub quarantines: usize,
    pub healthy_quarantines: usize,
    pub node_blames: usize,
    pub right_node_blames: usize,
    /// Through no fault of their own.
    pub failed_jobs: usize,
    /// Each fault of a node, with each job that met it.
    hurt: BTreeSet<(usize, usize)>,
    /// The gangs that a bad node met, and whether all of their members then ran together.
    pub gangs_hurt: BTreeMap<usize, bool>,
    /// When each fault first showed on a pod.
    first_met: HashMap<usize, Duration>,
    /// Those of `hurt` that were placed on the node after that.
    hurt_late: BTreeSet<(usize, usize)>,
    /// How long each lone job stayed pending on a bad node until its verdict, and whether it had peers.
    waits: Vec<(Duration, bool)>,
    pub jobs: Vec<Job>,

    /// The runs that are in trouble on a bad node.
    stuck: HashMap<usize, (Duration, Stage)>,
    working: BTreeSet<usize>,
    /// When and where the jobs of each set started, and whether they pulled their image.
    starts: HashMap<usize, Vec<(Duration, usize, bool)>>,
}

impl Ledger {
    pub fn lost(&self, counts: impl Fn(Cause, bool) -> bool) -> f64 {
        let counted = self.lost.iter().filter(|((cause, in_gang), _)| counts(*cause, *in_gang));
        counted.fold(0.0, |sum, (_, hours)| sum + hours)
    }

    /// For each fault of a node that any job met.
    pub fn jobs_hurt(&self) -> f64 {
        let faults: BTreeSet<usize> = self.hurt.iter().map(|(fault, _)| *fault).collect();
        self.hurt.len() as f64 / faults.len().max(1) as f64
    }

    /// Of those, the ones that were not on their way when the first met it.
    pub fn jobs_hurt_late(&self) -> f64 {
        self.hurt_late.len() as f64 / self.first_met.len().max(1) as f64
    }

    pub fn median_wait(&self, with_peers_only: bool) -> Option<Duration> {
        let waits = self.waits.iter().filter(|(_, has_peers)| *has_peers || !with_peers_only);
        let mut waits: Vec<Duration> = waits.map(|(wait, _)| *wait).collect();
        waits.sort_unstable();
        waits.get(waits.len() / 2).copied()
    }
}

impl World<'_> {
    fn lose(&mut self, cause: Cause, in_gang: bool, gpus: u32, time: Duration) -> f64 {
        let hours = f64::from(gpus) * time.as_secs_f64() / 3600.0;
        *self.ledger.lost.entry((cause, in_gang)).or_default() += hours;
        hours
    }

    /// What a job met or, in a gang, what any member met.
    fn cause_for(&self, job: usize) -> Option<Cause> {
        let members = self.submitted[self.scheduler.jobs[job].set].jobs.clone();
        let jobs = if self.set_of(job).is_gang { members } else { job..job + 1 };
        self.scheduler.jobs[jobs].iter().filter_map(|job| Some(job.met?.0)).min()
    }

    /// The cause of a fault that the node has, or had since that time.
    fn fault_since(&self, node: usize, since: Duration) -> Option<Cause> {
        let faults = self.scene.faults.iter().filter(|it| it.node == Some(node));
        faults.filter(|it| it.from <= self.now && it.until >= since).map(|it| it.cause).min()
    }

    pub fn count_obstacle(
        &mut self,
        run: usize,
        symptom: Symptom,
        cause: Cause,
        fault: Option<usize>,
    ) {
        let job = self.scheduler.runs[run].job;
        let Some(fault) = fault.filter(|_| cause == Cause::Node) else { return };
        let first_met = *self.ledger.first_met.entry(fault).or_insert(self.now);
        if self.ledger.hurt.insert((fault, job)) && self.scheduler.runs[run].placed > first_met {
            self.ledger.hurt_late.insert((fault, job));
        }
        if self.set_of(job).is_gang && self.set_of(job).flaw.is_none() {
            self.ledger.gangs_hurt.insert(self.scheduler.jobs[job].set, false);
        }
        let stays_pending =
            symptom == SILENCE || !matches!(symptom.stage, Stage::Admit | Stage::Start);
        if stays_pending && !self.set_of(job).is_gang {
            self.ledger.stuck.insert(run, (self.now, symptom.stage));
        }
    }

    /// A pod got past a fault by itself.
    pub fn count_delay(&mut self, run: usize, since: Duration) {
        let job = self.scheduler.runs[run].job;
        let (set, cause) = (self.set_of(job), self.cause_for(job).unwrap_or(Cause::Nothing));
        self.ledger.stuck.remove(&run);
        // A gang's delay is counted for all of its members, once it works.
        if !set.is_gang {
            self.lose(cause, false, set.gpus, self.now - since);
        }
    }

    pub fn count_start(&mut self, run: usize, pulled: bool) {
        let run = &self.scheduler.runs[run];
        let job = &mut self.scheduler.jobs[run.job];
        job.started = Some(self.now);
        self.ledger.starts.entry(job.set).or_default().push((self.now, run.node, pulled));
    }

    /// The run has started, and so has the rest of its gang.
    pub fn count_work(&mut self, run: usize) {
        self.ledger.working.insert(run);
        let (job, placed) = (self.scheduler.runs[run].job, self.scheduler.runs[run].placed);
        self.ledger.gangs_hurt.entry(self.scheduler.jobs[job].set).and_modify(|it| *it = true);
        if let Some(cause) = self.cause_for(job).filter(|_| self.set_of(job).is_gang) {
            self.lose(cause, true, self.set_of(job).gpus, self.now - placed);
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
    pub fn count_run(&mut self, run: usize) {
        if !self.ledger.working.remove(&run) {
            let run = &self.scheduler.runs[run];
            let (set, held) = (self.set_of(run.job), self.now - run.placed);
            let cause = self.cause_for(run.job).or_else(|| self.fault_since(run.node, run.placed));
            self.lose(cause.unwrap_or(Cause::Nothing), set.is_gang, set.gpus, held);
        }
    }

    pub fn count_closed_nodes(&mut self) {
        let is_healthy = |node: usize| self.faults_on(node).next().is_none();
        let nodes = self.scheduler.nodes.iter().enumerate();
        let closed: Vec<(usize, u32)> = nodes
            .filter(|(it, node)| (node.unschedulable || node.withheld > 0) && is_healthy(*it))
            .map(|(it, node)| (it, node.free - node.offered()))
            .collect();
        let outage =
            self.faults_now().find(|(_, fault)| fault.node.is_none()).map(|(_, it)| it.cause);
        for &(node, free) in &closed {
            let cause =
                outage.or_else(|| self.fault_since(node, self.now.saturating_sub(AFTERMATH)));
            self.ledger.on_closed_nodes +=
                self.lose(cause.unwrap_or(Cause::Nothing), false, free, CYCLE);
            let closer = self.shipped.as_ref().and_then(|it| it.core.closer_of(&node_name(node)));
            *self.ledger.closed_while_healthy.entry(closer).or_default() += CYCLE;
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
        // What is still held up has cost its time too.
        for run in 0..self.scheduler.runs.len() {
            let is_held_up =
                |it: &super::scheduler::Run| !it.has_ended && self.cause_for(it.job).is_some();
            if is_held_up(&self.scheduler.runs[run]) {
                self.count_run(run);
            }
        }
        let is_victim =
            |job: &&Job| job.end == Some(RunEnd::Failed) && self.scene.sets[job.set].flaw.is_none();
        let failed_jobs = self.scheduler.jobs.iter().filter(is_victim).count();
        Ledger { failed_jobs, jobs: self.scheduler.jobs, ..self.ledger }
    }
}
