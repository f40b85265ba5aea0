//! The referee's checks on the requeue of a gang.

use std::collections::BTreeSet;

use super::describe;
use super::pods::Life;
use super::referee::Check;
use super::world::World;
use crate::armada::messages::proto::EventList;
use crate::armada::messages::proto::event_sequence::event::Event;
use crate::armada::scheduler::{JobRecord, JobStatus};
use crate::config::OnLostMember;

impl World {
    /// Its restart count, and which of its job's runs it belongs to.
    pub fn generation_of(&self, life: &Life) -> (Option<u32>, Option<u32>) {
        (life.generation, self.scheduler.run(&life.run).map(|run| run.number))
    }

    fn gang_of(&self, job: &str) -> Option<usize> {
        self.scenario.plans[job.parse::<usize>().unwrap()].gang
    }

    pub fn judge_requeue(&mut self, list: &EventList) {
        let events =
            list.events.iter().flat_map(|it| &it.events).filter_map(|it| it.event.as_ref());
        let (mut requeues, mut runs) = (Vec::new(), Vec::new());
        for event in events {
            match event {
                Event::JobRequeued(it) if runs.is_empty() => requeues.push(it),
                Event::JobRunErrors(it) => runs.push((&it.job_id, &it.run_id)),
                _ => {}
            }
        }
        let Some(first) = requeues.first() else { return };
        let (gang, plans) = (self.gang_of(&first.job_id), &self.scenario.plans);
        let members = plans.iter().filter(|it| it.gang == gang);
        let size = members.map(|it| it.job.gang().unwrap().unwrap().cardinality).max();
        let jobs = BTreeSet::from_iter(requeues.iter().map(|it| &it.job_id));
        let is_allowed = self.scenario.config.slipway.gangs.on_lost_member == OnLostMember::Requeue;
        if !is_allowed || Some(jobs.len()) != size || jobs != runs.iter().map(|it| it.0).collect() {
            return self.referee.call(Check::WholeRequeue, format!("{jobs:?} were requeued"));
        }
        for (requeue, (_, run)) in requeues.into_iter().zip(runs) {
            let sequence = requeue.update_sequence_number;
            let earlier = self.referee.requeues.insert(run.clone(), sequence);
            let was_podless = self.referee.podless.iter().any(|(it, _)| it == run.as_str());
            if earlier.is_some_and(|it| it != sequence) && !was_podless {
                let detail = format!("{} was requeued with two numbers", describe::run(run));
                self.referee.call(Check::WholeRequeue, detail);
            }
            if self.scheduler.run(run).is_some_and(|it| sequence < 2 * it.number as i32) {
                self.referee.count("members requeued after their count was lost");
                if self.terms == 1 {
                    let detail = format!("{} was requeued as {sequence}", describe::run(run));
                    self.referee.call(Check::CountedRequeue, detail);
                }
            }
            let runs_on = |it: &&mut Life| {
                it.run == run.as_str() && it.worker.as_ref().is_some_and(|it| it.is_running())
            };
            for Life { uid, facts, .. } in self.lives.iter_mut().filter(runs_on) {
                facts.requeued_unheard = facts.was_on_dead_node;
                if !(facts.was_on_dead_node || facts.posthumous || was_podless) {
                    self.referee.call(Check::WholeRequeue, format!("{uid} ran at its requeue"));
                }
            }
        }
    }

    /// A gang that lacks a member is never placed. If its owner took that member, they cancel the rest.
    pub fn judge_queued_gangs(&mut self) {
        if let Some(failed) = self.scheduler.failed_assertion.take() {
            return self.referee.call(Check::CountedRequeue, failed);
        }
        let jobs = self.scheduler.jobs();
        let queued = jobs.iter().filter(|it| it.status == JobStatus::Queued);
        let stranded = queued.filter_map(|job| {
            let gang = self.gang_of(&job.id)?;
            let has_ended =
                |it: &&JobRecord| it.is_finished() && self.gang_of(&it.id) == Some(gang);
            let ended = jobs.iter().find(has_ended)?;
            let is_podless = |run: &str| self.referee.podless.iter().any(|(it, _)| it == run);
            let was_forgotten = ended
                .runs
                .last()
                .is_some_and(|run| is_podless(&run.id) && run.has_conflicting_verdicts());
            Some((job.id.clone(), !job.runs.is_empty(), ended.status.clone(), was_forgotten))
        });
        for (job, was_requeued, status, was_forgotten) in stranded.collect::<Vec<_>>() {
            if was_forgotten {
                self.referee
                    .count("exempt: a gang requeued after a member's verdict was forgotten");
            } else if !matches!(status, JobStatus::Cancelled | JobStatus::Preempted) {
                let detail = format!("job {job} is queued, and a member of its gang is {status:?}");
                return self.referee.call(Check::WholeRequeue, detail);
            } else if was_requeued {
                self.referee.count("requeued members whose owner had cancelled another");
            }
            self.scheduler.cancel(&job);
        }
    }
}
