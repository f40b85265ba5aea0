//! Which nodes and domains can start pods. Blame is a guess at times, so it acts early only where being
//! wrong is cheap. See `docs/failures.md`.

mod cap;
mod case;
mod cause;
mod diagnose;
mod history;
mod outages;
mod probing;
mod report;
mod review;
#[cfg(test)]
mod tests;
mod window;

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

pub use self::window::Sighting;

use self::case::Case;
use self::diagnose::{Finding, Reason, diagnose};
use self::outages::Outages;
use self::probing::Control;
use self::window::{Failure, SAME_MOMENT, Window};
use super::io::Note;
use super::scheduler::Capacity;
use crate::config::{Quarantine, Slipway};
use crate::model::episode::{Ending, Episode, Step, Test};
use crate::model::state::Episodes;
use crate::model::{Event, JobId, Node, NodeName, Phase, Pod, Ran, Text, Time, Uid, digest};
use crate::rules::{Culprit, Evidence, Obstacle, Signal, Signals, passed_steps};

/// Ends the reason for something that was decided and not done.
const OBSERVED: &str = " (observeOnly: nothing is done about it)";
/// A kubelet pauses twice as long between its later tries.
const JUST_NOW: Duration = Duration::from_secs(5);
/// A signal explains a death up to this long after it, and half as long before.
const NEAR: Duration = Duration::from_mins(10);

#[derive(Default)]
pub struct Health {
    settings: Arc<Slipway>,
    window: Window,
    outages: Outages,
    /// The nodes against which anything speaks now.
    cases: BTreeMap<NodeName, Case>,
    history: Episodes,
    controls: BTreeMap<u64, Control>,
    /// Why the latest probe said nothing about its node.
    probe_problem: Option<String>,
    /// The one node that is kept from the scheduler while a gang leaves it, and until when.
    passed_over: Option<(NodeName, Time)>,

    next_review: Option<Time>,
    last_review: Time,
    last_expiry: Time,
    /// How long after one review even a verdict waits for the next.
    rest: Duration,
    was_active: bool,

    /// These three are for the core to take.
    pub notes: Vec<Note>,
    pub wanted_probes: BTreeMap<NodeName, (Time, Test)>,
    pub has_new_episodes: bool,
}

/// All that a conclusion rests on.
#[derive(Clone, Copy)]
struct Facts<'a> {
    window: &'a Window,
    outages: &'a Outages,
    capacity: &'a Capacity,
    settings: &'a Slipway,
    now: Time,
}

/// What an outage spares the jobs that it stops.
#[derive(Clone, Copy, PartialEq)]
pub enum Spared {
    Nothing,
    LastChance,
    EveryAttempt,
}

impl Facts<'_> {
    fn diagnose(&self, failure: &Failure) -> Finding {
        let finding = match self.settings.evidence.enabled {
            true => diagnose(failure, *self),
            false => Finding::default(),
        };
        let reason = match self.outages.of(failure, self.window) {
            None => return finding,
            Some(outage) if !outage.is_open() => Reason::PastOutage,
            Some(outage) if outage.is_of_several_queues => Reason::Outage,
            Some(_) => Reason::PeersFailWidely,
        };
        Finding { reason, shows_bad_node: false, ..finding }
    }

    /// A failure on a node that is not says nothing about other nodes.
    fn is_in_service(&self, node: &NodeName) -> bool {
        self.capacity.is_schedulable(node) || self.capacity.node(node).is_none()
    }

    fn is_exempt(&self, node: &NodeName) -> bool {
        !self.settings.quarantine.enabled
            || self.capacity.node(node).is_some_and(Node::is_exempt_from_quarantine)
    }

    /// A node that has not failed a try since may well be mended.
    fn is_fresh(&self, failure: &Failure) -> bool {
        failure.attempt.tried + self.settings.evidence.after + JUST_NOW > self.now
    }

    /// Whether a job has passed the test on the node since that time.
    fn has_passed(&self, node: &NodeName, test: &Test, since: Time) -> bool {
        let needs_devices = test.needs_devices() && test.step >= Step::Start;
        let mut passes = self.window.passes_on(node).filter(|it| it.has_devices || !needs_devices);
        passes.any(|it| it.step == test.step && it.tried >= since && it.is_settled(self.now))
    }
}

/// What goes in.
impl Health {
    pub fn new(settings: &Slipway) -> Self {
        Self { settings: Arc::new(settings.clone()), ..Self::default() }
    }

    /// Records the steps that the pod has passed. Once its app has run, it must not be shown again.
    pub fn see_progress(&mut self, seen: Sighting, events: &[Event], ran: Ran) {
        if seen.pod.node.is_none() {
            return;
        }
        self.window.begin(seen);
        let rest = [(Step::Mount, ""), (Step::Start, ""), (Step::App, "")];
        let rest = rest.into_iter().filter(|_| ran == Ran::App);
        for (step, image) in passed_steps(seen.pod, events).chain(rest) {
            self.window.pass(seen, step, image);
            self.review_by(self.last_review + review::INTERVAL);
        }
        if ran == Ran::App {
            self.end_start(&seen.pod.uid);
        }
    }

    /// Records what stops the pod now, or that nothing does.
    pub fn see_obstacle(&mut self, seen: Sighting, obstacle: Option<Obstacle>) {
        self.window.obstruct(seen, obstacle, self.settings.quarantine.window);
        self.review_by(self.last_review + self.rest);
    }

    /// The pod's app has started, or never will.
    pub fn end_start(&mut self, pod: &Uid) {
        self.window.end(pod);
    }

    /// An app that has failed, however late, is no proof that its node is well.
    pub fn see_end(&mut self, pod: &Pod) {
        if pod.phase == Phase::Failed && pod.deletion.is_none() {
            self.window.retract(pod);
        }
    }

    /// The job's pod is being created on the node.
    pub fn see_launch(&mut self, node: &NodeName, job: &JobId, now: Time) {
        if let Some(case) = self.cases.get_mut(node).filter(|it| it.probation().is_some()) {
            case.trial = Some((job.clone(), now));
        }
    }

    /// A gang is requeued after a hard fault there, and the scheduler would choose the node again. That rests
    /// on a job's words, so it is no quarantine, which a repair tool might act on.
    pub fn see_gang_leave(
        &mut self,
        node: &NodeName,
        queue: &Text,
        capacity: &Capacity,
        now: Time,
    ) {
        let Quarantine { observe_only, window, duration, .. } = self.settings.quarantine;
        let mut others = self.window.passes_on(node).filter(|it| it.queue != digest(queue));
        let is_needed = others.any(|it| it.seen + window > now);
        if !(is_needed || observe_only || self.facts(capacity, now).is_exempt(node)) {
            self.passed_over = Some((node.clone(), now + duration));
        }
    }

    /// Takes the node before `capacity` has it, so that its earlier state is at hand.
    pub fn see_node(&mut self, node: &Node, is_schedulable: bool, capacity: &Capacity, now: Time) {
        let (name, known) = (&node.name, capacity.node(&node.name));
        match known {
            Some(known) if known.machine != node.machine => self.clear(name, Ending::Gone, now),
            Some(known) if known.cordoned && !node.cordoned => {
                self.clear(name, Ending::Cordoned, now)
            }
            _ => {}
        }
        let was_exempt = known.is_some_and(Node::is_exempt_from_quarantine);
        if (is_schedulable, node.is_exempt_from_quarantine())
            != (capacity.is_schedulable(name), was_exempt)
        {
            self.review_by(Time::EPOCH);
        }
        let signal = Signals(&self.settings.node_signals).of_node(node);
        if self.cases.get(name).and_then(|it| it.standing_signal.as_ref()) != signal.as_ref() {
            // A label that was there from the first may be of any age.
            let dated =
                |it: &Signal| Signal { since: it.since.or(known.map(|_| now)), ..it.clone() };
            signal.iter().for_each(|signal| self.see_new_signal(name, &dated(signal), now));
            self.case(name).standing_signal = signal;
        }
    }

    pub fn see_node_gone(&mut self, node: &NodeName, now: Time) {
        self.clear(node, Ending::Gone, now);
    }

    /// A signal that nothing takes back, and that so counts for one window.
    pub fn see_alert(&mut self, node: &NodeName, signal: Signal, at: Time, now: Time) {
        let until = at.min(now) + self.settings.quarantine.window;
        let known = self.cases.get(node).and_then(|it| it.alert.as_ref()).map(|it| it.0.gravity());
        if until > now && known <= Some(signal.gravity()) {
            if known.is_none() {
                self.see_new_signal(node, &signal, now);
            }
            self.case(node).alert = Some((signal, until));
        }
    }

    /// A signal that comes and goes calls for one probe in each window.
    fn see_new_signal(&mut self, node: &NodeName, signal: &Signal, now: Time) {
        self.notes.push(Note::Signalled { node: node.clone(), signal: signal.name.clone() });
        let since = now - self.settings.quarantine.window;
        let case = self.case(node);
        case.latest_signal =
            Some(signal.clone()).filter(|it| it.since.is_some()).or(case.latest_signal.take());
        if case.probed <= since {
            case.want_probe(Test::default(), now);
        }
    }

    /// An operator has seen to the node, or it is gone.
    fn clear(&mut self, node: &NodeName, ending: Ending, now: Time) {
        self.window.forget_node(node);
        self.review_by(Time::EPOCH);
        if let Some(episode) = self.cases.remove(node).and_then(|mut it| it.release(ending, now)) {
            self.announce(node.clone(), episode, now);
        }
    }

    pub fn see_clock_step(&mut self, now: Time) {
        let duration = self.settings.quarantine.duration;
        self.cases.values_mut().for_each(|case| case.see_clock_step(duration, now));
        let reason = "the clock was set, so the failures are counted afresh";
        self.notes
            .extend(self.outages.states(|_| 0).iter().map(|_| Note::BreakerClosed { reason }));
        (self.outages, self.controls, self.last_review, self.last_expiry) = Default::default();
        self.window.forget_all(now);
        self.passed_over = None;
        self.review_by(Time::EPOCH);
    }

    fn case(&mut self, node: &NodeName) -> &mut Case {
        self.review_by(self.last_review + self.rest);
        self.cases.entry(node.clone()).or_default()
    }

    fn review_by(&mut self, time: Time) {
        self.next_review = Some(self.next_review.map_or(time, |next| next.min(time)));
    }
}

/// What comes out.
impl Health {
    pub fn deadline(&self) -> Option<Time> {
        self.next_review
    }

    fn facts<'a>(&'a self, capacity: &'a Capacity, now: Time) -> Facts<'a> {
        let Self { window, outages, settings, .. } = self;
        Facts { window, outages, capacity, settings, now }
    }

    /// The case of a node that is to be acted on.
    fn enforced(&self, node: &NodeName) -> Option<&Case> {
        self.cases.get(node).filter(|_| !self.settings.quarantine.observe_only)
    }

    /// Whether the scheduler may place jobs there.
    pub fn is_offered(&self, node: &NodeName, now: Time) -> bool {
        self.closing(node).is_none() && !self.is_passed_over(node, now)
    }

    fn is_passed_over(&self, node: &NodeName, now: Time) -> bool {
        self.passed_over.as_ref().is_some_and(|(it, until)| it == node && now < *until)
    }

    /// The quarantine that keeps work off the node.
    pub fn closing(&self, node: &NodeName) -> Option<&Episode> {
        Some(&self.enforced(node)?.hold()?.episode)
    }

    pub fn is_shown_bad(&self, node: &NodeName) -> bool {
        self.enforced(node).and_then(Case::hold).is_some_and(|it| it.is_shown)
    }

    /// Whether the node is on probation, and another job is about to show whether it is mended.
    pub fn has_trial(&self, node: &NodeName, job: &JobId, now: Time) -> bool {
        let trial = self.enforced(node).and_then(|it| it.trial.as_ref());
        trial.is_some_and(|(other, since)| {
            other != job && *since + self.settings.evidence.after > now
        })
    }

    pub fn has_outage_at(&self, node: &NodeName, capacity: &Capacity) -> bool {
        !self.settings.breaker.observe_only && self.outages.is_open_in(&capacity.domain_of(node))
    }

    /// The signal of the pod's node that could explain its end.
    pub fn signal_near_end(&self, pod: &Pod) -> Option<&str> {
        let case = self.cases.get(pod.node.as_ref()?).filter(|it| it.signal().is_some())?;
        let (signal, ended) = (case.latest_signal.as_ref()?, pod.last_finished()?);
        let is_near = (ended - NEAR..=ended + NEAR / 2).contains(&signal.since?);
        let is_exposed = !signal.is_of_devices || pod.requests.devices().next().is_some();
        (is_near && is_exposed).then_some(&signal.name)
    }

    /// Whether a member of the gang has lately died there of a hard fault.
    pub fn has_killed(&self, node: &NodeName, queue: &Text, gang: &(Text, u32)) -> bool {
        let is_its = |it: &Failure| it.gang_or_job == digest((digest(queue), gang));
        self.window.failures_on(node).iter().any(|it| it.obstacle.is_hard_fault && is_its(it))
    }

    /// What is on record as stopping the pod.
    pub fn obstacle(&self, pod: &Uid) -> Option<&Obstacle> {
        self.window.starts.get(pod)?.obstacle.as_ref()
    }

    pub fn spared(&self, pod: &Pod) -> Spared {
        match self.window.failure_of(pod).and_then(|it| self.outages.of(it, &self.window)) {
            _ if self.settings.breaker.observe_only => Spared::Nothing,
            Some(outage) if outage.is_of_several_queues => Spared::EveryAttempt,
            Some(_) => Spared::LastChance,
            None => Spared::Nothing,
        }
    }

    /// `is_free` says that giving up the pod early would cost its job nothing.
    pub fn evidence(&self, seen: Sighting, is_free: bool) -> Option<Evidence> {
        let Sighting { pod, capacity, now, .. } = seen;
        let (failure, settings) = (self.window.failure_of(pod)?, &self.settings);
        let (node, step) = (&failure.attempt.node, failure.attempt.step);
        let finding = self.facts(capacity, now).diagnose(failure);
        let case = self.enforced(node).filter(|it| it.counts_against_node(failure, finding));
        let hold = case.and_then(Case::hold);
        if step == Step::App {
            let episode = hold.map(|it| &it.episode).filter(|it| it.test.step == step)?;
            let sentence = format!("node {node} is in quarantine, since {}", episode.reason);
            return Some(Evidence { culprit: Culprit::Node, sentence, due: None });
        }
        // A deletion that meets the kubelet's next try, or a silent kubelet, could fail the job.
        let is_heard = capacity.node(node).is_some_and(|it| !it.is_unreachable());
        let is_prompt = failure.since < failure.launched + settings.evidence.after;
        // After a timeout, that try follows at once.
        let pause = if is_prompt { JUST_NOW } else { SAME_MOMENT };
        let due = if failure.attempt.tried + pause > now {
            Some(failure.since)
        } else {
            // A second try that has shown no error may just have passed, and gets time to show that.
            let has_one_try = failure.obstacle.first_try == failure.obstacle.last_try;
            has_one_try.then_some(failure.since + settings.evidence.after)
        };
        // A job is moved early once. One that has only ever met this node has not been moved, and loses
        // nothing by leaving again if its peers pass and its error is no timeout.
        let moved = pod.annotations.lineage.as_ref().filter(|it| it.was_moved);
        let may_move = moved.is_none_or(|it| {
            it.history.is_all_on(node)
                && pod.declared.gang.is_none()
                && finding.culprit() == Culprit::Node
                && is_prompt
        });
        let may_leave = is_free && may_move && is_heard && !self.has_outage_at(node, capacity);
        settings.evidence.enabled.then(|| Evidence {
            culprit: finding.culprit(),
            sentence: finding.sentence(step),
            due: due.filter(|_| hold.is_some() && may_leave),
        })
    }

    /// The pods that show an error and have not been given up.
    pub fn stuck_pods(&self) -> impl Iterator<Item = &Uid> {
        self.window.failures.values().flatten().filter(|it| it.is_stuck).map(|it| &it.pod)
    }
}
