//! A node, and the whole cluster, as a lease request describes them.

use std::collections::BTreeMap;

use bytes::Bytes;
use prost::Message;
use prost::encoding::{WireType, encode_key, encode_varint};

use crate::config::Config;
use crate::model::{Node, Quantity, Resources, RunId, Text, keys};
use crate::proto::{self, ComputeResource, JobState, LeaseRequest, NodeInfo};

/// All that is on one node.
#[derive(Default)]
pub struct Load<'a> {
    pub runs: Vec<(&'a RunId, JobState)>,
    pub requested: Resources,
    /// The priority and requests of each pod that is not Armada's.
    pub foreign: Vec<(i32, &'a Resources)>,
    /// By queue, then by pool; an empty pool is the node's own.
    pub usage: Vec<(&'a Text, &'a Text, &'a Resources)>,
}

fn is_tolerated(config: &Config, taint_key: &str) -> bool {
    taint_key == keys::RESERVATION_TAINT
        || config.kubernetes.tolerated_taints.iter().any(|key| key == taint_key)
}

pub fn is_schedulable(config: &Config, node: &Node) -> bool {
    !node.cordoned
        && node.taints.iter().all(|t| t.effect != "NoSchedule" || is_tolerated(config, &t.key))
}

/// Its type label or, failing that, its tolerated taints.
pub fn node_type(config: &Config, node: &Node) -> Text {
    if let Some(label) = node.labels.get(config.kubernetes.node_type_label.as_str()) {
        return label.clone();
    }
    let mut tolerated: Vec<&str> = node.taints.iter().map(|taint| taint.key.as_str()).collect();
    tolerated.retain(|key| is_tolerated(config, key));
    tolerated.sort_unstable();
    if tolerated.is_empty() { "none".into() } else { tolerated.join(",").into() }
}

fn pool(config: &Config, node: &Node) -> String {
    let label = node.labels.get(config.kubernetes.node_pool_label.as_str());
    let pool = label.map_or(config.application.pool.as_str(), Text::as_str);
    let reservation = node.taints.iter().find(|taint| taint.key == keys::RESERVATION_TAINT);
    // "none" is Armada's name for no reservation.
    let reserved = reservation.is_some_and(|taint| taint.value != "none");
    // Armada's executor only tests the setting for emptiness, and pools are named after what it adds.
    let suffixed = reserved && !config.application.reserved_node_pool_suffix.is_empty();
    if suffixed { format!("{pool}-reserved") } else { pool.into() }
}

pub fn quantities(resources: &Resources) -> BTreeMap<String, proto::Quantity> {
    let quantity = |amount: Quantity| proto::Quantity { string: Some(amount.to_string()) };
    resources.iter().map(|(name, amount)| (name.to_string(), quantity(amount))).collect()
}

/// What the pods of others take, by priority, topped up to the configured minimum.
fn foreign_allocation(
    config: &Config,
    pods: &[(i32, &Resources)],
) -> BTreeMap<i32, ComputeResource> {
    let one_pod = Resources::from_iter([("pods".into(), Quantity::from_units(1))]);
    let kubernetes = &config.kubernetes;
    let mut shortfall =
        kubernetes.minimum_resources_marked_allocated_to_non_armada_pods_per_node.clone();
    let mut by_priority = BTreeMap::<i32, Resources>::new();
    for taken in
        pods.iter().flat_map(|(priority, requests)| [(priority, *requests), (priority, &one_pod)])
    {
        *by_priority.entry(*taken.0).or_default() += taken.1;
        shortfall -= taken.1;
    }
    let lacking = shortfall.iter().filter(|(_, amount)| *amount > Quantity::ZERO);
    let lacking: Resources = lacking.map(|(name, amount)| (name.clone(), amount)).collect();
    if !lacking.is_empty() {
        let priority =
            kubernetes.minimum_resources_marked_allocated_to_non_armada_pods_per_node_priority;
        *by_priority.entry(priority).or_default() += &lacking;
    }
    by_priority
        .iter()
        .map(|(priority, sum)| (*priority, ComputeResource { resources: quantities(sum) }))
        .collect()
}

/// The encoded `NodeInfo`, less its `unschedulable`, and what is free on the node.
pub fn describe(config: &Config, node: &Node, load: &Load) -> (Box<[u8]>, Resources) {
    let mut available = node.allocatable.clone();
    available -= &load.requested;
    let pool = pool(config, node);
    let mut usage = BTreeMap::<(&str, &str), Resources>::new();
    for (queue, own_pool, used) in &load.usage {
        *usage.entry((queue, if own_pool.is_empty() { &pool } else { own_pool })).or_default() +=
            used;
    }
    let usage = usage.iter().map(|((queue, pool), used)| proto::PoolQueueResource {
        pool: pool.to_string(),
        queue: queue.to_string(),
        resources: quantities(used),
    });
    let tracked = config.kubernetes.tracked_node_labels.iter();
    let taints = node.taints.iter().map(|taint| proto::Taint {
        key: Some(taint.key.to_string()),
        value: Some(taint.value.to_string()),
        effect: Some(taint.effect.to_string()),
    });
    let info = NodeInfo {
        name: node.name.to_string(),
        taints: taints.collect(),
        labels: tracked
            .filter_map(|key| Some((key.clone(), node.labels.get(key.as_str())?.to_string())))
            .collect(),
        allocatable_resources: quantities(&node.allocatable),
        available_resources: quantities(&available),
        total_resources: quantities(&node.allocatable),
        run_ids_by_state: load
            .runs
            .iter()
            .map(|(run, state)| (run.to_string(), *state as i32))
            .collect(),
        non_armada_allocated_resources: foreign_allocation(config, &load.foreign),
        unschedulable: false,
        node_type: node_type(config, node).into(),
        resource_usage_by_queue_and_pool: usage.collect(),
        pool,
    };
    (info.encode_to_vec().into(), available)
}

/// Puts a `LeaseRequest` together from encoded nodes, so that only those that changed cost anything.
/// Protobuf merges messages that are laid end to end.
#[derive(Default)]
pub struct RequestWriter {
    encoded: Vec<u8>,
    available: Resources,
}

impl RequestWriter {
    pub fn add_node(&mut self, described: &[u8], available: &Resources, schedulable: bool) {
        const NODES_FIELD: u32 = 5;
        let flag = NodeInfo { unschedulable: !schedulable, ..Default::default() }.encode_to_vec();
        encode_key(NODES_FIELD, WireType::LengthDelimited, &mut self.encoded);
        encode_varint((described.len() + flag.len()) as u64, &mut self.encoded);
        self.encoded.extend_from_slice(described);
        self.encoded.extend(flag);
        if schedulable {
            self.available += available;
        }
    }

    pub fn finish(mut self, config: &Config, unassigned: Vec<String>, max_jobs: usize) -> Bytes {
        let rest = LeaseRequest {
            executor_id: config.application.cluster_id.clone(),
            pool: config.application.pool.clone(),
            resources: quantities(&self.available),
            unassigned_job_run_ids: unassigned,
            max_jobs_to_lease: u32::try_from(max_jobs).unwrap_or(u32::MAX),
            ..Default::default()
        };
        self.encoded.extend(rest.encode_to_vec());
        self.encoded.into()
    }
}
