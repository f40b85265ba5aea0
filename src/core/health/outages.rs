//! The breaker: the finding that a whole domain fails one step. It closes no node by itself.

use std::collections::{BTreeMap, BTreeSet};

use super::diagnose::many_nodes;
use super::window::{Failure, Window};
use super::{Facts, OBSERVED};
use crate::core::io::Note;
use crate::core::status::OpenBreaker;
use crate::model::episode::Step;
use crate::model::{Blame, Text, Time};

#[derive(Default)]
pub struct Outages(BTreeMap<(Text, Step), Outage>);

pub struct Outage {
    /// Its first failure, which a start has to cover to end it.
    first: Failure,
    since: Time,
    last_failure: Time,
    reason: String,
    pub is_of_several_queues: bool,
    /// One queue's jobs alone may be at fault themselves, so it explains their failures only until then.
    doubted: Time,
    /// One that is over is kept for the pods whose kubelet has not tried again since.
    ended: Option<Time>,
}

impl Outage {
    pub fn is_open(&self) -> bool {
        self.ended.is_none()
    }

    /// When and why it has ended, if it has.
    fn ending(&self, Facts { window, settings, now, .. }: Facts) -> Option<(Time, &'static str)> {
        let passes = window.passes_near(&self.first, self.since - settings.breaker.window);
        let passes = passes.filter(|it| !self.first.follows((it.tried, it.seen), window));
        let lapse = self.last_failure + settings.breaker.window;
        match passes.map(|it| it.seen).min() {
            Some(passed) => Some((passed, "a pod has passed the step that failed")),
            None => (lapse <= now).then_some((lapse, "nothing has failed for a whole window")),
        }
    }
}

impl Outages {
    /// The outage that explains the failure. One that is over explains none on a node that still fails.
    pub fn of(&self, failure: &Failure, window: &Window) -> Option<&Outage> {
        let outage = self.0.get(&(failure.domain.clone(), failure.attempt.step))?;
        let has_lasted = match outage.ended {
            None => outage.is_of_several_queues || outage.last_failure < outage.doubted,
            Some(at) => window.in_a_row(failure).all(|it| it.attempt.tried <= at),
        };
        let had_begun = outage.first.node_failing_since <= failure.attempt.tried;
        (failure.obstacle.blame != Blame::Job && had_begun && has_lasted).then_some(outage)
    }

    pub fn is_open_in(&self, domain: &Text) -> bool {
        self.0.iter().any(|((it, _), outage)| it == domain && outage.is_open())
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Those that are open, oldest first.
    pub fn states(&self, closed_in: impl Fn(&Text) -> usize) -> Vec<OpenBreaker> {
        let open = self.0.iter().filter(|(_, outage)| outage.is_open());
        let mut states = Vec::from_iter(open.map(|((domain, _), it)| OpenBreaker {
            since: it.since,
            reason: it.reason.clone(),
            domain: domain.clone(),
            closed_nodes: closed_in(domain),
        }));
        states.sort_by_key(|state| state.since);
        states
    }

    /// Returns the first failure of each outage that has ended.
    pub fn review(&mut self, facts: Facts, notes: &mut Vec<Note>) -> Vec<Failure> {
        let (mut ended, now) = (Vec::new(), facts.now);
        for outage in self.0.values_mut().filter(|it| it.is_open()) {
            if let Some((at, reason)) = outage.ending(facts) {
                notes.push(Note::BreakerClosed { reason });
                ended.push(outage.first.clone());
                outage.ended = Some(at);
            }
        }
        let forgotten = now - facts.settings.evidence.window;
        self.0.retain(|_, it| it.ended.is_none_or(|at| at > forgotten));
        for (key, failures) in unexplained(facts) {
            let known = self.0.get_mut(&key).filter(|it| it.is_open());
            let found = recognise(&failures, facts);
            let is_news = |new: &Outage| {
                known.as_ref().is_none_or(|it| new.is_of_several_queues && !it.is_of_several_queues)
            };
            if let Some(outage) = found.filter(is_news) {
                let reason = outage.reason.clone();
                notes.extend(known.is_none().then_some(Note::BreakerOpened { reason }));
                self.0.insert(key, outage);
            } else if let Some(known) = known {
                let latest = failures.iter().map(|it| it.last_seen(now));
                known.last_failure = latest.fold(known.last_failure, Time::max);
            }
        }
        ended
    }
}

/// The recent failures on nodes that began to fail after the last pass in their domain that still holds.
fn unexplained(facts: Facts<'_>) -> BTreeMap<(Text, Step), Vec<&Failure>> {
    let Facts { window, settings, now, .. } = facts;
    let (mut failing, mut last_passes) = (BTreeMap::<_, Vec<_>>::new(), BTreeMap::new());
    let in_service = window.failures.iter().filter(|(it, _)| facts.is_in_service(it));
    for it in in_service.flat_map(|(_, failures)| failures) {
        let is_shown = if it.is_stuck {
            it.since + settings.evidence.after <= now
        } else {
            it.attempt.tried + settings.breaker.window > now
        };
        let (domain, step) = (&it.domain, it.attempt.step);
        if is_shown && step != Step::App && it.obstacle.blame != Blame::Job {
            let last_pass =
                last_passes.entry((domain, step, it.attempt.has_devices)).or_insert_with(|| {
                    let times = window
                        .passes_near(it, now - settings.breaker.window)
                        .map(|pass| (pass.tried, pass.seen));
                    times.reduce(|a, b| (a.0.max(b.0), a.1.max(b.1))).unwrap_or_default()
                });
            if it.follows(*last_pass, window) {
                failing.entry((domain.clone(), step)).or_default().push(it);
            }
        }
    }
    failing
}

fn recognise(failures: &[&Failure], facts: Facts) -> Option<Outage> {
    let Facts { window, capacity, settings, now, .. } = facts;
    let count =
        |key: fn(&Failure) -> u64| BTreeSet::from_iter(failures.iter().map(|it| key(it))).len();
    let nodes = BTreeSet::from_iter(failures.iter().map(|it| &it.attempt.node)).len();
    let (jobs, first) =
        (count(|it| it.gang_or_job), *failures.iter().min_by_key(|it| it.node_failing_since)?);
    let (domain, rule, breaker) = (&first.domain, &first.obstacle.rule, &settings.breaker);
    let (size, schedulable) = capacity.size_of(domain);
    if !breaker.enabled
        || jobs < breaker.failures
        || nodes < many_nodes(size).min(schedulable.max(1))
    {
        return None;
    }
    let starts = failures.len() + window.undecided(domain, first.node_failing_since);
    let is_of_several_queues = count(|it| it.attempt.queue) > 1;
    let whose = if is_of_several_queues { "" } else { " of one queue" };
    let observed = if breaker.observe_only { OBSERVED } else { "" };
    (failures.len() as f64 >= breaker.fraction * starts as f64).then(|| Outage {
        first: first.clone(),
        since: now,
        last_failure: now,
        reason: format!(
            "in {domain}, {jobs} jobs{whose} failed on {nodes} nodes, the first by rule {rule}, \
             and none has passed that step since{observed}"
        ),
        is_of_several_queues,
        doubted: now + settings.evidence.window,
        ended: None,
    })
}
