//! What the core did, as log records, metrics and spans.

use std::time::Duration;

use tracing::{error, info, warn};

use crate::core::io::Note;
use crate::core::status::Fit;
use crate::model::Identity;
use crate::model::annotations::{Decision, Outcome};
use crate::rules::{Action, ProbeResult};
use crate::telemetry::metrics::{
    BREAKER_OPENINGS, FAILURE_CATEGORIES, FORCE_DELETED, HAND_BACK_SECONDS, POD_PHASES, PROBES,
    QUARANTINES, RUNS_ENDED, TERMINATED_IN_TIME, TERMINATION_OVERDUE, UNLABELLED, VERDICTS,
};
use crate::telemetry::traces;

pub fn note(note: &Note) {
    match note {
        Note::Decided { run, decision, took, .. } => decided(run, decision, *took),
        Note::Waiting { .. } => {}
        Note::Ended { run, decision, took } => ended(run, decision.as_deref(), *took),
        Note::Cancelled { run } => {
            RUNS_ENDED.with_label_values(&["cancelled"]).inc();
            info!(job = %run.job, run = %run.run, queue = %run.queue, "Run cancelled by the scheduler");
        }
        Note::Phase { run: Identity { queue, .. }, phase } => {
            POD_PHASES.with_label_values(&[queue.as_str(), &format!("{phase:?}")]).inc();
        }
        Note::Quarantined { node, duration, reason } => {
            QUARANTINES.with_label_values(UNLABELLED).inc();
            warn!(%node, ?duration, reason, "Node quarantined");
        }
        Note::Released { node, reason } => info!(%node, reason, "Node released from quarantine"),
        Note::Signalled { node, signal } => warn!(%node, %signal, "A node has a bad health signal"),
        Note::Probed { node, result } => {
            PROBES.with_label_values(&[result.label()]).inc();
            match result {
                ProbeResult::Passed => info!(%node, "Probe passed"),
                ProbeResult::Failed { how: cause, .. } => info!(%node, cause, "Probe failed"),
                ProbeResult::Inconclusive(cause) => {
                    warn!(%node, cause, "A probe says nothing about its node");
                }
            }
        }
        Note::ConditionRefused { cause } => warn!(cause, "Cannot write the condition on nodes"),
        Note::BreakerOpened { reason } => {
            BREAKER_OPENINGS.with_label_values(UNLABELLED).inc();
            warn!(reason, "Breaker opened");
        }
        Note::BreakerClosed { reason } => info!(reason, "Breaker closed"),
        Note::LeaseRequestFit(size) => match size.fit() {
            Fit::Whole => info!(bytes = size.bytes, "{size}"),
            Fit::WithoutUsage => warn!(bytes = size.bytes, "{size}"),
            Fit::WithoutSomeNodes | Fit::TooLarge => error!(bytes = size.bytes, "{size}"),
        },
        Note::Store { problem: Some(cause) } => {
            warn!(cause, "Working without the state ConfigMap");
        }
        Note::Store { problem: None } => info!("The state ConfigMap works again"),
        Note::ForceDeleted { pool } => {
            FORCE_DELETED.with_label_values(&[pool]).inc();
            warn!(%pool, "Forced the deletion of a pod that outlasted podKillTimeout");
        }
        Note::Terminated { pool, overdue } => match overdue.is_zero() {
            true => TERMINATED_IN_TIME.with_label_values(&[pool]).inc(),
            false => {
                TERMINATION_OVERDUE.with_label_values(&[pool]).observe(overdue.as_secs_f64());
            }
        },
        Note::Trouble { run, what } => warn!(%run, what, "Trouble with a run"),
    }
}

fn decided(run: &Identity, decision: &Decision, took: Duration) {
    let verdict = &*Action::from(decision.outcome).to_string();
    let (rule, blame) = (decision.rule.as_str(), decision.blame.to_string());
    VERDICTS.with_label_values(&[verdict, rule, &blame]).inc();
    info!(
        job = %run.job,
        run = %run.run,
        queue = %run.queue,
        node = %decision.node,
        verdict,
        rule,
        blame,
        ran = %decision.ran,
        category = %decision.category,
        reason = decision.summary,
        "Verdict",
    );
    let attributes = [
        ("armada.job_id", run.job.as_str()),
        ("armada.run_id", &run.run),
        ("armada.queue", &run.queue),
        ("k8s.node.name", &decision.node),
        ("slipway.verdict", verdict),
        ("slipway.rule", rule),
        ("slipway.blame", &blame),
    ];
    traces::past_span("verdict", took, &attributes);
}

fn ended(run: &Identity, decision: Option<&Decision>, took: Duration) {
    let outcome = decision.map(|decision| decision.outcome);
    let (label, what) = match outcome {
        None => ("succeeded", "Run succeeded"),
        _ if decision.is_some_and(|it| it.requeue.is_some()) => {
            ("requeued", "Run requeued with its gang")
        }
        Some(Outcome::HandBack { attempted: true }) => ("handed_back", "Run handed back"),
        Some(Outcome::HandBack { attempted: false }) => {
            ("handed_back_free", "Run handed back for free")
        }
        Some(Outcome::Preempted) => ("preempted", "Run preempted"),
        Some(_) => ("failed", "Run failed"),
    };
    RUNS_ENDED.with_label_values(&[label]).inc();
    if matches!(outcome, Some(Outcome::HandBack { .. })) {
        HAND_BACK_SECONDS.with_label_values(UNLABELLED).observe(took.as_secs_f64());
    }
    if let Some(decision) = decision.filter(|decision| !decision.category.is_empty()) {
        FAILURE_CATEGORIES.with_label_values(&[&decision.category, &decision.subcategory]).inc();
    }
    let rule = decision.map_or("", |decision| &decision.rule);
    info!(job = %run.job, run = %run.run, queue = %run.queue, rule, ?took, "{what}");
}
