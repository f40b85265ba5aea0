//! Draws the conclusions from the window: the outages first, and then each node's state.

use std::cmp::Reverse;
use std::time::Duration;

use super::cap::Cap;
use super::{Facts, Health, Outages};
use crate::core::io::Note;
use crate::core::scheduler::Capacity;
use crate::model::episode::{Ending, Episode};
use crate::model::{NodeName, Time};

/// News that no verdict waits for is gathered this long.
pub const INTERVAL: Duration = Duration::from_secs(1);
/// For what changes only with time and is not urgent, such as the end of a probation.
const SLOW_INTERVAL: Duration = Duration::from_secs(10);

impl Health {
    /// Returns whether a review was due. Only an executor that acts changes the state of a node.
    pub fn review(&mut self, capacity: &Capacity, is_active: bool, now: Time) -> bool {
        let was_active = std::mem::replace(&mut self.was_active, is_active);
        if was_active == is_active && self.next_review.is_none_or(|at| at > now) {
            return false;
        }
        let settings = self.settings.clone();
        if self.last_expiry + SLOW_INTERVAL <= now {
            let windows =
                [settings.evidence.window, settings.quarantine.window, settings.breaker.window];
            let cutoff = now - windows.into_iter().max().unwrap_or_default();
            self.window.expire(cutoff);
            self.controls.retain(|_, it| it.tried > cutoff);
            self.expire_history(now);
            self.last_expiry = now;
        }
        // A node that has just been shown to be bad may leave no room for an earlier guess.
        if is_active && self.review_nodes(capacity, now) {
            self.review_nodes(capacity, now);
        }
        let failures = || self.window.failures.values().flatten();
        let stuck =
            failures().filter(|it| it.is_stuck).map(|it| it.since + settings.evidence.after);
        let cases = self.cases.values().flat_map(|it| {
            [it.hold().map(|it| it.episode.until), it.alert.as_ref().map(|it| it.1)]
        });
        let has_memories =
            self.window.has_attempts() || !self.cases.is_empty() || !self.outages.is_empty();
        let deadlines = (stuck.chain(cases.flatten()))
            .chain(has_memories.then_some(self.last_expiry + SLOW_INTERVAL));
        self.next_review = deadlines.filter(|at| *at > now).min();
        self.last_review = now;
        // A review looks at every failure, so verdicts share their reviews once there are many.
        self.rest = (Duration::from_millis(10) * (failures().count() / 200) as u32).min(INTERVAL);
        true
    }

    /// Returns whether a quarantine has begun.
    fn review_nodes(&mut self, capacity: &Capacity, now: Time) -> bool {
        let (settings, window) = (&*self.settings, &self.window);
        let facts = Facts { window, outages: &Outages::default(), capacity, settings, now };
        let ended = self.outages.review(facts, &mut self.notes);
        let facts = Facts { outages: &self.outages, ..facts };
        let mut cases = std::mem::take(&mut self.cases);
        window.failures.keys().for_each(|node| _ = cases.entry(node.clone()).or_default());
        let mut in_order = Vec::from_iter(&mut cases);
        // Those that are shown to be bad have the first claim to the cap, then the others that are closed.
        in_order.sort_by_key(|(_, case)| Reverse(case.hold().map(|it| it.is_shown)));
        let (mut cap, mut episodes) = (Cap::default(), Vec::new());
        for (node, case) in in_order {
            let held_on = case.hold().map(|it| &it.episode.machine).filter(|it| !it.is_empty());
            let excuse = match capacity.node(node) {
                Some(it) if held_on.is_none_or(|then| *then == it.machine) => {
                    facts.is_exempt(node).then_some(Ending::Exempt)
                }
                _ => Some(Ending::Gone),
            };
            let episode = match excuse {
                Some(ending) => case.release(ending, now),
                None => (ended
                    .iter()
                    .filter(|it| it.domain == capacity.domain_of(node))
                    .find_map(|first| case.see_outage_end(first, now)))
                .or_else(|| case.review(node, facts, &mut cap)),
            };
            episodes.extend(episode.map(|it| (node.clone(), it)));
            let has_probes = settings.quarantine.probe.enabled && !settings.quarantine.observe_only;
            let wanted =
                case.take_wanted_probe(node, facts).filter(|_| has_probes && excuse.is_none());
            self.wanted_probes.extend(wanted.map(|it| (node.clone(), it)));
        }
        let forgotten = now - settings.quarantine.window;
        cases.retain(|node, it| {
            !it.is_sound()
                || it.probed.max(it.cleared) > forgotten
                || window.failures_on(node).iter().any(|it| it.last_seen(now) > forgotten)
        });
        self.cases = cases;
        let has_begun = episodes.iter().any(|(_, it)| it.ending.is_none());
        episodes.into_iter().for_each(|(node, episode)| self.announce(node, episode, now));
        has_begun
    }

    /// A quarantine has begun or ended.
    pub(super) fn announce(&mut self, node: NodeName, episode: Episode, now: Time) {
        self.has_new_episodes = true;
        self.notes.push(match episode.ending {
            None => Note::Quarantined {
                node,
                duration: episode.until.since(now),
                reason: episode.reason,
            },
            Some(ending) => {
                self.history.entry(node.clone()).or_default().push(episode);
                Note::Released { node, reason: ending.as_str() }
            }
        });
    }
}
