//! Finds a running executor, and asks it.

use std::time::Duration;

use anyhow::{Context, anyhow, ensure};
use serde::de::DeserializeOwned;

use super::Global;
use crate::config::{Config, format_duration};
use crate::executor::admin::{self, Report};
use crate::kubernetes::client::{Cluster, ExecutorPod};
use crate::model::Time;
use crate::web;

const DEADLINE: Duration = Duration::from_secs(15);
const MAX_REPLY_BYTES: usize = 16 << 20;

#[derive(clap::Args)]
#[group(id = "executor")]
pub struct Args {
    /// The executor's HTTP address [default: the configured httpPort on this host, or else the active replica of the current kube context]
    #[arg(long, conflicts_with_all = ["context", "namespace"])]
    url: Option<String>,
    /// Ask the active replica in the cluster of this kube context
    #[arg(long, value_name = "NAME")]
    context: Option<String>,
    /// Ask the active replica in this namespace [default: in any]
    #[arg(long, short)]
    namespace: Option<String>,
}

pub struct Executor {
    pub status: Report,
    way: Way,
    /// Set if it was found on this host.
    local_port: Option<u16>,
}

enum Way {
    Url(String),
    ApiServer(Cluster, ExecutorPod),
    #[cfg(unix)]
    Socket(std::path::PathBuf),
}

impl Args {
    pub async fn find(&self, global: &Global) -> anyhow::Result<Executor> {
        if let Some(url) = &self.url {
            let scheme = if url.contains("://") { "" } else { "http://" };
            let url = url.trim_end_matches('/');
            return Way::Url(format!("{scheme}{url}")).open().await;
        }
        let config = global.load_config()?;
        if self.context.is_some() || self.namespace.is_some() {
            return self.find_in_cluster(&config).await;
        }
        let address = Some(&*config.slipway.listen_address).filter(|set| !set.is_empty());
        let host = web::host(address.unwrap_or("127.0.0.1"));
        match Way::Url(format!("http://{host}:{}", config.http_port)).open().await {
            Ok(executor) => Ok(Executor { local_port: Some(config.http_port), ..executor }),
            Err(here) => (self.find_in_cluster(&config).await)
                .map_err(|there| anyhow!("{there:#}. On this host, {here:#}")),
        }
    }

    /// If no replica is active, a standby can still say what it waits for.
    async fn find_in_cluster(&self, config: &Config) -> anyhow::Result<Executor> {
        let cluster = Cluster::connect(self.context.clone(), &config.kubernetes).await?;
        let pods = cluster.find_executors(self.namespace.as_deref(), config.http_port).await;
        let pods = pods.context("cannot list pods (see --namespace and --context)")?;
        if let Some(other) = pods.iter().find(|it| it.name.namespace != pods[0].name.namespace) {
            anyhow::bail!(
                "{} and {} are both executors; give --namespace",
                pods[0].name,
                other.name
            );
        }
        let mut first = None;
        for pod in pods {
            match Way::ApiServer(cluster.clone(), pod).open().await {
                Ok(executor) if !executor.status.core.standby => return Ok(executor),
                other => first = first.or(Some(other)),
            }
        }
        first.context(
            "no pod of Slipway is running there (see kubectl get pods, --namespace and --context)",
        )?
    }
}

impl Executor {
    /// Over its socket, if it has one here. That serves only the report, with the text that jobs wrote.
    pub fn privately(self) -> Self {
        #[cfg(unix)]
        if let Some(path) = self.local_port.map(admin::socket_path).filter(|it| it.exists()) {
            return Self { way: Way::Socket(path), ..self };
        }
        self
    }

    /// For what only the active executor knows.
    pub async fn get<T: DeserializeOwned>(&self, route: &str) -> anyhow::Result<T> {
        let Report { core, name, leader, .. } = &self.status;
        let leader = leader.as_deref().unwrap_or("the active executor");
        ensure!(!core.standby, "{name} is a standby; ask {leader}");
        self.way.get(route).await
    }
}

impl Way {
    async fn open(self) -> anyhow::Result<Executor> {
        Ok(Executor { status: self.get("status").await?, way: self, local_port: None })
    }

    async fn get<T: DeserializeOwned>(&self, route: &str) -> anyhow::Result<T> {
        let get = async |client: reqwest::Client, base: &str| {
            web::get(&client, &format!("{base}/{route}"), MAX_REPLY_BYTES).await
        };
        let (place, reply) = match self {
            Self::Url(base) => (base.clone(), get(web::client(DEADLINE)?, base).await),
            Self::ApiServer(cluster, pod) => (
                format!("port {} of the pod {}, through the API server", pod.port, pod.name),
                cluster.ask_executor(pod, route, MAX_REPLY_BYTES).await.map_err(Into::into),
            ),
            #[cfg(unix)]
            Self::Socket(path) => {
                let client = web::builder(DEADLINE).tls_certs_only([]).unix_socket(&**path);
                (path.display().to_string(), get(client.build()?, "http://localhost").await)
            }
        };
        let reply =
            reply.map_err(|it| anyhow!("no executor answers at {place}: {}", it.root_cause()));
        serde_json::from_slice(&reply?)
            .with_context(|| format!("it is not Slipway that answers at {place}"))
    }
}

/// In whole seconds.
pub fn span(from: Time, to: Time) -> String {
    format_duration(Duration::from_secs(to.since(from).as_secs()))
}
