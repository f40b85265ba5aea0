//! Carries a job's trail from one run to the next, when the earlier pod may be long gone.

use std::collections::{BTreeSet, HashMap};
use std::time::Duration;

use crate::model::marks::Trail;
use crate::model::{Text, Time};

/// Many jobs never come back: they go to another cluster, or fail.
const LIFETIME: Duration = Duration::from_secs(3600);
const MOST: usize = 10_000;

#[derive(Default)]
pub struct Trails {
    by_job: HashMap<Text, (Time, Trail)>,
    expiries: BTreeSet<(Time, Text)>,
}

impl Trails {
    pub fn put(&mut self, job: &Text, trail: Trail, now: Time) {
        self.take(job);
        self.by_job.insert(job.clone(), (now + LIFETIME, trail));
        self.expiries.insert((now + LIFETIME, job.clone()));
    }

    pub fn take(&mut self, job: &Text) -> Trail {
        let Some((expiry, trail)) = self.by_job.remove(job) else { return Trail::default() };
        self.expiries.remove(&(expiry, job.clone()));
        trail
    }

    pub fn deadline(&self) -> Option<Time> {
        self.expiries.first().map(|(expiry, _)| *expiry)
    }

    pub fn expire(&mut self, now: Time) {
        while let Some((expiry, job)) = self.expiries.first().cloned()
            && (expiry <= now || self.by_job.len() > MOST)
        {
            self.take(&job);
        }
    }
}
