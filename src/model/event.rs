//! What rules read of a Kubernetes event.

use serde::Deserialize;

use super::{Text, Time, Uid, json, keys};

/// Reads both `v1` and `events.k8s.io/v1`.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(from = "json::Event")]
pub struct Event {
    /// The event's own UID: a repeat updates the event in place.
    pub uid: Text,
    pub subject: Subject,
    pub warning: bool,
    pub reason: Text,
    pub message: Text,
    /// The component that wrote it.
    pub source: Text,
    pub count: u32,
    pub first_seen: Time,
    pub last_seen: Time,
}

impl Event {
    /// Such an event follows from a verdict, and must never be evidence for one.
    pub fn is_slipways(&self) -> bool {
        self.source == keys::EVENT_SOURCE
    }
}

/// The object that an event is about.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Subject {
    pub kind: Text,
    pub namespace: Text,
    pub name: Text,
    pub uid: Uid,
    /// Names a container, as in `spec.initContainers{setup}`.
    pub field_path: Text,
}
