//! Stops the executors, whose pods would otherwise put back what the release removes.

use std::time::{Duration, Instant};

use anyhow::{Context, ensure};

use super::{ROUND_INTERVAL, Release, now};
use crate::executor::leadership::DEAD_NODE_WAIT;
use crate::kubernetes::client::Query;
use crate::model::Pod;

const TIMEOUT: Duration = Duration::from_secs(120);

impl Release {
    /// Scales `NAME` or `NAMESPACE/NAME` to zero, and waits until its pods have stopped.
    pub async fn stop_deployment(&self, name: &str) -> anyhow::Result<()> {
        let (namespace, name) = name.split_once('/').unwrap_or(("", name));
        let deployment = self.cluster.object_name(namespace, name);
        let selector = self.cluster.scale_to_zero(&deployment).await;
        let selector =
            selector.with_context(|| format!("cannot stop the Deployment {deployment}"))?;
        let pods = Query::pods().within(&deployment.namespace).labels(selector);
        let may_act = |pod: &Pod| {
            !pod.phase.is_terminal() && pod.deletion.is_none_or(|end| now() < end + DEAD_NODE_WAIT)
        };
        let started = Instant::now();
        loop {
            let pods: Vec<Pod> = self.cluster.list(&pods).await.context("cannot list its pods")?;
            let Some(pod) = pods.into_iter().find(may_act) else { return Ok(()) };
            ensure!(started.elapsed() < TIMEOUT, "the executor {} has not stopped", pod.name);
            tokio::time::sleep(ROUND_INTERVAL).await;
        }
    }
}
