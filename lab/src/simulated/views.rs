//! The fields of pods and nodes that the simulation reads.

use std::collections::BTreeMap;

use serde::Deserialize;

use crate::gpu::GPU;

pub type Map = BTreeMap<String, String>;

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Object<Spec, Status> {
    pub metadata: Metadata,
    pub spec: Spec,
    pub status: Status,
}

pub type PodView = Object<PodSpec, PodStatus>;
pub type NodeView = Object<NodeSpec, NodeStatus>;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Metadata {
    pub name: String,
    pub namespace: String,
    pub uid: String,
    pub resource_version: String,
    pub r#continue: String,
    pub labels: Map,
    pub annotations: Map,
    pub deletion_timestamp: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct PodSpec {
    pub node_name: Option<String>,
    pub node_selector: Map,
    pub scheduler_name: String,
    pub scheduling_gates: Vec<serde::de::IgnoredAny>,
    pub tolerations: Vec<Taint>,
    pub volumes: Vec<Volume>,
    pub active_deadline_seconds: Option<u32>,
    pub init_containers: Vec<ContainerSpec>,
    pub containers: Vec<ContainerSpec>,
}

impl PodSpec {
    pub fn gpus(&self) -> usize {
        let init =
            self.init_containers.iter().map(|container| gpus(&container.resources.limits)).max();
        self.containers
            .iter()
            .map(|container| gpus(&container.resources.limits))
            .sum::<usize>()
            .max(init.unwrap_or(0))
    }
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Volume {
    pub persistent_volume_claim: Option<Claim>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Claim {
    pub claim_name: String,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct PodStatus {
    pub phase: String,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ContainerSpec {
    pub name: String,
    pub image: String,
    pub image_pull_policy: String,
    pub command: Vec<String>,
    pub args: Vec<String>,
    pub restart_policy: Option<String>,
    resources: Resources,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Resources {
    limits: Map,
}

/// A taint, or a toleration of one.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Taint {
    key: String,
    value: String,
    operator: String,
    effect: String,
}

impl Taint {
    pub fn repels(&self, tolerations: &[Taint]) -> bool {
        let tolerates = |toleration: &Taint| {
            (toleration.key.is_empty() || toleration.key == self.key)
                && (toleration.effect.is_empty() || toleration.effect == self.effect)
                && (toleration.operator == "Exists" || toleration.value == self.value)
        };
        self.effect != "PreferNoSchedule" && !tolerations.iter().any(tolerates)
    }
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct NodeSpec {
    pub unschedulable: bool,
    pub taints: Vec<Taint>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct NodeStatus {
    pub allocatable: Map,
}

pub fn gpus(resources: &Map) -> usize {
    resources.get(GPU).and_then(|count| count.parse().ok()).unwrap_or(0)
}
