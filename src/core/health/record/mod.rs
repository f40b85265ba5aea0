//! The record of recent starts. It holds nothing for a pod that runs, and all of it is bounded.

mod review;

use std::collections::{BTreeMap, HashMap, VecDeque};
use std::time::Duration;

use super::peers::Peers;
use super::start::{Failure, Start};
use crate::config;
use crate::model::{Event, JobId, NodeName, Pod, Text, Time, Uid};
use crate::rules::{Evidence, Obstacle, Sign, Step, passed_steps};

const MAX_FAILURES: usize = 10_000;
/// Of all groups of peers together.
const MAX_RESULTS: usize = 50_000;
/// For each domain and step.
const MAX_PASSES: usize = 1_000;

pub struct Record {
    settings: config::Evidence,
    /// How long a failure is kept.
    memory: Duration,
    under_way: BTreeMap<Uid, UnderWay>,
    /// Confirmed ones: each job once for each node.
    failures: BTreeMap<(NodeName, JobId), Failure>,
    peers: HashMap<u64, Peers>,
    results: usize,
    nodes: HashMap<(NodeName, Step), NodeResults>,
    domains: HashMap<(Text, Step), DomainResults>,
    /// Each with what speaks against it.
    suspects: BTreeMap<NodeName, String>,
    last_review: Time,
    next_review: Option<Time>,
    next_expiry: Option<Time>,
    /// After a freeze, what is known of pending pods is stale until the watches have caught up.
    trusted_from: Time,
}

struct UnderWay {
    start: Start,
    /// The keys of the peers to which it has shown a pass.
    passed: Vec<u64>,
    /// Its latest obstacle's step and sign, and when that first showed. It outlasts another try.
    stuck: Option<(Step, Sign, Time)>,
    failure: Option<Box<Failure>>,
}

#[derive(Default)]
struct NodeResults {
    last_pass: Time,
    changed: Time,
}

#[derive(Default)]
pub struct DomainResults {
    /// When each pod that passed was launched.
    pub passes: VecDeque<Time>,
    pub last_pass: Time,
    /// When a pod that was stuck last got through by itself.
    pub healed: Time,
    failing_nodes: usize,
}

/// What goes in.
impl Record {
    pub fn new(settings: &config::Slipway) -> Self {
        let windows =
            [settings.evidence.window, settings.quarantine.window, settings.breaker.window];
        Self {
            settings: settings.evidence.clone(),
            memory: windows.into_iter().max().unwrap_or_default(),
            under_way: BTreeMap::new(),
            failures: BTreeMap::new(),
            peers: HashMap::new(),
            results: 0,
            nodes: HashMap::new(),
            domains: HashMap::new(),
            suspects: BTreeMap::new(),
            last_review: Time::EPOCH,
            next_review: None,
            next_expiry: None,
            trusted_from: Time::EPOCH,
        }
    }

    pub fn begin(&mut self, start: Start) {
        let under_way = UnderWay { start, passed: Vec::new(), stuck: None, failure: None };
        self.under_way.insert(under_way.start.pod.clone(), under_way);
    }

    /// `clock` gives the time at which to record what an event dates to a time of its own.
    pub fn see_events(&mut self, pod: &Pod, events: &[Event], clock: impl Fn(Time) -> Time) {
        if self.under_way.contains_key(&pod.uid) {
            passed_steps(pod, events)
                .for_each(|(step, image, at)| self.pass(&pod.uid, step, image, clock(at)));
        }
    }

    /// Its app has started, also if it had been given up on.
    pub fn finish(&mut self, pod: &Uid, now: Time) {
        self.pass(pod, Step::Mount, "", now);
        self.pass(pod, Step::Start, "", now);
        if let Some(UnderWay { start, .. }) = self.under_way.remove(pod) {
            let key = (start.place.node, start.job);
            if self.failures.get(&key).is_some_and(|it| it.start.pod == *pod) {
                self.failures.remove(&key);
            }
        }
    }

    /// It will not start. A failure that was confirmed stays.
    pub fn abandon(&mut self, pod: &Uid) {
        if self.under_way.remove(pod).is_some_and(|it| it.failure.is_some()) {
            self.review_soon();
        }
    }

    fn pass(&mut self, pod: &Uid, step: Step, image: &str, now: Time) {
        let Some(UnderWay { start, passed, stuck, .. }) = self.under_way.get_mut(pod) else {
            return;
        };
        let keys = start.peers(step, image);
        if passed.contains(&keys[0])
            || (step == Step::Mount && start.dependencies.storage.is_none())
        {
            return;
        }
        passed.push(keys[0]);
        let was_stuck = stuck.is_some_and(|(at, sign, since)| {
            at == step && (sign != Sign::Silence || since + self.settings.after <= now)
        });
        let (place, launched) = (start.place.clone(), start.launched);
        self.update_peers(keys, now, |peers| peers.pass(&place.node, launched, was_stuck, now));
        let node = self.nodes.entry((place.node, step)).or_default();
        *node = NodeResults { last_pass: node.last_pass.max(launched), changed: now };
        let domain = self.domains.entry((place.domain, step)).or_default();
        domain.last_pass = domain.last_pass.max(launched);
        domain.healed = if was_stuck { now } else { domain.healed };
        domain.passes.push_back(launched);
        domain.passes.drain(..domain.passes.len().saturating_sub(MAX_PASSES));
        self.review_soon();
    }

    /// What the record holds as the obstacle of a start that is under way, if it is.
    pub fn obstacle(&self, pod: &Uid) -> Option<Option<&Obstacle>> {
        let under_way = self.under_way.get(pod)?;
        Some(
            self.failure_of(&under_way.start.place.node, &under_way.start.job, pod)
                .and_then(|it| it.obstacle.as_ref()),
        )
    }

    pub fn obstruct(&mut self, pod: &Uid, obstacle: Option<Obstacle>, now: Time) {
        let Some(it) = self.under_way.get_mut(pod) else { return };
        let earlier = it.failure.take();
        let Some(obstacle) = obstacle else { return self.review_soon() };
        let since =
            it.stuck.filter(|(step, ..)| *step == obstacle.step).map_or(now, |(.., since)| since);
        it.stuck = Some((obstacle.step, obstacle.sign, since));
        let excused = earlier.and_then(|earlier| earlier.excused);
        let rule = obstacle.rule.clone();
        let failure = Failure::new(it.start.clone(), Some(obstacle), rule, since);
        let last_try = self.failures.get(&(it.start.place.node.clone(), it.start.job.clone()));
        let is_repeat = |last: &&Failure| {
            last.peers == failure.peers && last.finding.is_some_and(|it| !it.passed_here)
        };
        let first_launched = last_try.filter(is_repeat).unwrap_or(&failure).first_launched;
        it.failure = Some(Box::new(Failure { excused, first_launched, ..failure }));
        self.review_soon();
    }

    /// The pod has failed at its obstacle, or a verdict on that is binding. Returns whether it had one.
    pub fn confirm(&mut self, pod: &Uid, is_aside: bool, now: Time) -> bool {
        let failure = self.under_way.get_mut(pod).and_then(|it| it.failure.take());
        failure.map(|failure| self.add(Failure { is_aside, ..*failure }, now)).is_some()
    }

    pub fn add(&mut self, failure: Failure, at: Time) {
        let key = (failure.start.place.node.clone(), failure.start.job.clone());
        self.failures.insert(key, Failure { confirmed: Some(at), ..failure });
        self.next_expiry.get_or_insert(at + self.memory);
        self.review_soon();
    }

    /// A failure from before this executor started, of which only the job's attempt history tells.
    pub fn recall(&mut self, failure: Failure, now: Time) {
        let (key, at) =
            ((failure.start.place.node.clone(), failure.start.job.clone()), failure.since);
        if self.remembers(at, now) && !self.failures.contains_key(&key) {
            self.add(failure.aside(), at);
        }
    }

    pub fn set_suspects(&mut self, suspects: BTreeMap<NodeName, String>) {
        if self.suspects != suspects {
            self.suspects = suspects;
            self.review_soon();
        }
    }

    /// An operator has seen to the node, or it is gone.
    pub fn forget_node(&mut self, node: &NodeName) {
        self.failures.retain(|(failed_on, _), _| failed_on != node);
    }

    pub fn see_freeze(&mut self, now: Time) {
        self.trusted_from = now + self.settings.after;
    }

    fn update_peers(&mut self, keys: [u64; 2], now: Time, change: impl Fn(&mut Peers)) {
        for key in &keys[..if keys[0] == keys[1] { 1 } else { 2 }] {
            let peers = self.peers.entry(*key).or_default();
            self.results -= peers.len();
            change(peers);
            self.results += peers.len();
        }
        self.next_expiry.get_or_insert(now + self.memory);
        if self.results > MAX_RESULTS {
            let cutoff = median(self.peers.values().map(Peers::last_change));
            self.forget_peers_until(cutoff);
        }
    }

    fn forget_peers_until(&mut self, cutoff: Time) {
        self.peers.retain(|_, peers| peers.last_change() > cutoff);
        self.results = self.peers.values().map(Peers::len).sum();
    }
}

/// What comes out.
impl Record {
    pub fn failure_of(&self, node: &NodeName, job: &JobId, pod: &Uid) -> Option<&Failure> {
        let confirmed =
            || self.failures.get(&(node.clone(), job.clone())).filter(|it| it.start.pod == *pod);
        self.under_way.get(pod).and_then(|it| it.failure.as_deref()).or_else(confirmed)
    }

    pub fn evidence(&self, failure: &Failure) -> Option<Evidence> {
        let (finding, obstacle) =
            failure.finding.filter(|_| self.settings.enabled).zip(failure.obstacle.as_ref())?;
        // With no error to go by, the pod must also be far slower than its peers.
        let patience = match obstacle.sign {
            Sign::Silence => self.settings.after.max(finding.slowest * 2),
            Sign::Error if failure.start.is_conclusive => Duration::ZERO,
            _ => self.settings.after,
        };
        let suspicion =
            self.suspects.get(&failure.start.place.node).map_or("was suspect", String::as_str);
        Some(Evidence {
            step: Some(obstacle.step),
            culprit: finding.culprit,
            sentence: finding.sentence(obstacle.step, failure.excused.is_some(), suspicion),
            // Where many nodes fail, so may the next one, and the job has few attempts.
            due: (finding.failed_on < failure.start.place.many_nodes())
                .then(|| self.trusted_from.max(failure.since + patience)),
        })
    }

    /// The confirmed failures, and the pods that have shown an error for long enough to count as such.
    pub(super) fn failures(&self, now: Time) -> impl Iterator<Item = &Failure> {
        let stuck = self.under_way.values().filter_map(|it| it.failure.as_deref());
        stuck
            .filter(move |it| it.sign() == Sign::Error && self.stuck_from(it) <= now)
            .chain(self.failures.values())
    }

    fn stuck_from(&self, failure: &Failure) -> Time {
        self.trusted_from.max(failure.since + self.settings.after)
    }

    /// The starts that have neither passed nor failed yet.
    pub(super) fn undecided(&self, now: Time) -> impl Iterator<Item = &Start> {
        let has_failed = move |it: &UnderWay| match &it.failure {
            Some(failure) => failure.sign() == Sign::Error && self.stuck_from(failure) <= now,
            None => self.failure_of(&it.start.place.node, &it.start.job, &it.start.pod).is_some(),
        };
        self.under_way.values().filter(move |it| !has_failed(it)).map(|it| &it.start)
    }

    pub(super) fn domain(&self, domain: &Text, step: Step) -> Option<&DomainResults> {
        self.domains.get(&(domain.clone(), step))
    }

    /// When the latest pod that passed the step on this node was launched.
    pub(super) fn last_pass(&self, node: &NodeName, step: Step) -> Time {
        self.nodes.get(&(node.clone(), step)).map_or(Time::EPOCH, |it| it.last_pass)
    }

    pub(super) fn remembers(&self, time: Time, now: Time) -> bool {
        time + self.memory > now
    }

    #[cfg(test)]
    pub fn is_empty(&self) -> bool {
        self.under_way.is_empty()
            && self.failures.is_empty()
            && self.peers.is_empty()
            && self.nodes.is_empty()
    }
}

/// What is forgotten.
impl Record {
    fn expire(&mut self, now: Time) {
        if self.failures.len() > MAX_FAILURES {
            let cutoff = Some(median(self.failures.values().filter_map(|it| it.confirmed)));
            self.failures.retain(|_, failure| failure.confirmed > cutoff);
        }
        if self.next_expiry.take_if(|next| *next <= now).is_none() {
            return;
        }
        let cutoff = now - self.memory;
        self.failures.retain(|_, failure| failure.confirmed > Some(cutoff));
        self.forget_peers_until(cutoff);
        self.nodes.retain(|_, node| node.changed > cutoff);
        self.domains.retain(|_, domain| domain.last_pass.max(domain.healed) > cutoff);
        if !(self.failures.is_empty() && self.peers.is_empty() && self.nodes.is_empty()) {
            self.next_expiry = Some(now + self.memory / 10);
        }
    }
}

fn median(times: impl Iterator<Item = Time>) -> Time {
    let mut times: Vec<Time> = times.collect();
    times.sort_unstable();
    times.get(times.len() / 2).copied().unwrap_or_default()
}
