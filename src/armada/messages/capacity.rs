//! A node as a lease request describes it: only what the scheduler reads.

use std::collections::BTreeMap;

use prost::Message;

use crate::armada::messages::proto::{self, ComputeResource, JobState, NodeInfo};
use crate::config::Config;
use crate::model::{Node, Quantity, Resources, RunId, Text, keys};

/// All that is on one node.
#[derive(Default)]
pub struct Load<'a> {
    pub runs: Vec<(&'a RunId, JobState)>,
    /// The priority and requests of each pod that is not Armada's.
    pub foreign: Vec<(i32, &'a Resources)>,
    /// By queue, then by pool; an empty pool is the node's own.
    pub usage: Vec<(&'a Text, &'a Text, &'a Resources)>,
}

/// An encoded `NodeInfo` in two parts, less its `unschedulable`.
pub struct Described {
    pub essentials: Box<[u8]>,
    pub usage: Box<[u8]>,
    pub pool: Text,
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

/// Nodes of one pool and type tend to fail together.
pub fn domain(config: &Config, node: &Node) -> Text {
    format!("{}/{}", pool(config, node), node_type(config, node)).into()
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

/// What the pods of others take, topped up to the configured minimum. The scheduler only adds the
/// priorities up, so all of it goes under the highest.
fn foreign_allocation(
    config: &Config,
    pods: &[(i32, &Resources)],
) -> BTreeMap<i32, ComputeResource> {
    let kubernetes = &config.kubernetes;
    let one_pod = Resources::from_iter([("pods".into(), Quantity::from_units(1))]);
    let mut taken = Resources::default();
    for (_, requests) in pods {
        taken += requests;
        taken += &one_pod;
    }
    let minimum = &kubernetes.minimum_resources_marked_allocated_to_non_armada_pods_per_node;
    let lacking = minimum.iter().filter(|(name, amount)| **amount > taken.get(name));
    let lacking: Resources = lacking.map(|(name, amount)| (name.into(), *amount)).collect();
    taken.raise_to(&lacking);
    let top_up = (!lacking.is_empty()).then_some(
        kubernetes.minimum_resources_marked_allocated_to_non_armada_pods_per_node_priority,
    );
    let highest = pods.iter().map(|(priority, _)| *priority).chain(top_up).max();
    let sum = ComputeResource { resources: quantities(&taken) };
    highest.map(|priority| (priority, sum)).into_iter().collect()
}

pub fn describe(config: &Config, node: &Node, load: &Load) -> Described {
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
    let usage =
        NodeInfo { resource_usage_by_queue_and_pool: usage.collect(), ..Default::default() };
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
        total_resources: quantities(&node.allocatable),
        run_ids_by_state: load
            .runs
            .iter()
            .map(|(run, state)| (run.to_string(), *state as i32))
            .collect(),
        non_armada_allocated_resources: foreign_allocation(config, &load.foreign),
        node_type: node_type(config, node).into(),
        pool: pool.clone(),
        ..Default::default()
    };
    Described {
        essentials: info.encode_to_vec().into(),
        usage: usage.encode_to_vec().into(),
        pool: pool.into(),
    }
}
