//! What the scheduler is told of a node.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::{Condition, NodeName, Resources, Text, json, keys};

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(from = "json::Node")]
pub struct Node {
    pub name: NodeName,
    /// Its UID and machine id, which change when another machine takes the name.
    pub machine: Text,
    /// The core keeps only the labels and annotations that the configuration names.
    pub labels: BTreeMap<Text, Text>,
    pub annotations: BTreeMap<Text, Text>,
    pub cordoned: bool,
    pub taints: Vec<Taint>,
    pub allocatable: Resources,
    pub conditions: Vec<Condition>,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default)]
pub struct Taint {
    pub key: Text,
    pub value: Text,
    pub effect: Text,
}

impl Node {
    /// Its kubelet has stopped reporting.
    pub fn is_unreachable(&self) -> bool {
        self.taints.iter().any(|taint| taint.key == keys::UNREACHABLE_TAINT)
    }

    pub fn is_exempt_from_quarantine(&self) -> bool {
        self.annotations.get(keys::QUARANTINE_EXEMPT).is_some_and(|value| value != "false")
    }
}
