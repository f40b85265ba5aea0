//! Which nodes may be closed, how many, and which must be.

use std::time::Duration;

use super::super::faults::{OPERATORS_SIGNAL, SIGNAL, SILENCE, Stage};
use super::super::history::{Failure, Pass};
use super::referee::{Check, Findings, LAG, MEMORY, Referee, STANDING, disproved_at, distinct};

/// The defaults of `quarantine.maxFraction`, `quarantine.failures`, `quarantine.window` and `breaker.probes`.
const MAX_FRACTION: f64 = 0.1;
const FAILED_JOBS: usize = 3;
const WINDOW: Duration = Duration::from_mins(10);
pub const OPEN_IN_OUTAGE: usize = 2;
/// A node may be taken to have failed for this long before its first error.
const UNSEEN: Duration = Duration::from_secs(12);

impl Referee<'_> {
    pub fn judge_closings(&self, findings: &mut Findings) {
        let mut onsets = Vec::new();
        for (node, holds) in self.history.holds.iter().enumerate() {
            for (place, hold) in holds.iter().enumerate() {
                if !self.has_operators_signal(node, hold.from) {
                    self.judge_grounds(node, hold.from, place == 0, findings);
                    onsets.push((hold.from, self.nodes[node].pool));
                }
            }
            self.judge_failed_probes(node, findings);
            self.judge_failed_jobs(node, findings);
        }
        onsets.sort_unstable();
        onsets.dedup();
        onsets.into_iter().for_each(|(at, pool)| self.judge_cap(pool, at, findings));
    }

    fn has_operators_signal(&self, node: usize, at: Duration) -> bool {
        self.had(node, OPERATORS_SIGNAL, at.saturating_sub(LAG), at)
    }

    fn judge_grounds(&self, node: usize, at: Duration, is_first: bool, findings: &mut Findings) {
        let failures: Vec<&Failure> = self.recent_failures(node, at, MEMORY).collect();
        let probes: Vec<_> = self.failed_probes(node, at).collect();
        let has_failed = !failures.is_empty() || !probes.is_empty();
        findings.require(Check::OwnFailuresOnly, has_failed, || {
            format!("node-{node} is closed at {at:.1?}, and nothing has failed on it")
        });
        if !has_failed || probes.iter().any(|(_, counts)| *counts) {
            return;
        }
        let has_signal = [SIGNAL, OPERATORS_SIGNAL]
            .into_iter()
            .any(|signal| self.had(node, signal, at.saturating_sub(WINDOW), at));
        if let Some((probe, _)) = probes.last() {
            // One lone job's failure closes no node by itself.
            let is_only_ground = is_first
                && probe.at + LAG >= at
                && !has_signal
                && matches!(failures[..], [it] if it.is_fatal() && !self.set_of_run(it.run).is_gang)
                && !self.is_shown_bad(node, at);
            findings.require(
                Check::ProbeFailureNeedsProof,
                !failures.is_empty() && !is_only_ground,
                || format!("node-{node} is closed at {at:.1?} for a probe that proves nothing"),
            );
        }
        let queue_of = |it: &&Failure| self.set_of_run(it.run).queue;
        if !has_signal && distinct(failures.iter().map(queue_of)) == 1 {
            let is_contradicted = failures.iter().all(|it| self.is_contradicted(it, at));
            findings.require(Check::OneQueueClosesNoNode, !is_contradicted, || {
                format!("node-{node} is closed at {at:.1?} for one queue, while others start there")
            });
        }
    }

    /// Whether another queue's pod has passed there since this failure's queue began to fail, or just now.
    fn is_contradicted(&self, failure: &Failure, at: Duration) -> bool {
        let (queue, stage) = (self.set_of_run(failure.run).queue, disproved_at(failure.symptom));
        let passes = self.nodes[failure.node].passes.iter();
        let passes = passes.filter(|it| it.stage == stage && it.at + LAG <= at);
        let is_own = |it: &&Pass| self.set_of_run(it.run).queue == queue;
        let own = passes.clone().rfind(is_own).map(|it| it.at);
        let began = (self.recent_failures(failure.node, at, WINDOW))
            .find(|it| it.symptom == failure.symptom && Some(it.first) > own)
            .map_or(failure.first, |it| it.first.min(failure.first));
        let since = (began + LAG).min((at + LAG).saturating_sub(STANDING));
        passes.filter(|it| !is_own(it)).any(|it| it.at >= since)
    }

    fn are_peers(&self, failure: &Failure, pass: &Pass) -> bool {
        let (one, other) = (self.set_of_run(failure.run), self.set_of_run(pass.run));
        match failure.symptom.stage {
            Stage::Mount if !failure.symptom.accuses_job() => one.claim == other.claim,
            Stage::App => one.queue == other.queue,
            _ => one.image == other.image,
        }
    }

    /// Whether any evidence exists by which the node could be called bad.
    fn is_shown_bad(&self, node: usize, at: Duration) -> bool {
        let failures = self.recent_failures(node, at, MEMORY);
        let has_peer = |failure: &Failure| {
            // An app that lives shows nothing for a while.
            let (stage, before) = match failure.symptom.stage {
                Stage::App => (Stage::Start, MEMORY),
                _ => (disproved_at(failure.symptom), STANDING),
            };
            let passes = &self.history.passes;
            let first = passes.partition_point(|it| it.at + before < failure.first);
            (passes[first..].iter().take_while(|it| it.at <= at))
                .any(|it| it.node != node && it.stage >= stage && self.are_peers(failure, it))
        };
        let began = failures.clone().map(|it| it.first).min();
        let has_kept_failing = distinct(failures.clone().map(|it| self.set_of_run(it.run).queue))
            > 1
            && began.is_some_and(|began| began + STANDING <= at + UNSEEN)
            && self.may_be_outage(self.nodes[node].pool, at);
        has_kept_failing
            || self.failed_probes(node, at).any(|(_, counts)| counts)
            || failures.clone().any(has_peer)
    }

    fn cap(&self, pool: usize) -> usize {
        ((self.trial.scene.pools[pool] as f64 * MAX_FRACTION) as usize).max(1)
    }

    fn judge_cap(&self, pool: usize, at: Duration, findings: &mut Findings) {
        let size = self.trial.scene.pools[pool];
        let cap = self.cap(pool);
        // Each with the time at which it was closed.
        let closed: Vec<(usize, Duration)> = (self.nodes_of(pool))
            .filter_map(|node| {
                let mut holds = self.history.holds[node].iter();
                Some((node, holds.find(|it| it.from <= at && at < it.until)?.from))
            })
            .collect();
        let is_full = closed.len() == size;
        let unasked = closed.iter().filter(|(node, from)| {
            !self.had(*node, OPERATORS_SIGNAL, from.saturating_sub(LAG), at)
        });
        let (mut guesses, mut healthy, mut misjudged) = (Vec::new(), Vec::new(), 0);
        let mut takes_last = false;
        if closed.len() > cap || is_full {
            for &(node, from) in unasked {
                if !self.is_shown_bad(node, from) && !self.is_shown_bad(node, at) {
                    guesses.push(node);
                    takes_last |= is_full && from == at;
                }
                // A path that a node lacks is its fault, though only one queue needs the path.
                let is_its_fault = |it: &Failure| {
                    self.fault_of(it).is_some_and(|it| it.node.is_some() || it.queue.is_none())
                };
                let window = at - from + MEMORY;
                if !self.recent_failures(node, at, window).any(is_its_fault)
                    && !self.failed_probes(node, from).any(|(_, counts)| counts)
                    && !self.failed_probes(node, at).any(|(_, counts)| counts)
                {
                    match self.seems_to_have_outage(node, at, window) {
                        true => misjudged += 1,
                        false => healthy.push(node),
                    }
                }
            }
        }
        findings.require(Check::GuessesAreCapped, guesses.len() <= cap && !takes_last, || {
            format!(
                "at {at:.1?} {} of {size} nodes are closed, {guesses:?} on a guess",
                closed.len()
            )
        });
        findings.has_waiver |= healthy.len() + misjudged > cap;
        findings.require(Check::HealthyNodesAreCapped, healthy.len() <= cap, || {
            format!("at {at:.1?} the healthy nodes {healthy:?} of {size} are closed")
        });
    }

    /// Bad jobs of two queues that fail there in the same words cannot be told from an outage. In that, a
    /// node has to be closed beyond the cap, or its jobs would never reach the nodes that work.
    fn seems_to_have_outage(&self, node: usize, at: Duration, window: Duration) -> bool {
        let failures = self.recent_failures(node, at, window);
        let has_twin = |one: &Failure| {
            let queue = self.set_of_run(one.run).queue;
            let mut alike = failures.clone().filter(|it| it.symptom == one.symptom);
            alike.any(|it| self.set_of_run(it.run).queue != queue)
        };
        failures.clone().any(has_twin) && self.may_be_outage(self.nodes[node].pool, at)
    }

    /// Whether it is closed, or is one of the few that stay open while much of its pool fails.
    fn is_dealt_with(&self, node: usize, at: Duration) -> bool {
        let (pool, then) = (self.nodes[node].pool, at + LAG);
        // A silent node takes no work, and so tests nothing. The next lease request tells whether it is open.
        let heard = at.saturating_sub(Duration::from_secs(self.trial.heartbeat.into()));
        let is_heard = |it: &usize| !self.had(*it, SILENCE, heard, then);
        let open_at = |at| {
            self.nodes_of(pool).filter(is_heard).filter(|it| !self.was_closed(*it, at, at)).count()
        };
        self.was_closed(node, at, then)
            || then > self.history.end
            || (open_at(at).min(open_at(then)) <= OPEN_IN_OUTAGE && self.may_be_outage(pool, then))
    }

    fn has_passed(&self, node: usize, stage: Stage, from: Duration, to: Duration) -> bool {
        let (node, span) = (&self.nodes[node], from..=to);
        node.passes.iter().any(|it| it.stage == stage && span.contains(&it.at))
            || node.probes.iter().any(|it| it.met.is_none() && span.contains(&it.at))
    }

    /// A probe that ends in the words of a job that has just failed there.
    fn judge_failed_probes(&self, node: usize, findings: &mut Findings) {
        for probe in &self.nodes[node].probes {
            let is_victim = |it: &&Failure| {
                Some(it.symptom) == probe.met && it.is_fatal() && it.symptom.stage != Stage::App
            };
            // It may have been sent for an earlier failure in other words.
            let mut failures = self.recent_failures(node, probe.at, WINDOW);
            let Some(victim) = failures.clone().filter(is_victim).last() else { continue };
            if failures.all(|it| is_victim(&it))
                && victim.first + STANDING >= probe.at
                && !self.has_passed(node, Stage::Start, victim.first, probe.at + LAG)
            {
                findings.require(
                    Check::BadNodeIsClosed,
                    self.is_dealt_with(node, probe.at),
                    || format!("node-{node} stays open after its probe failed at {:.1?}", probe.at),
                );
            }
        }
    }

    /// Enough jobs fail of one fault, nothing passes there, and they are of two queues or have a peer that passes.
    fn judge_failed_jobs(&self, node: usize, findings: &mut Findings) {
        let plain =
            self.nodes[node].failures.iter().filter_map(|it| Some((it, self.counts_at(it)?)));
        let plain: Vec<(&Failure, Duration)> = plain.collect();
        for &(latest, at) in &plain {
            let stage = disproved_at(latest.symptom);
            let reopened = self.history.holds[node].iter().map(|it| it.until).rfind(|it| *it <= at);
            let streak = plain.iter().filter(|(it, counts)| {
                let is_recent = it.first + WINDOW / 2 >= at && Some(it.first) > reopened;
                it.fault == latest.fault && *counts <= at && is_recent
            });
            let streak: Vec<&Failure> = streak.map(|(it, _)| *it).collect();
            if distinct(streak.iter().map(|it| self.job_or_gang(it.run))) < FAILED_JOBS
                || self.has_passed(node, stage, streak[0].first.saturating_sub(STANDING), at + LAG)
            {
                continue;
            }
            let began = streak[0].first;
            let has_two_queues =
                distinct(streak.iter().map(|it| self.set_of_run(it.run).queue)) > 1;
            let pool = self.nodes[node].pool;
            let passes = || self.history.passes.iter().filter(|it| it.stage == stage);
            let is_near = |it: &&Pass| self.nodes[it.node].pool == pool;
            let is_like = |it: &Pass, failed: &Failure| {
                self.job_or_gang(it.run).0 == self.job_or_gang(failed.run).0
            };
            // An executor cannot see when a pod passed admission or the sandbox, only when it launched it.
            let is_since = |it: &Pass| self.history.runs[it.run].placed >= began;
            // The latest job needs a peer too. It could be a bad one, that only fails in the same words.
            let has_peer = passes()
                .any(|it| is_since(it) && it.at < latest.first && is_like(it, streak[0]))
                && passes().any(|it| (began..at).contains(&it.at) && is_like(it, latest));
            // A registry that is down says nothing about the nodes on which it is met.
            let is_the_nodes = latest.symptom.accuses_node()
                || passes().filter(is_near).any(|it| is_since(it) && it.at + LAG <= at);
            // Without a peer it is a guess, since the jobs of two queues may be bad.
            let open = self.open_nodes(pool, at).min(self.open_nodes(pool, at + LAG));
            let has_room = open > 1 && self.nodes_of(pool).len() - open < self.cap(pool);
            let has_lasted = has_two_queues && began + STANDING + LAG <= at;
            // A registry or a volume that fails on many nodes may be failing at random.
            let is_failing = |it: &usize| self.recent_failures(*it, at, MEMORY).next().is_some();
            let may_be_flaky = stage != Stage::Start
                && !latest.symptom.accuses_node()
                && self.nodes_of(pool).filter(is_failing).count() >= self.many_nodes(pool);
            // A pass ends an outage with its holds, and then the node has to fail again.
            let has_pass =
                passes().filter(is_near).any(|it| (latest.first..at + LAG).contains(&it.at));
            if has_pass && self.may_be_outage(pool, at) {
                continue;
            }
            let is_bad = self.fault_of(latest).is_some_and(|it| it.until > at);
            if is_bad && ((has_peer && !may_be_flaky) || (has_lasted && is_the_nodes && has_room)) {
                findings.require(Check::BadNodeIsClosed, self.is_dealt_with(node, at), || {
                    format!("node-{node} stays open at {at:.1?}, though jobs keep failing there")
                });
            }
        }
    }

    /// When a failure to start is plain evidence against something other than its job.
    pub fn counts_at(&self, failure: &Failure) -> Option<Duration> {
        let at = failure.shown() + if failure.is_fatal() { Duration::ZERO } else { STANDING + LAG };
        let is_plain = self.is_everybodys(failure)
            && !failure.symptom.accuses_job()
            && failure.symptom.stage != Stage::App
            && at <= failure.over
            && !self.was_closed(failure.node, failure.first.saturating_sub(LAG), failure.first);
        is_plain.then_some(at)
    }
}
