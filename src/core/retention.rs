//! The cap on finished pods, shared fairly, so that one queue cannot push out the logs of others.

use std::collections::{BTreeMap, BTreeSet};

use crate::model::{Identity, RunId, Text, Time};

#[derive(Default)]
pub struct Retention {
    by_queue: BTreeMap<Text, BTreeSet<(Time, RunId)>>,
    count: usize,
}

impl Retention {
    pub fn keep(&mut self, id: &Identity, finished: Time) {
        let added =
            self.by_queue.entry(id.queue.clone()).or_default().insert((finished, id.run.clone()));
        self.count += usize::from(added);
    }

    pub fn forget(&mut self, id: &Identity, finished: Time) {
        let Some(kept) = self.by_queue.get_mut(&id.queue) else { return };
        self.count -= usize::from(kept.remove(&(finished, id.run.clone())));
        if kept.is_empty() {
            self.by_queue.remove(&id.queue);
        }
    }

    /// While there are too many: the oldest of the queue that has most.
    pub fn excess(&self, most: usize) -> Option<&RunId> {
        if self.count <= most {
            return None;
        }
        self.by_queue.values().max_by_key(|kept| kept.len())?.first().map(|(_, run)| run)
    }
}
