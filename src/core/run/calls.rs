//! The one place that picks a run's next call to the API server.

use std::time::Duration;

use super::decide::Draft;
use super::view::{View, Wanted};
use super::writes::Attachments;
use super::{LeaseState, Removal, TrackedPod};
use crate::armada::messages::debug::Trigger;
use crate::core::io::Urgency;
use crate::kubernetes::codec::patch::Patch;
use crate::model::annotations::{Outcome, Stage};
use crate::model::{Phase, Ran, keys};

/// The `Running` annotation also proves that the app ran, and usually follows within this time.
const WAIT_FOR_RUNNING_ANNOTATION: Duration = Duration::from_secs(5);
/// The second write of a delete follows the first within milliseconds, or never.
const WAIT_FOR_REMOVAL: Duration = Duration::from_secs(2);

pub enum Request {
    Create,
    /// Writes a decision on the pod.
    Record(Box<Draft>),
    /// Takes back a decision that has had no effect yet.
    Withdraw,
    Patch(Urgency, Patch),
    Delete {
        urgency: Urgency,
        kind: DeleteKind,
        debug: Option<Trigger>,
    },
    Attach,
    Detach,
}

#[derive(Clone, Copy, PartialEq)]
pub enum DeleteKind {
    AnyVersion,
    /// It rests on a decision, which may have changed by the time that the call lands.
    ThisVersion,
    Forced,
}

impl TrackedPod {
    pub(super) fn needs_attaching(&self) -> bool {
        matches!(self.writes.attachments(), Attachments::Unknown | Attachments::Incomplete)
            && self.pod().declared.attachments > 0
            && !self.pod().annotations.ingress_reported
            && !self.has_ended()
    }
}

impl View<'_> {
    /// The first of these that is wanted:
    ///
    /// 1. what the decision asks for: a create, a verdict, or the delete that a verdict waits for;
    /// 2. the record of a gang member's success, which its report waits for;
    /// 3. the pod's Services and Ingresses, which its app needs;
    /// 4. their removal, since cluster addresses and node ports are scarce;
    /// 5. the annotations that are due;
    /// 6. the pod's deletion, which so never comes before the annotation that announces it.
    pub fn next_request(&self, decided: Option<Request>) -> Wanted<Request> {
        let Some(tracked) = self.tracked() else { return decided.into() };
        let must_go = self.must_go(tracked);
        let wanted = [
            decided.into(),
            self.record_success(tracked).into(),
            self.attach(tracked).into(),
            self.detach(tracked).into(),
            self.annotate(tracked, must_go.what.is_some()),
            self.delete(tracked, must_go.what.is_some()),
        ];
        let recheck = wanted.iter().filter_map(|it| it.recheck).chain(must_go.recheck).min();
        Wanted { what: wanted.into_iter().find_map(|it| it.what), recheck }
    }

    fn is_cancelled(&self) -> bool {
        self.run.lease == LeaseState::Cancelled
    }

    fn record_success(&self, tracked: &TrackedPod) -> Option<Request> {
        let is_due = self.run.lease == LeaseState::Active
            && self.has_success_to_report()
            && self.must_record_success();
        is_due.then(|| {
            let (version, stamps) = (Some(tracked.pod().version), vec![keys::FINAL_SUCCESS]);
            Request::Patch(Urgency::Verdict, Patch { version, stamps, ..Patch::default() })
        })
    }

    fn wants_attachments(&self, tracked: &TrackedPod) -> bool {
        self.run.lease == LeaseState::Active
            && self.run.decision.is_none()
            && tracked.needs_attaching()
    }

    pub fn needs_lease_to_attach(&self) -> bool {
        let is_incomplete =
            |it: &TrackedPod| matches!(it.writes.attachments(), Attachments::Incomplete);
        self.run.launch.is_none()
            && self.tracked().is_some_and(|it| is_incomplete(it) && self.wants_attachments(it))
    }

    fn attach(&self, tracked: &TrackedPod) -> Option<Request> {
        (self.wants_attachments(tracked) && !self.needs_lease_to_attach())
            .then_some(Request::Attach)
    }

    fn detach(&self, tracked: &TrackedPod) -> Option<Request> {
        let is_due = self.run.lease != LeaseState::Unconfirmed
            && tracked.pod().declared.attachments > 0
            && tracked.has_ended()
            && !matches!(tracked.writes.attachments(), Attachments::Removed);
        is_due.then_some(Request::Detach)
    }

    fn must_go(&self, tracked: &TrackedPod) -> Wanted<()> {
        let (pod, is_cancelled, now) = (tracked.pod(), self.is_cancelled(), || Wanted::now(()));
        if self.run.lease == LeaseState::Unconfirmed || tracked.gone().is_some() {
            return Wanted::NOTHING;
        }
        let is_replaced = tracked.is_making_room() && self.run.ending().is_none();
        let is_unwanted = matches!(tracked.removal(), Removal::OverCap | Removal::Superseded);
        if is_replaced || (is_cancelled && (is_unwanted || tracked.is_deleting())) {
            return now();
        }
        let kubernetes = &self.world.config.kubernetes;
        let is_halting =
            pod.active_deadline_seconds == Some(1) && !pod.annotations.deletion_requested;
        let kept_until = match &self.run.decision {
            _ if pod.phase == Phase::Succeeded => pod.last_change() + kubernetes.minimum_pod_age,
            _ if pod.phase == Phase::Failed => {
                pod.last_change() + kubernetes.minimum_pod_age.max(kubernetes.failed_pod_expiry)
            }
            // It is given time to stop in place, where its logs remain.
            Some(decision) if decision.stopped && is_halting => {
                decision.at + self.stop_timeout(tracked)
            }
            Some(decision) if decision.confirmation.is_none() => return now(),
            _ => self.now,
        };
        if is_cancelled { self.once(kept_until, now) } else { Wanted::NOTHING }
    }

    /// All annotations that are due go in one write, with any change to the finalizer.
    fn annotate(&self, tracked: &TrackedPod, must_go: bool) -> Wanted<Request> {
        if tracked.gone().is_some() {
            return Wanted::NOTHING;
        }
        let (pod, has) = (tracked.pod(), &tracked.pod().annotations);
        let lacks_proof_of_start = tracked.ran() == Ran::App
            && has.ran < Ran::App
            && !(has.running_reported || has.end_reported() || tracked.is_deleting());
        let proof_due =
            lacks_proof_of_start.then(|| tracked.ran_since() + WAIT_FOR_RUNNING_ANNOTATION);
        let finalizer = self.finalizer_change(tracked, must_go);
        let mut patch = Patch { finalizer: finalizer.what, ..Patch::default() };
        // Unless the run is over, that rests on a state which may have changed when the patch lands.
        if patch.finalizer.is_some() && !self.is_cancelled() {
            patch.version = Some(pod.version);
        }
        if tracked.writes.can_annotate() {
            patch.stamps = self.stamps_due(tracked, must_go);
            patch.ran = proof_due.filter(|due| *due <= self.now).map(|_| Ran::App);
        }
        let request = (patch != Patch::default())
            .then(|| Request::Patch(removal_urgency(tracked, must_go), patch));
        Wanted::from(request)
            .recheck_at(proof_due.and_then(|due| self.if_future(due)))
            .recheck_at(finalizer.recheck)
            .recheck_at(self.late_create_until())
    }

    /// Armada's annotations that the pod should have and lacks.
    fn stamps_due(&self, tracked: &TrackedPod, must_go: bool) -> Vec<&'static str> {
        let (pod, has, run) = (tracked.pod(), &tracked.pod().annotations, self.run);
        let is_cancelled = self.is_cancelled();
        let is_about_to_vanish =
            is_cancelled && tracked.is_deleting() && pod.foreign_finalizers.is_empty();
        let is_over = (run.acknowledged == Stage::Ended
            || (is_cancelled && pod.phase.is_terminal()))
            && !is_about_to_vanish;
        let is_preempted = run.ending().is_some_and(|it| it.outcome == Outcome::Preempted);
        // This annotation also tells the next executor that no create is under way for the run.
        let is_running = pod.phase == Phase::Running
            && run.acknowledged == Stage::Running
            && !is_cancelled
            && self.late_create_until().is_none();
        let has_addresses = matches!(tracked.writes.attachments(), Attachments::Acknowledged);
        let has_succeeded = pod.phase == Phase::Succeeded;
        let stamps = [
            (keys::RUNNING_REPORTED, is_running, has.running_reported),
            (keys::INGRESS_REPORTED, has_addresses, has.ingress_reported),
            (keys::SUCCEEDED_REPORTED, is_over && has_succeeded, has.succeeded_reported),
            (keys::FAILED_REPORTED, is_over && !has_succeeded, has.failed_reported),
            (keys::PREEMPTION_REPORTED, is_over && is_preempted, has.end_reported()),
            (keys::DELETION_REQUESTED, must_go && !pod.phase.is_terminal(), has.deletion_requested),
        ];
        stamps
            .into_iter()
            .filter(|(_, applies, is_there)| *applies && !is_there)
            .map(|it| it.0)
            .collect()
    }

    fn delete(&self, tracked: &TrackedPod, must_go: bool) -> Wanted<Request> {
        let (pod, is_cancelled, is_undecided) =
            (tracked.pod(), self.is_cancelled(), self.run.decision.is_none());
        let delete = |must_go, kind, debug| {
            Wanted::now(Request::Delete { urgency: removal_urgency(tracked, must_go), kind, debug })
        };
        if !tracked.is_deleting() && must_go {
            let never_started =
                is_cancelled && is_undecided && !tracked.has_ended() && tracked.ran() < Ran::App;
            let is_making_room = !is_cancelled && tracked.is_making_room();
            let kind =
                if is_making_room { DeleteKind::ThisVersion } else { DeleteKind::AnyVersion };
            return delete(true, kind, never_started.then_some(Trigger::CancelledNotStarted));
        }
        // Forcing a pod that no finalizer keeps would take its verdict with it.
        let may_force = is_cancelled
            || tracked.is_making_room()
            || (pod.annotations.has_finalizer && self.run.ending().is_some());
        match (tracked.half_deleted_since(), pod.deletion) {
            _ if !may_force || tracked.gone().is_some() => Wanted::NOTHING,
            (Some(since), _) => {
                self.once(since + WAIT_FOR_REMOVAL, || delete(true, DeleteKind::AnyVersion, None))
            }
            (None, Some(grace_ends)) if !tracked.is_forced() => {
                let debug = is_undecided.then_some(Trigger::StuckTerminating);
                let overdue = grace_ends + self.world.config.kubernetes.pod_kill_timeout;
                self.once(overdue, || delete(must_go, DeleteKind::Forced, debug))
            }
            _ => Wanted::NOTHING,
        }
    }
}

/// A launch may be waiting for the pod's resources, or for its name.
fn removal_urgency(tracked: &TrackedPod, must_go: bool) -> Urgency {
    match tracked.removal() {
        _ if must_go && !tracked.pod().phase.is_terminal() => Urgency::Stop,
        Removal::Superseded | Removal::MakingRoom(_) => Urgency::Launch,
        Removal::NotWanted | Removal::OverCap => Urgency::Upkeep,
    }
}
