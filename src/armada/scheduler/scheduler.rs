//! Armada's scheduler, as one executor meets it. It reads no clock and does no I/O: the same calls give the same replies.

use std::{
    collections::{BTreeMap, HashMap, VecDeque},
    sync::Arc,
    time::Duration,
};

use super::{
    Counts, EventKind, Job, JobRecord, JobStatus, Received, RunEnd, RunRecord,
    job::Placement,
    nodes::Nodes,
    queue::{self, Decision, Queue},
};
use crate::armada::messages::proto::{EventList, JobRunLease, LeaseRequest};

#[derive(Clone, Debug)]
pub struct SchedulerSettings {
    /// The label by which a lease selects its node.
    pub node_id_label: String,
    pub max_attempts: usize,
    /// How often a failed job is queued again, as under a retry policy whose default is `Retry`.
    pub policy_retries: usize,
    /// From the receipt of an event until the scheduler acts on it.
    pub ingestion_delay: Duration,
    /// The least time between two placement passes. Armada's is 10 s.
    pub placement_interval: Duration,
    /// Sets the run ids of one scheduler apart from another's.
    pub id_seed: u64,
}

impl Default for SchedulerSettings {
    fn default() -> Self {
        Self {
            node_id_label: "kubernetes.io/hostname".to_owned(),
            max_attempts: 4,
            policy_retries: 0,
            ingestion_delay: Duration::ZERO,
            placement_interval: Duration::ZERO,
            id_seed: 0,
        }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Reply {
    pub cancel: Vec<String>,
    pub preempt: Vec<String>,
    pub leases: Vec<JobRunLease>,
}

/// Indexes of a job, and of a run within it. Neither is ever removed.
type RunKey = (usize, usize);

#[derive(Debug, Default)]
pub struct Scheduler {
    pub settings: SchedulerSettings,
    jobs: Vec<JobRecord>,
    job_ids: HashMap<String, usize>,
    run_ids: HashMap<String, RunKey>,
    /// By serial number, which is the order of leases. A run gets a new one whenever it changes.
    unfinished_runs: BTreeMap<u64, RunKey>,
    last_serial: u64,
    queue: Queue,
    nodes: Nodes,
    /// Events that were acknowledged and not yet acted on, with the time at which they will be.
    ingesting: VecDeque<(Duration, RunKey, EventKind)>,
    strays: Vec<Received>,
    counts: Counts,
    requests: u64,
    next_placement: Duration,
}

impl Scheduler {
    pub fn new(settings: SchedulerSettings) -> Self {
        Self { settings, ..Self::default() }
    }

    /// Queues a job. It is placed during a lease request, and a gang only once all of its members are in.
    pub fn submit(&mut self, id: String, job: Arc<Job>) {
        let index = self.jobs.len();
        self.job_ids.insert(id.clone(), index);
        self.jobs.push(JobRecord {
            id,
            job,
            status: JobStatus::Queued,
            runs: Vec::new(),
            tried: Vec::new(),
        });
        self.counts.queued += 1;
        if let Err(error) = self.queue.admit(index, &self.jobs[index]) {
            self.set_status(index, JobStatus::Rejected(error.to_string()));
        }
    }

    pub fn cancel(&mut self, job_id: &str) {
        self.stop(job_id, RunEnd::Cancelled, JobStatus::Cancelled);
    }

    /// Preempts as Armada does today: the executor sees a cancellation.
    pub fn preempt(&mut self, job_id: &str) {
        self.stop(job_id, RunEnd::Preempted, JobStatus::Preempted);
    }

    /// Preempts by `PreemptRuns`, which is repeated until the executor reports the run's end.
    pub fn request_preemption(&mut self, job_id: &str) {
        if let Some(run) =
            self.job_ids.get(job_id).and_then(|&index| self.jobs[index].runs.last_mut())
        {
            run.preemption_requested = true;
        }
    }

    pub fn lease(&mut self, request: &LeaseRequest, now: Duration) -> Reply {
        self.requests += 1;
        self.nodes.update(&request.nodes);
        self.ingest(now);
        if now >= self.next_placement && !self.nodes.is_empty() {
            self.next_placement = now + self.settings.placement_interval;
            self.place(now);
        }

        let mut reply = Reply::default();
        let on_nodes = request.nodes.iter().flat_map(|node| node.run_ids_by_state.keys());
        for id in on_nodes.chain(&request.unassigned_job_run_ids) {
            let Some(&(job, run)) = self.run_ids.get(id) else {
                reply.cancel.push(id.clone());
                continue;
            };
            let run = &mut self.jobs[job].runs[run];
            run.listed_in = self.requests;
            if run.end.is_some() {
                run.cancelled_at.get_or_insert(now);
                reply.cancel.push(id.clone());
            } else if run.preemption_requested {
                reply.preempt.push(id.clone());
            }
        }

        let omitted = |&&(job, run): &&RunKey| self.jobs[job].runs[run].listed_in != self.requests;
        let wanted = request.max_jobs_to_lease as usize;
        for (job, run) in
            self.unfinished_runs.values().filter(omitted).take(wanted).copied().collect::<Vec<_>>()
        {
            reply.leases.push(self.lease_of((job, run), &request.pool));
            self.jobs[job].runs[run].leased_at.push(now);
        }
        reply
    }

    pub fn report(&mut self, list: EventList, now: Duration) {
        for event in list.events.into_iter().flat_map(|sequence| sequence.events) {
            let received = Received::new(event, now);
            let Some(&(job, run)) = self.run_ids.get(received.run_id()) else {
                self.strays.push(received);
                continue;
            };
            let due = now + self.settings.ingestion_delay;
            self.ingesting.push_back((due, (job, run), received.kind));
            self.jobs[job].runs[run].events.push(received);
        }
        self.ingest(now);
    }

    /// In order of submission.
    pub fn jobs(&self) -> &[JobRecord] {
        &self.jobs
    }

    pub fn job(&self, id: &str) -> Option<&JobRecord> {
        self.job_ids.get(id).map(|&index| &self.jobs[index])
    }

    pub fn runs(&self) -> impl Iterator<Item = &RunRecord> {
        self.jobs.iter().flat_map(|job| &job.runs)
    }

    pub fn run(&self, id: &str) -> Option<&RunRecord> {
        self.run_ids.get(id).map(|&(job, run)| &self.jobs[job].runs[run])
    }

    /// Events about runs that this scheduler never placed.
    pub fn strays(&self) -> &[Received] {
        &self.strays
    }

    pub fn counts(&self) -> Counts {
        self.counts
    }

    /// How many lease requests it has answered.
    pub fn requests(&self) -> u64 {
        self.requests
    }

    /// What keeps a queued job waiting. This looks at every node.
    pub fn why_queued(&self, record: &JobRecord) -> String {
        match self.nodes.obstacles(queue::search(record)) {
            _ if self.requests == 0 => "the executor has not reported yet".to_owned(),
            _ if self.nodes.is_empty() => "the cluster has no nodes".to_owned(),
            _ if matches!(record.job.gang(), Ok(Some(_))) => {
                "there is no room for its whole gang yet".to_owned()
            }
            obstacles if obstacles.is_empty() => "it is about to be placed".to_owned(),
            obstacles => obstacles,
        }
    }

    fn place(&mut self, now: Duration) {
        for decision in self.queue.place(&self.jobs, &mut self.nodes) {
            match decision {
                Decision::Reject { job, reason } => {
                    self.set_status(job, JobStatus::Rejected(reason))
                }
                Decision::Place { job, node, uniformity_value } => {
                    self.start_run(job, node, uniformity_value, now)
                }
            }
        }
    }

    fn start_run(
        &mut self,
        job: usize,
        node: Arc<str>,
        uniformity_value: Option<String>,
        now: Duration,
    ) {
        let number = self.run_ids.len() as u64 + 1;
        let id = uuid::Uuid::from_u64_pair(self.settings.id_seed, number).to_string();
        self.last_serial += 1;
        let serial = self.last_serial;
        let key = (job, self.jobs[job].runs.len());
        self.run_ids.insert(id.clone(), key);
        self.unfinished_runs.insert(serial, key);
        self.jobs[job].runs.push(RunRecord {
            id,
            node,
            placed_at: now,
            leased_at: Vec::new(),
            events: Vec::new(),
            end: None,
            cancelled_at: None,
            serial,
            uniformity_value,
            preemption_requested: false,
            listed_in: 0,
        });
        self.set_status(job, JobStatus::Placed);
    }

    fn lease_of(&self, (job, run): RunKey, default_pool: &str) -> JobRunLease {
        let (record, label) = (&self.jobs[job], &self.settings.node_id_label);
        let run = &record.runs[run];
        record.job.lease(&Placement {
            job_id: &record.id,
            run_id: &run.id,
            selector: (label, self.nodes.label(&run.node, label).unwrap_or(&run.node)),
            pool: Some(self.nodes.pool(&run.node))
                .filter(|pool| !pool.is_empty())
                .unwrap_or(default_pool),
            uniformity_value: run.uniformity_value.as_deref(),
        })
    }

    /// Acts on the first verdict of each run. Later ones are only recorded.
    fn ingest(&mut self, now: Duration) {
        while let Some((_, key, kind)) = self.ingesting.pop_front_if(|(due, ..)| *due <= now) {
            if matches!(kind, EventKind::Assigned | EventKind::Running) {
                self.renumber(key);
            } else if let Some(end) = kind.end()
                && self.end_run(key, end)
            {
                let status = match end {
                    RunEnd::Succeeded => JobStatus::Succeeded,
                    RunEnd::Failed => self.retry_by_policy(key.0),
                    RunEnd::Cancelled => JobStatus::Cancelled,
                    RunEnd::Preempted => JobStatus::Preempted,
                    RunEnd::Returned { attempted } => self.requeue(key.0, attempted),
                };
                self.set_status(key.0, status);
            }
        }
    }

    fn renumber(&mut self, (job, run): RunKey) {
        let serial = &mut self.jobs[job].runs[run].serial;
        if let Some(key) = self.unfinished_runs.remove(serial) {
            self.last_serial += 1;
            *serial = self.last_serial;
            self.unfinished_runs.insert(*serial, key);
        }
    }

    /// Such a retry excludes no node and ignores `max_attempts`, but later hand-backs count it.
    fn retry_by_policy(&mut self, job: usize) -> JobStatus {
        let record = &self.jobs[job];
        let failures = record.runs.iter().filter(|run| run.end == Some(RunEnd::Failed)).count();
        if record.job.fails_fast() || failures > self.settings.policy_retries {
            return JobStatus::Failed("its run failed".to_owned());
        }
        self.queue.push_alone(job, record);
        JobStatus::Queued
    }

    fn requeue(&mut self, job: usize, attempted: bool) -> JobStatus {
        let record = &mut self.jobs[job];
        if record.job.fails_fast() {
            return JobStatus::Failed(
                "it is failFast or in a gang, so it is not queued again".to_owned(),
            );
        }
        if record.attempts() >= self.settings.max_attempts {
            return JobStatus::Failed(format!(
                "all {} attempts are spent",
                self.settings.max_attempts
            ));
        }
        if attempted {
            // Armada excludes a node by its label, so an executor that does not report the label gets no exclusion.
            let has_label =
                |node: &&Arc<str>| self.nodes.label(node, &self.settings.node_id_label).is_some();
            let attempts = record.runs.iter().filter(|run| run.is_attempt());
            let nodes: Vec<_> = attempts.map(|run| &run.node).filter(has_label).cloned().collect();
            for node in nodes {
                if !record.tried.contains(&node) {
                    record.tried.push(node);
                }
            }
            if !self.nodes.could_ever_hold(&[queue::search(record)]) {
                let obstacles = self.nodes.obstacles(queue::search(record));
                return JobStatus::Failed(format!("no other node fits it: {obstacles}"));
            }
        }
        self.queue.push_alone(job, record);
        JobStatus::Queued
    }

    fn stop(&mut self, job_id: &str, end: RunEnd, status: JobStatus) {
        let Some(&job) = self.job_ids.get(job_id).filter(|&&job| !self.jobs[job].is_finished())
        else {
            return;
        };
        if let Some(run) = self.jobs[job].runs.len().checked_sub(1) {
            self.end_run((job, run), end);
        }
        self.set_status(job, status);
    }

    /// Returns whether the run was unfinished.
    fn end_run(&mut self, (job, run): RunKey, end: RunEnd) -> bool {
        let record = &mut self.jobs[job];
        let run = &mut record.runs[run];
        let unfinished = self.unfinished_runs.remove(&run.serial).is_some();
        if unfinished {
            run.end = Some(end);
            self.nodes.release(&run.node, &record.job.needs);
        }
        unfinished
    }

    fn set_status(&mut self, job: usize, status: JobStatus) {
        *self.counts.of(&self.jobs[job].status) -= 1;
        *self.counts.of(&status) += 1;
        self.jobs[job].status = status;
    }
}
