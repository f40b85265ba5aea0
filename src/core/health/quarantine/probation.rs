//! Gives a node that no probe has vouched for a little work at a time.

use std::collections::{BTreeMap, HashMap};
use std::time::Duration;

use super::Sources;
use crate::core::health::Place;
use crate::model::{NodeName, RunId, Text, Time};
use crate::rules::Step;

/// An app shows that it survives only by time passing.
const REVIEW_INTERVAL: Duration = Duration::from_secs(5);
/// How long after its last lone job a domain is expected to get another.
const LONE_JOB_MEMORY: Duration = Duration::from_mins(10);

#[derive(Default)]
pub struct Probations {
    nodes: BTreeMap<NodeName, Probation>,
    /// For each domain, when a lone job was last launched, and the largest gang ever.
    demand: HashMap<Text, (Time, u32)>,
}

struct Probation {
    since: Time,
    until: Time,
    /// What a job has to get past. With none, its app has to survive.
    step: Option<Step>,
    /// The run that is starting there.
    trial: Option<RunId>,
}

impl Probations {
    pub(super) fn begin(
        &mut self,
        node: &NodeName,
        step: Option<Step>,
        length: Duration,
        now: Time,
    ) {
        self.nodes
            .insert(node.clone(), Probation { since: now, until: now + length, step, trial: None });
    }

    pub(super) fn end(&mut self, node: &NodeName) -> bool {
        self.nodes.remove(node).is_some()
    }

    pub fn nodes(&self) -> impl Iterator<Item = &NodeName> {
        self.nodes.keys()
    }

    /// While it has one, the node is closed to all others.
    pub fn trial(&self, node: &NodeName) -> Option<&RunId> {
        self.nodes.get(node)?.trial.as_ref()
    }

    /// Returns whether that closes the node.
    pub fn see_launch(&mut self, place: Place, run: &RunId, gang: Option<u32>, now: Time) -> bool {
        let (last_lone, largest_gang) = self.demand.entry(place.domain).or_default();
        match gang {
            Some(size) => *largest_gang = size.max(*largest_gang),
            None => *last_lone = now,
        }
        let free = self.nodes.get_mut(&place.node).filter(|it| it.trial.is_none());
        free.map(|it| it.trial = Some(run.clone())).is_some()
    }

    /// Returns whether that opens a node.
    pub fn end_trials(&mut self, is_starting: impl Fn(&RunId) -> bool) -> bool {
        let ended =
            self.nodes.values_mut().filter_map(|it| it.trial.take_if(|run| !is_starting(run)));
        ended.count() > 0
    }

    /// Whether to keep gangs off by offering only one device. The scheduler rejects a new gang that
    /// does not fit what is offered, so that is not done where a gang might need every node.
    pub fn may_offer_less(&self, place: &Place, now: Time) -> bool {
        self.demand.get(&place.domain).is_some_and(|&(last_lone, largest_gang)| {
            last_lone + LONE_JOB_MEMORY > now && largest_gang as usize * 2 <= place.domain_size
        })
    }

    pub(super) fn review(&mut self, Sources { record, apps, .. }: Sources, now: Time) {
        self.nodes.retain(|node, it| {
            let has_passed = match it.step {
                Some(step) => record.last_pass(node, step) >= it.since,
                None => apps.has_survivor(node, it.since, now),
            };
            !has_passed && it.until > now
        });
    }

    pub(super) fn deadline(&self, now: Time) -> Option<Time> {
        let deadline =
            |it: &Probation| if it.step.is_some() { it.until } else { now + REVIEW_INTERVAL };
        self.nodes.values().map(deadline).min()
    }
}
