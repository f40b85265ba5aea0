//! `slipway` with no command: the executor.

use std::process::ExitCode;
use std::sync::Arc;

use tracing::{Level, error, info, warn};

use super::{Global, Signals, configuration};
use crate::armada::{client::Client, link::Link};
use crate::config::{Config, Loaded};
use crate::executor::leadership::Leadership;
use crate::executor::tasks::sweep::Sweep;
use crate::executor::tasks::{etcd::Etcd, usage};
use crate::executor::{Executor, admin};
use crate::kubernetes::client::Cluster;
use crate::model::Scope;
use crate::telemetry;

pub async fn run(global: &Global, must_elect: bool) -> anyhow::Result<ExitCode> {
    // First of all: as a container's first process, it would otherwise ignore these signals.
    let mut signals = Signals::listen()?;
    let Loaded { mut config, warnings, tolerated, .. } = configuration::read(&global.config)?;
    anyhow::ensure!(
        config.slipway.leader_election.enabled || !must_elect,
        "--require-election is given, but slipway.leaderElection.enabled is false"
    );
    config.slipway.wait_for_predecessor |= must_elect;
    let _logging = telemetry::start_logging(Level::INFO, Some(&config.observability))?;
    for warning in tolerated.iter().chain(&warnings) {
        warn!("{warning}");
    }
    info!(
        version = env!("CARGO_PKG_VERSION"),
        cluster = config.application.cluster_id,
        "Starting Slipway"
    );
    let stop = async {
        signals.next().await;
        info!("Stopping");
    };
    Ok(match serve(Arc::new(config), must_elect, stop).await {
        Ok(()) => {
            info!("Stopped");
            ExitCode::SUCCESS
        }
        Err(cause) => {
            error!("{cause:#}");
            ExitCode::FAILURE
        }
    })
}

async fn serve(
    config: Arc<Config>,
    must_elect: bool,
    stop: impl Future<Output = ()>,
) -> anyhow::Result<()> {
    let server = admin::Server::bind(&config).await?;
    let cluster = Cluster::connect(None, &config.kubernetes).await?;
    let scheduler = Client::new(&config)?;
    let link = Link::Armada(scheduler.clone());
    let mut executor =
        Executor::new(config.clone(), Scope::Armada, cluster.clone(), link, None).standing_by();
    let leadership = Leadership::new(config.clone(), cluster.clone(), &executor);
    let etcd = Arc::new(Etcd::new(&config));
    let (core, ledger) = (executor.handle(), executor.ledger());
    executor.spawn_unfenced(
        "HTTP server",
        server.serve(core, ledger, etcd.clone(), leadership.standing()),
    );
    let http = || crate::web::client(usage::SCRAPE_TIMEOUT);
    if config.metric.expose_queue_usage_metrics {
        let core = executor.handle();
        let task = usage::measure(config.clone(), cluster.clone(), http()?, scheduler, core);
        executor.spawn("usage scraper", task);
    }
    if etcd.is_monitored() {
        executor.spawn("etcd monitor", etcd.monitor(http()?, executor.handle()));
    }
    if let Some(filters) = config.slipway.remove_failed_pods.clone() {
        let sweep = Sweep {
            cluster: cluster.clone(),
            filters,
            executor: Some(executor.handle()),
            dry_run: false,
        };
        executor.spawn("sweep", sweep.repeat());
    }
    leadership.run(must_elect, executor.run(stop)).await
}
