//! Follows a trial from outside the executor: by the scheduler's record, and by what the nodes really did.

use slipway::harness::proto::{NodeInfo, Quantity};
use slipway::harness::{JobRecord, JobStatus, RunEnd, SchedulerServer, TestScheduler};

use super::results::{JobResult, Outcome};
use super::scene::GPUS_PER_NODE;
use super::trial::CYCLE;
use super::truth::Truth;
use super::workload::Work;
use crate::GPU;

/// How long all must have been well before a scene ends early, in case the executor has second thoughts.
const CALM_SECONDS: u32 = 20;

pub struct Observer<'a> {
    truth: &'a Truth,
    scheduler: &'a SchedulerServer,
    nodes: &'a [String],
    /// One for each work.
    jobs: Vec<Followed>,
    /// Summed over the healthy nodes.
    pub closed_seconds: u32,
    calm_seconds: u32,
}

#[derive(Clone, Default)]
struct Followed {
    /// One for each member, once it is submitted.
    ids: Vec<String>,
    ended: Vec<Option<f64>>,
    placed: Option<f64>,
    shut_out: u32,
}

/// Whether the executor tells the scheduler that the node takes no work, or has fewer GPUs for jobs than it has.
fn is_closed(node: &NodeInfo) -> bool {
    let count = |it: Option<&Quantity>| it.and_then(|it| it.string().parse().ok()).unwrap_or(0);
    let mut foreign = node.non_armada_allocated_resources.values();
    node.unschedulable
        || count(node.total_resources.get(GPU)) < GPUS_PER_NODE
        || foreign.any(|it| count(it.resources.get(GPU)) > 0)
}

impl Followed {
    fn records<'a>(&self, model: &'a TestScheduler) -> Vec<&'a JobRecord> {
        self.ids.iter().filter_map(|id| model.job(id)).collect()
    }
}

impl<'a> Observer<'a> {
    pub fn new(truth: &'a Truth, scheduler: &'a SchedulerServer, nodes: &'a [String]) -> Self {
        let jobs = vec![Followed::default(); truth.workload.len()];
        Self { truth, scheduler, nodes, jobs, closed_seconds: 0, calm_seconds: 0 }
    }

    pub fn submitted(&mut self, number: usize, ids: Vec<String>) {
        self.jobs[number] = Followed { ended: vec![None; ids.len()], ids, ..Followed::default() };
    }

    /// Notes first placements, and the new jobs that stay queued although healthy nodes have room for them.
    pub fn after_cycle(&mut self) {
        let (truth, scheduler) = (self.truth, self.scheduler);
        scheduler.with(|model| {
            let mut room = self.room_on_healthy_nodes(model);
            for (job, work) in self.jobs.iter_mut().zip(&truth.workload) {
                let Some(first) = job.ids.first().and_then(|id| model.job(id)) else { continue };
                if !first.runs.is_empty() {
                    job.placed.get_or_insert(truth.now());
                } else if first.status == JobStatus::Queued && take_room(&mut room, work) {
                    job.shut_out += CYCLE;
                }
            }
        });
    }

    /// Each node's pool and free GPUs.
    fn room_on_healthy_nodes(&self, model: &TestScheduler) -> Vec<(&'a str, u32)> {
        let gpus = |node| if self.truth.is_healthy(node) { GPUS_PER_NODE } else { 0 };
        let pools = self.truth.scene.nodes().enumerate();
        let mut room: Vec<_> = pools.map(|(node, pool)| (pool, gpus(node))).collect();
        for (job, work) in self.jobs.iter().zip(&self.truth.workload) {
            let runs = job.records(model).into_iter().flat_map(|record| &record.runs);
            for run in runs.filter(|run| run.end.is_none()) {
                if let Some(node) = self.nodes.iter().position(|name| **name == *run.node) {
                    room[node].1 = room[node].1.saturating_sub(work.gpus);
                }
            }
        }
        room
    }

    pub fn each_second(&mut self) {
        let request = self.scheduler.last_request();
        let reported = request.iter().flat_map(|request| &request.nodes);
        let open: Vec<_> = reported.filter(|it| !is_closed(it)).map(|it| &it.name).collect();
        let is_wrongly_closed =
            |&(node, name): &(usize, &String)| !open.contains(&name) && self.truth.is_healthy(node);
        let closed = self.nodes.iter().enumerate().filter(is_wrongly_closed).count();
        self.closed_seconds += closed as u32;

        let (now, scheduler) = (self.truth.now(), self.scheduler);
        let all_are_decided = scheduler.with(|model| {
            for job in &mut self.jobs {
                for (record, ended) in job.records(model).into_iter().zip(&mut job.ended) {
                    if record.is_finished() {
                        ended.get_or_insert(now);
                    }
                }
            }
            self.jobs.iter().all(|job| match self.outcome(&job.records(model)) {
                Outcome::Ran => true,
                // The rest of a failed gang goes on holding GPUs.
                Outcome::Failed => job.ended.iter().all(Option::is_some),
                Outcome::Unfinished => false,
            })
        });
        self.calm_seconds = if all_are_decided && closed == 0 { self.calm_seconds + 1 } else { 0 };
    }

    /// Whether the scene can cost no more: every job has ended or runs for good, and no healthy node is closed.
    pub fn is_settled(&self) -> bool {
        self.calm_seconds >= CALM_SECONDS
    }

    fn outcome(&self, members: &[&JobRecord]) -> Outcome {
        let has_failed = |it: &&JobRecord| it.is_finished() && it.status != JobStatus::Succeeded;
        let runs_or_ran = |it: &&JobRecord| {
            let last = self.truth.pods(&it.id).pop().unwrap_or_default();
            let is_running = last.good_start.is_some() && !last.has_ended;
            it.status == JobStatus::Succeeded || (it.status == JobStatus::Placed && is_running)
        };
        if members.iter().any(has_failed) {
            Outcome::Failed
        } else if !members.is_empty() && members.iter().all(runs_or_ran) {
            Outcome::Ran
        } else {
            Outcome::Unfinished
        }
    }

    pub fn results(&self) -> Vec<JobResult> {
        let jobs = self.jobs.iter().zip(&self.truth.workload);
        self.scheduler.with(|model| jobs.map(|(job, work)| self.result(job, work, model)).collect())
    }

    fn result(&self, job: &Followed, work: &Work, model: &TestScheduler) -> JobResult {
        let members = job.records(model);
        let pods: Vec<_> = members.iter().map(|it| self.truth.pods(&it.id)).collect();
        let starts: Option<Vec<_>> = pods.iter().map(|all| all.last()?.good_start).collect();
        let started = starts.and_then(|all| all.into_iter().reduce(f64::max));
        // An app that has just succeeded is not reported yet.
        let is_being_reported = started
            .is_some_and(|at| at + f64::from(work.seconds) <= self.truth.now())
            && members.iter().all(|it| it.status != JobStatus::Queued);
        let outcome = match self.outcome(&members) {
            Outcome::Unfinished if is_being_reported => Outcome::Ran,
            outcome => outcome,
        };
        let runs = || members.iter().flat_map(|it| &it.runs);
        let is_spent =
            |end| matches!(end, Some(RunEnd::Failed | RunEnd::Returned { attempted: true }));
        JobResult {
            is_sound: work.batch.flaw.is_none(),
            gpus: work.gpus,
            outcome,
            arrived: work.arrives,
            shut_out: job.shut_out,
            placed: job.placed,
            started: started.filter(|_| outcome == Outcome::Ran),
            ended: job.ended.clone(),
            was_retried: runs().count() > members.len() || pods.iter().any(|all| all.len() > 1),
            attempts: runs().filter(|run| is_spent(run.end)).count(),
            story: members.iter().flat_map(|it| self.story(it)).collect(),
        }
    }

    /// A line for each run that went wrong, and for the scheduler's reason to end the job.
    fn story(&self, job: &JobRecord) -> Vec<String> {
        let offset = (self.truth.began - self.scheduler.started()).as_secs_f64();
        let mut lines = Vec::new();
        for run in job.runs.iter().filter(|run| run.end != Some(RunEnd::Succeeded)) {
            if let Some(verdict) = run.verdict() {
                let (at, kind) = (verdict.at.as_secs_f64() - offset, verdict.kind);
                lines.push(format!(
                    "{at:.1} s, {}: {kind:?}: {:.400}",
                    run.node,
                    verdict.message()
                ));
            }
        }
        if let JobStatus::Failed(reason) | JobStatus::Rejected(reason) = &job.status {
            lines.push(reason.clone());
        }
        lines
    }
}

/// Takes room for all of the members or for none.
fn take_room(room: &mut Vec<(&str, u32)>, work: &Work) -> bool {
    let mut left = room.clone();
    for _ in 0..work.members() {
        let fits = |(pool, free): &&mut (&str, u32)| {
            *free >= work.gpus && work.batch.pool.as_deref().is_none_or(|wanted| wanted == *pool)
        };
        let Some((_, free)) = left.iter_mut().find(fits) else { return false };
        *free -= work.gpus;
    }
    *room = left;
    true
}
