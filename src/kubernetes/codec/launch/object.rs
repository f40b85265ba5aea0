//! The body of a create request, in Kubernetes' protobuf encoding.

use std::collections::BTreeMap;

use super::protobuf::Writer;

const MAGIC: &[u8] = b"k8s\0";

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
    fn encode(&self) -> Writer {
        let mut metadata = Writer::default();
        metadata.put(1, self.name);
        metadata.put(3, self.namespace);
        for (key, value) in self.labels {
            metadata.put_pair(11, key, value);
        }
        for (key, value) in self.annotations {
            metadata.put_pair(12, key, value);
        }
        if let Some(pod) = &self.owner {
            let mut reference = Writer::default();
            reference.put(1, "Pod");
            reference.put(3, pod.name);
            reference.put(4, pod.uid);
            reference.put(5, "v1");
            metadata.put(13, reference);
        }
        if let Some(finalizer) = self.finalizer {
            metadata.put(14, finalizer);
        }
        metadata
    }
}

/// The magic number, then a `runtime.Unknown` that names the type and wraps the object.
pub fn body(api_version: &str, kind: &str, metadata: &Metadata<'_>, spec: &[u8]) -> Vec<u8> {
    let mut object = Writer::default();
    object.put(1, metadata.encode());
    object.put(2, spec);
    let mut envelope = Writer::default();
    envelope.put_pair(1, api_version, kind);
    envelope.put(2, object);
    [MAGIC, envelope.as_ref()].concat()
}
