//! How like pods fared at one step on each node, and what that says of a failure there.

use std::time::Duration;

use super::start::{Failure, SAME_MOMENT};
use crate::model::{NodeName, Time};
use crate::rules::{Culprit, Step};

/// More would change no finding.
const MAX_NODES: usize = 64;
/// How long before a failure other starts are still evidence on it.
const RECENT: Duration = Duration::from_mins(10);

#[derive(Default)]
pub struct Peers {
    /// The latest result on each node, oldest first.
    results: Vec<Result>,
    /// When the latest peer that passed was launched.
    last_pass: Time,
    /// When a peer that was stuck last got through by itself.
    healed: Time,
    /// When the first peer to fail after `last_pass` was launched.
    failing_from: Option<Time>,
    /// A result has come since the last full review.
    pub has_news: bool,
}

struct Result {
    node: NodeName,
    /// Of the pod that passed, or of the first that has failed there since.
    launched: Time,
    at: Time,
    has_passed: bool,
}

/// Counts that a person can check.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Finding {
    pub culprit: Culprit,
    /// The other nodes on which peers passed, and those on which they failed.
    pub passed_on: usize,
    pub failed_on: usize,
    pub passed_here: bool,
    /// The longest that one of those peers took to pass.
    pub slowest: Duration,
    /// A peer that was launched no earlier has passed, so a later outage cannot be the cause.
    pub is_settled: bool,
    /// Peers have failed on several nodes, with no pass, since then.
    pub shared_since: Option<Time>,
    /// Its peers decide nothing, and the node is blamed for being suspect already.
    pub is_on_suspicion: bool,
}

/// What the starts of all jobs, peers or not, show at the failure's step.
pub struct Others<F> {
    /// When the latest pod that passed on a node was launched.
    pub last_pass_on: F,
    pub last_pass_in_domain: Time,
    /// The nodes of the domain on which a pod has failed since.
    pub failing_nodes: usize,
    /// Unlike jobs have failed on this node since one last passed there.
    pub unlike_fail_here: bool,
}

impl Peers {
    pub fn len(&self) -> usize {
        self.results.len()
    }

    pub fn last_change(&self) -> Time {
        self.results.last().map_or(Time::EPOCH, |result| result.at)
    }

    pub fn pass(&mut self, node: &NodeName, launched: Time, was_stuck: bool, at: Time) {
        self.last_pass = self.last_pass.max(launched);
        self.failing_from.take_if(|from| *from <= launched + SAME_MOMENT);
        if was_stuck {
            self.healed = at;
        }
        self.take(node);
        self.results.push(Result { node: node.clone(), launched, at, has_passed: true });
    }

    pub fn fail(&mut self, node: &NodeName, launched: Time, at: Time) {
        self.failing_from = self.failing_from.filter(|_| self.last_change() + RECENT > at);
        if launched > self.last_pass + SAME_MOMENT {
            self.failing_from.get_or_insert(launched);
        }
        let earlier = self.take(node).filter(|it| !it.has_passed && it.at + RECENT > at);
        let launched = earlier.map_or(launched, |earlier| earlier.launched.min(launched));
        self.results.push(Result { node: node.clone(), launched, at, has_passed: false });
    }

    /// Makes room for the node's next result.
    fn take(&mut self, node: &NodeName) -> Option<Result> {
        self.has_news = true;
        let place = self.results.iter().position(|result| result.node == *node);
        if place.is_none() && self.results.len() == MAX_NODES {
            self.results.remove(0);
        }
        self.results.reserve_exact(usize::from(place.is_none()));
        place.map(|place| self.results.remove(place))
    }

    /// A failure after which no peer has passed may be the first sign of an outage.
    fn is_unexplained(&self, result: &Result) -> bool {
        !result.has_passed && result.launched > self.last_pass + SAME_MOMENT
    }

    pub fn judge(&self, failure: &Failure, others: &Others<impl Fn(&NodeName) -> Time>) -> Finding {
        let (place, launched) = (&failure.start.place, failure.first_launched);
        let recent = self.results.iter().filter(|it| it.at + RECENT > failure.since);
        let elsewhere = recent.clone().filter(|it| it.node != place.node);
        let passes = elsewhere.clone().filter(|it| it.has_passed);
        let passed_on = passes.clone().count();
        let failed_on = elsewhere.clone().count() - passed_on;
        let passed_since =
            passes.clone().filter(|it| it.launched + SAME_MOMENT >= launched).count();
        let unexplained_elsewhere = elsewhere.filter(|it| self.is_unexplained(it)).count();
        let passed_here = recent
            .clone()
            .any(|it| it.node == place.node && it.has_passed && it.at >= failure.since);

        let unexplained = recent.filter(|it| self.is_unexplained(it));
        let is_widespread = unexplained.clone().count() >= place.many_nodes();
        // An unbound pod is handed back for free, and so may meet the same node every time.
        let is_unbound = failure.obstacle.as_ref().is_some_and(|it| it.step == Step::Bind);
        let others_pass_there = (unexplained_elsewhere > 0 || is_unbound)
            && unexplained
                .clone()
                .any(|it| (others.last_pass_on)(&it.node) + SAME_MOMENT >= it.launched);
        let others_pass_nearby =
            self.failing_from.is_some_and(|from| others.last_pass_in_domain > from + SAME_MOMENT);
        let has_recurred =
            unexplained_elsewhere > 0 || (is_unbound && launched < failure.start.launched);
        // Passes from before the failure prove nothing if an outage may have begun since.
        let may_be_outage = unexplained_elsewhere > 0 || others.failing_nodes > 2;
        let peers_pass = passed_since > unexplained_elsewhere || (passed_on > 0 && !may_be_outage);

        let culprit = match () {
            () if passed_here || self.healed >= failure.since => Culprit::Unknown,
            () if peers_pass && passed_on >= failed_on => Culprit::Node,
            () if passed_since == 0 && others_pass_there => Culprit::Job,
            () if others.unlike_fail_here && others.last_pass_in_domain >= launched => {
                Culprit::Node
            }
            () if passed_since == 0 && is_widespread && others_pass_nearby => Culprit::Job,
            () if passed_on == 0 && has_recurred && others_pass_nearby => Culprit::Job,
            () if is_widespread || (failed_on >= place.many_nodes() && failed_on > passed_on) => {
                Culprit::Shared
            }
            () => Culprit::Unknown,
        };
        let slowest = passes.map(|it| it.at.since(it.launched)).max().unwrap_or_default();
        let is_settled = culprit == Culprit::Node && passed_since > 0;
        Finding {
            culprit,
            passed_on,
            failed_on,
            passed_here,
            slowest,
            is_settled,
            shared_since: None,
            is_on_suspicion: false,
        }
    }
}

impl Finding {
    /// `suspicion` says what else speaks against the node.
    pub fn sentence(&self, step: Step, is_excused: bool, suspicion: &str) -> String {
        let (passed, failed) = match step {
            Step::Pull => ("the same image was pulled", "its pull failed"),
            Step::Mount => ("the same volumes were mounted", "their mount failed"),
            Step::Bind | Step::Start => {
                ("pods with the same settings started", "they failed to start")
            }
        };
        let nodes = |count| match count {
            0 => "no other node".to_owned(),
            1 => "1 other node".to_owned(),
            count => format!("{count} other nodes"),
        };
        let conclusion = match self.culprit {
            Culprit::Job => "other jobs get past that step, so the nodes are not at fault",
            _ if is_excused => "an outage is the likely cause, so this costs the job no attempt",
            Culprit::Node if self.is_on_suspicion => {
                &format!("this node {suspicion}, so it is taken to be at fault")
            }
            Culprit::Node if self.passed_on == 0 => {
                "unlike jobs fail on this node too, so it is at fault"
            }
            Culprit::Node => "this node is at fault",
            Culprit::Shared => "that is too many for the nodes to be at fault",
            Culprit::Unknown => "that does not show whose fault it is",
        };
        match (self.passed_on, self.failed_on) {
            (0, 0) => format!("no pod like it has lately tried another node; {conclusion}"),
            (passed_on, 0) => format!("lately {passed} on {}; {conclusion}", nodes(passed_on)),
            (passed_on, failed_on) => {
                let (passed_on, failed_on) = (nodes(passed_on), nodes(failed_on));
                format!("lately {passed} on {passed_on}, and {failed} on {failed_on}; {conclusion}")
            }
        }
    }
}
