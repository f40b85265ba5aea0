//! A run's entries in the record of starts.

use super::tracked::StartState;
use super::{Body, LeaseState, Run};
use crate::core::health::{Failure, Place, Start};
use crate::core::world::World;
use crate::model::annotations::{Decision, Outcome};
use crate::model::{Blame, Ran, Time};
use crate::rules::{Obstacle, Sign, Step};

impl Run {
    fn place(&self, world: &World) -> Place {
        self.node_name(world).map(|node| world.capacity.place(node)).unwrap_or_default()
    }

    /// What the record holds of its present pod's failure, or of its failure to get one.
    pub(super) fn failure<'a>(&self, world: &'a World) -> Option<&'a Failure> {
        let pod = self.tracked().map(|it| it.pod().uid.clone()).unwrap_or_default();
        world.record.failure_of(self.node_name(world)?, &self.id.job, &pod)
    }

    /// Whether what it has met is put down to an outage.
    pub(super) fn is_in_outage(&self, world: &World) -> bool {
        let is_out = || world.breaker.spares(&self.place(world).domain, Step::Start);
        self.failure(world).map_or_else(is_out, |failure| failure.excused.is_some())
    }

    /// In an outage nothing is gained by hurrying.
    pub fn expects_next_run_soon(&self, world: &World) -> bool {
        let is_queued = |it: &Decision| {
            it.requeue.is_some()
                || (matches!(it.outcome, Outcome::HandBack { .. }) && !self.options.fail_fast)
        };
        self.ending().is_some_and(|it| is_queued(it)) && !self.is_in_outage(world)
    }

    pub(super) fn count_launch(&self, world: &mut World, now: Time) {
        let (place, gang) = (self.place(world), self.options.gang.as_ref().map(|(_, size)| *size));
        world.probes.give_way(&place.node);
        world.has_news |= world.quarantine.probations.see_launch(place, &self.id.run, gang, now);
    }

    /// Tells the record how far the pod has got.
    pub(super) fn follow_start(&mut self, world: &mut World, now: Time) {
        let Some(tracked) = self.tracked() else { return };
        let (pod, mut state) = (tracked.pod(), tracked.start());
        if let StartState::New(launched) = state {
            // A pod that was found running shows nothing of the present.
            if launched.is_some()
                || (tracked.ran() < Ran::App && pod.annotations.decision.is_none())
            {
                world.record.begin(Start::of(
                    pod,
                    self.place(world),
                    launched.unwrap_or(pod.created.min(now)),
                ));
            }
            state = StartState::Recorded;
        }
        world.record.see_events(pod, world.events.of_pod(&pod.uid), |_| now);
        if tracked.ran() == Ran::App {
            world.record.finish(&pod.uid, now);
        } else if self.lease == LeaseState::Cancelled
            || self.decision.as_ref().is_some_and(|it| it.confirmation.is_none())
        {
            world.record.abandon(&pod.uid);
        }
        self.set_start(state);
    }

    fn set_start(&mut self, state: StartState) {
        if let Body::Pod(tracked) = &mut self.body {
            tracked.set_start(state);
        }
    }

    pub(super) fn see_obstacle(
        &mut self,
        obstacle: Option<Obstacle>,
        world: &mut World,
        now: Time,
    ) {
        let Some(tracked) = self.tracked() else { return };
        world.record.obstruct(&tracked.pod().uid, obstacle, now);
        if tracked.has_ended() {
            self.confirm_failure(world, now);
        }
    }

    fn confirm_failure(&mut self, world: &mut World, now: Time) -> bool {
        let is_aside = world.is_closed(&self.place(world).node);
        let had_one =
            self.tracked().is_some_and(|it| world.record.confirm(&it.pod().uid, is_aside, now));
        if had_one {
            self.set_start(StartState::Counted);
            world.awaiting_review.insert(self.id.run.clone());
        }
        had_one
    }

    /// Counts a decision that has become binding. It may be an old one, read from the pod after a
    /// restart: `obstacle` then finds what stopped the pod.
    pub(super) fn count_decision(
        &mut self,
        decision: &Decision,
        obstacle: impl FnOnce(&Self, &World) -> Option<Obstacle>,
        world: &mut World,
        now: Time,
    ) {
        let Some(tracked) = self.tracked().filter(|it| it.start() != StartState::Counted) else {
            return;
        };
        let start = Start::of(tracked.pod(), self.place(world), tracked.pod().created);
        if !self.confirm_failure(world, now) && decision.blame == Blame::Node {
            let obstacle = obstacle(self, world).map(|it| Obstacle { blame: Blame::Node, ..it });
            let at = decision.at.min(now);
            let failure = Failure::new(start, obstacle, decision.rule.clone(), at);
            world.record.add(failure.aside(), at);
            world.awaiting_review.insert(self.id.run.clone());
        }
        self.set_start(StartState::Counted);
    }

    pub(super) fn count_refused_create(&self, world: &mut World, now: Time) {
        let (job, queue, job_set) =
            (self.id.job.clone(), self.id.queue.clone(), self.id.job_set.clone());
        let start = Start {
            job,
            queue,
            job_set,
            place: self.place(world),
            launched: now,
            ..Start::default()
        };
        let obstacle = Obstacle {
            step: Step::Start,
            image: Default::default(),
            sign: Sign::Ambiguous,
            rule: "create-failed".into(),
            blame: Blame::Cluster,
            is_stated: false,
        };
        let rule = obstacle.rule.clone();
        world.record.add(Failure::new(start, Some(obstacle), rule, now), now);
        world.awaiting_review.insert(self.id.run.clone());
    }
}
