//! The next step toward leaving a pod as Armada's executor expects to find it.
//!
//! That executor reports any terminal phase that lacks its annotation, cannot launch a run while an
//! earlier pod holds the name, and launches again a run that the scheduler still counts as live and
//! whose pod has gone. It knows nothing of Slipway's verdicts or finalizer.

use std::collections::{HashMap, HashSet};
use std::time::Duration;

use crate::kubernetes::codec::patch::Patch;
use crate::model::annotations::{Decision, Outcome};
use crate::model::{Phase, Pod, Ran, Scope, Text, Time, keys};
use crate::rules::{Confirmation, progress};

/// Time for the scheduler to store a report. A run whose pod goes sooner is leased again.
pub const INGESTION: Duration = Duration::from_secs(10);

#[derive(Debug, PartialEq)]
pub enum Step {
    Done,
    Patch(Patch),
    Delete {
        force: bool,
    },
    /// The pod is about to vanish, and it alone shows that its job ran. `None` is a success.
    Report(Option<Box<Decision>>),
    Wait(String),
}

pub struct Planner {
    kill_timeout: Duration,
    /// The generation that each gang is at or restarting into, by queue and gang id.
    generations: HashMap<(Text, Text), u32>,
}

fn gang_of(pod: &Pod) -> Option<(Text, Text)> {
    Some((pod.genuine_identity()?.queue.clone(), pod.declared.gang.as_ref()?.0.clone()))
}

impl Planner {
    pub fn new(pods: &[Pod], kill_timeout: Duration) -> Self {
        let mut generations = HashMap::<_, u32>::new();
        let mut ending = HashSet::new();
        for (pod, gang) in pods.iter().filter_map(|pod| Some((pod, gang_of(pod)?))) {
            let outcome = pod.annotations.decision.as_ref().map(|decision| decision.outcome);
            if pod.annotations.end_reported() || outcome.is_some_and(Outcome::ends_run) {
                ending.insert(gang.clone());
            }
            let counts = if let Some(Outcome::Restart { counts }) = outcome {
                counts
            } else {
                pod.annotations.counts()
            };
            let generation = generations.entry(gang).or_default();
            *generation = counts.generation().max(*generation);
        }
        generations.retain(|gang, _| !ending.contains(gang));
        Self { kill_timeout, generations }
    }

    pub fn step(&self, pod: &Pod, now: Time) -> Step {
        let (annotations, is_terminating) = (&pod.annotations, pod.deletion.is_some());
        match pod.genuine_identity().map(|identity| &identity.scope) {
            Some(Scope::Armada) => {}
            // Its `slipway run` may still be going.
            Some(Scope::Trial(_)) if !is_terminating => return Step::Done,
            _ => return leave_to_armada(pod, now),
        }
        let is_overdue = pod.deletion.is_some_and(|end| end + self.kill_timeout <= now);
        let must_go = self.is_behind_its_gang(pod) || may_be_retried(pod, is_overdue);
        let is_fresh = annotations
            .end_reported_at
            .is_some_and(|at| now < at + INGESTION && at < now + INGESTION);
        if is_fresh && (must_go || (is_terminating && annotations.has_finalizer)) {
            return Step::Wait("the scheduler is storing its run's outcome".into());
        }
        if must_go {
            return self.remove(pod, is_overdue, now);
        }
        if is_terminating && annotations.has_finalizer && !annotations.end_reported() {
            return report_deleted(pod, is_overdue, now);
        }
        leave_to_armada(pod, now)
    }

    /// Were only the stopped members launched again, two generations would run at once.
    fn is_behind_its_gang(&self, pod: &Pod) -> bool {
        let generation = gang_of(pod).and_then(|gang| self.generations.get(&gang));
        generation.is_some_and(|generation| pod.annotations.counts().generation() < *generation)
    }

    fn remove(&self, pod: &Pod, is_overdue: bool, now: Time) -> Step {
        let may_still_run = self.is_behind_its_gang(pod) && !pod.has_stopped();
        if pod.deletion.is_none() || pod.is_half_deleted() {
            Step::Delete { force: false }
        } else if is_overdue && pod.deletion_grace != Some(0) && !may_still_run {
            Step::Delete { force: true }
        } else if pod.annotations.has_finalizer {
            Step::Patch(remove_finalizer(pod, now))
        } else if pod.foreign_finalizers.is_empty() {
            Step::Wait("its node has not finished removing it".into())
        } else {
            Step::Wait(format!("it is held by the finalizer {}", pod.foreign_finalizers.join(", ")))
        }
    }
}

/// Whether the job is to get another pod. If the scheduler never heard so, it leases the same run
/// again, which comes to the same.
fn may_be_retried(pod: &Pod, is_overdue: bool) -> bool {
    let annotations = &pod.annotations;
    let Some(decision) = &annotations.decision else {
        // It may have been a hand-back, and only its logs are at stake.
        return annotations.unreadable && annotations.failed_reported;
    };
    match (decision.outcome, decision.confirmation) {
        // Armada's executor reports and deletes such a pod itself, and the retry is not ours to grant.
        (Outcome::FailForRetryPolicy, _) => annotations.end_reported(),
        (outcome, _) if !outcome.may_be_retried() => false,
        (_, None) => true,
        (_, Some(pending)) => {
            let progress = progress(pod, &[], Ran::Nothing);
            Confirmation::of_pod(pending, pod, &progress, is_overdue) == Confirmation::Stands
        }
    }
}

/// For a pod that only Slipway's finalizer keeps, and whose end the scheduler may not have heard.
fn report_deleted(pod: &Pod, is_overdue: bool, now: Time) -> Step {
    let progress = progress(pod, &[], Ran::Nothing);
    let never_ran = pod.node.is_none() || (pod.phase.is_terminal() && progress.worst() < Ran::App);
    let was_cancelled = pod.annotations.deletion_requested && pod.annotations.decision.is_none();
    let binding = pod.annotations.decision.as_deref().filter(|it| it.is_final());
    if never_ran || was_cancelled {
        Step::Patch(remove_finalizer(pod, now))
    } else if let Some(decision) = binding {
        Step::Report(Some(Box::new(decision.clone())))
    } else if pod.phase == Phase::Succeeded {
        Step::Report(None)
    } else if pod.phase.is_terminal() || is_overdue {
        let message = "Pod was deleted after it may have started, so its job is not run again";
        Step::Report(Some(Box::new(Decision {
            pod: pod.uid.clone(),
            at: now,
            due: now,
            ended: pod.last_finished().or(pod.deletion).unwrap_or(now),
            rule: "externally-deleted".into(),
            ran: Ran::App,
            summary: message.into(),
            message: message.into(),
            node: pod.node.clone().unwrap_or_default(),
            category: "internal".into(),
            subcategory: "externally-deleted".into(),
            ..Decision::default()
        })))
    } else {
        Step::Wait("its kubelet has not said how it ended".into())
    }
}

/// Leaves the pod to Armada's executor, which will judge it afresh unless it is reported.
fn leave_to_armada(pod: &Pod, now: Time) -> Step {
    let annotations = &pod.annotations;
    let mut patch = remove_finalizer(pod, now);
    patch.withdraw = annotations.decision.is_some()
        && annotations.deletion_requested
        && !annotations.end_reported()
        && pod.deletion.is_none();
    if annotations.end_reported()
        && pod.phase == Phase::Succeeded
        && !annotations.succeeded_reported
    {
        patch.stamps.push(keys::SUCCEEDED_REPORTED);
    }
    if annotations.has_finalizer || patch.withdraw || !patch.stamps.is_empty() {
        Step::Patch(patch)
    } else {
        Step::Done
    }
}

pub fn remove_finalizer(pod: &Pod, now: Time) -> Patch {
    Patch {
        version: Some(pod.version),
        finalizer: pod.annotations.has_finalizer.then_some(false),
        at: now,
        ..Patch::default()
    }
}
