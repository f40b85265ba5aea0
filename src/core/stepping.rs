//! Stepping the runs that changed, and keeping the indexes in line with them.

use super::Core;
use super::capacity::Seat;
use super::run::{Body, Predecessor, Run, Standing, Step};
use crate::model::{RunId, Text, Time};

impl Core {
    pub(super) fn add_run(&mut self, run: Run) {
        self.runs_by_job.insert((run.id.job.clone(), run.id.run.clone()));
        self.world.look_again(&run.id.run);
        self.runs.insert(run.id.run.clone(), Box::new(run));
    }

    pub(super) fn runs_of_job<'a>(&'a self, job: &'a Text) -> impl Iterator<Item = &'a RunId> {
        let from = self.runs_by_job.range((job.clone(), RunId::default())..);
        from.take_while(move |(listed, _)| listed == job).map(|(_, run)| run)
    }

    /// A step can change a gang's plan or push a pod past the cap, which calls for more steps.
    pub(super) fn step_until_settled(&mut self, now: Time) {
        while self.wakes.first().is_some_and(|(wake, _)| *wake <= now) {
            self.world.changed.extend(self.wakes.pop_first().map(|(_, run)| run));
        }
        loop {
            while let Some(id) = self.world.changed.pop_first() {
                self.step(&id, now);
            }
            let affected =
                self.gangs.replan(|id| Some(self.runs.get(id)?.as_member(&self.world)), now);
            self.world.changed.extend(affected);
            self.evict_excess();
            if self.world.changed.is_empty() {
                return;
            }
        }
    }

    fn evict_excess(&mut self) {
        let most = self.world.config.kubernetes.max_terminated_pods;
        while let Some(run) = self.retention.excess(most).and_then(|id| self.runs.get_mut(id))
            && let Some(since) = run.filing.retained.take()
        {
            self.retention.forget(&run.id, since);
            run.tracked_mut().into_iter().for_each(|tracked| tracked.evicted = true);
            self.world.look_again(&run.id.run);
        }
    }

    fn predecessor_of(&self, run: &Run) -> Option<Predecessor> {
        let launch = run.launch.as_ref().filter(|_| matches!(run.body, Body::Unborn(_)))?;
        let mut pods = self.runs_of_job(&run.id.job).filter_map(|id| self.runs.get(id)?.pod());
        let pod =
            pods.find(|pod| (&pod.namespace, &pod.name) == (&launch.namespace, &launch.pod_name))?;
        Some(Predecessor { deletion: pod.deletion })
    }

    fn step(&mut self, id: &RunId, now: Time) {
        let predecessor = self.runs.get(id).and_then(|run| self.predecessor_of(run));
        let Some(run) = self.runs.get_mut(id) else { return };
        let (world, plan) = (&mut self.world, self.gangs.plan(run.filing.gang));
        let old_uid = run.tracked().map(|tracked| tracked.pod.uid.clone());
        world.waiting_for_breaker.remove(id);
        let wake = Step { run, world, plan, predecessor, now, wake: None }.take();

        let is_finished = run.is_finished();
        let backlog = run.backlog_namespace(plan).filter(|_| predecessor.is_none()).cloned();
        world.namespaces.move_backlog(run.filing.backlog.as_ref(), backlog.as_ref());
        run.filing.backlog = backlog;
        let seat = if is_finished { Seat::Unlisted } else { run.seat() };
        if seat != run.filing.seat {
            world.capacity.reseat(id, &run.filing.seat, &seat);
            run.filing.seat = seat;
        }
        let wake = wake.filter(|_| !is_finished);
        if let Some(old) = std::mem::replace(&mut run.filing.wake, wake) {
            self.wakes.remove(&(old, id.clone()));
        }
        self.wakes.extend(wake.map(|wake| (wake, id.clone())));
        let retained = run.retained_since();
        if let Some(old) = std::mem::replace(&mut run.filing.retained, retained) {
            self.retention.forget(&run.id, old);
        }
        retained.into_iter().for_each(|since| self.retention.keep(&run.id, since));
        if run.wants_launch {
            self.wanting_launch.insert(id.clone());
        } else {
            self.wanting_launch.remove(id);
        }
        run.filing.gang.into_iter().for_each(|gang| self.gangs.touch(gang));

        if let Some(uid) = old_uid.filter(|_| is_finished || run.tracked().is_none()) {
            self.runs_by_uid.remove(&uid);
            world.events.forget_pod(&uid);
        }
        if run.standing == Standing::Cancelled && run.pod().is_none() {
            let job = run.id.job.clone();
            if is_finished {
                self.runs.remove(id);
                self.runs_by_job.remove(&(job.clone(), id.clone()));
            }
            // Its name is free.
            let successors = self.runs_of_job(&job).filter(|other| {
                self.runs.get(*other).is_some_and(|run| run.standing == Standing::Active)
            });
            let successors: Vec<RunId> = successors.cloned().collect();
            self.world.changed.extend(successors);
        }
    }
}
