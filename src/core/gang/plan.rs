//! What a gang does next. It follows from the members' pods alone, so a restart of the executor
//! arrives at the same plan.

use std::time::Duration;

use super::Gang;
use crate::model::annotations::{Decision, Outcome, RestartCounts};
use crate::model::{Identity, RunId, Text, Time};
use crate::rules::Policy;

/// A status trails its container by up to a second. Waiting this long before stopping anyone lets
/// members that failed together show their own exit codes.
pub const SETTLE: Duration = Duration::from_secs(2);

#[derive(Clone, Debug, PartialEq)]
pub enum Plan {
    /// Each member ends on its own, as in Armada.
    Independent,
    /// Not enough is known to launch or end anyone.
    Unsure,
    /// Not whole yet. Members launch, and their outcomes wait.
    Gathering,
    Running {
        counts: RestartCounts,
        withholds_successes: bool,
    },
    Stopping {
        counts: RestartCounts,
        cause: Text,
    },
    /// All have stopped. While there is an anchor it alone is replaced, so that some pod always
    /// carries the tally.
    Replacing {
        counts: RestartCounts,
        anchor: Option<RunId>,
    },
    /// Cannot restart, for this reason. Each member ends on its own.
    Apart {
        counts: RestartCounts,
        reason: &'static str,
    },
    /// Every member that has not succeeded fails, for this reason. That is reported once all are
    /// marked: the first to be cancelled would take the only record of it along.
    Failed {
        reason: Text,
        all_decided: bool,
    },
}

/// What a member's pod has shown that its gang must know.
#[derive(Default)]
pub enum GangStatus {
    #[default]
    Nothing,
    RequestsRestart(RestartRequest),
    /// It has stopped for a restart, and nothing in how it exited fails the gang.
    StoppedCleanly,
    /// For this reason, from the moment that is known.
    FailsGang(String),
}

/// A failed member's request for a restart.
#[derive(Clone, Debug)]
pub struct RestartRequest {
    pub since: Time,
    pub counted: bool,
    pub summary: Text,
}

pub struct Member<'a> {
    pub id: &'a Identity,
    pub policy: Option<&'a Policy>,
    /// Of its pod, or of the pod being created. `None` between pods.
    pub counts: Option<RestartCounts>,
    /// The pod exists, so its tally would survive a crash.
    pub has_pod: bool,
    /// What the run has asked its next pod to carry.
    pub next_counts: RestartCounts,
    pub decision: Option<&'a Decision>,
    /// It has a decision, if only a provisional one, or has been reported.
    pub is_decided: bool,
    pub restart_request: Option<&'a RestartRequest>,
    /// Why it fails the gang, from the moment that is known.
    pub fatal_failure: Option<&'a str>,
    /// Stopped for a restart, on the kubelet's word.
    pub stopped: bool,
    pub succeeded: bool,
    pub success_reported: bool,
    pub preempted: bool,
    pub lost_node: bool,
}

impl Plan {
    pub fn withholds_successes(&self) -> bool {
        match self {
            Self::Running { withholds_successes, .. } => *withholds_successes,
            Self::Unsure | Self::Gathering | Self::Stopping { .. } | Self::Replacing { .. } => true,
            Self::Independent | Self::Apart { .. } | Self::Failed { .. } => false,
        }
    }
}

fn latest(tallies: impl Iterator<Item = RestartCounts>) -> RestartCounts {
    tallies.max_by_key(|counts| (counts.generation(), counts.restarts)).unwrap_or_default()
}

fn failed(member: &Member, summary: &str) -> Plan {
    let reason = format!("job {} failed: {summary}", member.id.job).into();
    Plan::Failed { reason, all_decided: false }
}

pub(super) fn derive(gang: &Gang, members: &[Member], now: Time) -> Plan {
    let has_failed = matches!(gang.plan, Plan::Failed { .. });
    let mut plan = if has_failed { gang.plan.clone() } else { derive_afresh(gang, members, now) };
    if let Plan::Failed { all_decided, .. } = &mut plan {
        *all_decided = members.iter().all(|member| member.is_decided || member.succeeded);
    }
    plan
}

fn derive_afresh(gang: &Gang, members: &[Member], now: Time) -> Plan {
    if let Some((member, fatal_failure)) =
        members.iter().find_map(|member| Some((member, member.fatal_failure?)))
    {
        return failed(member, fatal_failure);
    }
    let Some(policy) = members.iter().filter_map(|m| m.policy).find(|p| p.asks_for_retries())
    else {
        return Plan::Independent;
    };
    let current = latest(members.iter().filter_map(|member| member.counts));
    let target = latest(members.iter().map(|member| member.next_counts));
    let apart = |reason| Plan::Apart { counts: current, reason };
    if members.iter().any(|member| member.policy != Some(policy)) {
        return apart("its members' failure policies differ");
    }
    if gang.missing > 0 {
        return match (gang.split, target.generation()) {
            (true, _) => apart("it is split across clusters, or some of its members have ended"),
            (false, 0) => Plan::Gathering,
            (false, _) => Plan::Unsure,
        };
    }

    let is_behind =
        |member: &&Member| member.counts.is_some_and(|t| t.generation() < target.generation());
    let is_restarting = members.iter().any(|member| is_behind(&member));
    let may_count = target.restarts < policy.max_restarts();
    let may_restart =
        may_count || (policy.has_ignore_rule() && target.uncounted < policy.max_uncounted());
    if let Some(reason) = obstacle(gang, members).filter(|_| is_restarting || may_restart) {
        return apart(reason);
    }
    let ended = |member: &Member| {
        member.decision.is_some_and(|d| d.outcome.ends_run() && d.outcome != Outcome::Preempted)
    };
    if let Some(member) = members.iter().find(|member| ended(member)) {
        return failed(member, member.decision.map_or("", |decision| &decision.summary));
    }
    if is_restarting {
        if members.iter().filter(is_behind).all(|member| member.stopped) {
            let is_anchored = members.iter().any(|member| member.has_pod && !is_behind(&member));
            let anchor =
                members.first().filter(|_| !is_anchored).map(|member| member.id.run.clone());
            return Plan::Replacing { counts: target, anchor };
        }
        let marked =
            members.iter().filter_map(|member| member.decision).min_by_key(|d| (d.stopped, d.at));
        return Plan::Stopping { counts: target, cause: marked.map_or("", |d| &d.summary).into() };
    }

    // The first failure decides what the restart costs: the others may be its consequences.
    let requests = members.iter().filter_map(|member| Some((member, member.restart_request?)));
    match requests.min_by_key(|(_, restart_request)| restart_request.since) {
        Some((member, restart_request)) if restart_request.counted && !may_count => failed(
            member,
            &format!(
                "{}; {} of {} restarts are used",
                restart_request.summary,
                target.restarts,
                policy.max_restarts()
            ),
        ),
        Some((_, restart_request)) if restart_request.since + SETTLE <= now => Plan::Stopping {
            counts: target.after_restart(restart_request.counted),
            cause: restart_request.summary.clone(),
        },
        _ => Plan::Running {
            counts: target,
            withholds_successes: may_restart && !members.iter().all(|m| m.succeeded),
        },
    }
}

fn obstacle(gang: &Gang, members: &[Member]) -> Option<&'static str> {
    if members.iter().any(|member| member.lost_node) {
        Some("one of its nodes is cordoned, gone or silent")
    } else if members.iter().any(|member| member.success_reported) {
        Some("a member's success has been reported")
    } else if gang.lost_member || members.iter().any(|member| member.preempted) {
        Some("a member was cancelled or preempted, or has ended")
    } else {
        None
    }
}
