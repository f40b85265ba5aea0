//! Pods that have Slipway's finalizer and belong to no run, such as copies of a job's pod.

use std::collections::{BTreeMap, HashSet};
use std::time::Duration;

use super::io::{Action, Urgency};
use crate::kubernetes::codec::call::{Call, PodRef};
use crate::kubernetes::codec::patch::Patch;
use crate::model::{Pod, RunId, Time, Uid};

/// Longer than a call can take.
const RETRY_INTERVAL: Duration = Duration::from_secs(60);

/// Those that are being deleted, each with the time at which to remove its finalizer.
#[derive(Default)]
pub struct Strays(BTreeMap<Uid, (PodRef, Time)>);

impl Strays {
    pub fn see_pod(&mut self, pod: &Pod) {
        if pod.annotations.has_finalizer && pod.deletion.is_some() {
            self.0.entry(pod.uid.clone()).or_insert_with(|| (PodRef::to(pod), Time::EPOCH));
        } else {
            self.forget(&pod.uid);
        }
    }

    pub fn see_list(&mut self, uids: &HashSet<Uid>) {
        self.0.retain(|uid, _| uids.contains(uid));
    }

    pub fn forget(&mut self, uid: &Uid) {
        self.0.remove(uid);
    }

    pub fn deadline(&self) -> Option<Time> {
        self.0.values().map(|(_, due)| *due).min()
    }

    /// The calls name no run, so their answers are dropped: the watch shows what came of them.
    pub fn release(&mut self, now: Time) -> impl Iterator<Item = Action> {
        self.0.values_mut().filter(move |(_, due)| *due <= now).map(move |(pod, due)| {
            *due = now + RETRY_INTERVAL;
            let patch = Patch { finalizer: Some(false), ..Patch::default() };
            let call = Call::Patch { pod: pod.clone(), patch };
            Action::Call { run: RunId::default(), urgency: Urgency::Upkeep, call }
        })
    }
}
