//! When a gang's member is lost, and its part in the gang's requeue. See `docs/failures.md`.

use super::chances::PATIENCE_WHEN_STUCK;
use super::replace::UNCONFIRMED;
use super::{Change, Draft, Intent};
use crate::config::OnLostMember;
use crate::core::gang::{GangStatus, NodeState, Plan, REQUEUE_RULE, Story};
use crate::core::run::TrackedPod;
use crate::core::run::view::{View, Wanted};
use crate::model::annotations::{Decision, Outcome, Requeue, RestartCounts};
use crate::model::{Blame, Ran};
use crate::rules::{Culprit, Layer};

impl View<'_> {
    /// Why a member that has failed to start is not tried on its node again.
    pub(super) fn why_lost(&self, failure: &Decision, layer: Layer) -> Option<&'static str> {
        if self.run.options.gang.is_none()
            || failure.ran == Ran::App
            || self.is_spared(failure.blame)
        {
            return None;
        }
        // Giving up early is cheap for a gang that will be requeued. Any other gang would fail.
        let may_move = self.may_requeue && failure.blame != Blame::Job;
        let series = self.series(failure);
        let is_on_closed_node = self.run.node_state(self.world) == NodeState::Quarantined;
        let is_first_placement = self.run.restart_counts().requeues == 0;
        let has_waited = match self.tracked().filter(|_| failure.stopped) {
            // A built-in rule is due only after the whole wait, and an operator's may be much sooner.
            Some(it) => {
                layer == Layer::Builtin
                    || series.since.min(it.pod().created) + PATIENCE_WHEN_STUCK <= self.now
            }
            None => series.is_conclusive,
        };
        if may_move && is_on_closed_node {
            Some("its node is in quarantine")
        } else if may_move
            && is_first_placement
            && series.retries > 0
            && failure.blame == Blame::Node
        {
            Some("its node has failed it again")
        } else {
            (has_waited && failure.blame != Blame::Cluster).then_some("the fault has not passed")
        }
    }

    /// Whether a requeue is possible is for the gang's plan to say.
    pub(super) fn lose(&self, mut draft: Draft) -> Draft {
        if draft.decision.node.is_empty() {
            draft.decision.node = self.run.node_label(self.world).unwrap_or_default().into();
        }
        let is_jobs_fault = self.evidence().is_some_and(|it| it.culprit == Culprit::Job);
        match self.run.options.on_lost_member {
            OnLostMember::Continue => draft.ending_now(Outcome::Fail, self.now),
            OnLostMember::Requeue if is_jobs_fault => {
                let why = "gang is not requeued, since it fails on other nodes too";
                draft.decision.summary = format!("{}; the {why}", draft.decision.summary);
                draft.ending_now(Outcome::FailGang, self.now).adding(&format!("The {why}."))
            }
            OnLostMember::Stop => draft.ending_now(Outcome::FailGang, self.now),
            OnLostMember::Requeue => {
                self.stop_for_restart(draft, self.run.restart_counts().after_requeue())
            }
        }
    }

    pub fn is_being_requeued(&self) -> bool {
        self.run.is_marked_for_requeue()
            || matches!(self.plan, Plan::StoppingForRequeue { .. } | Plan::Requeueing { .. })
    }

    pub(super) fn draft_requeue_with_gang(&self, cause: &Story) -> Draft {
        self.draft_with_gang(REQUEUE_RULE, "Stopped with its gang, since", cause)
    }

    /// For a member with no pod, whose run ends with its gang or by its preemption.
    pub(super) fn follow_gang(&self) -> Wanted<Intent> {
        let own = self.run.decision.as_deref().map(Draft::revising);
        let draft = match (self.plan, own) {
            _ if self.run.preempted => self.draft_preemption(),
            (Plan::Failed { cause, .. }, Some(own)) => own
                .ending_now(Outcome::FailGang, self.now)
                .adding(&format!("The gang has failed, since {}", cause.text)),
            (Plan::Failed { cause, .. }, None) => self.draft_gang_failure(cause),
            (Plan::Requeueing { counts, cause, .. }, own) => {
                self.requeue(own.unwrap_or_else(|| self.draft_requeue_with_gang(cause)), *counts)
            }
            _ => return Wanted::NOTHING,
        };
        Wanted::now(draft)
    }

    pub(super) fn await_requeue(
        &self,
        tracked: &TrackedPod,
        decision: &Decision,
    ) -> Wanted<Intent> {
        let node = self.run.node_state(self.world);
        if !tracked.has_stopped() && !self.run.is_given_up(node) {
            let is_hopeless = node == NodeState::Gone && tracked.gone().is_some();
            let deadline =
                if is_hopeless { self.now } else { decision.at + self.stop_timeout(tracked) };
            return self.once(deadline, || match node.is_dead() {
                true => Wanted::now(Change::GangStatus(GangStatus::GivenUp)),
                false => Wanted::now(self.stop_retrying(decision, UNCONFIRMED)),
            });
        }
        let Plan::Requeueing { counts, .. } = self.plan else { return Wanted::NOTHING };
        self.once(decision.due, || {
            // A pod that is only told to stop could still start when its kubelet is back, so it is deleted.
            let mut draft = Draft::revising(decision);
            if !tracked.has_stopped() {
                draft = draft.adding("Its node could not confirm that it had stopped.");
            }
            Wanted::now(self.requeue(draft, *counts))
        })
    }

    /// Nothing can change it any more, so its message has to cover both ways in which it may end.
    fn requeue(&self, mut draft: Draft, counts: RestartCounts) -> Draft {
        let requeue = Requeue { sequence: self.run.sequence().next(), counts };
        let (count, most) = (counts.requeues, self.world.config.slipway.gangs.max_requeues);
        (draft.decision.at, draft.decision.requeue) = (self.now, Some(requeue));
        draft.ending_now(Outcome::HandBack { attempted: false }, self.now).adding(&format!(
            "The gang is requeued ({count} of {most}). If this job fails instead, a member was \
             cancelled or preempted just then, the count of the gang's earlier requeues was lost \
             or is on another cluster, or the scheduler did not accept the requeue."
        ))
    }
}
