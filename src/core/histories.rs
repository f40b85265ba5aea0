//! Carries a job's trail from one run to the next, when the earlier pod may be long gone.

use std::collections::{BTreeSet, HashMap};
use std::time::Duration;

use crate::model::annotations::AttemptHistory;
use crate::model::{JobId, Time};

/// Many jobs never come back: they go to another cluster, or fail.
const LIFETIME: Duration = Duration::from_secs(3600);
const MAX_JOBS: usize = 10_000;

#[derive(Default)]
pub struct Histories {
    by_job: HashMap<JobId, (Time, AttemptHistory)>,
    expiries: BTreeSet<(Time, JobId)>,
}

impl Histories {
    pub fn put(&mut self, job: &JobId, history: AttemptHistory, now: Time) {
        self.take(job);
        self.by_job.insert(job.clone(), (now + LIFETIME, history));
        self.expiries.insert((now + LIFETIME, job.clone()));
    }

    pub fn take(&mut self, job: &JobId) -> AttemptHistory {
        let Some((expiry, history)) = self.by_job.remove(job) else {
            return AttemptHistory::default();
        };
        self.expiries.remove(&(expiry, job.clone()));
        history
    }

    pub fn deadline(&self) -> Option<Time> {
        self.expiries.first().map(|(expiry, _)| *expiry)
    }

    pub fn expire(&mut self, now: Time) {
        while let Some((expiry, job)) = self.expiries.first().cloned()
            && (expiry <= now || self.by_job.len() > MAX_JOBS)
        {
            self.take(&job);
        }
    }
}
