use super::{Condition, Metadata, conditions, nullable};
use crate::model::protobuf::{View, field_numbers, messages};
use crate::model::{self, Resources, Taint, Text};

messages! {
    pub struct Node {
        metadata: Metadata = 1,
        spec: Spec = 2,
        status: Status = 3,
    }

    struct Spec {
        unschedulable: bool = 4,
        taints: Vec<Taint> = 5 via "nullable",
    }

    struct Status {
        allocatable: Resources = 2 via "nullable",
        conditions: Vec<Condition> = 4 via "nullable",
        node_info: NodeInfo = 7 via "nullable",
    }

    struct NodeInfo {
        #[serde(rename = "machineID")]
        machine_id: Text = 1,
    }
}

field_numbers!(Taint { key = 1, value = 2, effect = 3 });

impl View for model::Node {
    type Message = Node;
}

impl From<Node> for model::Node {
    fn from(Node { metadata, spec, status }: Node) -> Self {
        Self {
            name: metadata.name.into(),
            machine: [metadata.uid, status.node_info.machine_id].concat().into(),
            labels: metadata.labels,
            annotations: metadata.annotations,
            cordoned: spec.unschedulable,
            taints: spec.taints,
            allocatable: status.allocatable,
            conditions: conditions(status.conditions),
        }
    }
}
