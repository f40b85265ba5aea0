use serde::Deserialize;

use super::{Condition, Metadata, conditions, nullable};
use crate::model::protobuf::{FromProtobuf, Malformed, Merge, field_numbers};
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

field_numbers! {
    Node { metadata = 1, spec = 2, status = 3 }
    Spec { unschedulable = 4, taints = 5 }
    Taint { key = 1, value = 2, effect = 3, time_added = 4 }
    Status { allocatable = 2, conditions = 4 }
}

impl FromProtobuf for model::Node {
    fn from_protobuf(message: &[u8]) -> Result<Self, Malformed> {
        Node::decode(message).map(Self::from)
    }
}

impl From<Node> for model::Node {
    fn from(Node { metadata, spec, status }: Node) -> Self {
        Self {
            name: metadata.name.into(),
            labels: metadata.labels,
            annotations: metadata.annotations,
            cordoned: spec.unschedulable,
            taints: spec.taints,
            allocatable: status.allocatable,
            conditions: conditions(status.conditions),
        }
    }
}
