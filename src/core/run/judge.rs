//! Finding out whether a pod calls for a decision.

use std::borrow::Cow;
use std::time::Duration;

use super::decide::Draft;
use super::{Gone, Step};
use crate::core::gang::{Plan, SETTLE, Wish};
use crate::model::marks::Fate;
use crate::model::{Blame, Phase, Pod, Ran};
use crate::rules::{Action, Ask, Case, Layer, Verdict, has_failed_start, progress};
use crate::wire::debug::Trigger;

/// Events travel on a watch of their own, and may trail the status that they explain.
const EVENT_GRACE: Duration = Duration::from_secs(2);

impl Step<'_> {
    pub(super) fn judge(&mut self) {
        let Some(tracked) = self.tracked() else { return };
        let (phase, has_ended) = (tracked.pod.phase, tracked.has_ended());
        let decision = self.run.decision.clone();
        if decision.is_none() {
            self.run.noticed = tracked.ended_since.unwrap_or(self.now);
        }
        match decision {
            _ if self.run.preempted && (!has_ended || decision.is_some()) => {
                self.commit(self.draft_preemption())
            }
            Some(decision) if decision.proviso.is_some() => self.await_last_word(&decision),
            Some(decision) => self.await_replacement(&decision),
            None if phase == Phase::Succeeded => drop(self.follow_restart()),
            None if has_ended => self.judge_failed(),
            None => self.judge_live(),
        }
    }

    pub(super) fn verdict_on(&self, pod: &Pod, floor: Ran) -> Verdict {
        let (events, policy) =
            (self.world.events.of_pod(&pod.uid), self.run.terms.policy.as_deref());
        self.world.rules.judge(&Case { pod, events, floor, policy, now: self.now })
    }

    fn judge_failed(&mut self) {
        let Some(tracked) = self.tracked() else { return };
        let mut pod = Cow::Borrowed(&tracked.pod);
        if pod.phase != Phase::Failed {
            pod.to_mut().phase = Phase::Failed;
        }
        // Doubt that the rules can see is left to them, so that they name its grounds.
        let shows_doubt = tracked.in_doubt
            && progress(&pod, self.world.events.of_pod(&pod.uid), tracked.ran).in_doubt;
        let floor = if shows_doubt { tracked.ran } else { tracked.worst_ran() };
        let mut verdict = self.verdict_on(&pod, floor);
        let since = tracked.ended_since.unwrap_or(self.now);
        let was_being_retried = pod.marks.deletion_requested && verdict.ran < Ran::App;
        if verdict.action == Action::Wait && verdict.until.is_some_and(|until| !self.reached(until))
        {
            return;
        }
        if verdict.awaits_events && !self.reached(since + EVENT_GRACE) {
            return;
        }
        // Armada's executor deletes a pod first and hands it back after. It was stopped in between.
        if was_being_retried
            && verdict.action == Action::Fail
            && matches!(verdict.layer, Layer::Builtin | Layer::Default)
        {
            verdict.message =
                "Unable to start pod.\nThe previous executor was removing it to retry the job."
                    .into();
            verdict.summary = "the previous executor was removing the pod".into();
            (verdict.action, verdict.blame, verdict.rule) =
                (Action::Retry, Blame::Cluster, "taken-over".into());
        }

        let mut draft = self.draft_verdict(&verdict);
        self.count_failure(&draft);
        let may_be_retried = verdict.action != Action::Fail || verdict.layer == Layer::Category;
        if may_be_retried || self.merits_debug() {
            draft = draft.debugged(Trigger::PodFailed);
        }
        let is_in_gang = self.run.terms.gang.is_some();
        if verdict.ask == Some(Ask::FailJob) {
            return if is_in_gang { self.fail_gang(draft) } else { self.commit(draft) };
        }
        let is_undecided = verdict.action == Action::Fail && verdict.layer == Layer::Default;
        if is_in_gang && self.restart_under_way().is_some() {
            return self.mark_for_restart(draft);
        }
        if is_in_gang
            && self.run.terms.asks_for_retries()
            && (verdict.ask.is_some() || is_undecided)
        {
            return self.wish_for_restart(draft, verdict.ask != Some(Ask::Ignore));
        }
        let draft = match verdict.action {
            Action::Retry | Action::RetryInPlace => self.retry(draft, &verdict),
            _ if verdict.layer == Layer::Category => draft.with_fate(Fate::FailForRetryPolicy),
            _ => match self.plan {
                Plan::Apart { reason, .. } if is_undecided => self
                    .blame_deletion(draft)
                    .adding(&format!("The gang was not restarted: {reason}.")),
                _ => self.blame_deletion(draft),
            },
        };
        self.commit(draft);
    }

    /// Says so, in Armada's words and categories, if the pod ended because someone removed it.
    fn blame_deletion(&self, mut draft: Draft) -> Draft {
        let Some(tracked) = self.tracked() else { return draft };
        let (headline, subcategory) = match tracked.gone {
            _ if tracked.ended_before_deletion => return draft,
            Some(Gone::Missing) => ("Pod is unexpectedly missing in Kubernetes", "pod-missing"),
            _ => ("Pod was unexpectedly deleted", "externally-deleted"),
        };
        draft.decision.message = format!("{headline}\n{}", draft.decision.message);
        // The scheduler's retry policies may count on the category of what the kubelet reported.
        let category = draft.decision.category.as_str();
        let operators = &self.world.config.application.error_categories.categories;
        if tracked.pod.phase != Phase::Failed || operators.iter().all(|it| it.name != category) {
            draft = draft.internal(subcategory);
        }
        draft.debugged(Trigger::ExternallyDeleted)
    }

    pub(super) fn fail_gang(&mut self, draft: Draft) {
        if let Some(tracked) = self.run.tracked_mut() {
            tracked.doom = Some(draft.decision.summary.clone());
        }
        self.commit(draft.with_fate(Fate::FailGang));
    }

    fn wish_for_restart(&mut self, draft: Draft, counted: bool) {
        let (fate, line) = match self.plan {
            Plan::Apart { reason, .. } => {
                (Fate::Fail, format!("The gang was not restarted: {reason}."))
            }
            Plan::Failed { reason, .. } => {
                (Fate::FailGang, format!("The gang was not restarted, since {reason}"))
            }
            _ => {
                let Some(tracked) = self.run.tracked_mut() else { return };
                let since = tracked.ended_since.unwrap_or(self.now);
                let summary = format!("job {}: {}", self.run.id.job, draft.decision.summary).into();
                if let Some(tracked) = self.run.tracked_mut() {
                    tracked.wish = Some(Wish { since, counted, summary });
                }
                self.reached(since + SETTLE);
                return;
            }
        };
        self.commit(self.blame_deletion(draft).with_fate(fate).adding(&line));
    }

    fn judge_live(&mut self) {
        if let Plan::Failed { reason, .. } = self.plan {
            return self.commit(self.draft_gang_failure(reason));
        }
        if self.follow_restart() {
            return;
        }
        let Some(tracked) = self.tracked() else { return };
        let (pod, expiry) =
            (&tracked.pod, self.world.config.kubernetes.stuck_terminating_pod_expiry);
        let is_starting = pod.phase != Phase::Running || has_failed_start(pod);
        if let Some(deletion) = pod.deletion {
            if self.reached(deletion + expiry) {
                let message = "job couldn't shut down cleanly as pod stuck in terminating phase, this indicates a node issue";
                let draft = self
                    .draft("stuck-terminating", Blame::Node, message)
                    .internal("stuck-terminating");
                self.commit(draft.debugged(Trigger::StuckTerminating));
            }
            return;
        }
        if let (Some(start), Some(allowed)) = (pod.start_time, pod.active_deadline_seconds) {
            let allowed = allowed.saturating_add(pod.termination_grace_seconds.unwrap_or(0));
            if self.reached(start + Duration::from_secs(allowed) + expiry) {
                let draft = self.draft(
                    "active-deadline",
                    Blame::Job,
                    "pod has exceeded active deadline seconds",
                );
                return self.commit(
                    draft.internal("active-deadline").debugged(Trigger::ActiveDeadlineExceeded),
                );
            }
        }
        if let Some(draft) = self.attachment_failure() {
            return self.commit(draft);
        }
        if is_starting {
            self.judge_starting();
        }
    }

    /// A pod that is pending, or that runs without a container which cannot start.
    fn judge_starting(&mut self) {
        let Some(tracked) = self.tracked() else { return };
        if tracked.pod.node.is_none() && self.run.is_replacement() && self.has_lost_node() {
            let draft =
                self.draft("node-lost", Blame::Cluster, "The pod's node is cordoned or gone.");
            return self.commit(self.provisional(self.give_up(draft), false));
        }
        // A running pod has logs to keep.
        let halts = tracked.pod.phase == Phase::Running;
        let verdict = self.verdict_on(&tracked.pod, tracked.ran);
        let draft = match verdict.action {
            Action::None | Action::Wait => {
                // Never at once: a deadline that has passed would wake the run without end.
                verdict
                    .until
                    .map(|until| self.reached(until.max(self.now + Duration::from_millis(1))));
                return;
            }
            _ => self.draft_verdict(&verdict).debugged(Trigger::PodFailed),
        };
        self.count_failure(&draft);
        if verdict.action == Action::Fail {
            let fate = if verdict.layer == Layer::Category {
                Fate::FailForRetryPolicy
            } else {
                Fate::Fail
            };
            return self.commit(Draft { halts, ..draft.with_fate(fate) });
        }
        if verdict.layer == Layer::Builtin && self.waits_out_outage() {
            return;
        }
        self.commit(self.provisional(self.retry(draft, &verdict), verdict.silent_node));
    }

    /// Another pod would meet the same outage. This one may start by itself once that has passed.
    fn waits_out_outage(&mut self) -> bool {
        let Some(tracked) = self.run.tracked_mut() else { return false };
        if self.world.breaker.is_open() {
            tracked.met_outage = true;
            self.world.wait_for_breaker(&self.run.id.run);
            return true;
        }
        tracked.met_outage && !self.reached(self.world.breaker.recovered_by())
    }
}
