//! Reads and writes one pod.

use http::header::{ACCEPT, CONTENT_TYPE};
use http::{Request, request};
use serde_json::json;

use super::codec::{self, JSON, PROTOBUF, PROTOBUF_OR_JSON};
use super::{Cluster, Query};
use crate::core::io::{ApiError, PodRef};
use crate::model::Pod;
use crate::wire::launch::{Launch, PodExtras};
use crate::wire::patch::Patch;

impl Cluster {
    pub async fn get_pod(&self, namespace: &str, name: &str) -> Result<Option<Pod>, ApiError> {
        match self.pod_call(Request::get(path(namespace, name)), Vec::new()).await {
            Err(ApiError { code: Some(404), .. }) => Ok(None),
            other => other.map(Some),
        }
    }

    pub async fn patch_pod(&self, pod: &PodRef, patch: &Patch) -> Result<Pod, ApiError> {
        let request = Request::patch(path(&pod.namespace, &pod.name))
            .header(CONTENT_TYPE, "application/strategic-merge-patch+json");
        self.pod_call(request, serde_json::to_vec(&patch.to_json(&pod.uid))?).await
    }

    pub async fn delete_pod(
        &self,
        pod: &PodRef,
        version: Option<u64>,
        force: bool,
    ) -> Result<(), ApiError> {
        self.delete(path(&pod.namespace, &pod.name), &pod.uid, version, force).await
    }

    /// The new pod, or whichever holds its name. An error has a code only if no pod does.
    pub(super) async fn create_pod(
        &self,
        pod: &Launch,
        extras: &PodExtras,
    ) -> Result<Pod, ApiError> {
        let mut request = Request::post(Query::pods().within(&pod.namespace).collection())
            .header(CONTENT_TYPE, PROTOBUF);
        if self.0.impersonate && !pod.user.is_empty() {
            request = request.header("Impersonate-User", &pod.user);
            for group in &pod.groups {
                request = request.header("Impersonate-Group", group);
            }
        }
        let refusal = match self.pod_call(request, pod.pod(extras)).await {
            Ok(created) => return Ok(created),
            Err(error) if error.is_pushback() => return Err(error.for_create()),
            Err(refusal) => refusal,
        };
        // Admission comes before storage, so any refusal can hide the pod of an earlier try.
        match self.get_pod(&pod.namespace, &pod.pod_name).await {
            Ok(Some(holder)) => Ok(holder),
            // Its holder has just gone, or two writers raced for a quota: neither is a verdict.
            Ok(None) if refusal.code == Some(409) => Err(ApiError::unknown(refusal.message)),
            Ok(None) => Err(refusal),
            Err(error) => Err(ApiError::unknown(format!("{refusal}; then: {error}"))),
        }
    }

    pub(super) async fn delete(
        &self,
        path: String,
        uid: &str,
        version: Option<u64>,
        force: bool,
    ) -> Result<(), ApiError> {
        let options = json!({
            "preconditions": {"uid": uid, "resourceVersion": version.map(|v| v.to_string())},
            "gracePeriodSeconds": force.then_some(0),
        });
        let request =
            Request::delete(path).header(CONTENT_TYPE, JSON).header(ACCEPT, PROTOBUF_OR_JSON);
        self.send(request.body(serde_json::to_vec(&options)?)?).await.map(drop)
    }

    async fn pod_call(&self, request: request::Builder, body: Vec<u8>) -> Result<Pod, ApiError> {
        codec::object(&self.send(request.header(ACCEPT, PROTOBUF_OR_JSON).body(body)?).await?)
    }
}

/// The job whose pods have this name, if they are a job's.
pub fn job_of(pod_name: &str) -> Option<&str> {
    pod_name.strip_prefix("armada-")?.strip_suffix("-0")
}

fn path(namespace: &str, name: &str) -> String {
    Query::pods().within(namespace).object(name)
}
