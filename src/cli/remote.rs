//! Asks a running executor, and prints its answer.

use std::io::{self, Write};
use std::time::Duration;

use anyhow::{Context, ensure};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{Global, Output};
use crate::config::format_duration;
use crate::executor::admin;
use crate::model::Time;
use crate::model::text::one_line;
use crate::web;

const DEADLINE: Duration = Duration::from_secs(15);
const MAX_REPLY_BYTES: usize = 16 << 20;

#[derive(clap::Args)]
#[group(skip)]
pub struct Args {
    /// The executor's HTTP address [default: the configured httpPort on this host]
    #[arg(long)]
    url: Option<String>,
}

impl Args {
    pub async fn get<T: DeserializeOwned>(
        &self,
        route: &str,
        global: &Global,
    ) -> anyhow::Result<T> {
        let base = match &self.url {
            Some(url) if url.contains("://") => url.clone(),
            Some(address) => format!("http://{address}"),
            None => {
                let config = global.load_config()?.config;
                let address = Some(&*config.slipway.listen_address).filter(|set| !set.is_empty());
                format!("http://{}:{}", web::host(address.unwrap_or("127.0.0.1")), config.http_port)
            }
        };
        let base =
            base.trim_end_matches('/').trim_end_matches("/status").trim_end_matches("/nodes");
        fetch(&web::client(DEADLINE)?, base, base, route).await
    }

    /// Asks over the executor's socket, if it has one here: only that serves text which jobs wrote.
    pub async fn get_privately<T: DeserializeOwned>(
        &self,
        route: &str,
        global: &Global,
    ) -> anyhow::Result<T> {
        #[cfg(unix)]
        if self.url.is_none()
            && let path = admin::socket_path(global.load_config()?.config.http_port)
            && path.exists()
        {
            let client = web::builder(DEADLINE).tls_certs_only([]).unix_socket(&*path).build()?;
            return fetch(&client, "http://localhost", &path.to_string_lossy(), route).await;
        }
        self.get(route, global).await
    }

    pub async fn ensure_active(&self, global: &Global) -> anyhow::Result<()> {
        let admin::Report { core, name, leader, .. } = self.get("status", global).await?;
        let leader = leader.as_deref().unwrap_or("the active executor");
        ensure!(!core.standby, "{name} is a standby; ask {leader}");
        Ok(())
    }
}

/// `place` is what errors call `base`.
async fn fetch<T: DeserializeOwned>(
    client: &reqwest::Client,
    base: &str,
    place: &str,
    route: &str,
) -> anyhow::Result<T> {
    let reply = web::get(client, &format!("{base}/{route}"), MAX_REPLY_BYTES).await;
    let route = route.split('?').next().unwrap_or(route);
    let reply = reply.map_err(|error| anyhow::anyhow!("{}", error.root_cause()));
    let reply =
        reply.with_context(|| format!("no executor answers at {place}/{route} (see --url)"))?;
    serde_json::from_slice(&reply)
        .with_context(|| format!("{place}/{route} is not Slipway's {route}"))
}

pub fn print(answer: &impl Serialize, lines: &[String], global: &Global) -> anyhow::Result<()> {
    let mut out = io::stdout().lock();
    match global.output {
        Output::Json => writeln!(out, "{}", serde_json::to_string(answer)?)?,
        Output::Text => lines.iter().try_for_each(|line| writeln!(out, "{}", one_line(line)))?,
    }
    Ok(())
}

/// In whole seconds.
pub fn span(from: Time, to: Time) -> String {
    format_duration(Duration::from_secs(to.since(from).as_secs()))
}
