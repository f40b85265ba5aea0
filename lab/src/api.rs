//! A plain JSON client for the API server: all that most tests need.

use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result};
use kube::config::{KubeConfigOptions, Kubeconfig};
use serde_json::Value;

use crate::background::RUNTIME;

const DEADLINE: Duration = Duration::from_secs(60);
const PODS: &str = "/api/v1/namespaces/default/pods";

/// Calls the API server as its administrator. Paths are the server's, such as `/api/v1/nodes/node-1`.
#[derive(Clone)]
pub struct Api(kube::Client);

impl Api {
    pub(crate) async fn connect(kubeconfig: &Path) -> Result<Self> {
        let kubeconfig = Kubeconfig::read_from(kubeconfig)?;
        let mut config =
            kube::Config::from_custom_kubeconfig(kubeconfig, &KubeConfigOptions::default()).await?;
        config.proxy_url = None;
        let _runtime = RUNTIME.enter();
        Ok(Self(config.try_into()?))
    }

    /// The same connection, for typed calls.
    pub fn client(&self) -> kube::Client {
        self.0.clone()
    }

    pub async fn get(&self, path: &str) -> Result<Value> {
        self.json("GET", path, &Value::Null).await
    }

    pub async fn create(&self, path: &str, object: &Value) -> Result<Value> {
        self.json("POST", path, object).await
    }

    /// Applies a JSON merge patch.
    pub async fn patch(&self, path: &str, patch: &Value) -> Result<Value> {
        self.json("PATCH", path, patch).await
    }

    pub async fn delete(&self, path: &str) -> Result<Value> {
        self.json("DELETE", path, &Value::Null).await
    }

    /// The items of a collection.
    pub async fn list(&self, path: &str) -> Result<Vec<Value>> {
        Ok(serde_json::from_value(self.get(path).await?["items"].take())?)
    }

    /// The pods of all namespaces.
    pub async fn pods(&self) -> Result<Vec<Value>> {
        self.list("/api/v1/pods").await
    }

    /// A pod of the namespace `default`, if it exists.
    pub async fn pod(&self, name: &str) -> Result<Option<Value>> {
        match self.get(&format!("{PODS}/{name}")).await {
            Err(error) if refusal(&error) == Some(404) => Ok(None),
            result => result.map(Some),
        }
    }

    /// Creates a pod in the namespace `default`.
    pub async fn create_pod(&self, name: &str, spec: Value) -> Result<Value> {
        self.create(PODS, &serde_json::json!({"metadata": {"name": name}, "spec": spec})).await
    }

    pub async fn patch_pod(&self, name: &str, patch: &Value) -> Result<Value> {
        self.patch(&format!("{PODS}/{name}"), patch).await
    }

    pub async fn delete_pod(&self, name: &str) -> Result<Value> {
        self.delete(&format!("{PODS}/{name}")).await
    }

    async fn json(&self, method: &str, path: &str, body: &Value) -> Result<Value> {
        let media_type =
            if method == "PATCH" { "application/merge-patch+json" } else { "application/json" };
        Ok(serde_json::from_str(&self.send(method, path, media_type, body).await?)?)
    }

    pub(crate) async fn text(&self, path: &str) -> Result<String> {
        self.send("GET", path, "application/json", &Value::Null).await
    }

    pub(crate) async fn send(
        &self,
        method: &str,
        path: &str,
        media_type: &str,
        body: &Value,
    ) -> Result<String> {
        let body = if body.is_null() { Vec::new() } else { serde_json::to_vec(body)? };
        let request = http::Request::builder()
            .method(method)
            .uri(path)
            .header("content-type", media_type)
            .body(body)?;
        let reply = tokio::time::timeout(DEADLINE, self.0.request_text(request)).await;
        reply
            .with_context(|| format!("{method} {path}"))?
            .with_context(|| format!("{method} {path}"))
    }
}

/// The HTTP status, if the error is the server's answer.
pub fn refusal(error: &anyhow::Error) -> Option<u16> {
    match error.downcast_ref() {
        Some(kube::Error::Api(status)) => Some(status.code),
        _ => None,
    }
}
