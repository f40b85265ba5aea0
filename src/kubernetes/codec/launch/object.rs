//! The body of a create request, in Kubernetes' protobuf encoding.

use std::collections::BTreeMap;

use super::edit::{put, put_pair};
use crate::model::protobuf::MAGIC;

/// An `ObjectMeta`.
pub struct Metadata<'a> {
    pub namespace: &'a str,
    pub name: &'a str,
    pub labels: &'a BTreeMap<String, String>,
    pub annotations: &'a BTreeMap<String, String>,
    pub owner: Option<OwningPod<'a>>,
    pub finalizer: Option<&'a str>,
}

/// The pod whose removal takes an object with it.
pub struct OwningPod<'a> {
    pub name: &'a str,
    pub uid: &'a str,
}

impl Metadata<'_> {
    fn encode(&self) -> Vec<u8> {
        let mut metadata = Vec::new();
        put(&mut metadata, 1, self.name);
        put(&mut metadata, 3, self.namespace);
        for (key, value) in self.labels {
            put_pair(&mut metadata, 11, key, value);
        }
        for (key, value) in self.annotations {
            put_pair(&mut metadata, 12, key, value);
        }
        if let Some(pod) = &self.owner {
            let mut reference = Vec::new();
            put(&mut reference, 1, "Pod");
            put(&mut reference, 3, pod.name);
            put(&mut reference, 4, pod.uid);
            put(&mut reference, 5, "v1");
            put(&mut metadata, 13, reference);
        }
        if let Some(finalizer) = self.finalizer {
            put(&mut metadata, 14, finalizer);
        }
        metadata
    }
}

/// The magic number, then a `runtime.Unknown` that names the type and wraps the object.
pub fn body(api_version: &str, kind: &str, metadata: &Metadata<'_>, spec: &[u8]) -> Vec<u8> {
    let mut object = Vec::new();
    put(&mut object, 1, metadata.encode());
    put(&mut object, 2, spec);
    let mut envelope = MAGIC.to_vec();
    put_pair(&mut envelope, 1, api_version, kind);
    put(&mut envelope, 2, object);
    envelope
}
