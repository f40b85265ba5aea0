//! The Services and Ingresses that go with a pod.

use http::Request;
use http::header::{ACCEPT, CONTENT_TYPE};
use serde::Deserialize;

use super::{Cluster, Query};
use crate::kubernetes::codec::call::{Attached, PodRef};
use crate::kubernetes::codec::decode::{JSON, PROTOBUF};
use crate::kubernetes::codec::launch::{Attachment, AttachmentKind, Launch};
use crate::model::{ApiError, ErrorKind, Scope, Text, Uid, job_of};

const KINDS: [AttachmentKind; 2] = [AttachmentKind::Service, AttachmentKind::Ingress];

impl Cluster {
    pub(super) async fn attach(
        &self,
        pod: &PodRef,
        wanted: &[Attachment],
        scope: &Scope,
    ) -> Result<Attached, ApiError> {
        let mut attached = Attached::default();
        for kind in KINDS {
            let mut owned = self.owned_by(pod, kind, scope).await?;
            for object in wanted.iter().filter(|object| object.kind == kind) {
                if !owned.iter().any(|known| known.metadata.name == object.name) {
                    owned.push(self.put(object, pod).await?);
                }
            }
            owned.into_iter().for_each(|object| object.add_to(&mut attached));
        }
        Ok(attached)
    }

    pub(super) async fn detach(&self, pod: &PodRef, scope: &Scope) -> Result<(), ApiError> {
        for kind in KINDS {
            for object in self.owned_by(pod, kind, scope).await? {
                self.remove(&collection(kind, &pod.namespace), &object).await?;
            }
        }
        Ok(())
    }

    async fn owned_by(
        &self,
        pod: &PodRef,
        kind: AttachmentKind,
        scope: &Scope,
    ) -> Result<Vec<Object>, ApiError> {
        let labels = job_of(&pod.name).map(|job| scope.identity_labels(job)).unwrap_or_default();
        let selector: Vec<_> = labels.iter().map(|(key, value)| format!("{key}={value}")).collect();
        let query = collection(kind, &pod.namespace).labels(selector.join(","));
        let mut objects = self.list::<Object>(&query).await?;
        objects.retain(|object| object.owners().any(|owner| owner.uid == pod.uid));
        Ok(objects)
    }

    /// Removes what the job's earlier pods left, so that the next does not start without its own.
    pub(super) async fn free_attachment_names(&self, launch: &Launch) -> Result<(), ApiError> {
        for object in launch.attachments("") {
            match self.holder_of(&object).await? {
                Some(holder) if holder.is_of(&launch.pod_name) => {
                    self.free_name(&object, holder).await?
                }
                _ => {}
            }
        }
        Ok(())
    }

    /// Replaces what an earlier pod of the same name left, and nothing else. A conflict is final.
    async fn put(&self, object: &Attachment, pod: &PodRef) -> Result<Object, ApiError> {
        let query = collection(object.kind, &object.namespace);
        let refusal = match self.post(&query, object).await {
            Err(refusal) if !refusal.is_pushback() => refusal,
            other => return other,
        };
        // Not only a conflict hides a holder of the name: it may hold the quota or the node port.
        match self.holder_of(object).await? {
            Some(holder) if holder.owners().any(|owner| owner.uid == pod.uid) => Ok(holder),
            Some(holder) if holder.is_of(&pod.name) => {
                self.free_name(object, holder).await?;
                self.post(&query, object).await
            }
            // The holder has just gone, or the conflict was a race for the quota's counter.
            None if refusal.kind == ErrorKind::Conflict => {
                Err(ApiError { kind: ErrorKind::Inconclusive, ..refusal })
            }
            _ => Err(refusal),
        }
    }

    /// One that the executor may not read counts as absent: the create then says what is wrong.
    async fn holder_of(&self, object: &Attachment) -> Result<Option<Object>, ApiError> {
        match self.get(&collection(object.kind, &object.namespace).object(&object.name)).await {
            Err(error) if error.is_refusal() => Ok(None),
            other => other.map(Some),
        }
    }

    async fn free_name(&self, object: &Attachment, holder: Object) -> Result<(), ApiError> {
        if holder.metadata.deletion_timestamp.is_none() {
            self.remove(&collection(object.kind, &object.namespace), &holder).await?;
        }
        if holder.metadata.finalizers.is_empty() {
            return Ok(());
        }
        let Attachment { kind, namespace, name, .. } = object;
        let finalizers = holder.metadata.finalizers.join(", ");
        let message = format!("{kind:?} {namespace}/{name} is held by the finalizer {finalizers}");
        Err(ApiError::new(ErrorKind::Terminating, message))
    }

    async fn post(&self, query: &Query, object: &Attachment) -> Result<Object, ApiError> {
        let request =
            Request::post(query.collection()).header(CONTENT_TYPE, PROTOBUF).header(ACCEPT, JSON);
        Ok(serde_json::from_slice(&self.send(request.body(object.body.clone())?).await?)?)
    }

    async fn remove(&self, query: &Query, object: &Object) -> Result<(), ApiError> {
        let Metadata { name, uid, .. } = &object.metadata;
        match self.delete(query.object(name), uid, None, false).await {
            Err(error) if error.is_stale() => Ok(()),
            other => other,
        }
    }
}

fn collection(kind: AttachmentKind, namespace: &str) -> Query {
    match kind {
        AttachmentKind::Service => Query::new("api/v1", "services"),
        AttachmentKind::Ingress => Query::new("apis/networking.k8s.io/v1", "ingresses"),
    }
    .within(namespace)
}

/// A Service or an Ingress.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Object {
    metadata: Metadata,
    spec: Spec,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Metadata {
    name: Text,
    uid: Uid,
    owner_references: Vec<Owner>,
    deletion_timestamp: Option<Text>,
    finalizers: Vec<Text>,
}

#[derive(Deserialize)]
struct Owner {
    kind: Text,
    name: Text,
    uid: Uid,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Spec {
    r#type: Text,
    ports: Vec<Port>,
    rules: Vec<Rule>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Port {
    port: i32,
    node_port: i32,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Rule {
    host: Text,
    http: serde_json::Value,
}

impl Object {
    fn owners(&self) -> impl Iterator<Item = &Owner> {
        self.metadata.owner_references.iter()
    }

    /// Whether it belongs to any pod of this name.
    fn is_of(&self, pod_name: &str) -> bool {
        self.owners().any(|owner| owner.kind == "Pod" && owner.name == pod_name)
    }

    fn add_to(self, attached: &mut Attached) {
        let Spec { r#type, ports, rules } = self.spec;
        attached.count += 1;
        if r#type == "NodePort" {
            attached.node_ports.extend(ports.iter().map(|port| (port.port, port.node_port)));
        }
        attached.hosts.extend(rules.into_iter().filter_map(|rule| {
            let port = rule.http.pointer("/paths/0/backend/service/port/number")?.as_i64()?;
            Some((port.try_into().ok()?, rule.host))
        }));
    }
}
