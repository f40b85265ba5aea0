//! The quarantines that have ended, and what they change about the next.

use std::cmp::Reverse;
use std::time::Duration;

use super::RECENT;
use crate::config;
use crate::model::annotations::encode;
use crate::model::episode::Episode;
use crate::model::state::Episodes;
use crate::model::{NodeName, Time};

const LIFETIME: Duration = Duration::from_hours(30 * 24);
const MAX_PER_NODE: usize = 10;
const MAX_NODES: usize = 10_000;
/// A quarter of what a ConfigMap may hold.
const MAX_STORED_BYTES: usize = 256 << 10;
const EXPIRY_INTERVAL: Duration = Duration::from_hours(1);

#[derive(Default)]
pub struct History {
    by_node: Episodes,
    next_expiry: Time,
}

impl History {
    pub fn of(&self, node: &NodeName) -> &[Episode] {
        self.by_node.get(node).map_or(&[], Vec::as_slice)
    }

    pub fn nodes(&self) -> impl Iterator<Item = &NodeName> {
        self.by_node.keys()
    }

    pub fn replace(&mut self, node: NodeName, episodes: Vec<Episode>) {
        self.by_node.insert(node, episodes);
        self.next_expiry = Time::EPOCH;
    }

    pub fn push(&mut self, node: &NodeName, episode: Episode) {
        let episodes = self.by_node.entry(node.clone()).or_default();
        episodes.push(episode);
        if episodes.len() > MAX_PER_NODE {
            // False alarms must not crowd out the real faults.
            let earlier = &episodes[..MAX_PER_NODE];
            episodes.remove(earlier.iter().position(|it| !it.was_upheld()).unwrap_or(0));
        }
        if self.by_node.len() > MAX_NODES {
            let oldest = self.by_node.iter().min_by_key(|(_, it)| it.last().map(|it| it.until));
            oldest.map(|(node, _)| node.clone()).inspect(|node| _ = self.by_node.remove(node));
        }
    }

    /// Returns whether that changes anything.
    pub fn see_operator(&mut self, node: &NodeName) -> bool {
        let episodes = self.by_node.get_mut(node).into_iter().flatten();
        episodes.fold(false, |any, it| any | !std::mem::replace(&mut it.is_seen_to, true))
    }

    pub fn expire(&mut self, now: Time) {
        if self.next_expiry <= now {
            self.next_expiry = now + EXPIRY_INTERVAL;
            self.by_node.retain(|_, episodes| {
                episodes.retain(|it| it.until + LIFETIME > now);
                !episodes.is_empty()
            });
        }
    }

    /// The open ones and the latest, as far as they fit.
    pub fn to_store<'a>(
        &'a self,
        open: impl Iterator<Item = (&'a NodeName, &'a Episode)>,
    ) -> Episodes {
        let ended =
            self.by_node.iter().flat_map(|(node, all)| all.iter().rev().map(move |it| (node, it)));
        let mut all: Vec<_> = open.chain(ended).collect();
        all.sort_by_key(|(_, it)| (it.ending.is_some(), Reverse(it.until)));
        let (mut stored, mut bytes) = (Episodes::new(), 0);
        for (node, episode) in all {
            bytes += node.len() + encode(episode).len() + 6;
            if bytes > MAX_STORED_BYTES {
                break;
            }
            stored.entry(node.clone()).or_default().insert(0, episode.clone());
        }
        stored
    }
}

/// A node that stays well for this long starts afresh.
fn follows(earlier: &Episode, time: Time, settings: &config::Quarantine) -> bool {
    !earlier.is_seen_to && earlier.until + settings.max_duration.max(settings.window) > time
}

/// How many quarantines in a row a new one would follow.
pub fn relapses(past: &[Episode], settings: &config::Quarantine, now: Time) -> u32 {
    let upheld = past.iter().rev().filter(|it| it.was_upheld());
    let in_a_row = upheld
        .scan(now, |next, it| follows(it, std::mem::replace(next, it.from), settings).then_some(1));
    in_a_row.sum()
}

/// One after a recent quarantine, and otherwise one fewer for each earlier fault.
pub fn needed_failures(past: &[Episode], settings: &config::Quarantine, now: Time) -> usize {
    let upheld: Vec<_> = past.iter().filter(|it| it.was_upheld()).collect();
    if upheld.last().is_some_and(|it| !it.is_seen_to && it.until + RECENT > now) {
        return 1;
    }
    let relapses =
        upheld.windows(2).filter(|pair| pair[0].until + settings.max_duration > pair[1].from);
    settings.failures.saturating_sub(upheld.len() - relapses.count()).max(1)
}
