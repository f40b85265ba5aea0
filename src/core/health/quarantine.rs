//! Keeps new work away from a node against which the record counts one failure after another.

use std::collections::BTreeMap;

use super::Record;
use super::start::Failure;
use crate::config;
use crate::core::backoff::doubled;
use crate::core::io::Note;
use crate::core::scheduler::Capacity;
use crate::core::status::QuarantinedNode;
use crate::model::{Node, NodeName, Text, Time};

pub struct Quarantine {
    settings: config::Quarantine,
    /// The nodes that are held, or were lately.
    nodes: BTreeMap<NodeName, History>,
}

#[derive(Default)]
struct History {
    hold: Option<Hold>,
    holds: u32,
    /// Only a failure after this brings the node back.
    released: Time,
    forget_at: Time,
}

struct Hold {
    /// The time of the first failure that it rests on.
    grounds_from: Time,
    until: Time,
    reason: String,
}

impl Quarantine {
    pub fn new(settings: config::Quarantine) -> Self {
        Self { settings, nodes: BTreeMap::new() }
    }

    pub fn closes(&self, node: &NodeName) -> bool {
        !self.settings.observe_only && self.nodes.get(node).is_some_and(|it| it.hold.is_some())
    }

    pub fn nodes(&self) -> impl Iterator<Item = QuarantinedNode> {
        self.nodes.iter().filter_map(|(node, history)| {
            let Hold { until, reason, .. } = history.hold.as_ref()?;
            Some(QuarantinedNode { node: node.clone(), until: *until, reason: reason.clone() })
        })
    }

    pub fn deadline(&self) -> Option<Time> {
        self.nodes.values().map(|it| it.hold.as_ref().map_or(it.forget_at, |hold| hold.until)).min()
    }

    /// An operator has seen to the node, or it is gone.
    pub fn clear(&mut self, node: &NodeName, reason: &'static str) -> Option<Note> {
        self.nodes.remove(node)?.hold?;
        Some(Note::Released { node: node.clone(), reason })
    }

    pub fn review(&mut self, record: &Record, capacity: &Capacity, now: Time) -> Vec<Note> {
        let mut blamed = BTreeMap::<&NodeName, Vec<(Time, &Failure)>>::new();
        for failure in
            record.failures(now).filter(|it| self.settings.enabled && it.counts_against_node())
        {
            blamed
                .entry(&failure.start.place.node)
                .or_default()
                .extend(failure.confirmed.map(|at| (at, failure)));
        }
        let (settings, mut notes) = (&self.settings, Vec::new());
        let mut room = Room { settings, capacity, held: BTreeMap::new() };
        for (node, history) in &mut self.nodes {
            let Some(hold) = &history.hold else { continue };
            let standing =
                blamed.get(node).into_iter().flatten().filter(|(at, _)| *at >= hold.grounds_from);
            let reason = if hold.until <= now {
                "its time is up"
            } else if standing.count() < settings.failures
                && record.remembers(hold.grounds_from, now)
            {
                history.holds -= 1;
                "other starts show that it was not at fault"
            } else if capacity.is_schedulable(node) && !room.take(node) {
                "too few other nodes are left"
            } else {
                continue;
            };
            (history.hold, history.released) = (None, now);
            notes.push(Note::Released { node: node.clone(), reason });
        }
        self.nodes.retain(|_, history| history.hold.is_some() || history.forget_at > now);
        for (node, mut failures) in blamed {
            failures.retain(|(at, _)| *at + settings.window > now);
            failures.sort_by_key(|(at, _)| *at);
            let grounds = &failures[failures.len().saturating_sub(settings.failures)..];
            let Some(hold) = self
                .nodes
                .get(node)
                .unwrap_or(&History::default())
                .hold_for(grounds, settings, now)
            else {
                continue;
            };
            let is_exempt = capacity.node(node).is_some_and(Node::is_exempt_from_quarantine);
            if !is_exempt && capacity.is_schedulable(node) && room.take(node) {
                let history = self.nodes.entry(node.clone()).or_default();
                let duration = doubled(settings.duration, history.holds, settings.max_duration);
                notes.push(Note::Quarantined {
                    node: node.clone(),
                    duration,
                    reason: hold.reason.clone(),
                });
                // A node that then stays well for this long starts afresh.
                history.forget_at = hold.until + settings.max_duration.max(settings.window);
                (history.hold, history.holds) = (Some(hold), history.holds.saturating_add(1));
            }
        }
        notes
    }
}

impl History {
    fn hold_for(
        &self,
        grounds: &[(Time, &Failure)],
        settings: &config::Quarantine,
        now: Time,
    ) -> Option<Hold> {
        let (&(grounds_from, _), &(last, latest)) = grounds.first().zip(grounds.last())?;
        let until = last + doubled(settings.duration, self.holds, settings.max_duration);
        if self.hold.is_some()
            || grounds.len() < settings.failures
            || last < self.released
            || until <= now
        {
            return None;
        }
        let reason = format!(
            "{} failed there within {}, the last by rule {}{}",
            match grounds.len() {
                1 => "a job".into(),
                jobs => format!("{jobs} different jobs"),
            },
            config::format_duration(settings.window),
            latest.rule,
            if settings.observe_only { OBSERVED } else { "" },
        );
        Some(Hold { grounds_from, until, reason })
    }
}

/// Ends the reason for something that was decided and not done.
pub(super) const OBSERVED: &str = " (observeOnly: nothing is closed)";

/// How many more nodes of each domain may be held. One that is unschedulable anyway takes no room.
struct Room<'a> {
    settings: &'a config::Quarantine,
    capacity: &'a Capacity,
    held: BTreeMap<Text, usize>,
}

impl Room<'_> {
    fn take(&mut self, node: &NodeName) -> bool {
        let place = self.capacity.place(node);
        // The margin keeps 0.29 of 100 from rounding down to 28.
        let share = (place.domain_size as f64 * self.settings.max_fraction + 1e-9) as usize;
        let most = share.max(1).min(self.capacity.schedulable_in(&place.domain).saturating_sub(1));
        let held = self.held.entry(place.domain).or_default();
        let has_room = *held < most;
        *held += usize::from(has_room);
        has_room
    }
}
