//! Recognises an outage in a domain. It spares the jobs that meet one, and closes the domain's nodes
//! if little else starts there.

use std::collections::{BTreeMap, BTreeSet};

use super::Record;
use super::quarantine::OBSERVED;
use super::start::{Failure, SAME_MOMENT};
use crate::config;
use crate::core::io::Note;
use crate::core::scheduler::Capacity;
use crate::core::status::OpenBreaker;
use crate::model::{NodeName, Text, Time};
use crate::rules::Step;

/// In one round of this many no node is closed, or a gang too large for the probes could never be tried.
const ROUNDS: usize = 10;

pub struct Breaker {
    settings: config::Breaker,
    /// How long the failures of like jobs alone are taken for an outage.
    benefit_of_doubt: std::time::Duration,
    outages: BTreeMap<(Text, Step), Outage>,
}

struct Outage {
    since: Time,
    reason: String,
    kind: Kind,
    /// With no work to try, nothing else would ever end it.
    quiet_at: Time,
    closure: Option<Closure>,
    /// When a start last showed that its nodes are of use.
    reopened: Time,
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Unlike,
    /// Only like jobs fail, so they may be at fault themselves. Any unlike job is the test.
    Like {
        until: Time,
    },
    /// They went on failing past that time.
    Expired,
}

struct Closure {
    since: Time,
    /// Nodes that have started a pod which was launched since then stay open.
    first_failure: Time,
    rounds: usize,
    next_round: Time,
    closed: BTreeSet<NodeName>,
}

impl Breaker {
    pub fn new(settings: &config::Slipway) -> Self {
        Self {
            settings: settings.breaker.clone(),
            benefit_of_doubt: settings.evidence.window,
            outages: BTreeMap::new(),
        }
    }

    /// Oldest first.
    pub fn states(&self) -> Vec<OpenBreaker> {
        let open = self.outages.iter().filter(|(_, outage)| outage.kind != Kind::Expired);
        let mut states: Vec<_> = open
            .map(|((domain, _), it)| OpenBreaker {
                since: it.since,
                reason: it.reason.clone(),
                domain: domain.clone(),
                closed_nodes: it.closure.as_ref().map_or(0, |closure| closure.closed.len()),
            })
            .collect();
        states.sort_by_key(|state| state.since);
        states
    }

    pub fn spares(&self, domain: &Text, step: Step) -> bool {
        let outage = self.outages.get(&(domain.clone(), step));
        !self.settings.observe_only && outage.is_some_and(|outage| outage.kind != Kind::Expired)
    }

    pub fn is_open_in(&self, domain: &Text) -> bool {
        [Step::Mount, Step::Pull, Step::Start].into_iter().any(|step| self.spares(domain, step))
    }

    pub fn closes(&self, node: &NodeName) -> bool {
        self.outages
            .values()
            .any(|it| it.closure.as_ref().is_some_and(|it| it.closed.contains(node)))
    }

    pub fn deadline(&self) -> Option<Time> {
        let deadlines = self.outages.values().flat_map(|outage| {
            let until = if let Kind::Like { until } = outage.kind { Some(until) } else { None };
            [Some(outage.quiet_at), until, outage.closure.as_ref().map(|it| it.next_round)]
        });
        deadlines.flatten().min()
    }

    /// Returns what happened, and whether other nodes are closed than before.
    pub fn review(
        &mut self,
        record: &mut Record,
        capacity: &Capacity,
        now: Time,
    ) -> (Vec<Note>, bool) {
        // The failures that came since the last review belong to an outage that may end now.
        self.excuse(record, now);
        let mut notes = self.end_outages(record, now);
        let mut failing = BTreeMap::<(Text, Step), Vec<&Failure>>::new();
        for failure in record.failures(now).filter(|it| self.settings.enabled && !it.is_aside) {
            let Some(key) =
                failure.outage_step().map(|step| (failure.start.place.domain.clone(), step))
            else {
                continue;
            };
            let is_recent = failure.confirmed.is_none_or(|at| at + self.settings.window > now);
            if is_recent && (failure.excused.is_none() || self.outages.contains_key(&key)) {
                failing.entry(key).or_default().push(failure);
            }
        }
        for (key, failures) in failing {
            notes.extend(self.follow(key, &failures, record, now));
        }
        let quiet = self.outages.extract_if(.., |_, outage| outage.quiet_at <= now);
        notes.extend(
            quiet.filter_map(|(_, it)| it.closing_note("nothing has failed for a whole window")),
        );
        let has_moved = self.move_probes(record, capacity, now);
        self.excuse(record, now);
        (notes, has_moved)
    }

    fn excuse(&self, record: &mut Record, now: Time) {
        if !self.outages.is_empty() {
            record.excuse(|domain, step| self.spares(domain, step), now);
        }
    }

    fn end_outages(&mut self, record: &Record, now: Time) -> Vec<Note> {
        let mut notes = Vec::new();
        self.outages.retain(|(domain, step), outage| {
            // A pod from before proves little, unless it was stuck: in a partial outage some always start.
            let has_passed = |step, since| {
                record.domain(domain, step).is_some_and(|it| it.last_pass.max(it.healed) >= since)
            };
            if has_passed(*step, outage.since) {
                notes.extend(outage.closing_note("a probe started"));
                return false;
            }
            if outage.closure.take_if(|it| has_passed(Step::Start, it.since)).is_some() {
                outage.reopened = now;
            }
            if matches!(outage.kind, Kind::Like { until } if until <= now) {
                notes.extend(
                    outage.closing_note("only like jobs fail, so they are taken to be at fault"),
                );
                outage.kind = Kind::Expired;
            }
            true
        });
        notes
    }

    /// Opens an outage, or keeps one up to date.
    fn follow(
        &mut self,
        key: (Text, Step),
        failures: &[&Failure],
        record: &Record,
        now: Time,
    ) -> Option<Note> {
        let (settings, (domain, step)) = (&self.settings, &key);
        let is_unlike = are_unlike(failures);
        let mut note = None;
        if self.outages.get(&key).is_none_or(|outage| is_unlike && outage.kind != Kind::Unlike)
            && let Some((_, reason)) =
                latest_starts_fail(settings, failures, record, domain, *step, now)
        {
            let until = now + self.benefit_of_doubt;
            let kind = if is_unlike { Kind::Unlike } else { Kind::Like { until } };
            let doubt = if is_unlike { "" } else { "; only like jobs fail, so no node is closed" };
            let observed = if settings.observe_only { OBSERVED } else { "" };
            let reason = format!("in {domain}, {reason}{doubt}{observed}");
            let outage = Outage {
                since: now,
                reason: reason.clone(),
                kind,
                quiet_at: now,
                closure: None,
                reopened: Time::EPOCH,
            };
            let was_open =
                self.outages.insert(key.clone(), outage).is_some_and(|it| it.kind != Kind::Expired);
            note = (!was_open).then_some(Note::BreakerOpened { reason });
        }
        let outage = self.outages.get_mut(&key)?;
        let latest = failures.iter().map(|failure| failure.confirmed.unwrap_or(now)).max();
        outage.quiet_at = latest.unwrap_or(now) + settings.window;
        if outage.kind == Kind::Unlike && outage.closure.is_none() && !settings.observe_only {
            // Jobs that do not need the failing step may still start, and then the nodes are of use.
            let since: Vec<_> = failures
                .iter()
                .copied()
                .filter(|it| it.start.launched >= outage.reopened)
                .collect();
            outage.closure = latest_starts_fail(settings, &since, record, domain, Step::Start, now)
                .map(|(first_failure, _)| Closure {
                    since: now,
                    first_failure,
                    rounds: 0,
                    next_round: now,
                    closed: BTreeSet::new(),
                });
        }
        note
    }

    /// Leaves a few of the emptiest nodes open, and others in each round.
    fn move_probes(&mut self, record: &Record, capacity: &Capacity, now: Time) -> bool {
        let (probes, mut has_moved) = (self.settings.probes, false);
        for ((domain, _), outage) in &mut self.outages {
            let Some(closure) = outage.closure.as_mut().filter(|it| it.next_round <= now) else {
                continue;
            };
            let is_untested =
                |node| record.last_pass(node, Step::Start) + SAME_MOMENT < closure.first_failure;
            let mut nodes: Vec<_> =
                capacity.loads_in(domain).filter(|(_, node)| is_untested(node)).collect();
            nodes.sort();
            let emptiest = nodes.len().div_ceil(2).max(probes.saturating_mul(2)).min(nodes.len());
            nodes[..emptiest].rotate_left(closure.rounds.wrapping_mul(probes) % emptiest.max(1));
            closure.rounds += 1;
            let open = if closure.rounds % ROUNDS == 0 { nodes.len() } else { probes };
            closure.closed = nodes.into_iter().skip(open).map(|(_, node)| node.clone()).collect();
            (closure.next_round, has_moved) = (now + self.settings.probe_interval, true);
        }
        has_moved
    }
}

impl Outage {
    fn closing_note(&self, reason: &'static str) -> Option<Note> {
        (self.kind != Kind::Expired).then_some(Note::BreakerClosed { reason })
    }
}

/// Whether the failures are more than one queue's, and more than one image's, volume's or job set's.
/// A single stray one does not make them so.
fn are_unlike(failures: &[&Failure]) -> bool {
    let by_queue =
        commonest(failures.iter().map(|it| &it.start.queue)).map_or(0, |(_, count)| count);
    let by_peers = commonest(failures.iter().map(|it| it.peers)).map_or(0, |(_, count)| count);
    failures.len() > by_queue.max(by_peers) + 1
}

/// Whether, going back from the latest start, enough have failed, on enough nodes and as a large enough
/// share. If so, when the first of those was launched, and the counts in words.
fn latest_starts_fail(
    settings: &config::Breaker,
    failures: &[&Failure],
    record: &Record,
    domain: &Text,
    step: Step,
    now: Time,
) -> Option<(Time, String)> {
    if failures.len() < settings.failures {
        return None;
    }
    let passes = record.domain(domain, step).into_iter().flat_map(|it| it.passes.iter().copied());
    let undecided =
        record.undecided(now).filter(|it| it.place.domain == *domain).map(|it| it.launched);
    let others = passes.chain(undecided).map(|launched| (launched + SAME_MOMENT, None));
    let mut starts: Vec<_> =
        failures.iter().map(|it| (it.start.launched, Some(*it))).chain(others).collect();
    starts.sort_by_key(|(launched, failure)| (*launched, failure.is_none()));
    let (mut failed, mut nodes) = (Vec::new(), BTreeSet::new());
    for (total, (launched, failure)) in (1..).zip(starts.into_iter().rev()) {
        let Some(Failure { start, rule, .. }) = failure else { continue };
        failed.push(rule);
        nodes.insert(&start.place.node);
        let (count, nodes) = (failed.len(), nodes.len());
        if count >= settings.failures
            && count as f64 >= settings.fraction * f64::from(total)
            && nodes >= start.place.many_nodes().min(start.place.domain_size)
        {
            let (rule, _) = commonest(failed.into_iter())?;
            return Some((
                launched,
                format!(
                    "{count} of the last {total} starts failed, on {nodes} nodes, most by rule {rule}"
                ),
            ));
        }
    }
    None
}

fn commonest<T: Ord>(items: impl Iterator<Item = T>) -> Option<(T, usize)> {
    let mut counts = BTreeMap::new();
    items.for_each(|item| *counts.entry(item).or_insert(0) += 1);
    counts.into_iter().max_by_key(|(_, count)| *count)
}
