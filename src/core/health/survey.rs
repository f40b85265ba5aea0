//! The record of starts as an onlooker can keep it: from the times that pods and events give.

use std::collections::HashMap;
use std::sync::Arc;

use super::{Record, Start};
use crate::config::Config;
use crate::core::scheduler::Capacity;
use crate::model::{ContainerState, Event, Node, Pod, Ran, Time, Uid};
use crate::rules::{Evidence, Verdict};

pub struct Survey {
    config: Arc<Config>,
    capacity: Capacity,
    record: Record,
    /// The pods that the record has heard of, and whether their start is over.
    seen: HashMap<Uid, bool>,
}

impl Survey {
    pub fn new(config: Arc<Config>) -> Self {
        let record = Record::new(&config.slipway);
        Self { config, capacity: Capacity::default(), record, seen: HashMap::new() }
    }

    pub fn see_node(&mut self, node: Node) {
        self.capacity.put_node(&self.config, node);
    }

    pub fn see_pod(&mut self, pod: &Pod, events: &[Event], verdict: Verdict, now: Time) {
        let Some(node) = pod.node.as_ref().filter(|_| !pod.uid.is_empty()) else { return };
        let (record, place) = (&mut self.record, self.capacity.place(node));
        let is_over = self.seen.entry(pod.uid.clone()).or_insert_with(|| {
            record.begin(Start::of(pod, place, pod.created));
            false
        });
        if std::mem::replace(is_over, verdict.ran == Ran::App || pod.phase.is_terminal()) {
            return;
        }
        record.see_events(pod, events, |at| at.min(now));
        if verdict.ran == Ran::App {
            return record.finish(&pod.uid, started(pod).unwrap_or(pod.created).min(now));
        }
        let first_warning = events.iter().filter(|it| it.warning).map(|it| it.first_seen).min();
        let since = first_warning.or(pod.start_time).unwrap_or(pod.created).min(now);
        // A pod that is being deleted no longer shows what stopped it.
        if pod.deletion.is_none() && record.obstacle(&pod.uid) != Some(verdict.obstacle.as_ref()) {
            record.obstruct(&pod.uid, verdict.obstacle, since);
        }
        if pod.phase.is_terminal() {
            record.confirm(&pod.uid, false, since);
            record.abandon(&pod.uid);
        }
    }

    pub fn forget_pod(&mut self, pod: &Uid) {
        self.seen.remove(pod);
        self.record.abandon(pod);
    }

    pub fn deadline(&self) -> Option<Time> {
        self.record.deadline()
    }

    /// Returns the pods whose culprit has changed.
    pub fn review(&mut self, now: Time) -> Vec<Uid> {
        self.record.review(now)
    }

    pub fn evidence(&self, pod: &Pod) -> Option<Evidence> {
        let job = Start::of(pod, Default::default(), pod.created).job;
        self.record.evidence(self.record.failure_of(pod.node.as_ref()?, &job, &pod.uid)?)
    }
}

fn started(pod: &Pod) -> Option<Time> {
    let starts = pod.containers.iter().filter_map(|container| match container.state() {
        ContainerState::Running { started } => *started,
        ContainerState::Terminated(end) => end.started,
        _ => None,
    });
    starts.max()
}
