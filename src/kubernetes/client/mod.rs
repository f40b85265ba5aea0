//! Kubernetes I/O. Nothing here repeats a write: whoever asked for it must know of every try.

mod attach;
mod call;
mod connect;
mod coordination;
mod error;
mod events;
mod executors;
mod jobs;
mod list;
mod nodes;
mod pods;
mod query;
mod throttle;
mod watch;

#[cfg(test)]
mod tests;

use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::Context;
use bytes::Bytes;
use http::Request;
use http::header::CONTENT_TYPE;
use http_body_util::{BodyExt, Limited};
use kube::client::Body;
use serde::de::DeserializeOwned;
use serde_json::Value;
use tracing::{info, warn};

pub use coordination::{ObjectName, own_name};
pub use executors::ExecutorPod;
pub use query::Query;
pub use throttle::Throttle;
pub use watch::Change;

use crate::config::Kubernetes;
use crate::kubernetes::codec::decode::JSON;
use crate::model::{ApiError, ErrorKind, Text};
use crate::telemetry::{ApiCall, Outage};

const DEADLINE: Duration = Duration::from_secs(40);
/// The server gives up first, so that no write lands after its caller has stopped waiting. It allows
/// a write 34 s, so that a webhook of 30 s can time out and be ignored; asking for less gets a 504.
const SERVER_DEADLINE: &str = "timeout=35s";
const STRATEGIC_MERGE: &str = "application/strategic-merge-patch+json";

/// A connection to the API server.
#[derive(Clone)]
pub struct Cluster {
    client: kube::Client,
    /// The server's host and port, for metrics.
    host: Text,
    impersonate: bool,
    unreachable: Arc<Outage>,
    throttle: Option<Arc<Throttle>>,
}

impl Cluster {
    /// With no context, uses the pod's service account or, outside a cluster, the current context.
    pub async fn connect(context: Option<String>, settings: &Kubernetes) -> anyhow::Result<Self> {
        let config = connect::config(context).await?;
        let host = config.cluster_url.authority().map(ToString::to_string).unwrap_or_default();
        let client = connect::build(config).context("cannot set up the Kubernetes client")?;
        Ok(Self::new(client, host, settings))
    }

    pub(crate) fn new(client: kube::Client, host: String, settings: &Kubernetes) -> Self {
        let throttle = Some(Arc::new(Throttle::new(settings.qps, settings.burst)));
        let (impersonate, unreachable) = (settings.impersonate_users, Arc::default());
        Self { client, host: host.into(), impersonate, unreachable, throttle }
    }

    pub fn without_rate_limit(self) -> Self {
        Self { throttle: None, ..self }
    }

    pub fn default_namespace(&self) -> &str {
        self.client.default_namespace()
    }

    /// `None` if there is no such object.
    async fn get<T: DeserializeOwned>(&self, path: &str) -> Result<Option<T>, ApiError> {
        match self.send(Request::get(path).body(Vec::new())?).await {
            Err(ApiError { kind: ErrorKind::NotFound, .. }) => Ok(None),
            reply => Ok(Some(serde_json::from_slice(&reply?)?)),
        }
    }

    async fn create<T: DeserializeOwned>(
        &self,
        query: Query,
        object: Value,
    ) -> Result<T, ApiError> {
        let request = Request::post(query.collection()).header(CONTENT_TYPE, JSON);
        Ok(serde_json::from_slice(&self.send(request.body(serde_json::to_vec(&object)?)?).await?)?)
    }

    /// What others have put on the object stays.
    async fn merge<T: DeserializeOwned>(&self, path: &str, patch: Value) -> Result<T, ApiError> {
        let request = Request::patch(path).header(CONTENT_TYPE, STRATEGIC_MERGE);
        Ok(serde_json::from_slice(&self.send(request.body(serde_json::to_vec(&patch)?)?).await?)?)
    }

    /// The body of a successful reply, within the rate limit and a deadline.
    async fn send(&self, mut request: Request<Vec<u8>>) -> Result<Bytes, ApiError> {
        let separator = if request.uri().query().is_some() { '&' } else { '?' };
        let uri = format!("{}{separator}{SERVER_DEADLINE}", request.uri());
        *request.uri_mut() = uri.try_into().map_err(http::Error::from)?;
        let arrived = Instant::now();
        if let Some(throttle) = &self.throttle {
            throttle.admit().await;
        }
        let body = self.start(request, Some(arrived.elapsed()));
        self.within_deadline(async { Ok(body.await?.collect_bytes().await?) }).await
    }

    /// What a pod or a kubelet answers through the API server, with no deadline. Not through `send`,
    /// which would pass its `timeout` parameter on, and take their failure for the server's.
    pub async fn get_proxied(&self, path: &str, limit: usize) -> Result<Bytes, ApiError> {
        let body = self.start(Request::get(path).body(Vec::new())?, None).await?;
        let body = Limited::new(body, limit).collect().await;
        Ok(body.map_err(|it| ApiError::new(ErrorKind::Unavailable, it.to_string()))?.to_bytes())
    }

    /// The body of a successful reply, still to come. `throttled` is its wait for the rate limit.
    async fn start(
        &self,
        request: Request<Vec<u8>>,
        throttled: Option<Duration>,
    ) -> Result<Body, ApiError> {
        let mut call = ApiCall::start(&self.host, &request, throttled);
        let (head, body) = self.client.send(request.map(Body::from)).await?.into_parts();
        call.status = Some(head.status);
        if head.status.is_success() {
            return Ok(body);
        }
        Err(error::from_response(&head, &body.collect_bytes().await?))
    }

    /// Also says, once each time, when the API server has gone and when it is back.
    async fn within_deadline<T>(
        &self,
        call: impl Future<Output = Result<T, ApiError>>,
    ) -> Result<T, ApiError> {
        let late = || ApiError::new(ErrorKind::Unavailable, format!("no answer in {DEADLINE:?}"));
        let result = tokio::time::timeout(DEADLINE, call).await.unwrap_or_else(|_| Err(late()));
        let outage = &self.unreachable;
        match &result {
            Err(error) if error.kind == ErrorKind::Unavailable && outage.begin("away") => {
                warn!(%error, "The Kubernetes API server is away; waiting for it");
            }
            Ok(_) if outage.end().is_some() => info!("The Kubernetes API server is back"),
            _ => {}
        }
        result
    }
}
