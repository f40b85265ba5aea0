//! Stops taking work while the cluster as a whole cannot start pods.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use crate::config;
use crate::core::io::Note;
use crate::core::status::OpenBreaker;
use crate::model::{NodeName, Text, Time};

/// Fewer nodes than this are a matter for quarantine.
const MIN_NODES: usize = 3;

pub struct Breaker {
    settings: config::Breaker,
    /// The latest starts, oldest first.
    starts: VecDeque<Start>,
    /// When each queue last started a pod, unless one of its pods has failed to since.
    healthy_queues: BTreeMap<Text, Time>,
    open: Option<Open>,
    closed_at: Time,
}

struct Start {
    at: Time,
    queue: Text,
    /// The node and the rule, if it failed through no fault of the job's.
    failure: Option<(NodeName, Text)>,
}

struct Open {
    since: Time,
    reason: String,
    next_round: Time,
    rounds: usize,
    probes_left: usize,
    probe_nodes: BTreeSet<NodeName>,
    last_activity: Time,
}

impl Breaker {
    pub fn new(settings: config::Breaker) -> Self {
        Self {
            settings,
            starts: VecDeque::new(),
            healthy_queues: BTreeMap::new(),
            open: None,
            closed_at: Time::EPOCH,
        }
    }

    pub fn is_open(&self) -> bool {
        self.open.is_some()
    }

    pub fn state(&self) -> Option<OpenBreaker> {
        self.open
            .as_ref()
            .map(|open| OpenBreaker { since: open.since, reason: open.reason.clone() })
    }

    /// A pod that was launched at `launched` has started its app.
    pub fn started(&mut self, queue: &Text, launched: Time, now: Time) -> Option<Note> {
        match &self.open {
            // A pod from before proves little: in a partial outage some always start.
            Some(open) => (launched >= open.since).then(|| self.close("a probe started", now)),
            None => {
                self.healthy_queues.insert(queue.clone(), now);
                self.record(Start { at: now, queue: queue.clone(), failure: None });
                None
            }
        }
    }

    pub fn failed(
        &mut self,
        queue: &Text,
        node: &NodeName,
        rule: &Text,
        now: Time,
    ) -> Option<Note> {
        if let Some(open) = &mut self.open {
            open.last_activity = now;
            return None;
        }
        self.healthy_queues.remove(queue);
        self.healthy_queues.retain(|_, started| *started + self.settings.window > now);
        self.record(Start {
            at: now,
            queue: queue.clone(),
            failure: Some((node.clone(), rule.clone())),
        });
        let reason = self.reason_to_open(now)?;
        self.open = Some(Open {
            since: now,
            reason: reason.clone(),
            next_round: now + self.settings.probe_interval,
            rounds: 0,
            probes_left: 0,
            probe_nodes: BTreeSet::new(),
            last_activity: now,
        });
        Some(Note::BreakerOpened { reason })
    }

    fn record(&mut self, start: Start) {
        let most = (self.settings.failures as f64 / self.settings.fraction).round() as usize;
        let now = start.at;
        self.starts.push_back(start);
        while self.starts.len() > most
            || self.starts.front().is_some_and(|s| s.at + self.settings.window <= now)
        {
            self.starts.pop_front();
        }
    }

    fn reason_to_open(&self, now: Time) -> Option<String> {
        let failures =
            || self.starts.iter().filter_map(|start| Some((&start.queue, start.failure.as_ref()?)));
        let count = failures().count();
        if !self.settings.enabled || count < self.settings.failures {
            return None;
        }
        let nodes: BTreeSet<&NodeName> =
            failures().map(|(_, (node, _))| node).filter(|n| !n.is_empty()).collect();
        let (_, by_worst_queue) = commonest(failures().map(|(queue, _)| queue))?;
        // A flood from one queue can push the starts of all others out of the latest few.
        let lately = self.starts.front()?.at.min(now - self.settings.probe_interval);
        let others_start = self.healthy_queues.values().any(|started| *started >= lately);
        let is_one_queues = by_worst_queue * 4 > count * 3;
        if nodes.len() < MIN_NODES || (is_one_queues && others_start) {
            return None;
        }
        let (rule, _) = commonest(failures().map(|(_, (_, rule))| rule))?;
        let (starts, nodes) = (self.starts.len(), nodes.len());
        Some(format!(
            "{count} of the last {starts} starts failed, on {nodes} nodes, most by rule {rule}"
        ))
    }

    fn close(&mut self, reason: &'static str, now: Time) -> Note {
        (self.open, self.closed_at) = (None, now);
        self.starts.clear();
        Note::BreakerClosed { reason }
    }

    /// When the pods that waited out the last outage have had their chance to start.
    pub fn recovered_by(&self) -> Time {
        self.closed_at + self.settings.probe_interval
    }

    pub fn deadline(&self) -> Option<Time> {
        let open = self.open.as_ref()?;
        Some(
            open.last_activity
                + self.settings.window.max(self.settings.probe_interval.saturating_mul(2)),
        )
    }

    /// With no work that fits the probe nodes, nothing else would ever close it.
    pub fn review(&mut self, now: Time) -> Option<Note> {
        (self.deadline()? <= now)
            .then(|| self.close("no probe came and nothing failed for a whole window", now))
    }

    /// Chooses the nodes that stay open, from the name, type and number of runs of each candidate:
    /// the emptiest of each type, and others in each round.
    pub fn plan_probes<'a>(
        &mut self,
        candidates: impl Iterator<Item = (&'a NodeName, &'a Text, usize)>,
        now: Time,
    ) {
        let Some(open) = &mut self.open else { return };
        if open.next_round <= now {
            open.next_round = now + self.settings.probe_interval;
            open.probes_left = self.settings.probes;
            open.rounds += 1;
        } else if !open.probe_nodes.is_empty() {
            return;
        }
        let mut by_type = BTreeMap::<&Text, Vec<(usize, &NodeName)>>::new();
        candidates
            .for_each(|(name, kind, runs)| by_type.entry(kind).or_default().push((runs, name)));
        open.probe_nodes.clear();
        for mut nodes in by_type.into_values() {
            nodes.sort();
            nodes.truncate(nodes.len().div_ceil(2).max(self.settings.probes.saturating_mul(2)));
            let first = open.rounds.wrapping_mul(self.settings.probes) % nodes.len();
            nodes.rotate_left(first);
            open.probe_nodes
                .extend(nodes.iter().take(self.settings.probes).map(|(_, name)| (*name).clone()));
        }
    }

    pub fn admits(&self, node: &NodeName) -> bool {
        self.open.as_ref().is_none_or(|open| open.probe_nodes.contains(node))
    }

    /// How many more leases may be taken in this round, if there is a limit.
    pub fn allowance(&self) -> Option<usize> {
        self.open.as_ref().map(|open| open.probes_left)
    }

    pub fn leased(&mut self, now: Time) {
        if let Some(open) = &mut self.open {
            open.probes_left = open.probes_left.saturating_sub(1);
            open.last_activity = now;
        }
    }
}

fn commonest<'a>(items: impl Iterator<Item = &'a Text>) -> Option<(&'a Text, usize)> {
    let mut counts = BTreeMap::new();
    items.for_each(|item| *counts.entry(item).or_insert(0) += 1);
    counts.into_iter().max_by_key(|(_, count)| *count)
}
