//! Keeping a pod's marks up to date, and removing it in the end.

use std::time::Duration;

use super::attachments::Attachments;
use super::{Standing, Step};
use crate::core::io::Urgency;
use crate::model::marks::{Fate, Stage};
use crate::model::{Phase, Ran, keys};
use crate::wire::debug::Trigger;
use crate::wire::patch::Patch;

/// The `Running` annotation also proves that the app ran, and usually follows within this time.
const WAIT_FOR_RUNNING_MARK: Duration = Duration::from_secs(5);

/// The second write of a delete follows the first within milliseconds, or never.
const WAIT_FOR_REMOVAL: Duration = Duration::from_secs(2);

impl Step<'_> {
    pub(super) fn keep_up(&mut self) {
        let is_going_on = self.run.standing == Standing::Active && self.run.decision.is_none();
        if is_going_on {
            self.attach();
        }
        self.shed_launch();
        if self.run.standing != Standing::Unconfirmed {
            self.detach();
        }
        if self.run.pod().is_none() {
            return;
        }
        let must_go = self.must_go();
        self.mark(must_go);
        self.remove(must_go);
    }

    fn shed_launch(&mut self) {
        let Some(tracked) = self.tracked() else { return };
        let may_be_replaced = tracked.ran < Ran::App
            || self.run.decision.is_some()
            || self.run.terms.asks_for_retries();
        let is_over = self.run.told == Stage::Ended || self.run.standing == Standing::Cancelled;
        if is_over || !(may_be_replaced || self.needs_attaching()) {
            self.run.launch = None;
        }
    }

    fn must_go(&mut self) -> bool {
        let (Some(tracked), decision) = (self.tracked(), self.run.decision.clone()) else {
            return false;
        };
        let (pod, is_cancelled) = (&tracked.pod, self.run.standing == Standing::Cancelled);
        let is_replaced = tracked.making_room.is_some() && self.run.ending().is_none();
        if self.run.standing == Standing::Unconfirmed {
            return false;
        }
        if is_replaced || (is_cancelled && (tracked.evicted || tracked.is_deleting())) {
            return true;
        }
        if pod.phase.is_terminal() {
            let kubernetes = &self.world.config.kubernetes;
            let failed_expiry = if pod.phase == Phase::Failed {
                kubernetes.failed_pod_expiry
            } else {
                Duration::ZERO
            };
            let expiry = pod.last_change() + kubernetes.minimum_pod_age.max(failed_expiry);
            return is_cancelled && self.reached(expiry);
        }
        let is_halting = pod.active_deadline_seconds == Some(1) && !pod.marks.deletion_requested;
        match decision {
            // It is given time to stop in place, where its logs remain.
            Some(decision) if decision.stopped && is_halting => {
                is_cancelled && self.reached(decision.at + self.stop_timeout())
            }
            Some(decision) => is_cancelled || decision.proviso.is_none(),
            None => is_cancelled,
        }
    }

    /// All marks that are due go in one write.
    fn mark(&mut self, must_go: bool) {
        let ran_is_due =
            self.tracked().filter(|t| t.ran == Ran::App && t.pod.marks.ran < Ran::App).is_some_and(
                |t| {
                    !t.pod.marks.running_reported && !t.pod.marks.end_reported() && !t.is_deleting()
                },
            ) && self
                .tracked()
                .map(|t| t.ran_since)
                .is_some_and(|since| self.reached(since + WAIT_FOR_RUNNING_MARK));
        let Some(tracked) = self.tracked() else { return };
        let (pod, marks, run) = (&tracked.pod, &tracked.pod.marks, &*self.run);
        let is_cancelled = run.standing == Standing::Cancelled;
        let is_released = is_cancelled || (must_go && tracked.making_room.is_some());
        let is_about_to_vanish =
            is_cancelled && tracked.is_deleting() && pod.foreign_finalizers.is_empty();
        let is_over = run.acknowledged == Stage::Ended || (is_cancelled && pod.phase.is_terminal());
        let marks_end = is_over && !is_about_to_vanish;
        let is_preempted = run.ending().is_some_and(|decision| decision.fate == Fate::Preempted);
        let is_running =
            pod.phase == Phase::Running && run.acknowledged == Stage::Running && !is_cancelled;
        let has_succeeded = pod.phase == Phase::Succeeded;
        let stamps = [
            (keys::RUNNING_REPORTED, is_running && !marks.running_reported),
            (
                keys::INGRESS_REPORTED,
                matches!(tracked.attachments, Attachments::Acknowledged) && !marks.ingress_reported,
            ),
            (keys::SUCCEEDED_REPORTED, marks_end && has_succeeded && !marks.succeeded_reported),
            (keys::FAILED_REPORTED, marks_end && !has_succeeded && !marks.failed_reported),
            (keys::PREEMPTION_REPORTED, marks_end && is_preempted && !marks.end_reported()),
            (
                keys::DELETION_REQUESTED,
                must_go && !pod.phase.is_terminal() && !marks.deletion_requested,
            ),
        ];
        // A success that waits for its gang, perhaps for days, is on record nowhere but in its pod.
        let is_withheld =
            run.has_succeeded() && run.told < Stage::Ended && self.plan.holds_successes();
        let wants_hold = (self.world.config.slipway.hold_pods || is_withheld)
            && run.standing == Standing::Active
            && !tracked.is_deleting();
        let mut patch = Patch::default();
        if marks.held && is_released {
            // Making room rests on a decision, which may have changed by the time that this lands.
            (patch.hold, patch.version) = (Some(false), (!is_cancelled).then_some(pod.version));
        }
        if !tracked.unmarkable {
            patch.stamps =
                stamps.into_iter().filter(|(_, is_due)| *is_due).map(|(key, _)| key).collect();
            patch.ran = ran_is_due.then_some(Ran::App);
            if wants_hold && !marks.held && !is_released {
                (patch.hold, patch.version) = (Some(true), Some(pod.version));
            }
        }
        if patch != Patch::default() {
            self.patch(self.removal_urgency(must_go), patch);
        }
    }

    fn remove(&mut self, must_go: bool) {
        let Some(tracked) = self.tracked() else { return };
        let is_cancelled = self.run.standing == Standing::Cancelled;
        let is_making_room = !is_cancelled && tracked.making_room.is_some();
        if !tracked.is_deleting() {
            let never_started = is_cancelled
                && self.run.decision.is_none()
                && !tracked.has_ended()
                && tracked.ran < Ran::App;
            if must_go && self.can_call() {
                if never_started && self.run.line.failures == 0 {
                    self.report_debug(Trigger::CancelledNotStarted);
                }
                self.delete(self.removal_urgency(must_go), is_making_room, false);
            }
            return;
        }
        // Forcing a pod that no finalizer holds would take its verdict with it.
        let may_force = is_cancelled
            || tracked.making_room.is_some()
            || (tracked.pod.marks.held && self.run.ending().is_some());
        if may_force && tracked.pod.is_half_deleted() {
            return self.finish_deletion();
        }
        let is_forced = tracked.deleted == Some(true) || tracked.pod.deletion_grace == Some(0);
        let Some(deletion) = tracked.pod.deletion.filter(|_| may_force && !is_forced) else {
            return;
        };
        if self.reached(deletion + self.world.config.kubernetes.pod_kill_timeout) && self.can_call()
        {
            if self.run.decision.is_none() && self.run.line.failures == 0 {
                self.report_debug(Trigger::StuckTerminating);
            }
            self.delete(self.removal_urgency(must_go), false, true);
        }
    }

    fn finish_deletion(&mut self) {
        let since = self.tracked().and_then(|tracked| tracked.half_deleted_since);
        if since.is_some_and(|since| self.reached(since + WAIT_FOR_REMOVAL)) {
            self.delete(self.removal_urgency(true), false, false);
        }
    }

    /// A launch may be waiting for the pod's resources, or for its name.
    fn removal_urgency(&self, must_go: bool) -> Urgency {
        match self.tracked() {
            Some(it) if must_go && !it.pod.phase.is_terminal() => Urgency::Stop,
            Some(it) if it.is_superseded || it.making_room.is_some() => Urgency::Launch,
            _ => Urgency::Upkeep,
        }
    }
}
