//! Draws the conclusions from the record: whose fault each failure is.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::time::Duration;

use super::Record;
use crate::core::health::Failure;
use crate::core::health::peers::{Finding, Others};
use crate::model::{Blame, NodeName, Text, Time, Uid};
use crate::rules::{Culprit, Sign, Step};

/// A review looks at every failure, so news that no verdict waits for is gathered this long.
const REVIEW_INTERVAL: Duration = Duration::from_secs(1);

impl Record {
    pub fn deadline(&self) -> Option<Time> {
        self.next_review.into_iter().chain(self.next_expiry).min()
    }

    pub fn review_soon(&mut self) {
        self.review_by(self.last_review + REVIEW_INTERVAL);
    }

    pub fn review_by(&mut self, time: Time) {
        self.next_review = Some(self.next_review.map_or(time, |next| next.min(time)));
    }

    /// Judges the new failures and, if a review is due, all. Returns the pods whose culprit has changed.
    pub fn review(&mut self, now: Time) -> Vec<Uid> {
        self.expire(now);
        let is_due = self.next_review.take_if(|next| *next <= now).is_some();
        if is_due {
            self.last_review = now;
        }
        // They are taken out so that each can be changed while the rest of the record is read.
        let (mut under_way, mut failures) =
            (std::mem::take(&mut self.under_way), std::mem::take(&mut self.failures));
        let stuck = under_way.values_mut().filter_map(|it| it.failure.as_deref_mut());
        let mut all: Vec<&mut Failure> = stuck.chain(failures.values_mut()).collect();
        all.retain(|failure| {
            let shows_at = self.stuck_from(failure);
            if failure.confirmed.is_none() && shows_at > now {
                self.review_by(shows_at);
            }
            // Every mount is silent for a while.
            failure.obstacle.is_some()
                && (failure.sign() != Sign::Silence
                    || failure.step() != Step::Mount
                    || shows_at <= now)
        });
        all.iter()
            .filter(|failure| failure.finding.is_none())
            .for_each(|failure| self.show(failure, now));
        self.count_failing_nodes(&all);
        let (failing_all, mut changed) = (self.nodes_that_fail_all(&all), Vec::new());
        let may_change = |failure: &&mut Failure| match failure.finding {
            Some(it) if it.is_settled || it.culprit == Culprit::Job => {
                let mut peers =
                    failure.peers.iter().flatten().filter_map(|key| self.peers.get(key));
                is_due && peers.any(|peers| peers.has_news)
            }
            finding => is_due || finding.is_none(),
        };
        for failure in all.into_iter().filter(may_change) {
            let finding = self.judge(failure, &failing_all, now);
            if failure.finding.replace(finding).is_none_or(|it| it.culprit != finding.culprit) {
                changed.push(failure.start.pod.clone());
            }
        }
        if is_due {
            self.peers.values_mut().for_each(|peers| peers.has_news = false);
        }
        (self.under_way, self.failures) = (under_way, failures);
        changed
    }

    /// Puts the failures at a step of a domain down to an outage.
    pub fn excuse(&mut self, is_out: impl Fn(&Text, Step) -> bool, now: Time) {
        let stuck = self.under_way.values_mut().filter_map(|it| it.failure.as_deref_mut());
        for failure in stuck.chain(self.failures.values_mut()) {
            if failure.outage_step().is_some_and(|step| is_out(&failure.start.place.domain, step)) {
                failure.excused = Some(now);
            }
        }
    }

    fn show(&mut self, failure: &Failure, now: Time) {
        let Some(keys) = failure.peers else { return };
        let (node, launched) = (&failure.start.place.node, failure.start.launched);
        self.update_peers(keys, now, |peers| peers.fail(node, launched, now));
    }

    /// The nodes on which unlike jobs have failed to start since one last did, with no fault of theirs in sight.
    fn nodes_that_fail_all(&self, failures: &[&mut Failure]) -> HashSet<NodeName> {
        let (mut first_keys, mut nodes) = (HashMap::new(), HashSet::new());
        for failure in failures {
            let (node, step) = (&failure.start.place.node, failure.step());
            if (step, failure.sign()) == (Step::Start, Sign::Error)
                && failure.obstacle.as_ref().is_some_and(|it| it.blame != Blame::Job)
                && failure.culprit() != Culprit::Job
                && failure.excused.is_none()
                && failure.start.launched > self.last_pass(node, step)
                && let Some([_, key]) = failure.peers
                && *first_keys.entry(node).or_insert(key) != key
            {
                nodes.insert(node.clone());
            }
        }
        nodes
    }

    fn count_failing_nodes(&mut self, failures: &[&mut Failure]) {
        self.domains.values_mut().for_each(|domain| domain.failing_nodes = 0);
        let mut seen = BTreeSet::new();
        for failure in failures {
            let (Some(step), place) = (
                failure.obstacle.as_ref().filter(|it| it.blame != Blame::Job).map(|it| it.step),
                &failure.start.place,
            ) else {
                continue;
            };
            if let Some(domain) = self.domains.get_mut(&(place.domain.clone(), step))
                && failure.start.launched > domain.last_pass
            {
                domain.failing_nodes += usize::from(seen.insert((&place.node, step)));
            }
        }
    }

    fn judge(&self, failure: &Failure, failing_all: &HashSet<NodeName>, now: Time) -> Finding {
        let earlier = failure.finding.unwrap_or_default();
        let Some(keys) = failure.peers.filter(|_| self.settings.enabled) else { return earlier };
        let (place, step) = (&failure.start.place, failure.step());
        let step = if step == Step::Bind { Step::Start } else { step };
        let domain = self.domain(&place.domain, step);
        let others = Others {
            last_pass_on: |node: &NodeName| self.last_pass(node, step),
            last_pass_in_domain: domain.map_or(Time::EPOCH, |it| it.last_pass),
            failing_nodes: domain.map_or(0, |it| it.failing_nodes),
            unlike_fail_here: step == Step::Start
                && failing_all.contains(&place.node)
                && failure.obstacle.as_ref().is_some_and(|it| it.blame != Blame::Job),
        };
        let judge =
            |key| self.peers.get(&key).map(|it| it.judge(failure, &others)).unwrap_or_default();
        let mut finding = judge(keys[0]);
        if keys[0] != keys[1] && finding.passed_on + finding.failed_on == 0 && !finding.passed_here
        {
            finding = judge(keys[1]);
        }
        // Once a shared fault has lasted, the starts after its end say nothing of the nodes that it hit.
        let was_shared =
            earlier.shared_since.is_some_and(|since| since + self.settings.after <= now);
        match finding.culprit {
            _ if earlier.is_settled && !finding.passed_here => earlier,
            // A job may just have met a few bad nodes, which its next attempt can still show.
            Culprit::Job if step == Step::Start && finding.failed_on < 3 => finding,
            Culprit::Job | Culprit::Shared => {
                Finding { shared_since: earlier.shared_since.or(Some(now)), ..finding }
            }
            _ if was_shared || failure.excused.is_some() => {
                Finding { culprit: Culprit::Shared, ..earlier }
            }
            Culprit::Node if failure.sign() == Sign::Ambiguous => {
                Finding { culprit: Culprit::Unknown, is_settled: false, ..finding }
            }
            Culprit::Unknown
                if self.suspects.contains_key(&place.node)
                    && failure.sign() == Sign::Error
                    && failure.obstacle.as_ref().is_some_and(|it| it.blame != Blame::Job)
                    && !finding.passed_here =>
            {
                Finding { culprit: Culprit::Node, is_on_suspicion: true, ..finding }
            }
            _ => finding,
        }
    }
}
