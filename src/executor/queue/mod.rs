//! Which call to the API server goes next, and how many may be under way.
//!
//! Calls wait in lanes, by urgency, verb and namespace, since a webhook slows one verb in some
//! namespaces. Lanes share one window. A lane whose calls are slow leaves that window to the others,
//! and shares a second one with the other slow lanes.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::time::Duration;

use tokio::time::Instant;

use crate::config::Config;
use crate::core::io::Urgency;
use crate::kubernetes::codec::call::Call;
use crate::model::{ApiError, Text};

/// Enough to keep an API server busy, and a twelfth of the writes that it admits by default.
const DEFAULT_WINDOW: usize = 16;
/// Calls that were under way together are pushed back together, which counts once.
const SHRINK_INTERVAL: Duration = Duration::from_millis(100);
/// Upkeep leaves this share of the window free for each verdict under way: in a storm of failures the
/// API server is the bottleneck, and every write that can wait delays a hand-back.
const SHARE_OF_A_VERDICT: f64 = 0.25;
/// Kubernetes' own objective for a write.
const SLOW: Duration = Duration::from_secs(1);
/// Longer than the pause between two tries of a call, so that a lane is not found out anew each time.
const SLOW_MEMORY: Duration = Duration::from_secs(600);
/// The bound on all slow calls, in windows. It matters when the whole server is slow.
const SLOW_WINDOWS: usize = 4;

/// Each has a limit of its own in the configuration.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Verb {
    Submit,
    Update,
    Delete,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct LaneKey {
    urgency: Urgency,
    verb: Verb,
    namespace: Text,
}

impl LaneKey {
    pub fn of(urgency: Urgency, call: &Call) -> Self {
        let verb = match call {
            Call::Create { .. } | Call::Attach { .. } => Verb::Submit,
            Call::Patch { .. } => Verb::Update,
            Call::Delete { .. } | Call::Detach { .. } => Verb::Delete,
        };
        Self { urgency, verb, namespace: call.pod().0.clone() }
    }
}

struct Lane<T> {
    /// Each with its number in the order of arrival.
    waiting: VecDeque<(u64, T)>,
    /// When each call under way began, oldest first.
    started: VecDeque<Instant>,
    /// When it last had a slow call, unless a quick one has ended since.
    slow_at: Option<Instant>,
}

/// A place among the calls under way, to be given back.
#[derive(Debug)]
pub struct Slot(LaneKey, Instant);

/// The calls under way.
#[derive(Default)]
struct Load {
    by_urgency: [usize; 4],
    by_verb: [usize; 3],
    slow: usize,
    /// Those that have calls.
    slow_lanes: usize,
}

/// The core has one call at most for each run, which bounds this.
pub struct Queue<T> {
    lanes: BTreeMap<LaneKey, Lane<T>>,
    arrivals: u64,
    limits: [Option<usize>; 3],
    /// Halves when the server pushes back, and grows by one for each window of answers.
    window: f64,
    max_window: f64,
    shrunk: Option<Instant>,
    paused_until: Option<Instant>,
}

impl<T> Queue<T> {
    pub fn new(config: &Config) -> Self {
        let application = &config.application;
        let limits = [
            application.submit_concurrency_limit,
            application.update_concurrency_limit,
            application.delete_concurrency_limit,
        ];
        let wanted = limits.into_iter().flatten().fold(DEFAULT_WINDOW, usize::max) as f64;
        // Calls that wait for the rate limit can no longer be overtaken, so few may.
        let max_window = wanted.min((config.kubernetes.qps / 4.0).max(2.0));
        Self {
            lanes: BTreeMap::new(),
            arrivals: 0,
            limits: limits.map(|limit| limit.map(|limit| limit.max(1))),
            window: max_window,
            max_window,
            shrunk: None,
            paused_until: None,
        }
    }

    pub fn push(&mut self, key: LaneKey, call: T) {
        self.arrivals += 1;
        let empty = || Lane { waiting: VecDeque::new(), started: VecDeque::new(), slow_at: None };
        self.lanes.entry(key).or_insert_with(empty).waiting.push_back((self.arrivals, call));
    }

    /// The most urgent call that has room; among those, of the lane with the fewest under way.
    pub fn pop(&mut self, now: Instant) -> Option<(Slot, T)> {
        let load = self.refresh(now);
        self.paused_until = self.paused_until.filter(|until| now < *until);
        if self.paused_until.is_some() {
            return None;
        }
        let open = self.lanes.iter().filter(|(key, lane)| self.has_room(key, lane, &load));
        let ranked = open.filter_map(|(key, lane)| {
            Some(((key.urgency, lane.started.len(), lane.waiting.front()?.0), key))
        });
        let key = ranked.min()?.1.clone();
        let lane = self.lanes.get_mut(&key)?;
        lane.started.push_back(now);
        Some((Slot(key, now), lane.waiting.pop_front()?.1))
    }

    pub fn finish(&mut self, Slot(key, started): Slot, error: Option<&ApiError>, now: Instant) {
        let pushback = error.filter(|error| error.is_pushback());
        if let Some(lane) = self.lanes.get_mut(&key) {
            lane.started.remove(lane.started.partition_point(|other| *other < started));
            // A server that does not answer at all is no namespace's fault.
            lane.slow_at = (pushback.is_none() && now >= started + SLOW).then_some(now);
        }
        let Some(pushback) = pushback else {
            self.window = (self.window + 1.0 / self.window).min(self.max_window);
            return;
        };
        let mut pause = pushback.retry_after.unwrap_or_default();
        if self.shrunk.is_none_or(|shrunk| now >= shrunk + SHRINK_INTERVAL) {
            self.shrunk = Some(now);
            self.window = (self.window / 2.0).max(1.0);
            pause = pause.max(SHRINK_INTERVAL);
        }
        self.paused_until = self.paused_until.max(Some(now + pause));
    }

    /// When to call [`Self::pop`] again, if no call finishes sooner.
    pub fn deadline(&self) -> Option<Instant> {
        let quick = self.lanes.values().filter(|lane| lane.slow_at.is_none());
        let turning_slow = quick.filter_map(|lane| Some(*lane.started.front()? + SLOW));
        turning_slow.chain(self.paused_until).min()
    }

    /// Those whose creates are slow.
    pub fn slow_namespaces(&self) -> BTreeSet<Text> {
        let slow = self.lanes.iter().filter(|(_, lane)| lane.slow_at.is_some());
        slow.filter(|(key, _)| key.verb == Verb::Submit)
            .map(|(key, _)| key.namespace.clone())
            .collect()
    }

    /// Finds the lanes that have turned slow, drops the idle ones, and counts what is under way.
    fn refresh(&mut self, now: Instant) -> Load {
        let mut load = Load::default();
        self.lanes.retain(|key, lane| {
            if lane.started.front().is_some_and(|oldest| now >= *oldest + SLOW) {
                lane.slow_at = Some(now);
            }
            let is_busy = !lane.waiting.is_empty() || !lane.started.is_empty();
            if lane.slow_at.is_some() {
                load.slow += lane.started.len();
                load.slow_lanes += usize::from(is_busy);
            } else {
                load.by_urgency[key.urgency as usize] += lane.started.len();
                load.by_verb[key.verb as usize] += lane.started.len();
            }
            is_busy || lane.slow_at.is_some_and(|at| now < at + SLOW_MEMORY)
        });
        load
    }

    /// A call never waits for less urgent ones, and more urgent ones never starve it altogether.
    fn has_room(&self, key: &LaneKey, lane: &Lane<T>, load: &Load) -> bool {
        let (window, limit) = (self.window as usize, self.limits[key.verb as usize]);
        if lane.slow_at.is_some() {
            let share = window.div_ceil(load.slow_lanes.max(1)).min(limit.unwrap_or(window));
            return lane.started.len() < share && load.slow < window * SLOW_WINDOWS;
        }
        let [verdicts, stops, launches, upkeep] = load.by_urgency;
        let for_a_verdict = (self.window * SHARE_OF_A_VERDICT).ceil() as usize;
        let taken = match key.urgency {
            Urgency::Verdict => verdicts,
            Urgency::Stop => verdicts + stops,
            Urgency::Launch => verdicts + stops + launches,
            Urgency::Upkeep => verdicts * for_a_verdict + stops + launches + upkeep,
        };
        (taken < window || load.by_urgency[key.urgency as usize] == 0)
            && limit.is_none_or(|limit| load.by_verb[key.verb as usize] < limit)
    }
}

#[cfg(test)]
mod tests;
