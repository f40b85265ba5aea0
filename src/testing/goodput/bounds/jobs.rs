//! Patience, haste and the last chance.

use std::collections::BTreeMap;
use std::time::Duration;

use super::super::faults::{SILENCE, Stage};
use super::super::history::{Failure, GivenUp, NEVER, Run};
use super::super::scheduler::MAX_ATTEMPTS;
use super::referee::{Check, Findings, LAG, Referee, STANDING, patience};
use crate::armada::scheduler::RunEnd;

const FREE: RunEnd = RunEnd::Returned { attempted: false };
pub const ATTEMPTED: RunEnd = RunEnd::Returned { attempted: true };

/// What a lone job's earlier runs leave to its next.
#[derive(Clone, Default)]
struct Past {
    /// The nodes on which it has spent an attempt.
    tried: Vec<usize>,
    /// The node on which its last pod was given up while stuck.
    moved_from: Option<usize>,
}

fn patience_for(failure: &Failure) -> Duration {
    patience(if failure.symptom == SILENCE { Stage::Bind } else { failure.symptom.stage })
}

impl GivenUp {
    pub fn is_early(&self) -> bool {
        self.stuck.is_none_or(|(failure, waited)| waited + LAG < patience_for(&failure))
    }
}

impl Referee<'_> {
    /// A lone job's run, or the runs of a gang that were placed together.
    pub fn placements(&self) -> impl Iterator<Item = &[Run]> {
        let set = |run: &Run| self.history.jobs[run.job].set;
        let runs = &self.history.runs;
        runs.chunk_by(move |a, b| {
            self.set_of(a).is_gang && (set(a), a.placed) == (set(b), b.placed)
        })
    }

    pub fn failures_of(&self, runs: &[Run]) -> impl Iterator<Item = &Failure> {
        runs.iter().flat_map(|run| &run.failures).map(|&it| &self.history.failures[it])
    }

    pub fn judge_jobs(&self, findings: &mut Findings) {
        let mut pasts = vec![Past::default(); self.history.jobs.len()];
        for runs in self.placements() {
            let (run, set) = (&runs[0], self.set_of(&runs[0]));
            let past = &mut pasts[run.job];
            let is_last = set.is_gang
                || set.fails_fast
                || past.tried.len() + 1 >= MAX_ATTEMPTS.min(self.trial.scene.pools[set.pool]);
            let is_fatal = |run: &&Run| match run.end {
                Some((_, FREE)) => !run.is_requeued && (set.is_gang || set.fails_fast),
                Some((_, ATTEMPTED)) => !run.is_requeued && is_last,
                Some((_, end)) => end != RunEnd::Succeeded,
                None => false,
            };
            let failed = runs.iter().filter(is_fatal).filter_map(|it| Some(it.end?.0)).min();
            if set.flaw.is_none() {
                self.judge_patience(runs, failed, findings);
                self.judge_refusal(run, past, is_last, findings);
            }
            if set.is_gang {
                self.judge_haste_with_gang(runs, findings);
            } else {
                self.judge_haste(run, past, findings);
            }
            past.tried.extend(matches!(run.end, Some((_, ATTEMPTED))).then_some(run.node));
        }
        for (number, job) in self.history.jobs.iter().enumerate() {
            findings.require(Check::EveryJobEnds, job.end.is_some(), || {
                format!("job {number} has not ended by {:.0?}", self.history.end)
            });
        }
    }

    /// Faults that follow one another at one stage of one node are one fault to the pod that meets them.
    fn outlasts_patience(&self, failures: &[&Failure]) -> bool {
        let mut spans = BTreeMap::new();
        failures.iter().any(|failure| {
            let Some(fault) = self.fault_of(failure) else { return false };
            let key = (failure.run, failure.symptom.stage);
            let (from, until) = spans.entry(key).or_insert((NEVER, Duration::ZERO));
            // A slow mount holds up a pod for its delay, however long the node stays slow.
            let span = match fault.delay {
                Duration::ZERO => (fault.from, fault.until),
                delay => (failure.first, failure.first + delay),
            };
            (*from, *until) = ((*from).min(span.0), (*until).max(span.1));
            *until - *from > patience_for(failure)
        })
    }

    /// `failed` is when the first job of these runs failed for good.
    fn judge_patience(&self, runs: &[Run], failed: Option<Duration>, findings: &mut Findings) {
        let (job, set) = (runs[0].job, self.set_of(&runs[0]));
        let met: Vec<&Failure> =
            self.failures_of(runs).filter(|it| it.first <= failed.unwrap_or(NEVER)).collect();
        let is_excepted = |it: &&Failure| match it.symptom.stage {
            Stage::App => it.fault.is_some(),
            stage => stage == Stage::Admit && it.is_fatal() && set.fails_fast,
        };
        if met.iter().any(is_excepted) || (met.is_empty() && failed.is_none()) {
            return;
        }
        if !self.outlasts_patience(&met) {
            return findings.require(Check::Patience, failed.is_none(), || {
                format!("job {job} or its gang fails at {:.1?} of short faults", failed.unwrap())
            });
        }
        let Some(failed) = failed else { return };
        let has_waited = met.iter().any(|it| it.first + patience_for(it) <= failed + LAG);
        findings.require(Check::LastChanceIsKept, has_waited, || {
            format!("job {job} or its gang fails at {failed:.1?}, within its patience")
        });
    }

    fn judge_refusal(&self, run: &Run, past: &Past, is_last: bool, findings: &mut Findings) {
        let (job, set) = (run.job, self.set_of(run));
        let is_refusal = |it: &&Failure| it.is_fatal() && it.symptom.stage != Stage::App;
        let Some(failure) = self.failures_of(std::slice::from_ref(run)).find(is_refusal) else {
            return;
        };
        let at = failure.first;
        let end = run.end.filter(|(ended, _)| *ended <= at + LAG).map(|(_, end)| end);
        let is_untried = |node: &usize| *node != run.node && !past.tried.contains(node);
        let mut others = self.nodes_of(set.pool).filter(is_untried);
        let is_open = |node| {
            let lately = at.saturating_sub(LAG);
            !self.was_closed(node, lately, at + LAG) && !self.had(node, SILENCE, lately, at + LAG)
        };
        if set.fails_fast && failure.symptom.stage == Stage::Admit {
            let is_kept = end.is_some() || self.may_be_outage(set.pool, at + LAG);
            findings.require(Check::FailFastFailsAtOnce, is_kept, || {
                format!("the failFast job {job} is refused at {at:.1?}, and waits")
            });
        } else if !is_last && others.any(is_open) {
            findings.require(
                Check::RefusedJobMovesAtOnce,
                matches!(end, Some(FREE | ATTEMPTED)),
                || format!("job {job} fails to start at {at:.1?}, and is not handed back at once"),
            );
        }
    }

    fn judge_haste(&self, run: &Run, past: &mut Past, findings: &mut Findings) {
        let (job, set, end) = (run.job, self.set_of(run), run.end.map(|(_, end)| end));
        for given_up in &run.given_up {
            let at = given_up.at;
            if given_up.is_early() {
                let is_closed = self.was_closed(run.node, at, at + LAG);
                let is_free = end == Some(FREE) && !set.fails_fast;
                findings.require(Check::HasteIsFree, is_closed && is_free, || {
                    format!("job {job} is given up early at {at:.1?}: {end:?}, closed: {is_closed}")
                });
            }
            // One that is back on the node that it left has not been moved, but a slow step needs its time.
            let is_prompt = given_up.stuck.is_some_and(|(it, _)| it.shown() <= it.first + STANDING);
            if past.moved_from.is_some_and(|node| node != run.node || !is_prompt) {
                findings.require(Check::MovedJobGetsItsWait, !given_up.is_early(), || {
                    format!("job {job} was moved while stuck, and is given up early at {at:.1?}")
                });
            }
            // A rule fails such a job, and whether it has waited is for the checks of patience.
            let mut failures = self.failures_of(std::slice::from_ref(run));
            let is_accused = failures.any(|it| it.symptom.accuses_job());
            if !set.fails_fast && given_up.stuck.is_some() && !is_accused {
                let is_kept = end != Some(RunEnd::Failed) || run.has_started;
                findings.require(Check::OwnDeletionFailsNoJob, is_kept, || {
                    format!("job {job} never started, and fails after its deletion at {at:.1?}")
                });
            }
        }
        if run.pods > 0 {
            past.moved_from = run.given_up.last().map(|_| run.node);
        }
    }

    fn judge_haste_with_gang(&self, runs: &[Run], findings: &mut Findings) {
        for (place, run) in runs.iter().enumerate() {
            for GivenUp { at, .. } in run.given_up.iter().filter(|it| it.is_early()) {
                // Whether the other member had its own patience is judged where that is lost.
                let is_lost = |other: &[Run]| {
                    let mut failures = self.failures_of(other).filter(|it| it.first <= *at);
                    failures.any(|it| {
                        it.symptom.stage == Stage::App
                            || it.first + patience_for(it) <= *at + LAG
                            || (it.is_fatal() && it.symptom.accuses_job())
                    })
                };
                let is_stopped_with_gang = self.trial.on_lost_member != "Continue"
                    && (is_lost(&runs[..place]) || is_lost(&runs[place + 1..]));
                findings.require(
                    Check::HasteIsFree,
                    run.is_requeued || is_stopped_with_gang,
                    || format!("job {} is given up early at {at:.1?}, with no requeue", run.job),
                );
            }
        }
    }
}
