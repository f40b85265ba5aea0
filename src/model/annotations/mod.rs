//! What an executor has written on a pod. This is all the state that survives a restart.

mod decision;
mod lineage;
mod stamp;
#[cfg(test)]
mod tests;

use std::fmt;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::Value;

pub use decision::{Cause, ContainerExit, Decision, Outcome, PendingConfirmation, Requeue};
pub use lineage::{
    Attempt, AttemptHistory, Lineage, MAX_ATTEMPTS, RestartCounts, Sequence, Series, Stage,
};

use super::{Time, keys};

/// The value of [`keys::FORMAT`]. Fields may be added under the same version; readers skip them.
pub const FORMAT_VERSION: &str = "1";

/// How far a pod ran. For one pod it never goes down.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
pub enum Ran {
    #[default]
    Nothing,
    /// Init containers or native sidecars.
    InitOnly,
    App,
}

/// Whose fault a failure is.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
pub enum Blame {
    Node,
    #[default]
    Cluster,
    Job,
    /// An app has died, and nothing shows why.
    Unknown,
}

impl fmt::Display for Ran {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(self, f)
    }
}

impl fmt::Display for Blame {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(self, f)
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Annotations {
    // Shared with Armada's executor.
    pub running_reported: bool,
    pub succeeded_reported: bool,
    pub failed_reported: bool,
    pub ingress_reported: bool,
    pub deletion_requested: bool,
    pub end_reported_at: Option<Time>,

    /// Slipway's finalizer is on the pod.
    pub has_finalizer: bool,
    /// How far the executor has seen the pod run.
    pub ran: Ran,
    pub decision: Option<Arc<Decision>>,
    /// The pod's success may have been reported, so its gang must not restart.
    pub final_success: bool,
    /// Absent on a job's first pod.
    pub lineage: Option<Arc<Lineage>>,
    /// A mark is corrupt or of a newer format. It may have said that the app ran, so `ran` is `App`.
    pub unreadable: bool,
}

impl Annotations {
    pub fn read<'a>(
        annotation: impl Fn(&str) -> Option<&'a str>,
        uid: &str,
        has_finalizer: bool,
    ) -> Self {
        let has = |key| annotation(key).is_some();
        let shared = Self {
            running_reported: has(keys::RUNNING_REPORTED),
            succeeded_reported: has(keys::SUCCEEDED_REPORTED),
            failed_reported: has(keys::FAILED_REPORTED),
            ingress_reported: has(keys::INGRESS_REPORTED),
            deletion_requested: has(keys::DELETION_REQUESTED),
            end_reported_at: stamp::end_reported_at(&annotation),
            final_success: has(keys::FINAL_SUCCESS),
            has_finalizer,
            ..Self::default()
        };
        if annotation(keys::FORMAT).is_some_and(|version| version != FORMAT_VERSION) {
            return Self { ran: Ran::App, unreadable: true, ..shared };
        }
        let ran = annotation(keys::RAN).map(|it| Ran::deserialize(Value::from(it))).transpose();
        let decision = annotation(keys::VERDICT).map(serde_json::from_str).transpose();
        let lineage = annotation(keys::LINEAGE).map(serde_json::from_str).transpose();
        let unreadable = ran.is_err() || decision.is_err() || lineage.is_err();
        Self {
            ran: if unreadable { Ran::App } else { ran.unwrap_or_default().unwrap_or_default() },
            decision: decision.unwrap_or_default().filter(|it: &Arc<Decision>| it.is_about(uid)),
            lineage: lineage.unwrap_or_default(),
            unreadable,
            ..shared
        }
    }

    /// The scheduler has acknowledged the run's outcome, or has cancelled the run.
    pub fn end_reported(&self) -> bool {
        self.succeeded_reported || self.failed_reported
    }

    pub fn counts(&self) -> RestartCounts {
        self.lineage.as_ref().map(|lineage| lineage.counts).unwrap_or_default()
    }
}

/// Whether only the executor may set this label or annotation.
pub fn is_reserved(key: &str) -> bool {
    use keys::*;
    [
        JOB_ID,
        RUN_ID,
        QUEUE,
        POD_NUMBER,
        POD_COUNT,
        JOB_SET,
        OWNER,
        HAS_INGRESS,
        SERVICE_COUNT,
        INGRESS_COUNT,
        RUNNING_REPORTED,
        SUCCEEDED_REPORTED,
        FAILED_REPORTED,
        INGRESS_REPORTED,
        PREEMPTION_REPORTED,
        DELETION_REQUESTED,
        FORMAT,
        RAN,
        VERDICT,
        FINAL_SUCCESS,
        LINEAGE,
        INVOCATION,
        TRIAL_JOB_ID,
        // Armada's executor takes an annotation named after any phase to mean "reported".
        "Pending",
        "Unknown",
    ]
    .contains(&key)
}

/// The text of a mark.
pub fn encode(mark: &impl Serialize) -> String {
    // Marks hold no map with keys that JSON lacks, which is the only way for this to fail.
    serde_json::to_string(mark).unwrap_or_default()
}

pub(super) fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}
