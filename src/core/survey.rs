//! Node health as an onlooker can follow it: by the core's own record, from the times that pods carry.

use std::collections::HashSet;
use std::sync::Arc;

use super::health::{Health, Sighting};
use super::scheduler::Capacity;
use crate::armada::messages::capacity::is_schedulable;
use crate::config::Config;
use crate::model::{Event, Node, Pod, Ran, Time, Uid};
use crate::rules::{Evidence, Verdict};

pub struct Survey {
    config: Arc<Config>,
    capacity: Capacity,
    health: Health,
    /// The pods whose app is known to have run.
    started: HashSet<Uid>,
}

impl Survey {
    pub fn new(config: Arc<Config>) -> Self {
        let health = Health::new(&config.slipway);
        Self { config, capacity: Capacity::default(), health, started: HashSet::new() }
    }

    pub fn see_node(&mut self, node: Node, now: Time) {
        self.health.see_node(&node, is_schedulable(&self.config, &node), &self.capacity, now);
        self.capacity.put_node(&self.config, node);
    }

    pub fn see_pod(&mut self, pod: &Pod, events: &[Event], verdict: Verdict, now: Time) {
        let (seen, ran) =
            (Sighting { pod, launched: None, capacity: &self.capacity, now }, verdict.progress.ran);
        if pod.uid.is_empty() {
            return;
        }
        if ran < Ran::App || self.started.insert(pod.uid.clone()) {
            self.health.see_progress(seen, events, ran);
        }
        self.health.see_end(pod);
        if self.health.obstacle(&pod.uid) != verdict.obstacle.as_ref() {
            self.health.see_obstacle(seen, verdict.obstacle);
        }
    }

    pub fn forget_pod(&mut self, pod: &Uid) {
        self.started.remove(pod);
        self.health.end_start(pod);
    }

    pub fn deadline(&self) -> Option<Time> {
        self.health.deadline()
    }

    /// Returns the pods whose verdict may have changed.
    pub fn review(&mut self, now: Time) -> Vec<Uid> {
        self.health.review(&self.capacity, true, now);
        (self.health.notes, self.health.wanted_probes) = Default::default();
        self.health.stuck_pods().cloned().collect()
    }

    pub fn signal_near_end(&self, pod: &Pod) -> Option<&str> {
        self.health.signal_near_end(pod)
    }

    /// Only the executor knows whether a gang can be requeued, so no member is hurried here.
    pub fn evidence(&self, pod: &Pod, now: Time) -> Option<Evidence> {
        let is_lone = !pod.declared.fail_fast && pod.declared.gang.is_none();
        let seen = Sighting { pod, launched: None, capacity: &self.capacity, now };
        self.health.evidence(seen, is_lone)
    }
}
