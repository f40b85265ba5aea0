use serde::Deserialize;

use super::{Condition, Metadata, conditions, nullable};
use crate::model::{self, Resources, Taint};

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Node {
    metadata: Metadata,
    spec: Spec,
    status: Status,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Spec {
    unschedulable: bool,
    #[serde(deserialize_with = "nullable")]
    taints: Vec<Taint>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Status {
    #[serde(deserialize_with = "nullable")]
    allocatable: Resources,
    #[serde(deserialize_with = "nullable")]
    conditions: Vec<Condition>,
}

impl From<Node> for model::Node {
    fn from(Node { metadata, spec, status }: Node) -> Self {
        Self {
            name: metadata.name,
            labels: metadata.labels,
            annotations: metadata.annotations,
            cordoned: spec.unschedulable,
            taints: spec.taints,
            allocatable: status.allocatable,
            conditions: conditions(status.conditions),
        }
    }
}
