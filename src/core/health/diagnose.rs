//! Whose fault a failure is. `docs/failures.md` sums it up.

use super::Facts;
use super::window::{Attempt, Failure, SAME_MOMENT};
use crate::model::Blame;
use crate::model::episode::Step;
use crate::rules::Culprit;

/// The first that holds is the finding.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Reason {
    /// Its domain has an outage at this step.
    Outage,
    /// It had one at the time, and the node has not failed since its end.
    PastOutage,
    /// A peer that was launched no earlier has passed on the same node.
    PeerPassedHere,
    /// Its peers passed elsewhere meanwhile, or pass on at least as many other nodes as they fail on.
    PeersPassElsewhere,
    /// Its peers fail on several nodes, on which other jobs have since passed.
    OthersPassThere,
    /// Unlike jobs fail on this node, and pods have since passed on others.
    UnlikeJobsFailHere,
    PeersFailWidely,
    #[default]
    Unknown,
}

/// A reason, with counts that a person can check.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Finding {
    pub reason: Reason,
    /// The other nodes on which peers last passed, and those on which they last failed.
    pub passed_on: usize,
    pub failed_on: usize,
    /// Peers passed elsewhere while this node was failing, so no fault that they share explains it.
    pub shows_bad_node: bool,
}

/// Faults on fewer of a domain's nodes than this may well be those nodes' own.
pub fn many_nodes(domain_size: usize) -> usize {
    (domain_size / 10 + 1).clamp(3, 6)
}

/// All but the outages, which are found for a whole domain at once.
pub fn diagnose(failure: &Failure, facts: Facts) -> Finding {
    let Facts { window, capacity, now, .. } = facts;
    let Failure { attempt, obstacle, node_failing_since, .. } = failure;
    let (passes, failures): (Vec<_>, Vec<_>) =
        window.peers_elsewhere(attempt, facts).into_iter().partition(|it| it.has_passed);
    let (passed_on, failed_on) = (passes.len(), failures.len());
    let finding = |reason, shows_bad_node| Finding { reason, passed_on, failed_on, shows_bad_node };
    let is_since = |it: &Attempt| it.seen + SAME_MOMENT >= *node_failing_since;

    // Apps die of their own bugs all the time, so theirs must be far more often alive elsewhere.
    if attempt.step == Step::App {
        let reason =
            if passed_on > 3 * failed_on { Reason::PeersPassElsewhere } else { Reason::Unknown };
        return finding(reason, false);
    }
    let mut here = window.passes_on(&attempt.node).filter(|it| it.peers[1] == attempt.peers[1]);
    if here.any(|it| it.tried + SAME_MOMENT >= failure.launched) {
        return finding(Reason::PeerPassedHere, false);
    }
    let peers_pass_since = passes.iter().any(|it| is_since(it));
    let is_wide = failed_on >= many_nodes(capacity.size_of(&failure.domain).0);
    let mut in_a_row = window.in_a_row(failure);
    // A registry that refuses every third pull is no fault of a third of the nodes.
    if !is_wide || obstacle.blame == Blame::Node || attempt.step == Step::Start {
        let until = in_a_row.clone().map(|it| it.attempt.tried).max();
        let is_meanwhile =
            |it: &&Attempt| it.tried + SAME_MOMENT >= *node_failing_since && Some(it.seen) <= until;
        let is_majority = passed_on >= failed_on.max(1) && (peers_pass_since || failed_on == 0);
        if is_majority || passes.iter().any(is_meanwhile) {
            return finding(Reason::PeersPassElsewhere, shows_bad_node(failure, &passes, facts));
        }
    }
    let passed_here = window.last_pass(attempt, now) + SAME_MOMENT >= failure.launched;
    let passed_there = failures.iter().filter(|it| window.last_pass(it, now) >= it.tried);
    if !peers_pass_since && usize::from(passed_here) + passed_there.count() >= 2 {
        return finding(Reason::OthersPassThere, false);
    }
    let is_unlike =
        |it: &Failure| it.attempt.peers[1] != attempt.peers[1] && it.obstacle.blame != Blame::Job;
    let is_own = passed_here || is_wide || obstacle.blame == Blame::Job;
    let mut near = window.passes_near(failure, *node_failing_since - SAME_MOMENT);
    if !is_own && in_a_row.any(is_unlike) && near.next().is_some() {
        return finding(Reason::UnlikeJobsFailHere, false);
    }
    finding(if is_wide { Reason::PeersFailWidely } else { Reason::Unknown }, false)
}

/// A shared fault may have begun or ended between a pass and a failure, but not between two failures. Those
/// must be in the same words, and of jobs that can work.
fn shows_bad_node(failure: &Failure, passes: &[&Attempt], facts: Facts) -> bool {
    let Facts { window, .. } = facts;
    let mut same =
        window.in_a_row(failure).filter(|it| it.obstacle.error == failure.obstacle.error);
    let like = same.clone().filter(|it| it.attempt.peers[1] == failure.attempt.peers[1]);
    let from = like.map(|it| it.first_met).min().max(Some(failure.node_failing_since));
    let passed = passes.iter().filter(|it| Some(it.tried) >= from).map(|it| it.seen).min();
    same.any(|it| {
        passed.is_some_and(|passed| passed <= it.attempt.tried)
            && window.peers_elsewhere(&it.attempt, facts).iter().any(|it| it.has_passed)
    })
}

impl Finding {
    pub fn culprit(&self) -> Culprit {
        match self.reason {
            Reason::PeersPassElsewhere | Reason::UnlikeJobsFailHere => Culprit::Node,
            Reason::OthersPassThere => Culprit::Job,
            Reason::Outage | Reason::PastOutage | Reason::PeersFailWidely => Culprit::Shared,
            Reason::PeerPassedHere | Reason::Unknown => Culprit::Unknown,
        }
    }

    pub fn sentence(&self, step: Step) -> String {
        let (passed, failed) = match step {
            Step::Pull => ("the same image was pulled", "its pull failed"),
            Step::Mount => ("the same volumes were mounted", "their mount failed"),
            Step::Start => ("pods with the same settings started", "they failed to start"),
            Step::App => ("apps like it lived", "they died"),
        };
        let nodes = |count| match count {
            0 => "no other node".to_owned(),
            1 => "1 other node".to_owned(),
            count => format!("{count} other nodes"),
        };
        let conclusion = match self.reason {
            Reason::Outage | Reason::PastOutage => "an outage is the likely cause",
            Reason::PeersPassElsewhere if self.shows_bad_node => "this node is at fault",
            Reason::PeersPassElsewhere => "this node is likely at fault",
            Reason::OthersPassThere => {
                "other jobs get past that step, so the nodes are not at fault"
            }
            Reason::UnlikeJobsFailHere => {
                "unlike jobs fail on this node too, so it is likely at fault"
            }
            Reason::PeersFailWidely => "that is too many for the nodes to be the likely cause",
            Reason::PeerPassedHere | Reason::Unknown => "that does not show whose fault it is",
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
