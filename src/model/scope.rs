//! Whose run a pod is.

use super::{JobId, RunId, Text, keys};

/// The pods that one executor manages. All others only take up room on its nodes.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Scope {
    /// Those with an `armada_job_id`.
    #[default]
    Armada,
    /// Those of one invocation of `slipway run`.
    Trial(Text),
}

impl Scope {
    /// The labels that put a job's objects in this scope, and select them.
    pub fn identity_labels<'a>(&'a self, job_id: &'a str) -> Vec<(&'static str, &'a str)> {
        match self {
            Self::Armada => vec![(keys::JOB_ID, job_id)],
            Self::Trial(id) => vec![(keys::TRIAL_JOB_ID, job_id), (keys::INVOCATION, id)],
        }
    }
}

/// How the scheduler knows a run.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Identity {
    pub scope: Scope,
    pub run: RunId,
    pub job: JobId,
    pub queue: Text,
    pub job_set: Text,
}

impl Identity {
    pub fn read<'a>(
        label: impl Fn(&str) -> Option<&'a str>,
        annotation: impl Fn(&str) -> Option<&'a str>,
    ) -> Option<Self> {
        let (scope, job) = match label(keys::JOB_ID) {
            Some(job) => (Scope::Armada, job),
            None => (Scope::Trial(label(keys::INVOCATION)?.into()), label(keys::TRIAL_JOB_ID)?),
        };
        Some(Self {
            scope,
            run: label(keys::RUN_ID).filter(|run| !run.is_empty())?.into(),
            job: job.into(),
            queue: label(keys::QUEUE).unwrap_or_default().into(),
            job_set: annotation(keys::JOB_SET).unwrap_or_default().into(),
        })
    }
}

/// The job whose pods have this name, if they are a job's.
pub fn job_of(pod_name: &str) -> Option<&str> {
    pod_name.strip_prefix("armada-")?.strip_suffix("-0")
}

impl super::Pod {
    /// Its identity, unless it is a copy of a job's pod under another name.
    pub fn genuine_identity(&self) -> Option<&Identity> {
        self.identity.as_ref().filter(|id| job_of(&self.name) == Some(&id.job))
    }
}
