//! The recent attempts to start a pod. It holds facts only, and all of it is bounded.

use std::collections::{BTreeMap, BTreeSet, HashMap, VecDeque};
use std::time::Duration;

use super::Facts;
use crate::core::scheduler::Capacity;
use crate::model::episode::{Step, Test};
use crate::model::{Blame, NodeName, Pod, Text, Time, Uid, digest};
use crate::rules::{Obstacle, SURVIVAL};

/// Pods that were created this close together met the same cluster.
pub const SAME_MOMENT: Duration = Duration::from_secs(1);
/// For each node, and for each group of peers. More would change no finding.
const MAX_ATTEMPTS: usize = 32;
const MAX_GROUPS: usize = 20_000;
/// How long before its error shows a pod may have met the fault. A slow one was launched long before.
const MAX_LAG: Duration = Duration::from_secs(10);

/// One pod's try at one step. Names are hashed, since there are many of these.
#[derive(Clone, Debug)]
pub struct Attempt {
    pub node: NodeName,
    pub step: Step,
    pub job: u64,
    pub queue: u64,
    /// The keys of its peers at the step: those of its job set, then all.
    pub peers: [u64; 2],
    pub has_devices: bool,
    pub has_passed: bool,
    /// For a pass, the earliest time at which it can have happened. For a failure, its latest try.
    pub tried: Time,
    pub seen: Time,
}

#[derive(Clone, Debug)]
pub struct Failure {
    pub attempt: Attempt,
    pub pod: Uid,
    pub domain: Text,
    /// The hash of its gang, or else of its job.
    pub gang_or_job: u64,
    pub obstacle: Obstacle,
    pub test: Test,
    /// A probe has no volume, no DRA claim and no Secret, and an image of its own.
    pub is_met_by_probes: bool,
    pub launched: Time,
    /// When the job's first pod that failed here had met its fault, at the latest.
    pub first_met: Time,
    /// When the pod first showed an error at this step.
    pub since: Time,
    /// When a pod first failed this step here, with no pass since.
    pub node_failing_since: Time,
    /// The pod is pending, and still shows the error.
    pub is_stuck: bool,
}

/// A pod on its way to a running app.
#[derive(Default)]
pub struct Start {
    node: NodeName,
    domain: Text,
    launched: Time,
    /// The peers to which it has shown a pass.
    passed: Vec<u64>,
    pub obstacle: Option<Obstacle>,
    was_stuck: bool,
}

/// A pod, and what its watcher knows besides.
#[derive(Clone, Copy)]
pub struct Sighting<'a> {
    pub pod: &'a Pod,
    /// When this process sent its create. A pod that was found goes by the times that it carries.
    pub launched: Option<Time>,
    pub capacity: &'a Capacity,
    pub now: Time,
}

#[derive(Default)]
pub struct Window {
    pub starts: HashMap<Uid, Start>,
    /// Each job once for each node, oldest first.
    pub failures: BTreeMap<NodeName, Vec<Failure>>,
    passes: HashMap<NodeName, VecDeque<Attempt>>,
    /// Each node's latest attempt by a group of peers, and its latest pass by anyone, in one domain.
    groups: HashMap<u64, VecDeque<Attempt>>,
}

impl Attempt {
    fn of(pod: &Pod, start: &Start, step: Step, image: &str) -> Self {
        let id = pod.identity.as_ref();
        let queue = id.map_or(&pod.namespace, |id| &id.queue);
        let needs = pod.dependencies.as_deref().cloned().unwrap_or_default();
        let shared = match step {
            Step::Mount => digest(needs.storage),
            Step::Pull => digest((needs.credentials, image)),
            Step::Start => needs.settings,
            Step::App => digest(queue),
        };
        let all = digest((&start.domain, step, shared));
        // A job set may differ from others in ways that its settings do not show.
        let likest = match step {
            Step::Mount | Step::Pull => all,
            Step::Start | Step::App => digest((all, queue, id.map(|id| &id.job_set))),
        };
        Self {
            node: start.node.clone(),
            step,
            job: digest(&pod.name),
            queue: digest(queue),
            peers: [likest, all],
            has_devices: pod.requests.devices().next().is_some(),
            has_passed: true,
            tried: start.launched,
            seen: start.launched,
        }
    }

    /// Whether this pass shows that the failed attempt could work. Pods without devices start on a
    /// node whose devices are broken.
    pub fn covers(&self, failed: &Self) -> bool {
        let needs_devices = failed.has_devices && failed.step >= Step::Start;
        self.has_passed && self.step == failed.step && (self.has_devices || !needs_devices)
    }

    /// An app is recorded as a pass when it starts, and that holds once it has not died in a minute.
    pub fn is_settled(&self, now: Time) -> bool {
        self.step != Step::App || !self.has_passed || self.tried + SURVIVAL <= now
    }
}

impl Failure {
    /// An earlier pod of the job failed here too, and the node was still failing when this one came.
    pub fn is_repeat(&self) -> bool {
        self.first_met.max(self.node_failing_since) < self.launched
    }

    /// Whether its node began to fail only after a pass that was `tried` and `seen` at these times.
    pub fn follows(&self, (tried, seen): (Time, Time), window: &Window) -> bool {
        self.node_failing_since > tried + SAME_MOMENT || window.first_met(self) > seen + SAME_MOMENT
    }

    /// The last time at which it is known to have stood.
    pub fn last_seen(&self, now: Time) -> Time {
        if self.is_stuck { now } else { self.attempt.tried }
    }
}

/// What goes in.
impl Window {
    pub fn begin(&mut self, seen: Sighting) {
        let node = seen.pod.node.clone().unwrap_or_default();
        self.starts.entry(seen.pod.uid.clone()).or_insert_with(|| Start {
            domain: seen.capacity.domain_of(&node),
            node,
            launched: seen.launched.unwrap_or(seen.pod.created.min(seen.now)),
            ..Start::default()
        });
    }

    pub fn pass(&mut self, Sighting { pod, launched, now, .. }: Sighting, step: Step, image: &str) {
        let Some(start) = self.starts.get_mut(&pod.uid) else { return };
        let mut pass = Attempt::of(pod, start, step, image);
        let has_storage = pod.dependencies.as_ref().is_some_and(|it| it.storage.is_some());
        if start.passed.contains(&pass.peers[0]) || (step == Step::Mount && !has_storage) {
            return;
        }
        start.passed.push(pass.peers[0]);
        pass.seen = pod.app_started().filter(|_| launched.is_none()).unwrap_or(now).min(now);
        if step == Step::App || start.was_stuck {
            pass.tried = pass.seen;
        }
        if let Some(failures) = self.failures.get_mut(&pass.node) {
            failures.retain(|it| it.pod != pod.uid || it.attempt.peers != pass.peers);
        }
        let is_like = |it: &Attempt| match step {
            Step::App => (it.step, it.job) == (step, pass.job),
            _ => (it.peers[1], it.queue) == (pass.peers[1], pass.queue),
        };
        replace(self.passes.entry(pass.node.clone()).or_default(), &pass, is_like);
        let domain = digest((&start.domain, step, pass.has_devices));
        for key in [pass.peers[0], pass.peers[1], domain] {
            let group = self.groups.entry(key).or_default();
            let here = |it: &Attempt| it.node == pass.node;
            // An app that has just started proves less than one that has lived.
            if step != Step::App || !group.iter().any(|it| here(it) && it.has_passed) {
                replace(group, &pass, here);
            }
        }
    }

    pub fn obstruct(&mut self, seen: Sighting, obstacle: Option<Obstacle>, memory: Duration) {
        let Sighting { pod, now, .. } = seen;
        self.begin(seen);
        self.set_unstuck(&pod.uid);
        let Some(start) = self.starts.get_mut(&pod.uid) else { return };
        // What a pod has got past did not fail it. A pull shows no error while it is tried again.
        let goes_on = obstacle.is_none() && pod.deletion.is_none() && !pod.phase.is_terminal();
        if let Some(failures) = self.failures.get_mut(&start.node).filter(|_| goes_on) {
            failures.retain(|it| it.pod != pod.uid || it.attempt.step == Step::Pull);
        }
        let before = std::mem::replace(&mut start.obstacle, obstacle.clone());
        let Some(obstacle) = obstacle.filter(|_| pod.node.is_some()) else { return };
        start.was_stuck = true;
        let time = |own: Time| if seen.launched.is_some() { now } else { own.min(now) };
        let (step, launched, domain) = (obstacle.step, start.launched, start.domain.clone());
        let attempt = Attempt::of(pod, start, step, &obstacle.image);
        let mut attempt = Attempt { has_passed: false, tried: time(obstacle.last_try), ..attempt };
        let last_pass = self.last_pass(&attempt, now);
        let failures = self.failures.entry(attempt.node.clone()).or_default();
        let of_job =
            failures.iter().find(|it| (it.attempt.job, it.attempt.step) == (attempt.job, step));
        let own = of_job.filter(|it| it.pod == pod.uid);
        // Its words may change with no new try.
        if let Some(own) = own.filter(|it| it.obstacle.last_try >= obstacle.last_try)
            && before.is_some()
            && !pod.phase.is_terminal()
        {
            attempt.tried = own.attempt.tried;
        }
        let earlier = failures.iter().filter(|it| {
            let is_own = it.attempt.job == attempt.job;
            it.attempt.step == step
                && it.attempt.tried > last_pass.max(attempt.tried - memory)
                && (is_own || ![it.obstacle.blame, obstacle.blame].contains(&Blame::Job))
        });
        let since = own.map_or(time(obstacle.first_try), |it| it.since);
        let needs = pod.dependencies.as_deref().cloned().unwrap_or_default();
        let gang = pod.declared.gang.as_ref();
        // Mounts come first, and one that times out has hung since then.
        let met = if step == Step::Mount { since.min(launched + SAME_MOMENT) } else { since };
        let began = launched.max(met - MAX_LAG);
        let failure = Failure {
            pod: pod.uid.clone(),
            gang_or_job: gang.map_or(attempt.job, |it| digest((attempt.queue, it))),
            is_met_by_probes: step == Step::Start
                && obstacle.blame != Blame::Job
                && !needs.has_claims,
            test: Test {
                devices: Some(pod.requests.devices().map(|(kind, _)| kind.clone()).collect()),
                rule: obstacle.rule.clone(),
                step,
                runtime_class: needs.runtime_class,
                error: Some(obstacle.error).filter(|_| step == Step::Start),
            },
            since,
            first_met: of_job.map_or(met.max(launched), |it| it.first_met),
            node_failing_since: (earlier.map(|it| it.node_failing_since).min())
                .unwrap_or(if last_pass > launched { attempt.tried } else { began }),
            is_stuck: !pod.phase.is_terminal(),
            attempt: attempt.clone(),
            domain,
            obstacle,
            launched,
        };
        failures.retain(|it| it.attempt.job != attempt.job);
        failures.drain(..(failures.len() + 1).saturating_sub(MAX_ATTEMPTS));
        failures.push(failure);
        for key in attempt.peers {
            replace(self.groups.entry(key).or_default(), &attempt, |it| it.node == attempt.node);
        }
    }

    /// Takes back the pass of an app that has failed.
    pub fn retract(&mut self, pod: &Pod) {
        if let Some(passes) = pod.node.as_ref().and_then(|node| self.passes.get_mut(node)) {
            passes.retain(|it| (it.step, it.job) != (Step::App, digest(&pod.name)));
        }
    }

    /// Its app has started, or never will. A failure of it stays on record.
    pub fn end(&mut self, pod: &Uid) {
        self.set_unstuck(pod);
        self.starts.remove(pod);
    }

    fn set_unstuck(&mut self, pod: &Uid) {
        let failures = self.starts.get(pod).and_then(|it| self.failures.get_mut(&it.node));
        failures.into_iter().flatten().for_each(|it| it.is_stuck &= it.pod != *pod);
    }

    /// It has been repaired or replaced, or is gone.
    pub fn forget_node(&mut self, node: &NodeName) {
        self.passes.remove(node);
        for key in self.failures.remove(node).into_iter().flatten().flat_map(|it| it.attempt.peers)
        {
            self.groups.entry(key).and_modify(|it| it.retain(|it| it.node != *node));
        }
    }

    /// After the clock was set, no recorded time can be compared with a new one.
    pub fn forget_all(&mut self, now: Time) {
        (self.failures, self.passes, self.groups) = Default::default();
        self.starts.values_mut().for_each(|it| it.launched = now);
    }

    pub fn expire(&mut self, cutoff: Time) {
        for attempts in self.passes.values_mut().chain(self.groups.values_mut()) {
            attempts.retain(|it| it.tried > cutoff);
        }
        for failures in self.failures.values_mut() {
            failures.retain(|it| it.is_stuck || it.attempt.tried > cutoff);
        }
        self.passes.retain(|_, it| !it.is_empty());
        // At a rate of starts that overfills it, what is lost is soon seen again.
        let has_room = self.groups.len() <= MAX_GROUPS;
        self.groups.retain(|_, it| has_room && !it.is_empty());
        self.failures.retain(|_, it| !it.is_empty());
    }
}

/// Adds the attempt, in place of an older one that is like it.
fn replace(attempts: &mut VecDeque<Attempt>, new: &Attempt, is_like: impl Fn(&Attempt) -> bool) {
    if attempts.iter().all(|it| !is_like(it) || it.tried <= new.tried) {
        attempts.retain(|it| !is_like(it));
        attempts.drain(..(attempts.len() + 1).saturating_sub(MAX_ATTEMPTS));
        attempts.push_back(new.clone());
    }
}

/// What comes out.
impl Window {
    pub fn failure_of(&self, pod: &Pod) -> Option<&Failure> {
        self.failures_on(pod.node.as_ref()?).iter().find(|it| it.pod == pod.uid)
    }

    pub fn failures_on(&self, node: &NodeName) -> &[Failure] {
        self.failures.get(node).map_or(&[], Vec::as_slice)
    }

    pub fn passes_on(&self, node: &NodeName) -> impl Iterator<Item = &Attempt> {
        self.passes.get(node).into_iter().flatten()
    }

    /// When a pod last passed where this one failed.
    pub fn last_pass(&self, failed: &Attempt, now: Time) -> Time {
        let passes = self.passes_on(&failed.node).filter(|it| it.covers(failed));
        passes.filter(|it| it.is_settled(now)).map(|it| it.tried).max().unwrap_or_default()
    }

    /// The failures at this one's step on its node, with no pass between them.
    pub fn in_a_row(&self, failure: &Failure) -> impl Iterator<Item = &Failure> + Clone {
        let row = (failure.attempt.step, failure.node_failing_since);
        let failures = self.failures_on(&failure.attempt.node).iter();
        failures.filter(move |it| (it.attempt.step, it.node_failing_since) == row)
    }

    /// When the first of those had met its fault.
    pub fn first_met(&self, failure: &Failure) -> Time {
        let times = self.in_a_row(failure).map(|it| it.first_met);
        times.fold(failure.first_met, Time::min).max(failure.node_failing_since)
    }

    /// The latest attempts of its peers on other nodes: of its own job set, if that has tried any.
    pub fn peers_elsewhere(&self, failed: &Attempt, facts: Facts) -> Vec<&Attempt> {
        let counts = |it: &&Attempt| {
            it.node != failed.node
                && it.is_settled(facts.now)
                && (it.has_passed || facts.is_in_service(&it.node))
        };
        let groups = failed.peers.iter().filter_map(|key| self.groups.get(key));
        let mut groups = groups.map(|it| Vec::from_iter(it.iter().filter(counts)));
        groups.find(|it| !it.is_empty()).unwrap_or_default()
    }

    /// The passes of the failure's step in its domain from that time on, on nodes that have not failed it since.
    /// The failures of one other queue do not count: its jobs may fail everywhere.
    pub fn passes_near(&self, failure: &Failure, from: Time) -> impl Iterator<Item = &Attempt> {
        let keys = [true, false].map(|it| digest((&failure.domain, failure.attempt.step, it)));
        let passes = keys.into_iter().filter_map(|key| self.groups.get(&key)).flatten();
        passes.filter(move |it| it.seen >= from && it.covers(&failure.attempt)).filter(|pass| {
            let later = self.failures_on(&pass.node).iter().filter(|it| {
                it.attempt.tried > pass.seen
                    && it.attempt.step == pass.step
                    && it.obstacle.blame != Blame::Job
            });
            let queues = BTreeSet::from_iter(later.map(|it| it.attempt.queue));
            queues.len() < 2 && !queues.contains(&pass.queue)
        })
    }

    /// How many pods that were launched in the domain since that time have yet to start or fail.
    pub fn undecided(&self, domain: &Text, since: Time) -> usize {
        let starts = self.starts.values().filter(|it| it.domain == *domain && !it.was_stuck);
        starts.filter(|it| it.launched >= since).count()
    }

    pub fn has_attempts(&self) -> bool {
        !(self.failures.is_empty() && self.passes.is_empty() && self.groups.is_empty())
    }
}
