//! How long a node stays closed, and what opens it.

use std::time::Duration;

use super::super::faults::{Fault, OPERATORS_SIGNAL, SIGNAL, SILENCE, Stage};
use super::super::history::{Failure, Hold, NEVER};
use super::super::probes::Probing;
use super::super::workload::GPUS_PER_NODE;
use super::referee::{Check, Findings, LAG, MEMORY, Referee, disproved_at};

const MINUTE: Duration = Duration::from_mins(1);
/// The defaults of `quarantine.duration` and `quarantine.maxDuration`.
const SHORTEST_HOLD: Duration = Duration::from_secs(30);
const LONGEST_HOLD: Duration = Duration::from_hours(1);

impl Referee<'_> {
    pub fn judge_holds(&self, findings: &mut Findings) {
        for (node, holds) in self.history.holds.iter().enumerate() {
            for hold in holds {
                self.judge_length(node, hold, findings);
                self.judge_release(node, hold, findings);
            }
        }
    }

    fn judge_length(&self, node: usize, hold: &Hold, findings: &mut Findings) {
        // Each new fault or failure may prolong it, if it comes in time.
        let (end, mut at) = (hold.until.min(self.history.end), hold.from);
        loop {
            let limit = self.must_open_by(node, hold, at);
            if limit >= end || limit <= at {
                return findings.require(Check::ShortHolds, limit >= end, || {
                    let from = hold.from;
                    format!("node-{node} is closed from {from:.1?} to {end:.1?}, past {limit:.1?}")
                });
            }
            at = limit;
        }
    }

    /// By all that had begun at `at`.
    fn must_open_by(&self, node: usize, hold: &Hold, at: Duration) -> Duration {
        let here = &self.nodes[node];
        let faults = here.faults.iter().filter(|it| it.from <= at && it.symptom != SIGNAL);
        let failures = here.failures.iter().take_while(|it| it.first <= at);
        let probes = self.failed_probes(node, at).filter(|(_, counts)| *counts);
        // A wait in silence is over only when the pod moves on.
        let last_sign =
            |it: &Failure| if it.shown() > it.last { it.over.min(NEVER) } else { it.last };
        let mended = (faults.clone().map(|it| it.until))
            .chain(failures.clone().map(last_sign))
            .chain(probes.map(|(it, _)| it.at))
            .max()
            .unwrap_or_default();

        // The failures that no pass had followed when the node was closed are one fault to any observer.
        let is_unanswered = |failure: &&Failure| {
            let (stage, span) = (disproved_at(failure.symptom), failure.last..hold.from);
            failure.over + MEMORY >= hold.from
                || !here.passes.iter().any(|it| it.stage == stage && span.contains(&it.at))
        };
        let streak: Vec<&Failure> = failures.filter(is_unanswered).collect();
        let starts = streak.iter().map(|it| self.fault_of(it).map_or(it.first, |it| it.from));
        let lasted = starts.min().map_or(Duration::ZERO, |from| mended.saturating_sub(from));
        let can_tell = streak.iter().all(|it| self.can_probe_tell(it, mended));
        let wait = if can_tell { MINUTE } else { lasted.clamp(MINUTE, LONGEST_HOLD) };

        let standing = |signal: &Fault| {
            let death = streak
                .iter()
                .rfind(|it| it.symptom.stage == Stage::App && signal.from <= it.first + MEMORY)?;
            Some(signal.until.min(death.first + LONGEST_HOLD) + MINUTE)
        };
        let signals = here.faults.iter().filter(|it| it.symptom == SIGNAL && it.from <= at);
        signals.filter_map(standing).fold(mended + wait, Duration::max) + LAG
    }

    fn is_exercised(&self, failure: &Failure) -> bool {
        match failure.symptom.stage {
            Stage::Admit | Stage::Sandbox | Stage::Start => failure.symptom != SILENCE,
            Stage::App => self.trial.probes_have_command,
            Stage::Bind | Stage::Mount | Stage::Pull | Stage::Config => false,
        }
    }

    fn can_probe_tell(&self, failure: &Failure, at: Duration) -> bool {
        let is_there = |placed, end: Option<(Duration, _)>| {
            placed <= at + MINUTE && end.is_none_or(|(ended, _)| ended + LAG >= at)
        };
        let runs = self.history.runs.iter();
        let runs = runs.filter(|it| it.node == failure.node && is_there(it.placed, it.end));
        self.trial.has_probes
            && self.trial.scene.probing == Probing::Honest
            && self.is_exercised(failure)
            && self.is_everybodys(failure)
            && (failure.symptom.stage == Stage::Sandbox
                || runs.map(|it| self.set_of(it).gpus).sum::<u32>() < GPUS_PER_NODE)
    }

    /// After the shortest hold, it cannot be told whether a probe's pass opened the node or its timer did.
    fn judge_release(&self, node: usize, hold: &Hold, findings: &mut Findings) {
        let early = hold.from..=hold.until.min(hold.from + SHORTEST_HOLD - LAG * 2);
        let mut probes = self.nodes[node].probes.iter();
        let Some(probe) = probes.rfind(|it| it.met.is_none() && early.contains(&it.at)) else {
            return;
        };
        let mut failures = self.recent_failures(node, probe.at, MEMORY).peekable();
        if failures.peek().is_none()
            || failures.any(|it| self.is_exercised(it) || it.symptom == SILENCE)
            || self.failed_probes(node, probe.at).next().is_some()
            || self.had(node, OPERATORS_SIGNAL, hold.from.saturating_sub(LAG), probe.at)
        {
            return;
        }
        let just_before = hold.until.saturating_sub(LAG)..=hold.until;
        let has_other_news = self.history.passes.iter().any(|it| just_before.contains(&it.at))
            || self.history.failures.iter().any(|it| just_before.contains(&it.first));
        let is_cleared = just_before.contains(&probe.at) && !has_other_news;
        findings.require(Check::ProbeClearsWhatItTried, !is_cleared, || {
            format!(
                "node-{node} opens at {:.1?} for a probe that did not meet its fault",
                hold.until
            )
        });
    }
}
