//! A change to a pod's annotations and finalizer.

use std::sync::Arc;

use serde_json::{Map, Value, json};

use crate::model::annotations::{self, Decision, FORMAT_VERSION};
use crate::model::{Ran, Time, keys};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Patch {
    /// Applies only to this version of the pod.
    pub version: Option<u64>,
    /// Armada's annotations to set, whose value is the time.
    pub stamps: Vec<&'static str>,
    pub at: Time,
    pub ran: Option<Ran>,
    pub decision: Option<Arc<Decision>>,
    /// Takes the decision and the request for deletion back.
    pub withdraw: bool,
    /// Adds or removes Slipway's finalizer.
    pub finalizer: Option<bool>,
    /// Has the kubelet stop the pod and leave it in place.
    pub stop: bool,
}

impl Patch {
    /// A strategic merge patch, which the API server refuses if the name has passed to another pod.
    pub fn to_json(&self, uid: &str) -> Value {
        let mut annotations = Map::new();
        let mut set = |key: &str, value: Value| annotations.insert(key.into(), value);
        for stamp in &self.stamps {
            set(stamp, json!(self.at));
        }
        if let Some(ran) = self.ran {
            set(keys::RAN, json!(ran));
        }
        if let Some(decision) = &self.decision {
            set(keys::VERDICT, annotations::encode(decision).into());
        }
        if self.ran.is_some() || self.decision.is_some() {
            set(keys::FORMAT, FORMAT_VERSION.into());
        }
        if self.withdraw {
            set(keys::VERDICT, Value::Null);
            set(keys::DELETION_REQUESTED, Value::Null);
        }

        let mut patch = json!({"metadata": {"uid": uid, "annotations": annotations}});
        if let Some(version) = self.version {
            patch["metadata"]["resourceVersion"] = version.to_string().into();
        }
        if let Some(add) = self.finalizer {
            let key = if add { "finalizers" } else { "$deleteFromPrimitiveList/finalizers" };
            patch["metadata"][key] = json!([keys::FINALIZER]);
        }
        if self.stop {
            patch["spec"] = json!({"activeDeadlineSeconds": 1});
        }
        patch
    }
}
