//! One look at one run.

use std::time::Duration;

use super::{Body, Purpose, Run, Standing, Tracked};
use crate::core::gang::Plan;
use crate::core::io::{Action, Call, Urgency};
use crate::core::world::World;
use crate::model::marks::{Fate, Stage};
use crate::model::{Ran, Time};
use crate::rules;
use crate::wire::patch::Patch;

/// Kubernetes' own default.
const USUAL_GRACE_SECONDS: u64 = 30;
/// For a kubelet to kill what has outlasted its grace period.
const KILL_TIME: Duration = Duration::from_secs(2);

pub struct Step<'a> {
    pub run: &'a mut Run,
    pub world: &'a mut World,
    pub plan: &'a Plan,
    pub predecessor: Option<Predecessor>,
    pub now: Time,
    /// When the run next needs a look, if nothing else changes.
    pub wake: Option<Time>,
}

/// The pod of an earlier run of the job, which still holds the name.
#[derive(Clone, Copy)]
pub struct Predecessor {
    /// When the grace period of its deletion ends, once it is being deleted.
    pub deletion: Option<Time>,
}

impl Step<'_> {
    pub fn take(mut self) -> Option<Time> {
        self.run.wants_launch = false;
        self.follow_pod();
        if self.run.standing == Standing::Active {
            if self.run.told < Stage::Ended && self.run.ending().is_none() {
                // Reports come first, so that a pod which is about to be replaced has had its say.
                self.report_progress();
                self.judge();
                self.launch();
            }
            self.report_progress();
            self.report_end();
        }
        self.keep_up();
        self.wake
    }

    /// Brings what is known of the pod up to date.
    fn follow_pod(&mut self) {
        let Body::Pod(tracked) = &mut self.run.body else { return };
        let events = self.world.events.of_pod(&tracked.pod.uid);
        let progress = rules::progress(&tracked.pod, events, tracked.ran);
        tracked.raise_ran(progress.ran, self.now);
        let vanished = tracked.gone.is_some() && !tracked.pod.phase.is_terminal();
        tracked.in_doubt = !tracked.ended_unbound() && (vanished || progress.in_doubt);
        if tracked.has_ended() && tracked.ended_since.is_none() {
            tracked.ended_since = Some(self.now);
        }
        if tracked.pod.is_half_deleted() {
            tracked.half_deleted_since.get_or_insert(self.now);
        }
        if tracked.ran == Ran::App
            && !std::mem::replace(&mut tracked.start_counted, true)
            && let Some(launched) = tracked.launched
        {
            self.world.count_start(&self.run.id, launched, self.now);
        }
        self.world.trim_events(self.run);
        self.adopt_marked_decision();
        self.follow_winding_down();
        // Once the replacement is called off, the pod is needed again, to carry the run's end.
        if self.run.decision.as_ref().is_none_or(|decision| decision.fate.ends_run()) {
            self.run.tracked_mut().into_iter().for_each(|tracked| tracked.making_room = None);
        }
    }

    /// A kubelet that refuses a running pod after its own restart fails it first and stops it after.
    /// An older one never says when, so the pod's grace period has to do.
    fn follow_winding_down(&mut self) {
        // The start may never have shown. A gang's generations must not overlap even then.
        let is_restart =
            self.run.decision.as_ref().is_some_and(|it| matches!(it.fate, Fate::Restart { .. }));
        let is_blank = |tracked: &&Tracked| {
            (tracked.ran == Ran::App || is_restart)
                && tracked.pod.app_containers().all(|it| it.status.is_none())
        };
        let since = self.tracked().filter(is_blank).and_then(|tracked| tracked.ended_since);
        let is_winding_down =
            since.is_some_and(|since| !self.reached(since + self.grace() + KILL_TIME));
        if let Some(tracked) = self.run.tracked_mut() {
            tracked.is_winding_down = is_winding_down;
        }
    }

    pub(super) fn tracked(&self) -> Option<&Tracked> {
        self.run.tracked()
    }

    /// Whether `time` has come. If not, the run is woken when it does.
    pub(super) fn reached(&mut self, time: Time) -> bool {
        if time > self.now {
            self.wake = Some(self.wake.map_or(time, |wake| wake.min(time)));
        }
        time <= self.now
    }

    /// How long a pod may take to stop, or to go, before its node is given up on.
    pub(super) fn stop_timeout(&self) -> Duration {
        self.grace().saturating_add(self.removal_timeout())
    }

    fn grace(&self) -> Duration {
        let grace = self.tracked().and_then(|tracked| tracked.pod.termination_grace_seconds);
        Duration::from_secs(grace.unwrap_or(USUAL_GRACE_SECONDS))
    }

    /// How long a pod may outlast its grace period: time to force it, and time for that to work.
    pub(super) fn removal_timeout(&self) -> Duration {
        let kubernetes = &self.world.config.kubernetes;
        kubernetes.pod_kill_timeout.saturating_add(kubernetes.stuck_terminating_pod_expiry)
    }

    pub(super) fn can_call(&mut self) -> bool {
        let is_outdated =
            self.tracked().is_some_and(|tracked| tracked.outdated && tracked.gone.is_none());
        self.run.line.pending.is_none() && !is_outdated && self.reached(self.run.line.retry_at)
    }

    /// Does nothing while the line is busy: the step that follows the answer asks again.
    pub(super) fn call(&mut self, urgency: Urgency, purpose: Purpose, call: Call) {
        if self.can_call() {
            (self.run.line.pending, self.run.line.listed_version) = (Some(purpose), 0);
            self.world.calls += 1;
            self.world.actions.push(Action::Call { run: self.run.id.run.clone(), urgency, call });
        }
    }

    pub(super) fn patch(&mut self, urgency: Urgency, patch: Patch) {
        let Some(tracked) = self.tracked() else { return };
        let (purpose, pod) = (Purpose::Patch(tracked.pod.version), tracked.reference());
        self.call(urgency, purpose, Call::Patch { pod, patch: Patch { at: self.now, ..patch } });
    }

    /// With `exactly`, only the version that is in view is deleted.
    pub(super) fn delete(&mut self, urgency: Urgency, exactly: bool, force: bool) {
        let Some(tracked) = self.tracked() else { return };
        let (version, pod) = (tracked.pod.version, tracked.reference());
        let call = Call::Delete { pod, version: exactly.then_some(version), force };
        self.call(urgency, Purpose::Delete { version, force }, call);
    }
}
