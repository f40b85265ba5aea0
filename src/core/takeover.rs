//! What an executor inherits from the one before it: pods that went while it stood by, and creates
//! that the API server may still be working on.

use std::collections::VecDeque;
use std::time::Duration;

use super::Core;
use super::run::Gone;
use crate::model::{JobId, RunId, Time};

/// The API server works on a call for up to 35 s, even if its sender has died.
pub const CALL_LIFETIME: Duration = Duration::from_secs(40);
/// The scheduler expires the runs of an executor that has been silent for this long.
const VANISHED_LIFETIME: Duration = Duration::from_hours(1);
const MAX_VANISHED: usize = 10_000;

#[derive(Default)]
pub struct Takeover {
    /// Until then, a create that an earlier executor sent may still make a pod.
    pub late_creates_until: Time,
    /// Every unfinished run has been leased again, so no earlier executor knew those that follow.
    pub has_every_lease: bool,
    /// The runs that a standby keeps although their pods have gone, each with the time at which it went.
    vanished: VecDeque<(Time, RunId)>,
}

impl Takeover {
    /// `before` is the last time that was read from the clock before it was set.
    pub fn see_clock_step(&mut self, before: Time, now: Time) {
        let is_waiting = before < self.late_creates_until;
        self.late_creates_until = if is_waiting { now + CALL_LIFETIME } else { Time::EPOCH };
    }

    pub fn deadline(&self) -> Option<Time> {
        self.vanished.front().map(|(since, _)| *since + VANISHED_LIFETIME)
    }
}

impl Core {
    pub(super) fn take_over(&mut self, now: Time) {
        if std::mem::take(&mut self.world.is_standby) {
            let late_creates_until = now + CALL_LIFETIME;
            self.world.takeover = Takeover { late_creates_until, ..Takeover::default() };
        }
    }

    /// The leader may not have lived to report that the pod went, and its run would be leased again.
    pub(super) fn see_vanish_as_standby(&mut self, id: RunId, how: Gone, now: Time) {
        let Some(tracked) = self.run(&id).and_then(|run| run.tracked()) else { return };
        let annotations = &tracked.pod().annotations;
        // A held pod that a list lacks was let go by the leader, which knew more than its last state shows.
        if annotations.end_reported() || (how == Gone::Missing && annotations.has_finalizer) {
            self.forget_vanished(&id, now);
        } else {
            self.world.takeover.vanished.push_back((now, id));
        }
    }

    pub(super) fn expire_vanished(&mut self, now: Time) {
        loop {
            let vanished = &mut self.world.takeover.vanished;
            let is_full = vanished.len() > MAX_VANISHED;
            let is_due = |(since, _): &mut (Time, _)| is_full || *since + VANISHED_LIFETIME <= now;
            let Some((since, id)) = vanished.pop_front_if(is_due) else { return };
            // The job's attempt history expires as if the run had been forgotten at once.
            self.forget_vanished(&id, since);
        }
    }

    /// A job has one run at a time, so the pod of a new run shows that the earlier ones are over.
    pub(super) fn forget_earlier_runs(&mut self, job: &JobId, now: Time) {
        let earlier: Vec<_> = self.runs_of_job(job).map(|run| run.id.run.clone()).collect();
        earlier.iter().for_each(|id| self.forget_vanished(id, now));
    }

    /// No cancellation ever comes to a standby.
    fn forget_vanished(&mut self, id: &RunId, now: Time) {
        if self.world.is_standby && self.run(id).is_some_and(|run| run.pod().is_none()) {
            self.cancel(id, now);
            self.reconcile(id, now);
        }
    }
}
