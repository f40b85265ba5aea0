//! The kubelets' statistics, read through the API server.

use std::collections::{BTreeSet, HashMap};

use anyhow::{Context, anyhow, ensure};
use futures::{StreamExt, stream};
use http::Request;
use http_body_util::{BodyExt, Limited};
use serde::Deserialize;

use super::{CONCURRENT_SCRAPES, MAX_PAGE_BYTES, SCRAPE_TIMEOUT, Sample};
use crate::kubernetes::client::Cluster;
use crate::model::{NodeName, Quantity, Resources, Text};

#[derive(Deserialize)]
struct Summary {
    pods: Option<Vec<PodStats>>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct PodStats {
    pod_ref: Reference,
    cpu: Stats,
    memory: Stats,
    #[serde(rename = "ephemeral-storage")]
    storage: Stats,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Reference {
    uid: Text,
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

/// Not through `Cluster::send`, since a kubelet's failure says nothing about the API server.
async fn summary(cluster: &Cluster, node: &str) -> anyhow::Result<Vec<PodStats>> {
    let request = Request::get(format!("/api/v1/nodes/{node}/proxy/stats/summary"));
    let (head, body) = cluster.request(request.body(Vec::new())?, None).await?.into_parts();
    ensure!(head.status.is_success(), "the API server answered {}", head.status);
    let body =
        Limited::new(body, MAX_PAGE_BYTES).collect().await.map_err(|error| anyhow!(error))?;
    Ok(serde_json::from_slice::<Summary>(&body.to_bytes())?.pods.unwrap_or_default())
}
