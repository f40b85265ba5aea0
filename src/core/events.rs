//! The Kubernetes events that are held for our pods, and for nodes.

use std::collections::{HashMap, VecDeque};
use std::time::Duration;

use crate::model::text::clip;
use crate::model::{Event, NodeName, Time, Uid};

const MAX_PER_POD: usize = 40;
const MAX_MESSAGE: usize = 4096;
/// How far the pod watch may trail the event watch without any evidence being lost.
const STRAY_LIFETIME: Duration = Duration::from_secs(600);
/// The pods of a deleted node fail within minutes, and its last events say why.
const DEPARTED_LIFETIME: Duration = Duration::from_secs(600);
const MAX_STRAYS: usize = 50_000;

/// An event is kept for as long as its pod, also after it expires: it may prove that the pod ran.
#[derive(Default)]
pub struct Events {
    by_pod: HashMap<Uid, Vec<Event>>,
    /// UIDs of pods that had events before they were seen themselves, and when to give up on them.
    strays: VecDeque<(Time, Uid)>,
    by_node: HashMap<NodeName, Vec<Event>>,
    /// Nodes that were deleted, and when to forget their events.
    departed: VecDeque<(Time, NodeName)>,
}

impl Events {
    pub fn of_pod(&self, uid: &Uid) -> &[Event] {
        self.by_pod.get(uid).map_or(&[], Vec::as_slice)
    }

    pub fn of_node(&self, name: &NodeName) -> &[Event] {
        self.by_node.get(name).map_or(&[], Vec::as_slice)
    }

    pub fn add_for_pod(&mut self, event: Event, is_known: bool, now: Time) {
        let events = self.by_pod.entry(event.subject.uid.clone()).or_default();
        if events.is_empty() && !is_known {
            self.strays.push_back((now + STRAY_LIFETIME, event.subject.uid.clone()));
        }
        add(events, event, MAX_PER_POD);
    }

    pub fn add_for_node(&mut self, name: NodeName, event: Event, most: usize) {
        add(self.by_node.entry(name).or_default(), event, most);
    }

    pub fn forget_pod(&mut self, uid: &Uid) {
        self.by_pod.remove(uid);
    }

    pub fn see_departure(&mut self, node: &NodeName, now: Time) {
        self.departed.push_back((now + DEPARTED_LIFETIME, node.clone()));
    }

    pub fn see_return(&mut self, node: &NodeName) {
        self.departed.retain(|(_, name)| name != node);
    }

    pub fn has_departed(&self, node: &NodeName) -> bool {
        self.departed.iter().any(|(_, name)| name == node)
    }

    #[cfg(test)]
    pub fn has_none_for_pods(&self) -> bool {
        self.by_pod.is_empty() && self.strays.is_empty()
    }

    pub fn deadline(&self) -> Option<Time> {
        let strays = self.strays.front().map(|(expiry, _)| *expiry);
        strays.into_iter().chain(self.departed.front().map(|(expiry, _)| *expiry)).min()
    }

    pub fn expire(&mut self, is_known: impl Fn(&Uid) -> bool, now: Time) {
        while let Some((_, node)) = self.departed.pop_front_if(|(expiry, _)| *expiry <= now) {
            self.by_node.remove(&node);
        }
        while (self.strays.front())
            .is_some_and(|(expiry, _)| *expiry <= now || self.strays.len() > MAX_STRAYS)
        {
            if let Some((_, uid)) = self.strays.pop_front().filter(|(_, uid)| !is_known(uid)) {
                self.by_pod.remove(&uid);
            }
        }
    }
}

fn add(events: &mut Vec<Event>, mut event: Event, most: usize) {
    if event.message.len() > MAX_MESSAGE {
        event.message = clip(&event.message, MAX_MESSAGE).into();
    }
    events.retain(|held| held.uid != event.uid || event.uid.is_empty());
    let place = events.partition_point(|held| held.last_seen <= event.last_seen);
    events.reserve_exact(1);
    events.insert(place, event);
    if events.len() > most {
        events.remove(events.iter().position(|held| held.reason != "Started").unwrap_or(0));
    }
}
