//! A run as its gang sees it.

use std::fmt;

use crate::config::OnLostMember;
use crate::model::annotations::{Decision, Outcome, RestartCounts, Sequence};
use crate::model::{Blame, Identity, Text, Time};
use crate::rules::Policy;

// The rules of members that only follow their gang.
pub const FAILED_RULE: &str = "gang-failed";
pub const RESTART_RULE: &str = "gang-restart";
pub const REQUEUE_RULE: &str = "gang-requeue";

/// What a member's pod has shown that its gang must know.
#[derive(Default)]
pub enum GangStatus {
    #[default]
    Nothing,
    RequestsRestart(RestartRequest),
    /// It has stopped for a restart, and nothing in how it exited fails the gang.
    StoppedCleanly,
    /// Its node is dead, and it has had its time to stop.
    GivenUp,
    /// For this reason, from the moment that is known.
    FailsGang(String),
}

/// A failed member's request for a restart.
#[derive(Clone, Debug)]
pub struct RestartRequest {
    pub since: Time,
    pub counted: bool,
    pub summary: Text,
    pub blame: Blame,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum NodeState {
    Usable,
    Cordoned,
    Quarantined,
    Unreachable,
    Gone,
}

/// Which member failed, where and why, as the others are told.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Story {
    pub text: Text,
    /// Never the node: the others' nodes are not at fault.
    pub blame: Blame,
}

pub struct Member<'a> {
    pub id: &'a Identity,
    pub policy: Option<&'a Policy>,
    pub on_lost: OnLostMember,
    pub node_name: Option<&'a str>,
    pub node: NodeState,
    pub quarantine_reason: Option<&'a str>,
    /// Its node is cordoned or gone.
    pub lost_node: bool,
    /// It has yet to start, on a node where it should not.
    pub is_stranded: bool,
    pub is_placeholder: bool,
    /// Its pod has ended, and nothing is decided about that yet.
    pub awaits_verdict: bool,
    /// Of its pod, or of the pod to come.
    pub counts: RestartCounts,
    /// Of its job's last requeue.
    pub sequence: Sequence,
    /// Its pod exists, or is being created.
    pub is_launched: bool,
    /// The pod exists, so its tally would survive a crash.
    pub has_pod: bool,
    /// What the run has asked its next pod to carry.
    pub next_counts: RestartCounts,
    pub decision: Option<&'a Decision>,
    /// It has a decision, if only a provisional one, or has been reported.
    pub is_decided: bool,
    /// Its decision would survive a crash.
    pub is_recorded: bool,
    pub is_storing: bool,
    pub is_reported: bool,
    pub restart_request: Option<&'a RestartRequest>,
    /// Why it fails the gang, from the moment that is known.
    pub fatal_failure: Option<&'a str>,
    /// Stopped for a restart, on the kubelet's word.
    pub stopped: bool,
    pub is_given_up: bool,
    /// It ended with no final container status.
    pub in_doubt: bool,
    pub is_unreadable: bool,
    pub succeeded: bool,
    pub success_reported: bool,
    pub preempted: bool,
}

impl NodeState {
    /// No kubelet will say what became of its pods.
    pub fn is_dead(self) -> bool {
        matches!(self, Self::Unreachable | Self::Gone)
    }
}

impl fmt::Display for NodeState {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Usable => "was not usable",
            Self::Quarantined => "is in quarantine",
            Self::Cordoned => "is cordoned",
            Self::Unreachable => "is unreachable",
            Self::Gone => "is gone",
        })
    }
}

impl Story {
    pub(super) fn and(self, more: &str) -> Self {
        Self { text: format!("{}; {more}", self.text.trim_end_matches('.')).into(), ..self }
    }
}

impl Member<'_> {
    pub(super) fn follows(&self) -> bool {
        self.decision
            .is_some_and(|it| [FAILED_RULE, RESTART_RULE, REQUEUE_RULE].contains(&&*it.rule))
    }

    /// It has failed, or been handed back on its own.
    pub(super) fn has_failed(&self) -> bool {
        self.decision.is_some_and(|it| {
            it.outcome.ends_run() && it.outcome != Outcome::Preempted && it.requeue.is_none()
        })
    }

    pub(super) fn needs_other_node(&self) -> bool {
        self.lost_node || self.node.is_dead()
    }

    pub(super) fn story(&self, summary: &str, blame: Blame) -> Story {
        let place = self.node_name.map(|it| format!(" on node {it}")).unwrap_or_default();
        let text = format!("job {} failed{place}: {summary}", self.id.job).into();
        Story { text, blame: if blame == Blame::Job { blame } else { Blame::Cluster } }
    }

    /// Its own, or the one that it was told.
    pub(super) fn story_of_decision(&self) -> Story {
        match self.decision {
            Some(it) if self.follows() => {
                Story { text: it.summary.as_str().into(), blame: it.blame }
            }
            Some(it) => self.story(&it.summary, it.blame),
            None => Story::default(),
        }
    }
}

/// Whether the loss of one member ends the runs of all.
pub(super) fn acts_as_one(members: &[Member]) -> bool {
    members.iter().any(|it| it.on_lost != OnLostMember::Continue)
}

/// Why the members that pass the test are being stopped.
pub(super) fn first_story(members: &[Member], test: impl Fn(&Member) -> bool) -> Option<Story> {
    let marked = members.iter().filter(|it| test(it)).filter_map(|it| Some((it, it.decision?)));
    let (first, _) =
        marked.min_by_key(|(it, decision)| (decision.at, it.follows(), decision.stopped))?;
    Some(first.story_of_decision())
}

pub(super) fn latest_counts(counts: impl Iterator<Item = RestartCounts>) -> RestartCounts {
    counts.max_by_key(|counts| (counts.generation(), counts.restarts)).unwrap_or_default()
}
