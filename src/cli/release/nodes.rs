//! Removes what Slipway has put on nodes: its probes and its condition.

use anyhow::Context;

use super::Release;
use crate::kubernetes::client::Query;
use crate::kubernetes::codec::call::{NodeCall, PodRef};
use crate::model::{Node, Pod, keys};

impl Release {
    /// Returns a sentence for each thing that it removes, or in a dry run would.
    pub async fn clear_nodes(&self, dry_run: bool) -> anyhow::Result<Vec<String>> {
        let probe = |pod: Pod| {
            let what = format!("the probe {}/{}", pod.namespace, pod.name);
            pod.is_probe
                .then(|| (what, NodeCall::DeleteProbe { pod: PodRef::to(&pod), force: true }))
        };
        let condition = |node: Node| {
            node.conditions.iter().find(|it| it.kind == keys::QUARANTINED)?;
            let what = format!("the condition {} of node {}", keys::QUARANTINED, node.name);
            Some((what, NodeCall::SetCondition { node: node.name, condition: None }))
        };
        let (cluster, probes) = (&self.cluster, Query::pods().labels(keys::PROBE));
        let mut work = cluster.list_filtered(&probes, probe).await.context("cannot list probes")?;
        work.extend(
            cluster.list_filtered(&Query::nodes(), condition).await.context("cannot list nodes")?,
        );
        for (what, call) in work.iter().filter(|_| !dry_run) {
            let result =
                cluster.perform_for_node(call, &self.config.slipway.quarantine.probe).await;
            if let Some(error) = result.err().filter(|error| !error.is_stale()) {
                return Err(error).context(format!("cannot remove {what}"));
            }
        }
        let verb = if dry_run { "To remove" } else { "Removed" };
        Ok(work.into_iter().map(|(what, _)| format!("{verb}: {what}.")).collect())
    }
}
