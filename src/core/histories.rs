//! Carries a job's attempt history and restart counts from one run to the next, when the earlier pod may be long gone.

use std::collections::{BTreeSet, HashMap};
use std::time::Duration;

use crate::model::annotations::Lineage;
use crate::model::{JobId, Time};

/// Many jobs never come back: they go to another cluster, or fail.
const LIFETIME: Duration = Duration::from_secs(3600);
/// A gang can wait long for room, and its counts are what limits its restarts.
const GANG_LIFETIME: Duration = Duration::from_hours(24);
const MAX_JOBS: usize = 10_000;

#[derive(Default)]
pub struct Histories {
    by_job: HashMap<JobId, (Time, Lineage)>,
    expiries: BTreeSet<(Time, JobId)>,
}

impl Histories {
    pub fn put(&mut self, job: &JobId, lineage: Lineage, now: Time) {
        self.take(job);
        let expiry = now + if lineage.counts.requeues > 0 { GANG_LIFETIME } else { LIFETIME };
        self.by_job.insert(job.clone(), (expiry, lineage));
        self.expiries.insert((expiry, job.clone()));
    }

    pub fn take(&mut self, job: &JobId) -> Lineage {
        let Some((expiry, lineage)) = self.by_job.remove(job) else { return Lineage::default() };
        self.expiries.remove(&(expiry, job.clone()));
        lineage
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
