//! How the API server has answered the writes for one pod.

use std::time::Duration;

use crate::kubernetes::codec::call::Attached;
use crate::model::{ApiError, ErrorKind, Time};

/// How long writes may be refused before the run goes on without them.
const REFUSAL_PATIENCE: Duration = Duration::from_secs(60);
/// The same for writes that time out or meet a webhook that is down, which may well pass.
const FAILURE_PATIENCE: Duration = Duration::from_secs(300);
/// How long a pod may go without its Services and Ingresses.
const ATTACH_PATIENCE: Duration = Duration::from_secs(60);
/// What refused the annotations may have passed by the time that a decision needs them.
const ANNOTATE_AGAIN_AFTER: Duration = Duration::from_secs(60);

#[derive(Default)]
pub struct Writes {
    /// When the present series of refused patches and deletes began.
    refused_since: Option<Time>,
    was_refused: bool,
    /// Since then decisions are kept in memory alone.
    gave_up_annotating: Option<Time>,
    undeletable: Option<Box<str>>,
    attachments: Attachments,
    attach_failed_since: Option<Time>,
}

/// The pod's Services and Ingresses.
#[derive(Default)]
pub enum Attachments {
    #[default]
    Unknown,
    /// An earlier process stopped before it had made them all.
    Incomplete,
    Refused(Box<ApiError>),
    Created(Box<Attached>),
    Reported,
    Acknowledged,
    Removed,
}

fn may_pass(error: &ApiError) -> bool {
    matches!(error.kind, ErrorKind::Inconclusive | ErrorKind::AdmissionFailed)
}

impl Writes {
    pub fn can_annotate(&self) -> bool {
        self.gave_up_annotating.is_none()
    }

    /// Whether a write has ever been refused for a reason that will not pass.
    pub fn was_refused(&self) -> bool {
        self.was_refused
    }

    /// Why the API server will not let the pod be deleted.
    pub fn undeletable(&self) -> Option<&str> {
        self.undeletable.as_deref()
    }

    pub fn attachments(&self) -> &Attachments {
        &self.attachments
    }

    pub fn set_attachments(&mut self, attachments: Attachments) {
        self.attachments = attachments;
    }

    pub fn succeed(&mut self) {
        (self.refused_since, self.undeletable) = (None, None);
    }

    /// An outage of the API server counts toward no run's patience.
    pub fn see_outage(&mut self) {
        (self.refused_since, self.attach_failed_since) = (None, None);
    }

    /// Returns whether annotating is given up just now.
    pub fn refuse(&mut self, error: &ApiError, blocks_deletion: bool, now: Time) -> bool {
        self.was_refused |= !may_pass(error);
        let patience = match may_pass(error) {
            // The job's own annotations leave no room, and that will not change.
            _ if error.message.contains("annotations: Too long") => Duration::ZERO,
            true => FAILURE_PATIENCE,
            false => REFUSAL_PATIENCE,
        };
        if now < *self.refused_since.get_or_insert(now) + patience {
            return false;
        }
        if blocks_deletion {
            self.undeletable = Some(error.message.as_str().into());
        }
        let could_annotate = self.can_annotate();
        self.gave_up_annotating.get_or_insert(now);
        could_annotate
    }

    /// Takes up annotating again when that is due, or returns when it will be.
    pub fn resume_annotating(&mut self, now: Time) -> Option<Time> {
        let due = self.gave_up_annotating? + ANNOTATE_AGAIN_AFTER;
        if due <= now {
            (self.gave_up_annotating, self.refused_since) = (None, None);
        }
        Some(due)
    }

    /// Returns whether a wait begins with this failure. A failure that is final sets the attachments
    /// to `Refused`.
    pub fn fail_to_attach(&mut self, error: &ApiError, with_objects: bool, now: Time) -> bool {
        let may_pass = may_pass(error)
            || !with_objects
            || matches!(error.kind, ErrorKind::Terminating | ErrorKind::QuotaExceeded);
        let is_first = self.attach_failed_since.is_none();
        if !may_pass || now >= *self.attach_failed_since.get_or_insert(now) + ATTACH_PATIENCE {
            self.attachments = Attachments::Refused(error.clone().into());
        }
        may_pass && is_first
    }
}
