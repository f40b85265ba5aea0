//! Recent failures and what each cost, for `slipway report`. It does no I/O and reads no clock.

mod summary;

use std::collections::{HashMap, VecDeque};
use std::sync::Arc;
use std::time::Duration;

pub use summary::{Period, Row, Summary};

use crate::model::annotations::{Decision, Outcome};
use crate::model::{Blame, JobId, NodeName, Pod, Resources, Symptom, Text, Time, Uid};
use crate::rules::Action;

const MAX_FAILURES: usize = 100_000;
/// Each may take a kilobyte.
const MAX_SYMPTOMS: usize = 5000;

/// One pod, or one try to create a pod, that came to nothing.
#[derive(Clone, Debug, Default)]
pub struct Failure {
    pub at: Time,
    pub job: JobId,
    pub pod: Uid,
    pub node: NodeName,
    pub queue: Text,
    pub rule: Text,
    pub blame: Blame,
    pub is_retried: bool,
    pub devices: Resources,
    /// From the pod's creation, since the scheduler has set its devices aside by then.
    pub held: Duration,
    pub symptom: Option<Arc<Symptom>>,
    /// Set if the verdict is only what Slipway would have done.
    pub trial: Option<Saving>,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Saving {
    /// Armada's executor fails the job, and Slipway retries it.
    pub job: bool,
    /// How long the pod held its devices after the verdict.
    pub time: Duration,
}

#[derive(Default)]
pub struct Ledger {
    /// Nothing is known of the time before.
    since: Time,
    failures: VecDeque<Failure>,
    symptoms: VecDeque<Failure>,
    /// The latest failure of each job that was retried and has not succeeded since.
    retried: HashMap<JobId, (Time, Uid)>,
    /// When such jobs succeeded.
    saved: VecDeque<Time>,
}

impl Failure {
    /// The part that a pod itself tells, if it fails at this time.
    pub fn of_pod(pod: &Pod, action: Action, at: Time) -> Self {
        let identity = pod.identity.clone().unwrap_or_default();
        Self {
            at,
            job: identity.job,
            pod: pod.uid.clone(),
            node: pod.node.clone().unwrap_or_default(),
            queue: identity.queue,
            is_retried: match action {
                // The scheduler fails such a job when it is handed back.
                Action::Retry => !pod.declared.fail_fast || pod.declared.gang.is_some(),
                action => action == Action::RetryInPlace,
            },
            devices: pod.requests.devices().map(|(name, count)| (name.clone(), count)).collect(),
            held: if pod.created == Time::EPOCH { Duration::ZERO } else { at.since(pod.created) },
            ..Self::default()
        }
    }

    /// A preemption is the scheduler's choice, and no failure.
    pub fn of_decision(decision: &Decision, pod: &Pod) -> Option<Self> {
        let failure = Self::of_pod(pod, decision.outcome.into(), decision.ended);
        // The scheduler fails a gang's member that is handed back on its own.
        let is_alone = decision.outcome.ends_run() && decision.requeue.is_none();
        (decision.outcome != Outcome::Preempted).then(|| Self {
            is_retried: failure.is_retried && !(is_alone && pod.declared.gang.is_some()),
            node: decision.node.clone(),
            rule: decision.rule.clone(),
            blame: decision.blame,
            symptom: decision.symptom.clone(),
            ..failure
        })
    }
}

impl Ledger {
    pub fn since(since: Time) -> Self {
        Self { since, ..Self::default() }
    }

    /// Returns whether it is news. A verdict is followed by another if a retry in place is called
    /// off, or once a gang has stopped for its requeue.
    pub fn add(&mut self, mut failure: Failure) -> bool {
        let pod = std::mem::take(&mut failure.pod);
        let is_same = |it: &(Time, Uid)| it.1 == pod && (!pod.is_empty() || it.0 == failure.at);
        if self.retried.get(&failure.job).is_some_and(is_same) {
            return false;
        }
        if failure.is_retried && failure.trial.is_none() {
            self.retried.insert(failure.job.clone(), (failure.at, pod));
        } else {
            failure.job = JobId::default();
        }
        if failure.symptom.is_some() {
            push(&mut self.symptoms, failure.clone(), MAX_SYMPTOMS);
        }
        let failure = Failure { symptom: None, ..failure };
        if let Some(Failure { at, job, .. }) = push(&mut self.failures, failure, MAX_FAILURES) {
            self.since = self.since.max(at);
            if self.last_retry(&job) == Some(at) {
                self.retried.remove(&job);
            }
        }
        true
    }

    pub fn last_retry(&self, job: &JobId) -> Option<Time> {
        self.retried.get(job).map(|(at, _)| *at)
    }

    /// Returns whether a retry saved the job.
    pub fn succeed(&mut self, job: &JobId, at: Time) -> bool {
        let was_retried = self.retried.remove(job).is_some();
        if was_retried {
            push(&mut self.saved, at, MAX_FAILURES);
        }
        was_retried
    }
}

/// Returns the item that had to make room.
fn push<T>(items: &mut VecDeque<T>, item: T, most: usize) -> Option<T> {
    let oldest = if items.len() < most { None } else { items.pop_front() };
    items.push_back(item);
    oldest
}

#[cfg(test)]
mod tests {
    use super::*;

    fn retried(number: usize) -> Failure {
        let (at, name) = (Time::from_micros(number as i64), number.to_string());
        Failure {
            at,
            job: (&name).into(),
            pod: name.into(),
            is_retried: true,
            ..Failure::default()
        }
    }

    #[test]
    fn a_pod_counts_once_and_only_a_retried_job_is_saved() {
        let mut ledger = Ledger::default();
        assert!(ledger.add(retried(1)));
        assert!(!ledger.add(Failure { is_retried: false, ..retried(1) }));
        assert!(ledger.add(Failure { pod: "next".into(), ..retried(1) }));
        let saved = ["1", "1", "2"].map(|job| ledger.succeed(&job.into(), Time::EPOCH));
        assert_eq!(saved, [true, false, false]);
        let summary = ledger.summary(Period::ALL, false);
        assert_eq!((summary.total.failures, summary.jobs_retried, summary.jobs_saved), (2, 1, 1));
    }

    #[test]
    fn a_full_ledger_forgets_the_oldest_and_says_where_it_now_begins() {
        let mut ledger = Ledger::default();
        (0..MAX_FAILURES + 50).for_each(|number| assert!(ledger.add(retried(number))));
        assert_eq!((ledger.failures.len(), ledger.retried.len()), (MAX_FAILURES, MAX_FAILURES));
        assert_eq!(ledger.summary(Period::ALL, false).since, Time::from_micros(49));
    }
}
