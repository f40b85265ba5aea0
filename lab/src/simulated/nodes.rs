//! The simulated nodes' objects, and which of them has room for a pod.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, Mutex};

use serde_json::{Value, json};
use tokio::sync::watch;

use super::status::now;
use super::views::{NodeView, PodSpec, gpus};
use super::watch::Change;
use crate::background::lock;
use crate::gpu::GPU;

const HOSTNAME: &str = "kubernetes.io/hostname";

pub fn manifest(name: &str, gpus: u32, mut labels: BTreeMap<String, String>) -> Value {
    let standard =
        [(HOSTNAME, name), ("kubernetes.io/os", "linux"), ("kubernetes.io/arch", "amd64")];
    labels.extend(standard.map(|(key, value)| (key.to_owned(), value.to_owned())));
    let resources = json!({"cpu": "64", "memory": "512Gi", "ephemeral-storage": "1Ti", "pods": "110", GPU: gpus.to_string()});
    let ready = json!({
        "type": "Ready",
        "status": "True",
        "reason": "KubeletReady",
        "message": "kubelet is posting ready status",
        "lastHeartbeatTime": now(),
        "lastTransitionTime": now(),
    });
    json!({
        "metadata": {"name": name, "labels": labels},
        "status": {"capacity": resources, "allocatable": resources, "conditions": [ready]},
    })
}

#[derive(Default)]
struct Node {
    view: NodeView,
    busy_gpus: BTreeSet<u32>,
}

impl Node {
    fn free_gpus(&self) -> Vec<u32> {
        (0..)
            .take(gpus(&self.view.status.allocatable))
            .filter(|device| !self.busy_gpus.contains(device))
            .collect()
    }

    fn suits(&self, pod: &PodSpec) -> bool {
        let NodeView { metadata, spec, .. } = &self.view;
        !spec.unschedulable
            && pod.node_selector.iter().all(|(key, value)| metadata.labels.get(key) == Some(value))
            && !spec.taints.iter().any(|taint| taint.repels(&pod.tolerations))
            && self.free_gpus().len() >= pod.gpus()
    }
}

#[derive(Clone, Default)]
pub struct Nodes {
    by_name: Arc<Mutex<BTreeMap<String, Node>>>,
    changes: watch::Sender<()>,
}

/// A pod's place on a node. Dropping it frees the GPUs.
pub struct Seat {
    pub node: String,
    pub devices: Vec<u32>,
    nodes: Nodes,
}

impl Nodes {
    pub fn apply(&self, change: Change<NodeView>) {
        let mut nodes = lock(&self.by_name);
        match change {
            Change::Seen(view) => {
                let node = nodes.entry(view.metadata.name.clone()).or_default();
                node.view = view;
            }
            Change::Gone(view) => drop(nodes.remove(&view.metadata.name)),
            Change::Listed(uids) => nodes.retain(|_, node| uids.contains(&node.view.metadata.uid)),
        }
        self.changes.send_replace(());
    }

    pub fn count(&self) -> usize {
        lock(&self.by_name).len()
    }

    /// Fires when a pod that found no seat might find one.
    pub fn changes(&self) -> watch::Receiver<()> {
        self.changes.subscribe()
    }

    /// A pod that names its node is seated there, even with too few GPUs: the kubelet then refuses it.
    pub fn seat(&self, pod: &PodSpec) -> Option<Seat> {
        let mut nodes = lock(&self.by_name);
        let node = match (&pod.node_name, pod.node_selector.get(HOSTNAME)) {
            (Some(name), _) => nodes.get_mut(name),
            (None, Some(name)) => nodes.get_mut(name).filter(|node| node.suits(pod)),
            (None, None) => nodes.values_mut().find(|node| node.suits(pod)),
        }?;
        // A kubelet picks devices in no particular order.
        let mut devices = node.free_gpus();
        fastrand::shuffle(&mut devices);
        devices.truncate(pod.gpus());
        node.busy_gpus.extend(&devices);
        Some(Seat { node: node.view.metadata.name.clone(), devices, nodes: self.clone() })
    }
}

impl Drop for Seat {
    fn drop(&mut self) {
        if let Some(node) =
            lock(&self.nodes.by_name).get_mut(&self.node).filter(|_| !self.devices.is_empty())
        {
            node.busy_gpus.retain(|device| !self.devices.contains(device));
            self.nodes.changes.send_replace(());
        }
    }
}
