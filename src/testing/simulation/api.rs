//! The API server's rules for pods: versions, preconditions, graceful deletion and finalizers.

use std::collections::BTreeMap;
use std::time::Duration;

use crate::kubernetes::codec::patch::Patch;
use crate::model::ApiError;
use crate::model::{Pod, Text, Time, keys};

pub const GRACE_SECONDS: u64 = 5;

#[derive(Default)]
pub struct Api {
    /// By name. There is one namespace.
    pub pods: BTreeMap<Text, Pod>,
    pub version: u64,
    /// What watches have yet to be told.
    pub changes: Vec<Change>,
    /// The client of the next delete dies between its two writes.
    pub cuts_delete_short: bool,
}

pub struct Change {
    pub pod: Box<Pod>,
    pub removed: bool,
}

pub fn refusal(code: u16, message: &str) -> ApiError {
    ApiError::from_status(code, message)
}

/// Kubernetes keeps no fractions of a second.
pub fn whole_seconds(time: Time) -> Time {
    Time::from_micros(time.micros() / 1_000_000 * 1_000_000)
}

impl Api {
    pub fn get(&self, name: &str, uid: &str) -> Option<&Pod> {
        self.pods.get(name).filter(|pod| pod.uid == uid)
    }

    /// Writes the pod, which goes instead if nothing holds back its deletion any longer.
    pub fn store(&mut self, mut pod: Pod) -> Pod {
        let free = pod.is_half_deleted();
        let stored = self.pods.get(&pod.name);
        if stored == Some(&pod) {
            return pod;
        }
        // The write that drops the last finalizer is never stored: watchers see the pod go as it was before.
        if !(free && stored.is_some_and(|stored| stored.deletion_grace == Some(0))) {
            self.version += 1;
            pod.version = self.version;
            self.changes.push(Change { pod: Box::new(pod.clone()), removed: false });
            self.pods.insert(pod.name.clone(), pod.clone());
        }
        if free && !self.cuts_delete_short {
            self.remove(&pod.name);
        }
        pod
    }

    fn remove(&mut self, name: &str) {
        if let Some(last) = self.pods.remove(name) {
            self.version += 1;
            let pod = Box::new(Pod { version: self.version, ..last });
            self.changes.push(Change { pod, removed: true });
        }
    }

    /// Changes the pod with this name and UID, if it is still there.
    pub fn edit(&mut self, name: &str, uid: &str, change: impl FnOnce(&mut Pod)) {
        if let Some(mut pod) = self.get(name, uid).cloned() {
            change(&mut pod);
            self.store(pod);
        }
    }

    pub fn patch(&mut self, name: &str, uid: &str, patch: &Patch) -> Result<Pod, ApiError> {
        let mut pod = self.current(name, patch.version)?;
        if pod.uid != uid {
            return Err(refusal(422, "metadata.uid: Invalid value: field is immutable"));
        }
        if patch.finalizer == Some(true) && !pod.annotations.has_finalizer && pod.deletion.is_some()
        {
            return Err(refusal(
                422,
                "Forbidden: no new finalizers can be added if the object is being deleted",
            ));
        }
        apply(patch, &mut pod);
        Ok(self.store(pod))
    }

    pub fn delete(
        &mut self,
        name: &str,
        uid: &str,
        version: Option<u64>,
        force: bool,
        now: Time,
    ) -> Result<(), ApiError> {
        let mut pod = self.current(name, version)?;
        if pod.uid != uid {
            return Err(refusal(409, "Precondition failed: UID in precondition differs"));
        }
        let grace =
            if force || pod.node.is_none() || pod.phase.is_terminal() { 0 } else { GRACE_SECONDS };
        if pod.is_half_deleted() {
            self.remove(name);
        } else if pod.deletion_grace.is_none_or(|earlier| grace < earlier) {
            // A shorter grace period counts from the first request.
            let asked = pod
                .deletion
                .map_or(whole_seconds(now), |end| end - Duration::from_secs(GRACE_SECONDS));
            (pod.deletion, pod.deletion_grace) =
                (Some(asked + Duration::from_secs(grace)), Some(grace));
            self.store(pod);
        }
        Ok(())
    }

    fn current(&self, name: &str, version: Option<u64>) -> Result<Pod, ApiError> {
        let pod = self.pods.get(name).ok_or_else(|| refusal(404, "pod not found"))?;
        if version.is_some_and(|version| version != pod.version) {
            return Err(refusal(409, "the object has been modified"));
        }
        Ok(pod.clone())
    }
}

fn apply(patch: &Patch, pod: &mut Pod) {
    let annotations = &mut pod.annotations;
    for &stamp in &patch.stamps {
        match stamp {
            keys::RUNNING_REPORTED => annotations.running_reported = true,
            keys::SUCCEEDED_REPORTED => annotations.succeeded_reported = true,
            keys::FAILED_REPORTED => annotations.failed_reported = true,
            keys::INGRESS_REPORTED => annotations.ingress_reported = true,
            keys::DELETION_REQUESTED => annotations.deletion_requested = true,
            keys::FINAL_SUCCESS => annotations.final_success = true,
            // Slipway writes the others for Armada's executor, and never reads them.
            _ => {}
        }
    }
    annotations.ran = patch.ran.unwrap_or(annotations.ran);
    annotations.has_finalizer = patch.finalizer.unwrap_or(annotations.has_finalizer);
    if patch.decision.is_some() {
        annotations.decision.clone_from(&patch.decision);
    }
    if patch.withdraw {
        (annotations.decision, annotations.deletion_requested) = (None, false);
    }
    if patch.stop {
        pod.active_deadline_seconds = Some(1);
    }
}
