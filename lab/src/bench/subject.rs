//! An executor under measurement, and its configuration.

use std::fs;
use std::net::SocketAddr;
use std::path::PathBuf;

use anyhow::{Context, Result};
use serde_json::{Value, json};

use super::{Options, Who};
use crate::Cluster;
use crate::executor::Running;

pub struct Subject {
    pub who: Who,
    program: PathBuf,
    /// Its working directory, if that matters.
    directory: Option<PathBuf>,
}

/// Short timers and high limits, chosen for Armada's executor.
fn tuning() -> Value {
    json!({
        "application": {
            "maxLeasedJobs": 1000,
            "submitConcurrencyLimit": 32,
            "updateConcurrencyLimit": 32,
            "deleteConcurrencyLimit": 32,
        },
        "task": {
            "jobLeaseRenewalInterval": "250ms",
            "allocateSpareClusterCapacityInterval": "50ms",
            "podIssueHandlingInterval": "100ms",
            "podDeletionInterval": "50ms",
            "stateProcessorInterval": "250ms",
            "resourceCleanupInterval": "1s",
        },
    })
}

impl Subject {
    pub fn all(options: &Options) -> Result<Vec<Self>> {
        let mut subjects = Vec::new();
        for (program, directory, who) in [
            (Some(&options.slipway), None, [Who::Slipway, Who::SlipwayTuned]),
            (
                options.armada.as_ref(),
                options.armada_source.clone(),
                [Who::Armada, Who::ArmadaTuned],
            ),
        ] {
            let Some(program) = program else { continue };
            let program = fs::canonicalize(program)
                .with_context(|| format!("cannot find {}", program.display()))?;
            let subject =
                |who| Self { who, program: program.clone(), directory: directory.clone() };
            subjects.extend(who.map(subject));
        }
        Ok(subjects)
    }

    pub fn is_tuned(&self) -> bool {
        matches!(self.who, Who::SlipwayTuned | Who::ArmadaTuned)
    }

    /// `settings` are those that the scenario needs, the same for all subjects.
    pub fn start(
        &self,
        cluster: &Cluster,
        scheduler: SocketAddr,
        settings: Value,
    ) -> Result<Running> {
        self.start_in(None, cluster, scheduler, settings)
    }

    /// The same, with the name of the pod that it takes for its own.
    pub fn start_in(
        &self,
        pod: Option<&str>,
        cluster: &Cluster,
        scheduler: SocketAddr,
        settings: Value,
    ) -> Result<Running> {
        let check = json!({"kubernetes": {"failedPodChecks": {
            "podStatuses": [{"reason": "UnexpectedAdmissionError", "regexp": "Allocate failed"}],
        }}});
        let mut command = cluster.command(&self.program);
        command.envs(pod.map(|pod| ("POD_NAME", pod)));
        command.current_dir(self.directory.as_deref().unwrap_or(cluster.dir()));
        let layers = [Some(check), self.is_tuned().then(tuning), Some(settings)];
        let layers = layers.into_iter().flatten().map(|layer| layer.to_string());
        Running::start(command, cluster, scheduler, layers)
    }
}
