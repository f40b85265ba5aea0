//! Keeps new work away from a node that fails one job after another.

use std::collections::BTreeMap;
use std::time::Duration;

use crate::config;
use crate::core::backoff::doubled;
use crate::core::io::Note;
use crate::core::status::QuarantinedNode;
use crate::model::{JobId, NodeName, Text, Time};

/// The size of the cluster, which limits how much of it may be held.
#[derive(Clone, Copy, PartialEq)]
pub struct Fleet {
    pub nodes: usize,
    pub schedulable: usize,
}

pub struct Quarantine {
    settings: config::Quarantine,
    records: BTreeMap<NodeName, Record>,
    held: usize,
    deadline: Option<Time>,
}

#[derive(Default)]
struct Record {
    /// The latest failure of each job, oldest first.
    failures: Vec<(Time, JobId)>,
    rule: Text,
    /// It has failed since it was last held, so its failures are worth another look.
    suspect: bool,
    hold: Option<(Time, String)>,
    holds: u32,
    forget_at: Time,
}

impl Quarantine {
    pub fn new(settings: config::Quarantine) -> Self {
        Self { settings, records: BTreeMap::new(), held: 0, deadline: None }
    }

    pub fn contains(&self, node: &NodeName) -> bool {
        self.held > 0 && self.records.get(node).is_some_and(|record| record.hold.is_some())
    }

    pub fn nodes(&self) -> impl Iterator<Item = QuarantinedNode> {
        self.records.iter().filter_map(|(node, record)| {
            let (until, reason) = record.hold.clone()?;
            Some(QuarantinedNode { node: node.clone(), until, reason })
        })
    }

    pub fn deadline(&self) -> Option<Time> {
        self.deadline
    }

    /// Counts a failure, which may be an old one read from a pod after a restart.
    pub fn blame(
        &mut self,
        node: &NodeName,
        job: &JobId,
        rule: &Text,
        at: Time,
        fleet: Fleet,
        now: Time,
    ) -> Option<Note> {
        if !self.settings.enabled || at + self.settings.window <= now {
            return None;
        }
        let at = at.min(now);
        let has_room = self.held < self.most_held(fleet);
        let record = self.records.entry(node.clone()).or_default();
        record.failures.retain(|(_, failed)| failed != job);
        record.failures.push((at, job.clone()));
        record.failures.sort();
        record.failures.drain(..record.failures.len().saturating_sub(self.settings.failures));
        record.rule = rule.clone();
        record.suspect = record.hold.is_none();
        record.forget_at = record.forget_at.max(at + self.settings.window);
        let note = if has_room { record.hold_if_due(node, &self.settings, now) } else { None };
        self.held += usize::from(note.is_some());
        self.deadline = self.deadline.into_iter().chain([record.deadline()]).min();
        note
    }

    /// An operator has seen to the node, or it is gone.
    pub fn clear(&mut self, node: &NodeName, reason: &'static str) -> Option<Note> {
        self.records.remove(node)?.hold?;
        self.held -= 1;
        self.review_soon();
        Some(Note::Released { node: node.clone(), reason })
    }

    /// The fleet has changed, and with it the number of nodes that may be held.
    pub fn review_soon(&mut self) {
        self.deadline = self.deadline.map(|_| Time::EPOCH);
    }

    pub fn review(&mut self, fleet: Fleet, now: Time) -> Vec<Note> {
        if self.deadline.is_none_or(|deadline| now < deadline) {
            return Vec::new();
        }
        let (most_held, mut notes) = (self.most_held(fleet), Vec::new());
        for (node, record) in &mut self.records {
            let reason = match &record.hold {
                Some((until, _)) if *until <= now => "its time is up",
                Some(_) if self.held > most_held => "too few other nodes are left",
                _ => continue,
            };
            record.hold = None;
            self.held -= 1;
            notes.push(Note::Released { node: node.clone(), reason });
        }
        for (node, record) in &mut self.records {
            if self.held < most_held
                && let Some(note) = record.hold_if_due(node, &self.settings, now)
            {
                self.held += 1;
                notes.push(note);
            }
        }
        self.records.retain(|_, record| record.deadline() > now);
        self.deadline = self.records.values().map(Record::deadline).min();
        notes
    }

    fn most_held(&self, fleet: Fleet) -> usize {
        // The margin keeps 0.29 of 100 from rounding down to 28.
        let share = (fleet.nodes as f64 * self.settings.max_fraction + 1e-9) as usize;
        share.max(1).min(fleet.schedulable.saturating_sub(1))
    }
}

impl Record {
    fn deadline(&self) -> Time {
        self.hold.as_ref().map_or(self.forget_at, |(until, _)| *until)
    }

    fn hold_if_due(
        &mut self,
        node: &NodeName,
        settings: &config::Quarantine,
        now: Time,
    ) -> Option<Note> {
        self.failures.retain(|(at, _)| *at + settings.window > now);
        let duration: Duration = doubled(settings.duration, self.holds, settings.max_duration);
        let until = self.failures.last()?.0 + duration;
        if !self.suspect || self.failures.len() < settings.failures || until <= now {
            return None;
        }
        let reason = format!(
            "{} failed there within {}, the last by rule {}",
            match self.failures.len() {
                1 => "a job".into(),
                jobs => format!("{jobs} different jobs"),
            },
            config::format_duration(settings.window),
            self.rule,
        );
        self.suspect = false;
        self.hold = Some((until, reason.clone()));
        self.holds = self.holds.saturating_add(1);
        // A node that then stays well for this long starts afresh.
        self.forget_at = until + settings.max_duration.max(settings.window);
        Some(Note::Quarantined { node: node.clone(), duration, reason })
    }
}
