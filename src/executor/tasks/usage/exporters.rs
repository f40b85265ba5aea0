//! `customUsageMetrics`: values from Prometheus exporters on the nodes.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use anyhow::Context;
use futures::{StreamExt, stream};
use k8s_openapi::api::discovery::v1::EndpointSlice;
use kube::core::Expression;

use super::{CONCURRENT_SCRAPES, MAX_PAGE_BYTES, exposition};
use crate::config::{AggregateType, CustomUsageMetric, CustomUsageMetrics};
use crate::kubernetes::client::{Cluster, Query};
use crate::model::{NodeName, Quantity, Text};
use crate::web;

pub type ByPodName = HashMap<Text, BTreeMap<Text, Quantity>>;

pub async fn scrape(
    source: &CustomUsageMetrics,
    cluster: &Cluster,
    http: &reqwest::Client,
    nodes: &BTreeSet<NodeName>,
    errors: &mut Vec<anyhow::Error>,
) -> ByPodName {
    let selector = Expression::Equal(
        source.endpoint_selector_label_name.clone(),
        source.endpoint_selector_label_value.clone(),
    );
    let mut query =
        Query::new("apis/discovery.k8s.io/v1", "endpointslices").labels(selector.to_string());
    if !source.namespace.is_empty() {
        query = query.within(&source.namespace);
    }
    let slices = cluster.list(&query).await.context("cannot list the exporter's EndpointSlices");
    let slices = slices.map_err(|error| errors.push(error)).unwrap_or_default();
    let mut pages = stream::iter(urls(&slices, nodes))
        .map(|url| async move { web::get(http, &url, MAX_PAGE_BYTES).await })
        .buffer_unordered(CONCURRENT_SCRAPES);
    let mut sums = Sums { metrics: &source.metrics, sums: HashMap::new() };
    while let Some(page) = pages.next().await {
        match page {
            Ok(page) => sums.add(&String::from_utf8_lossy(&page)),
            Err(error) => errors.push(error),
        }
    }
    sums.finish()
}

/// One for each exporter: a dual-stack Service lists its pods once for each address family.
fn urls(slices: &[EndpointSlice], nodes: &BTreeSet<NodeName>) -> Vec<String> {
    let mut urls = BTreeMap::new();
    for slice in slices {
        let Some(port) = slice.ports.iter().flatten().next().and_then(|port| port.port) else {
            continue;
        };
        for endpoint in &slice.endpoints {
            let state = endpoint.conditions.clone().unwrap_or_default();
            let usable = state.ready != Some(false)
                && state.serving != Some(false)
                && state.terminating != Some(true)
                && endpoint.node_name.as_deref().is_some_and(|node| nodes.contains(node));
            if let Some(address) = endpoint.addresses.first().filter(|_| usable) {
                let pod = endpoint.target_ref.as_ref().and_then(|target| target.uid.as_ref());
                let host = web::host(address);
                urls.entry((pod.unwrap_or(address), port))
                    .or_insert_with(|| format!("http://{host}:{port}/metrics"));
            }
        }
    }
    urls.into_values().collect()
}

struct Sums<'a> {
    metrics: &'a [CustomUsageMetric],
    /// The sum and number of samples, by pod name and index of the metric.
    sums: HashMap<(Text, usize), (f64, f64)>,
}

impl Sums<'_> {
    fn add(&mut self, page: &str) {
        for sample in exposition::samples(page).filter(|sample| sample.value.is_finite()) {
            for (index, metric) in self.metrics.iter().enumerate() {
                if sample.name == metric.prometheus_metric_name
                    && let Some(pod) = sample.label(&metric.prometheus_pod_name_label)
                {
                    let (sum, count) = self.sums.entry((pod.into(), index)).or_default();
                    (*sum, *count) = (*sum + sample.value, *count + 1.0);
                }
            }
        }
    }

    fn finish(self) -> ByPodName {
        let mut pods = ByPodName::new();
        for ((pod, index), (sum, count)) in self.sums {
            let metric = &self.metrics[index];
            let value =
                if metric.aggregate_type == AggregateType::Mean { sum / count } else { sum };
            let value = if metric.multiplier > 0.0 { value * metric.multiplier } else { value };
            // Whole thousandths, as in Armada. The cast saturates.
            let amount = Quantity::from_nanos(i128::from((value * 1e3) as i64) * 1_000_000);
            pods.entry(pod).or_default().insert(metric.name.as_str().into(), amount);
        }
        pods
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    #[test]
    fn each_ready_exporter_on_a_wanted_node_is_scraped_once() {
        let endpoint = |address: &str, node: &str, pod: &str, conditions: Value| json!({"addresses": [address], "nodeName": node, "targetRef": {"uid": pod}, "conditions": conditions});
        let slice = |ports: Value, endpoints: &[Value]| {
            let slice = json!({"addressType": "IPv4", "ports": ports, "endpoints": endpoints});
            serde_json::from_value(slice).unwrap()
        };
        let ports = json!([{"port": 9400}, {"port": 1}]);
        let first = [
            endpoint("192.0.2.1", "a", "1", json!({})),
            endpoint("192.0.2.2", "idle", "2", json!({})),
            endpoint("192.0.2.3", "a", "3", json!({"ready": false})),
            endpoint("192.0.2.4", "a", "4", json!({"terminating": true})),
        ];
        let second =
            ["1", "5"].map(|pod| endpoint(&format!("2001:db8::{pod}"), "a", pod, json!({})));
        let slices =
            [slice(ports.clone(), &first), slice(ports, &second), slice(json!([]), &second)];
        assert_eq!(
            urls(&slices, &["a".into()].into()),
            ["http://192.0.2.1:9400/metrics", "http://[2001:db8::5]:9400/metrics"]
        );
    }

    #[test]
    fn samples_are_summed_or_averaged_across_pages_and_then_scaled() {
        let metric = |name: &str, aggregate_type, multiplier| CustomUsageMetric {
            name: name.into(),
            prometheus_metric_name: "busy".into(),
            prometheus_pod_name_label: "pod".into(),
            aggregate_type,
            multiplier,
        };
        let metrics =
            [metric("sum", AggregateType::Sum, 0.0), metric("mean", AggregateType::Mean, 0.01)];
        let mut sums = Sums { metrics: &metrics, sums: HashMap::new() };
        sums.add("busy{pod=\"a\"} 100\nbusy{pod=\"a\"} NaN\nidle{pod=\"a\"} 7\nbusy 7\n");
        sums.add("busy{gpu=\"1\",pod=\"a\"} 50\n");
        let amounts = [("sum", "150"), ("mean", "750m")];
        let amounts = amounts.map(|(name, amount)| (name.into(), amount.parse().unwrap()));
        assert_eq!(sums.finish(), ByPodName::from([("a".into(), amounts.into())]));
    }
}
