//! Shows one executor its own part of a shared API server, as if that were the whole cluster.
//!
//! Lists and watches of all pods or events become those of one namespace, and those of all nodes get a label selector.
//! Every other call passes unchanged.

use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::time::Instant;

use anyhow::Result;
use axum::body::{Body, to_bytes};
use axum::extract::{Request, State};
use axum::response::{IntoResponse, Response};
use axum::serve::ListenerExt;
use http::{StatusCode, header};
use serde_json::json;

use crate::Cluster;
use crate::background::{RUNTIME, Task, lock};
use crate::tools::sha256;

/// On a node, the namespace of its trial.
pub const TRIAL_LABEL: &str = "example.com/trial";
const LARGEST_BODY: usize = 4 << 20;

pub struct Proxy {
    pub kubeconfig: PathBuf,
    shared: Arc<Shared>,
    _server: Task,
}

struct Shared {
    server: kube::Client,
    namespace: String,
    /// Every path begins with this secret, since clients send no credentials over plain HTTP.
    prefix: String,
    /// How many seconds each write took.
    writes: Mutex<Vec<f64>>,
}

impl Proxy {
    pub async fn start(cluster: &Cluster, namespace: &str) -> Result<Self> {
        let socket = RUNTIME.spawn(tokio::net::TcpListener::bind("127.0.0.1:0")).await??;
        let prefix = format!("/{}", sha256(&std::fs::read(cluster.kubeconfig())?));
        let server = format!("http://{}{prefix}", socket.local_addr()?);
        let config = json!({
            "apiVersion": "v1",
            "kind": "Config",
            "clusters": [{"name": "trial", "cluster": {"server": server}}],
            "contexts": [{"name": "trial", "context": {"cluster": "trial", "namespace": namespace}}],
            "current-context": "trial",
        });
        let kubeconfig = cluster.dir().join(format!("{namespace}.kubeconfig"));
        std::fs::copy(cluster.kubeconfig(), &kubeconfig)?; // For its permissions.
        std::fs::write(&kubeconfig, config.to_string())?;

        let (server, namespace) = (cluster.api().client(), namespace.to_owned());
        let shared = Arc::new(Shared { server, namespace, prefix, writes: Mutex::default() });
        let routes = axum::Router::new().fallback(forward).with_state(shared.clone());
        let socket = socket.tap_io(|stream| drop(stream.set_nodelay(true)));
        let _server = Task::spawn(axum::serve(socket, routes).into_future());
        Ok(Self { kubeconfig, shared, _server })
    }

    pub fn write_seconds(&self) -> Vec<f64> {
        lock(&self.shared.writes).clone()
    }
}

fn narrow(path: &str, query: &str, namespace: &str) -> String {
    let own_nodes = format!("labelSelector={TRIAL_LABEL}%3D{namespace}");
    match path.strip_prefix("/api/v1/") {
        Some(all @ ("pods" | "events")) => format!("/api/v1/namespaces/{namespace}/{all}?{query}"),
        Some("nodes") if query.contains("labelSelector=") => {
            format!("{path}?{}", query.replace("labelSelector=", &format!("{own_nodes},")))
        }
        Some("nodes") => format!("{path}?{own_nodes}&{query}"),
        _ => format!("{path}?{query}"),
    }
}

async fn forward(State(shared): State<Arc<Shared>>, request: Request) -> Response {
    let (started, (mut head, body)) = (Instant::now(), request.into_parts());
    let Some(path) = head.uri.path().strip_prefix(&shared.prefix) else {
        return StatusCode::UNAUTHORIZED.into_response();
    };
    let uri = narrow(path, head.uri.query().unwrap_or_default(), &shared.namespace);
    let is_write = head.method != http::Method::GET;
    let answer = async {
        head.uri = uri.parse()?;
        head.headers.remove(header::HOST);
        let body = to_bytes(body, LARGEST_BODY).await?;
        anyhow::Ok(shared.server.send(http::Request::from_parts(head, body.into())).await?)
    };
    let answer = answer.await;
    if is_write {
        lock(&shared.writes).push(started.elapsed().as_secs_f64());
    }
    match answer {
        Ok(response) => response.map(Body::new),
        Err(error) => (StatusCode::BAD_GATEWAY, error.to_string()).into_response(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_calls_about_the_whole_cluster_are_narrowed() {
        for (path, query, expected) in [
            ("/api/v1/pods", "watch=true", "/api/v1/namespaces/t/pods?watch=true"),
            ("/api/v1/events", "", "/api/v1/namespaces/t/events?"),
            ("/api/v1/nodes", "a=1", "/api/v1/nodes?labelSelector=example.com/trial%3Dt&a=1"),
            (
                "/api/v1/nodes",
                "labelSelector=a",
                "/api/v1/nodes?labelSelector=example.com/trial%3Dt,a",
            ),
            ("/api/v1/nodes/t-01/status", "", "/api/v1/nodes/t-01/status?"),
        ] {
            assert_eq!(narrow(path, query, "t"), expected);
        }
    }
}
