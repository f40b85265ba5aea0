//! What a run tells node health of its pod's start.

use super::{LeaseState, Run};
use crate::core::health::Sighting;
use crate::core::world::World;
use crate::model::annotations::{Decision, Outcome};
use crate::model::{Ran, Time};
use crate::rules::Obstacle;

impl Run {
    /// In an outage nothing is gained by hurrying.
    pub fn expects_next_run_soon(&self, world: &World) -> bool {
        let is_queued = |it: &Decision| {
            it.requeue.is_some()
                || (matches!(it.outcome, Outcome::HandBack { .. }) && !self.options.fail_fast)
        };
        let is_in_outage = |node| world.health.has_outage_at(node, &world.capacity);
        self.ending().is_some_and(|it| is_queued(it))
            && !self.node_name(world).is_some_and(is_in_outage)
    }

    pub(super) fn count_launch(&self, world: &mut World, now: Time) {
        if let Some(node) = self.node_in(&world.capacity) {
            world.probes.give_way(node);
            world.health.see_launch(node, &self.id.job, now);
        }
    }

    /// Tells how far the pod has got.
    pub fn follow_start(&mut self, world: &mut World, now: Time) {
        let is_given_up = self.lease == LeaseState::Cancelled
            || self.decision.as_ref().is_some_and(|it| it.confirmation.is_none());
        let Some(tracked) = self.tracked_mut() else { return };
        let (pod, ran) = (tracked.pod(), tracked.ran());
        if is_given_up {
            world.health.end_start(&pod.uid);
        } else if !tracked.is_start_recorded() {
            let seen =
                Sighting { pod, launched: tracked.launched(), capacity: &world.capacity, now };
            world.health.see_progress(seen, world.events.of_pod(&pod.uid), ran);
        }
        world.health.see_end(pod);
        if ran == Ran::App {
            tracked.set_start_recorded();
        }
    }

    pub(super) fn see_obstacle(&self, obstacle: Option<Obstacle>, world: &mut World, now: Time) {
        let Some(tracked) = self.tracked() else { return };
        let seen = Sighting {
            pod: tracked.pod(),
            launched: tracked.launched(),
            capacity: &world.capacity,
            now,
        };
        world.health.see_obstacle(seen, obstacle);
    }
}
