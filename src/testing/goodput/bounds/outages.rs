//! When an outage is plain to see, and what follows from that.

use std::collections::BTreeMap;
use std::ops::Range;
use std::time::Duration;

use super::super::faults::{SILENCE, Stage};
use super::super::history::{Failure, NEVER, Run};
use super::closings::OPEN_IN_OUTAGE;
use super::jobs::ATTEMPTED;
use super::referee::{Check, Findings, LAG, MEMORY, Referee, disproved_at, distinct};
use crate::armada::scheduler::RunEnd;

/// The defaults of `breaker.failures` and `breaker.window`.
const FAILED_JOBS: usize = 6;
const WINDOW: Duration = Duration::from_mins(5);
/// No hand-back is free this long after a job's first attempt.
const FREE_TIME: Duration = Duration::from_hours(6);
/// From the pass that ends an outage until its nodes are open, and what each adds that has to be probed.
const REOPENING: Duration = Duration::from_secs(5);
const PROBING: Duration = Duration::from_secs(15);
const PROBING_EACH: Duration = Duration::from_secs(1);

struct Outage {
    pool: usize,
    stage: Stage,
    /// From when it is plain to see, until a start passes or nothing has failed for a whole window.
    span: Range<Duration>,
    ends_by_pass: bool,
}

impl Referee<'_> {
    pub fn judge_outages(&self, findings: &mut Findings) {
        let mut groups: BTreeMap<(usize, Stage), Vec<(Duration, &Failure)>> = BTreeMap::new();
        for failure in &self.history.failures {
            if let Some(at) = self.counts_at(failure) {
                let key = (self.nodes[failure.node].pool, failure.symptom.stage);
                groups.entry(key).or_default().push((at, failure));
            }
        }
        for ((pool, stage), mut failures) in groups {
            failures.sort_by_key(|(at, _)| *at);
            for outage in self.find_outages(pool, stage, &failures) {
                self.judge_open_nodes(&outage, findings);
                self.judge_end(&outage, findings);
                let placements = self.placements().filter(|it| self.set_of(&it[0]).pool == pool);
                placements.for_each(|runs| self.judge_in_outage(runs, &outage, findings));
            }
        }
    }

    pub fn many_nodes(&self, pool: usize) -> usize {
        let size = self.trial.scene.pools[pool];
        if size > 50 { 6 } else { size.min(3) }
    }

    /// Whether enough has lately failed in the pool for an executor to take it for an outage.
    pub fn may_be_outage(&self, pool: usize, at: Duration) -> bool {
        // One that no start has ended may be of any age.
        let mut passes = self.history.passes.iter().filter(|it| it.at + LAG <= at);
        let last = passes.rfind(|it| it.stage == Stage::Start && self.nodes[it.node].pool == pool);
        let window = MEMORY.max(at - last.map_or(Duration::ZERO, |it| it.at));
        let failures = self.nodes_of(pool).flat_map(|node| self.recent_failures(node, at, window));
        distinct(failures.map(|it| self.job_or_gang(it.run))) >= FAILED_JOBS
    }

    /// The failures come with the time from which each counts, in that order.
    fn find_outages(&self, pool: usize, stage: Stage, all: &[(Duration, &Failure)]) -> Vec<Outage> {
        let shown_by = disproved_at(all[0].1.symptom);
        let passes = self.history.passes.iter();
        let passes = passes.filter(|it| it.stage == shown_by && self.nodes[it.node].pool == pool);
        let passes: Vec<Duration> = passes.map(|it| it.at).collect();
        let mut outages: Vec<Outage> = Vec::new();
        for (place, &(at, _)) in all.iter().enumerate().skip(FAILED_JOBS - 1) {
            if outages.last().is_some_and(|it| at <= it.span.end) {
                continue;
            }
            let next_pass = passes.partition_point(|it| *it <= at);
            // A pod that passes at the same moment as others fail shows that there is no outage.
            let last_pass = next_pass.checked_sub(1).map(|it| passes[it] + LAG);
            let has_failed_only_since = |node: usize| {
                let mut earlier = self.recent_failures(node, at, WINDOW);
                earlier.all(|it| disproved_at(it.symptom) != shown_by || Some(it.first) > last_pass)
            };
            let recent = all[..=place].iter().rev().take_while(|(it, _)| *it + WINDOW > at);
            let failed = recent.map(|(_, it)| *it).filter(|it| it.first + WINDOW > at + LAG);
            // A node that is out of service is evidence of nothing.
            let failed = failed.filter(|it| !self.had(it.node, SILENCE, it.first, at + LAG));
            let failed: Vec<&Failure> =
                failed.filter(|it| has_failed_only_since(it.node)).collect();
            let jobs = distinct(failed.iter().map(|it| self.job_or_gang(it.run)));
            if jobs < FAILED_JOBS
                || distinct(failed.iter().map(|it| self.set_of_run(it.run).queue)) < 2
                || distinct(failed.iter().map(|it| it.node)) < self.many_nodes(pool)
            {
                continue;
            }
            let since = failed.iter().map(|it| self.history.runs[it.run].placed).min().unwrap();
            let is_start = |it: &&Run| {
                it.pods > 0 && (since..=at).contains(&it.placed) && self.nodes[it.node].pool == pool
            };
            if jobs * 2 < self.history.runs.iter().filter(is_start).count() {
                continue;
            }
            let later = all[place..].iter().map(|(it, _)| *it);
            let lapse = later.fold(at, |last, it| if it < last + WINDOW { it } else { last });
            let lapse = lapse + WINDOW - Duration::from_secs(30);
            let pass = passes.get(next_pass).copied().unwrap_or(NEVER);
            outages.push(Outage {
                pool,
                stage,
                span: at..pass.min(lapse),
                ends_by_pass: pass < lapse,
            });
        }
        outages
    }

    fn judge_in_outage(&self, runs: &[Run], outage: &Outage, findings: &mut Findings) {
        let (set, began) = (self.set_of(&runs[0]), outage.span.start);
        let is_within = |at: Duration| at >= began + LAG && at + LAG < outage.span.end;
        let is_of_outage = |it: &Failure| {
            it.symptom.stage == outage.stage && self.is_everybodys(it) && !it.symptom.accuses_job()
        };
        // A gang may be lost for another reason.
        let has_other_reason = |it: &Failure| !is_of_outage(it) && (set.is_gang || it.is_fatal());
        if self.failures_of(runs).any(|it| it.first < outage.span.end && has_other_reason(it)) {
            return;
        }
        // A verdict that was made before is carried out.
        let ends =
            runs.iter().flat_map(|it| it.given_up.last().map(|it| it.at).or(it.end.map(|it| it.0)));
        let is_decided_within = ends.min().is_some_and(is_within);
        for run in runs {
            let job = run.job;
            let is_waiting = |it: &Failure| {
                is_of_outage(it) && !it.is_fatal() && it.first < outage.span.end && it.over > began
            };
            if self.failures_of(std::slice::from_ref(run)).any(is_waiting) {
                let mut early = run.given_up.iter().filter(|it| it.is_early() && is_within(it.at));
                let hurried = early.find(|it| it.stuck.is_some_and(|(it, _)| is_of_outage(&it)));
                let is_kept = hurried.is_none() || !is_decided_within;
                findings.require(Check::OutageHurriesNothing, is_kept, || {
                    let at = hurried.unwrap().at;
                    format!("job {job} is hurried at {at:.1?}, in the outage from {began:.1?}")
                });
            }
            let last = run.failures.last().map(|&it| &self.history.failures[it]);
            let first_placed = self.history.jobs[job].first_placed.unwrap();
            if let Some((at, end)) = run.end
                && is_decided_within
                && is_within(at)
                && at < first_placed + FREE_TIME
                && last.is_some_and(is_of_outage)
                && !run.has_started
            {
                let is_fatal = (set.is_gang || set.fails_fast) && !run.is_requeued;
                let is_spent = is_fatal || end == ATTEMPTED || end == RunEnd::Failed;
                findings.require(Check::OutageSpendsNoAttempt, !is_spent, || {
                    format!("job {job} ends as {end:?} at {at:.1?}, in the outage from {began:.1?}")
                });
            }
        }
    }

    fn judge_open_nodes(&self, outage: &Outage, findings: &mut Findings) {
        let (nodes, from) = (self.nodes_of(outage.pool), outage.span.start + LAG);
        let is_asked =
            |node: usize| self.nodes[node].faults.iter().any(|it| it.symptom.is_signal());
        if nodes.clone().any(is_asked) {
            return;
        }
        let onsets = nodes.clone().flat_map(|node| &self.history.holds[node]).map(|it| it.from);
        let mut times =
            onsets.chain([from]).filter(|it| *it >= from && *it + LAG < outage.span.end);
        let least = OPEN_IN_OUTAGE.min(nodes.len());
        let short = times.find(|at| self.open_nodes(outage.pool, *at) < least);
        findings.require(Check::OutageLeavesNodesOpen, short.is_none(), || {
            format!(
                "fewer than {least} nodes are open at {:.1?}, in the outage from {from:.1?}",
                short.unwrap()
            )
        });
    }

    fn judge_end(&self, outage: &Outage, findings: &mut Findings) {
        let end = outage.span.end;
        if !outage.ends_by_pass || end < outage.span.start + LAG {
            return;
        }
        let closed: Vec<usize> =
            self.nodes_of(outage.pool).filter(|it| self.was_closed(*it, end, end)).collect();
        for &node in &closed {
            let is_probed = self.failed_probes(node, end).next().is_some();
            let probing = PROBING + PROBING_EACH * closed.len() as u32;
            let limit = end + REOPENING + if is_probed { probing } else { Duration::ZERO };
            let is_outages = |it: &Failure| {
                let is_shared = self.fault_of(it).is_some_and(|it| it.node.is_none());
                it.symptom.stage == outage.stage
                    && self.is_everybodys(it)
                    && is_shared
                    && it.last < end
            };
            let mut faults = self.nodes[node].faults.iter();
            if faults.all(|it| it.until <= end || it.from > limit)
                && self.recent_failures(node, limit, MEMORY).all(is_outages)
            {
                let mut holds = self.history.holds[node].iter();
                let is_open = holds.any(|it| (end..=limit).contains(&it.until));
                findings.require(Check::OutageEndsWithItsHolds, is_open, || {
                    format!(
                        "node-{node} is still closed at {limit:.1?}; the outage ended at {end:.1?}"
                    )
                });
            }
        }
    }
}
