//! Replacing a run's pod without the scheduler knowing, alone or with its whole gang.

use std::time::Duration;

use super::answer::describe_holder;
use super::decide::Draft;
use super::{Body, Step, Unborn};
use crate::core::gang::Plan;
use crate::model::marks::{Decision, Fate, Lineage, Series, Stage, Tally};
use crate::model::{Blame, Phase, Text};
use crate::rules::Ask;

/// Container times are whole seconds, by another clock.
const CLOCK_MARGIN: Duration = Duration::from_secs(2);

impl Step<'_> {
    /// The tally and cause of a gang restart that this run's pod is too old for.
    pub(super) fn restart_under_way(&self) -> Option<(Tally, Text)> {
        let own = self.tracked().filter(|it| !it.pod.marks.final_success)?.pod.marks.tally();
        let (tally, cause) = match self.plan {
            Plan::Stopping { tally, cause } => (*tally, cause.clone()),
            Plan::Replacing { tally, .. } => (*tally, Text::default()),
            _ => return None,
        };
        (own.generation() < tally.generation()).then_some((tally, cause))
    }

    /// Joins a restart for which this member is not to blame. Returns whether there is one.
    pub(super) fn follow_restart(&mut self) -> bool {
        let Some((_, cause)) = self.restart_under_way() else { return false };
        let mut draft =
            self.draft("gang-restart", Blame::Job, &format!("Restarted with its gang: {cause}"));
        // Keeps the cause from nesting, as each member passes it on to the next.
        draft.decision.summary = cause.into();
        self.mark_for_restart(draft);
        true
    }

    pub(super) fn mark_for_restart(&mut self, mut draft: Draft) {
        let Some((tally, _)) = self.restart_under_way() else { return };
        draft.decision.at = self.now;
        draft.decision.due = self.after_backoff(tally.generation().saturating_sub(1));
        self.commit(Draft { halts: true, ..draft.with_fate(Fate::Restart { tally }) });
    }

    pub(super) fn await_replacement(&mut self, decision: &Decision) {
        let (Fate::Replace { tally } | Fate::Restart { tally }) = decision.fate else { return };
        let is_restart = matches!(decision.fate, Fate::Restart { .. });
        if is_restart && self.fails_gang_on_its_own(decision) {
            return;
        }
        match self.plan {
            Plan::Failed { reason, .. } => return self.abandon(decision, Fate::FailGang, reason),
            Plan::Apart { reason, .. } if is_restart => {
                return self.abandon(decision, Fate::Fail, reason);
            }
            _ if !is_restart && self.restart_under_way().is_some() => {
                return self.mark_for_restart(self.redraft(decision));
            }
            _ if !is_restart && self.has_lost_node() => {
                return self.stop_retrying(decision, "its node is cordoned or gone");
            }
            _ => {}
        }
        let Some(tracked) = self.tracked() else { return };
        // Only a rule or a policy can have asked to retry a pod that vanished, and it knew as much.
        let is_clear =
            tracked.has_stopped() || (!is_restart && (tracked.gone.is_some() || tracked.in_doubt));
        if !is_clear {
            if self.reached(decision.at + self.stop_timeout()) {
                self.stop_retrying(
                    decision,
                    "the kubelet did not confirm that the pod had stopped",
                );
            }
            return;
        }
        let has_turn = match self.plan {
            Plan::Replacing { anchor, .. } => {
                anchor.as_ref().is_none_or(|anchor| *anchor == self.run.id.run)
            }
            _ => !is_restart,
        };
        // The pod stays until the next can follow at once: it carries the run's marks.
        let is_ready = self.need_launch().is_some() && self.world.may_launch();
        if self.reached(decision.due) && has_turn && is_ready {
            self.make_room(decision, tally);
        }
    }

    /// Whether a member that was being stopped had already failed in a way that fails the gang.
    fn fails_gang_on_its_own(&mut self, decision: &Decision) -> bool {
        let Some(tracked) = self.tracked().filter(|t| t.has_stopped() && !t.stopped_cleanly) else {
            return false;
        };
        if decision.stopped && tracked.pod.phase == Phase::Failed {
            let mut pod = tracked.pod.clone();
            if pod.reason == "DeadlineExceeded" || pod.marks.deletion_requested {
                for container in &mut pod.containers {
                    let finished =
                        container.termination().and_then(|termination| termination.finished);
                    container
                        .status
                        .take_if(|_| finished.is_none_or(|at| at + CLOCK_MARGIN > decision.at));
                }
            }
            let verdict = self.verdict_on(&pod, tracked.ran);
            if verdict.ask == Some(Ask::FailJob) {
                self.fail_gang(self.draft_verdict(&verdict));
                return true;
            }
        }
        if let Some(tracked) = self.run.tracked_mut() {
            tracked.stopped_cleanly = true;
        }
        false
    }

    fn abandon(&mut self, decision: &Decision, fate: Fate, reason: &str) {
        let has_succeeded =
            self.tracked().is_some_and(|tracked| tracked.pod.phase == Phase::Succeeded);
        if has_succeeded && !decision.stopped {
            return self.withdraw();
        }
        let mut draft = self
            .redraft(decision)
            .with_fate(fate)
            .adding(&format!("The gang was not restarted: {reason}"));
        draft.decision.due = self.now;
        self.commit(Draft { halts: true, ..draft });
    }

    fn stop_retrying(&mut self, decision: &Decision, reason: &str) {
        let draft = self.redraft(decision).adding(&format!("The pod was not replaced: {reason}."));
        self.commit(Draft { halts: true, ..self.give_up(draft) });
    }

    fn make_room(&mut self, decision: &Decision, tally: Tally) {
        let Some(tracked) = self.run.tracked_mut() else { return };
        if tracked.gone.is_none() {
            if let Some(why) = &tracked.undeletable {
                let reason = format!("it cannot be deleted: {why}");
                return self.stop_retrying(decision, &reason);
            }
            // The wait counts from when only others hold the pod, not while the API server is away.
            let is_left_to_others = tracked.pod.deletion.is_some() && !tracked.pod.marks.held;
            let since = tracked.making_room.filter(|_| is_left_to_others).unwrap_or(self.now);
            tracked.making_room = Some(since);
            let holder = describe_holder(&tracked.pod);
            if is_left_to_others && self.reached(since + self.removal_timeout()) {
                self.stop_retrying(decision, &holder);
            }
            return;
        }
        let (buried, own_tally) = (tracked.pod.uid.clone(), tracked.pod.marks.tally());
        if self.run.line.pending.is_some() {
            return;
        }
        let series = self.series(decision);
        let lineage = Lineage {
            trail: self.run.trail_with(decision, &self.world.config),
            tally,
            series: (tally == own_tally)
                .then_some(Series { retries: series.retries.saturating_add(1), ..series }),
            reported: self.run.told.max(Stage::Assigned),
        };
        self.run.body = Body::Unborn(Box::new(Unborn {
            lineage,
            since: self.now,
            buried: Some(buried),
            ..Unborn::default()
        }));
        self.run.decision = None;
    }
}
