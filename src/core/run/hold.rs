//! When Slipway's finalizer is on a run's pod. While it is, a deleted pod stays to tell the next
//! executor how the run ended, and no other pod can take its name.

use std::time::Duration;

use super::view::{View, Wanted};
use super::{LeaseState, Run, TrackedPod};
use crate::model::Time;
use crate::model::annotations::Stage;

/// How long a pod that has ended may hold up someone else's deletion, as when the scheduler is away.
const MAX_HOLD: Duration = Duration::from_mins(2);

impl Run {
    /// Someone else has deleted its pod, and Slipway's finalizer keeps it.
    pub fn holds_up_deletion(&self) -> bool {
        self.pod().is_some_and(|pod| pod.annotations.has_finalizer)
            && self.tracked().is_some_and(TrackedPod::is_deleted_by_others)
    }
}

impl View<'_> {
    /// Until when an earlier executor's create could give the run one more pod. Only a pod that holds
    /// the name prevents that, so until then the run keeps its pod, and does not end without one.
    pub(super) fn late_create_until(&self) -> Option<Time> {
        self.if_future(self.world.takeover.late_creates_until).filter(|_| self.run.is_inherited)
    }

    /// A success that waits for its gang, perhaps for days, is on record nowhere but in its pod.
    fn withholds_success(&self) -> bool {
        self.run.has_succeeded()
            && self.run.reported < Stage::Ended
            && self.plan.withholds_successes()
    }

    /// Whether to add the finalizer or to remove it.
    pub(super) fn finalizer_change(&self, tracked: &TrackedPod, must_go: bool) -> Wanted<bool> {
        let release = self.release_time(tracked, must_go);
        if tracked.pod().annotations.has_finalizer {
            let Some(release) = release else { return Wanted::NOTHING };
            let release = release.max(self.late_create_until().unwrap_or_default());
            return self.once(release, || Wanted::now(false));
        }
        // A policy that forbids finalizers must not also keep the annotations off the pod.
        let holds = self.world.config.slipway.hold_pods && !tracked.writes.was_refused();
        let adds = (holds || self.withholds_success())
            && self.run.lease == LeaseState::Active
            && release.is_none()
            && !tracked.is_deleting()
            && tracked.writes.can_annotate();
        adds.then_some(true).into()
    }

    fn release_time(&self, tracked: &TrackedPod, must_go: bool) -> Option<Time> {
        if self.run.lease == LeaseState::Cancelled || (must_go && tracked.is_making_room()) {
            return Some(self.now);
        }
        let is_kept = self.withholds_success() && tracked.ended_before_deletion();
        if self.run.lease == LeaseState::Unconfirmed || is_kept || !tracked.is_deleted_by_others() {
            return None;
        }
        match self.world.store.has_whole(&self.run.id.run) {
            true => Some(self.now),
            false => tracked.ended_since().map(|since| since + MAX_HOLD),
        }
    }
}
