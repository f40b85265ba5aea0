//! The kubelets' statistics, read through the API server.

use std::collections::{BTreeSet, HashMap};

use anyhow::Context;
use futures::{StreamExt, stream};
use serde::Deserialize;

use super::{CONCURRENT_SCRAPES, MAX_PAGE_BYTES, SCRAPE_TIMEOUT, Sample};
use crate::kubernetes::client::Cluster;
use crate::kubernetes::codec::decode::ObjectMeta;
use crate::model::{NodeName, Quantity, Resources, Text};

#[derive(Deserialize)]
struct Summary {
    pods: Option<Vec<PodStats>>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct PodStats {
    pod_ref: ObjectMeta,
    cpu: Stats,
    memory: Stats,
    #[serde(rename = "ephemeral-storage")]
    storage: Stats,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Stats {
    usage_nano_cores: Option<u64>,
    usage_core_nano_seconds: Option<u64>,
    working_set_bytes: Option<u64>,
    used_bytes: Option<u64>,
}

impl PodStats {
    fn sample(&self) -> Sample {
        let nanos = |value: Option<u64>| value.map(|nanos| Quantity::from_nanos(nanos.into()));
        let bytes = |value: Option<u64>| Some(Quantity::from_units(value?.try_into().ok()?));
        let known = |amounts: &[(&str, Option<Quantity>)]| -> Resources {
            amounts.iter().filter_map(|&(name, amount)| Some((name.into(), amount?))).collect()
        };
        Sample {
            current: known(&[
                ("cpu", nanos(self.cpu.usage_nano_cores)),
                ("memory", bytes(self.memory.working_set_bytes)),
                ("ephemeral-storage", bytes(self.storage.used_bytes)),
            ]),
            cumulative: known(&[("cpu", nanos(self.cpu.usage_core_nano_seconds))]),
        }
    }
}

/// By pod UID: the name may still be that of the job's last attempt.
pub async fn scrape(
    cluster: &Cluster,
    nodes: &BTreeSet<NodeName>,
    errors: &mut Vec<anyhow::Error>,
) -> HashMap<Text, Sample> {
    let mut summaries = stream::iter(nodes.clone())
        .map(|node| async move {
            let summary = tokio::time::timeout(SCRAPE_TIMEOUT, summary(cluster, &node)).await;
            summary.context("no answer in time").flatten().context(format!("kubelet of {node}"))
        })
        .buffer_unordered(CONCURRENT_SCRAPES);
    let mut samples = HashMap::new();
    while let Some(summary) = summaries.next().await {
        match summary {
            Ok(pods) => samples.extend(pods.iter().map(|p| (p.pod_ref.uid.clone(), p.sample()))),
            Err(error) => errors.push(error),
        }
    }
    samples
}

async fn summary(cluster: &Cluster, node: &str) -> anyhow::Result<Vec<PodStats>> {
    let path = format!("/api/v1/nodes/{node}/proxy/stats/summary");
    let body = cluster.get_proxied(&path, MAX_PAGE_BYTES).await?;
    Ok(serde_json::from_slice::<Summary>(&body)?.pods.unwrap_or_default())
}
