//! What became of each job: the scheduler's records, joined with the executor's reasons.

use std::collections::HashMap;
use std::sync::Arc;

use serde::Serialize;

use crate::armada::scheduler::{JobRecord, JobStatus, RunEnd, RunRecord, Scheduler};
use crate::core::io::Note;
use crate::model::annotations::{Decision, Outcome};
use crate::model::{Blame, Ran, RunId, Text};

/// The executor's decisions on each run, oldest first. The scheduler never hears of those that replace a pod.
#[derive(Default)]
pub struct Decisions(HashMap<RunId, Vec<Arc<Decision>>>);

impl Decisions {
    pub fn keep(&mut self, note: Note) {
        if let Note::Decided { run, decision, .. }
        | Note::Ended { run, decision: Some(decision), .. } = note
        {
            let known = self.0.entry(run.run).or_default();
            if known.last() != Some(&decision) {
                known.push(decision);
            }
        }
    }

    fn on(&self, run: &RunRecord) -> &[Arc<Decision>] {
        self.0.get(run.id.as_str()).map_or(&[], Vec::as_slice)
    }

    /// The pods of this run that gave way to another.
    pub fn retries(&self, run: &RunRecord) -> impl Iterator<Item = Step> {
        let number = run.number;
        self.on(run).iter().filter_map(move |decision| match decision.outcome {
            Outcome::Replace { .. } => Some(Step::new(Verdict::RetriedInPlace, Some(decision))),
            // The stop before a requeue is told with the requeue.
            Outcome::Restart { counts } if counts.requeues >= number => None,
            Outcome::Restart { .. } => Some(Step::new(Verdict::GangRestarted, Some(decision))),
            _ => None,
        })
    }

    pub fn ending(&self, run: &RunRecord) -> Option<Step> {
        let decision = self.on(run).iter().rfind(|decision| decision.outcome.ends_run());
        let verdict = match run.end? {
            RunEnd::Returned { .. } if decision.is_some_and(|it| it.requeue.is_some()) => {
                Verdict::GangRequeued
            }
            RunEnd::Succeeded => return Some(Step::new(Verdict::Succeeded, None)),
            RunEnd::Cancelled => return Some(Step::new(Verdict::Cancelled, None)),
            RunEnd::Preempted => Verdict::Preempted,
            RunEnd::Failed => Verdict::Failed,
            RunEnd::Returned { attempted: true } => Verdict::HandedBack,
            RunEnd::Returned { attempted: false } => Verdict::HandedBackForFree,
        };
        Some(Step::new(verdict, decision.map(Arc::as_ref)))
    }
}

#[derive(Debug, Serialize)]
pub struct Results {
    /// Every job did.
    pub succeeded: bool,
    pub jobs: Vec<JobResult>,
}

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct JobResult {
    pub name: String,
    id: String,
    queue: String,
    job_set: String,
    namespace: String,
    pub outcome: Verdict,
    /// Why the scheduler gave up on it, where its last attempt does not say.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    pub attempts: Vec<Attempt>,
}

#[derive(Debug, Serialize)]
pub struct Attempt {
    run: String,
    pub node: String,
    /// The earlier pods of this run.
    pub retries: Vec<Step>,
    #[serde(flatten)]
    pub ending: Step,
}

/// How one pod ended.
#[derive(Debug, Serialize)]
pub struct Step {
    pub verdict: Verdict,
    #[serde(flatten)]
    grounds: Option<Grounds>,
}

#[derive(Debug, Serialize)]
struct Grounds {
    rule: Text,
    blame: Blame,
    ran: Ran,
    /// One line.
    reason: String,
    message: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub enum Verdict {
    Succeeded,
    Failed,
    Rejected,
    Cancelled,
    Preempted,
    HandedBack,
    HandedBackForFree,
    RetriedInPlace,
    GangRestarted,
    GangRequeued,
}

impl Verdict {
    pub fn words(self) -> &'static str {
        match self {
            Self::Succeeded => "succeeded",
            Self::Failed => "failed",
            Self::Rejected => "rejected",
            Self::Cancelled => "cancelled",
            Self::Preempted => "preempted",
            Self::HandedBack => "handed back",
            Self::HandedBackForFree => "handed back (free)",
            Self::RetriedInPlace => "retried in place",
            Self::GangRestarted => "gang restarted",
            Self::GangRequeued => "gang requeued",
        }
    }
}

impl Step {
    fn new(verdict: Verdict, decision: Option<&Decision>) -> Self {
        let grounds = decision.map(|it| Grounds {
            rule: it.rule.clone(),
            blame: it.blame,
            ran: it.ran,
            reason: it.summary.clone(),
            message: it.message.clone(),
        });
        Self { verdict, grounds }
    }

    /// The reason and its rule, or nothing.
    pub fn explanation(&self) -> String {
        let Some(Grounds { rule, reason, .. }) = &self.grounds else { return String::new() };
        match rule.as_str() {
            "" | "default" => reason.clone(),
            _ => format!("{rule}: {reason}"),
        }
    }
}

/// How a finished job ended, and the scheduler's reason if it adds to the last attempt's.
pub fn outcome(record: &JobRecord) -> Option<(Verdict, Option<&str>)> {
    let returned =
        matches!(record.runs.last().and_then(|run| run.end), Some(RunEnd::Returned { .. }));
    match &record.status {
        JobStatus::Queued | JobStatus::Placed => None,
        JobStatus::Succeeded => Some((Verdict::Succeeded, None)),
        JobStatus::Failed(reason) => Some((Verdict::Failed, returned.then_some(reason))),
        JobStatus::Rejected(reason) => Some((Verdict::Rejected, Some(reason))),
        JobStatus::Cancelled => Some((Verdict::Cancelled, None)),
        JobStatus::Preempted => Some((Verdict::Preempted, None)),
    }
}

impl Results {
    /// Of the finished jobs.
    pub fn of(scheduler: &Scheduler, decisions: &Decisions) -> Self {
        let attempt = |run: &RunRecord| {
            let (retries, ending) = (decisions.retries(run).collect(), decisions.ending(run)?);
            Some(Attempt { run: run.id.clone(), node: run.node.to_string(), retries, ending })
        };
        let result = |record: &JobRecord| {
            let (outcome, reason) = outcome(record)?;
            Some(JobResult {
                name: record.job.name.clone(),
                id: record.id.clone(),
                queue: record.job.queue.clone(),
                job_set: record.job.job_set.clone(),
                namespace: record.job.namespace.clone(),
                outcome,
                reason: reason.map(str::to_owned),
                attempts: record.runs.iter().filter_map(attempt).collect(),
            })
        };
        let succeeded = scheduler.jobs().iter().all(|job| job.status == JobStatus::Succeeded);
        Self { succeeded, jobs: scheduler.jobs().iter().filter_map(result).collect() }
    }
}
