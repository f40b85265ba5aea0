//! Whether the failures on a node are reason enough to close it.

use std::collections::BTreeSet;

use super::Facts;
use super::case::{Case, Hold, Objection};
use super::diagnose::{Finding, Reason};
use super::window::{Failure, SAME_MOMENT};
use crate::config::format_duration;
use crate::model::episode::{Grounds, Step};
use crate::model::{Blame, NodeName};
use crate::rules::Culprit;

impl Case {
    pub fn counts_against_node(&self, failure: &Failure, finding: Finding) -> bool {
        let (obstacle, step) = (&failure.obstacle, failure.attempt.step);
        match (finding.reason, finding.culprit()) {
            (Reason::PastOutage, _) | (_, Culprit::Job) => false,
            // A queue whose apps die wherever they run says nothing about this node.
            _ if obstacle.is_hard_fault => finding.failed_on <= finding.passed_on.max(1),
            _ if obstacle.is_stated => obstacle.blame == Blame::Node,
            (_, Culprit::Node) => true,
            // Where mounts or pulls are out, the jobs that need neither still start.
            (Reason::Outage, _) if step == Step::Start => true,
            _ => obstacle.blame == Blame::Node || self.has_signal_for(failure),
        }
    }

    /// Whether a health signal of the node would explain the failure.
    pub fn has_signal_for(&self, failure: &Failure) -> bool {
        self.signal().is_some_and(|signal| match failure.attempt.step {
            Step::App if failure.obstacle.is_hard_fault => true,
            Step::App => signal.is_of_devices && failure.attempt.has_devices,
            Step::Start => failure.obstacle.blame != Blame::Job,
            Step::Mount | Step::Pull => false,
        })
    }

    /// An error says why the node stays open, though enough has failed there.
    pub fn weigh_failures(&self, node: &NodeName, facts: Facts) -> Result<Option<Hold>, Objection> {
        let Facts { window, settings, now, .. } = facts;
        let (after, quarantine) = (settings.evidence.after, &settings.quarantine);
        let is_relapse = |it: &Failure| {
            self.probation().is_some_and(|last| last.episode.test.step == it.attempt.step)
        };
        let is_due = |it: &&Failure| match it.is_stuck {
            true => is_relapse(it) || it.since + after <= now,
            false => it.attempt.tried + quarantine.window > now,
        };
        let failures = window.failures_on(node).iter().filter(|it| it.since > self.cleared);
        // A monitor may take minutes to report the fault that an app has died of.
        let is_fresh = |it: &Failure| {
            facts.is_fresh(it) || (it.obstacle.is_hard_fault && self.signal().is_some())
        };
        if !failures.clone().any(is_fresh) {
            return Ok(None);
        }
        let mut counted =
            Vec::from_iter(failures.filter(is_due).map(|it| (it, facts.diagnose(it))));
        // Once the node is blamed for one failure, those in a row with it that showed nothing count too.
        let blamed = counted.iter().rfind(|(_, it)| it.culprit() == Culprit::Node);
        let row = blamed.map(|(it, _)| it.node_failing_since);
        counted.retain(|(it, finding)| {
            let is_unclear =
                it.obstacle.blame == Blame::Cluster && finding.culprit() != Culprit::Job;
            self.counts_against_node(it, *finding)
                || (is_unclear && !it.obstacle.is_stated && Some(it.node_failing_since) == row)
        });
        let Some(&(latest, _)) = counted.iter().max_by_key(|(it, _)| it.attempt.tried) else {
            return Ok(None);
        };
        let (step, has_signal) = (latest.attempt.step, self.has_signal_for(latest));
        let is_death = step == Step::App && latest.obstacle.blame != Blame::Node;
        let passes = || window.passes_on(node).filter(|it| it.covers(&latest.attempt));
        // Deaths count only in an unbroken row, since any node sees buggy apps among the living.
        let last_living = passes().map(|it| it.tried).max().filter(|_| is_death && !has_signal);
        let is_hard = latest.obstacle.is_hard_fault;
        counted.retain(|(it, _)| {
            (it.attempt.step, it.obstacle.is_hard_fault) == (step, is_hard)
                && Some(it.launched) >= last_living
        });

        let count = |key: &dyn Fn(&Failure) -> u64| {
            BTreeSet::from_iter(counted.iter().map(|(it, _)| key(it))).len()
        };
        let jobs = count(&|it| if is_death { it.attempt.peers[0] } else { it.attempt.job });
        let queues = count(&|it| it.attempt.queue);
        // One job's word is not enough if it fails wherever it goes.
        let has_lasted = counted.iter().any(|(it, finding)| {
            (it.is_stuck || it.is_repeat())
                && !is_death
                && finding.reason != Reason::PeersFailWidely
        });
        let besides = match self.signal().filter(|_| has_signal) {
            Some(signal) => format!(", and it has the signal {}", signal.name),
            None if is_hard && queues > 1 => String::new(),
            None if is_relapse(latest) => ", while it was on probation".into(),
            None if is_hard => return Ok(None),
            None if has_lasted => ", and the error lasted".into(),
            None if jobs >= quarantine.failures && (queues > 1 || !is_death) => String::new(),
            None => return Ok(None),
        };
        if !is_fresh(latest) || window.last_pass(&latest.attempt, now) > latest.attempt.tried {
            return Ok(None);
        }
        if queues == 1 && !(has_signal && (is_death || is_hard)) {
            let is_like =
                |it: &&Failure| (it.attempt.queue, it.attempt.step) == (latest.attempt.queue, step);
            let like = window.failures_on(node).iter().filter(is_like).filter(is_due);
            let first = like.map(|it| it.first_met).min().unwrap_or(now);
            let lately = first.min(now - after) - SAME_MOMENT;
            let is_corroborated = counted.iter().any(|(_, it)| it.culprit() == Culprit::Node);
            if passes().any(|it| it.queue != latest.attempt.queue && it.seen >= lately) {
                return Err("only one queue's jobs fail there, and others start");
            } else if latest.is_met_by_probes && self.probe_passed >= first && !is_corroborated {
                return Err("only one queue's jobs fail there, and a probe passed");
            }
        }
        // An outage spends no attempts, so nothing else would steer its jobs to the nodes that work.
        let mut alike = counted.iter().filter(|(it, _)| it.obstacle.error == latest.obstacle.error);
        let keeps_failing = alike.any(|(it, _)| it.attempt.queue != latest.attempt.queue)
            && latest.node_failing_since + after <= latest.last_seen(now);
        let is_shown =
            |it: &Finding| it.shows_bad_node || (it.reason == Reason::Outage && keeps_failing);
        let (span, rule) = (format_duration(quarantine.window), &latest.obstacle.rule);
        let what = match (is_death, jobs) {
            (true, 1) => "an app died there within a minute of its start".into(),
            (true, _) => {
                format!("the apps of {jobs} job sets died there within a minute of their start")
            }
            (false, 1) => format!("a job failed there by rule {rule}"),
            (false, _) => {
                format!("{jobs} different jobs failed there within {span}, the last by rule {rule}")
            }
        };
        let grounds = if is_death || is_hard { Grounds::FailingApps } else { Grounds::FailedJobs };
        let reason = what + &besides + &latest.obstacle.quoted();
        let mut hold = Hold::new(grounds, reason, latest.test.clone(), window.first_met(latest));
        hold.episode.ends_by_probe = latest.is_met_by_probes;
        hold.is_shown = counted.iter().any(|(_, it)| is_shown(it));
        // One job that fails there again and again may be the fault itself.
        hold.grows_from = (!latest.is_repeat() || jobs > 1).then_some(latest.attempt.tried);
        Ok(Some(hold))
    }
}
