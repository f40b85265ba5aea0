//! `slipway release`: readies the cluster for a swap back to Armada's executor.

use std::process::ExitCode;

use tracing::Level;

use crate::cli::Global;
use crate::cli::release::{Action, Release, Released};
use crate::kubernetes::client::Cluster;
use crate::telemetry;

#[derive(clap::Args)]
pub struct Args {
    /// Only list the next step for each pod
    #[arg(long)]
    dry_run: bool,
    /// Let a deleted pod go even if the scheduler cannot be told of it, so that its job may run again
    #[arg(long)]
    force: bool,
    /// First scale the executors' Deployment to zero, and wait until its pods have stopped
    #[arg(long, value_name = "NS/NAME", conflicts_with = "dry_run")]
    stop_deployment: Option<String>,
}

pub async fn run(args: Args, global: &Global) -> anyhow::Result<ExitCode> {
    let Args { dry_run, force, stop_deployment } = args;
    let config = global.load_config()?;
    let _logging = telemetry::start_logging(Level::WARN, None)?;
    let release =
        Release { cluster: Cluster::connect(None, &config.kubernetes).await?, config, force };
    if let Some(name) = stop_deployment {
        release.stop_deployment(&name).await?;
    }
    if !dry_run {
        release.refuse_beside_leader().await?;
    }
    let pods = if dry_run { release.preview().await? } else { release.run().await? };
    for pod in &pods {
        // The exit status must tell the outcome, whether or not anyone reads on.
        let _ = global.print(pod, &[describe(pod)]);
    }
    release.clear_nodes(dry_run).await?.iter().for_each(|line| eprintln!("{line}"));
    let blocked = pods.iter().filter(|pod| pod.obstacle.is_some()).count();
    if dry_run {
        eprintln!("Pods to release: {}. Nothing was changed.", pods.len());
    } else if blocked == 0 {
        eprintln!("Pods released: {}. Armada's executor can be started.", pods.len());
    } else {
        eprintln!(
            "Pods not yet released: {blocked} of {}. Deal with the causes, and run this again.",
            pods.len()
        );
        return Ok(ExitCode::FAILURE);
    }
    Ok(ExitCode::SUCCESS)
}

fn describe(pod: &Released) -> String {
    let actions = pod.actions.iter().map(|action| match action {
        Action::ReportOutcome => "report its outcome".to_owned(),
        Action::MarkReported => "mark as reported".to_owned(),
        Action::WithdrawVerdict => "withdraw the verdict".to_owned(),
        Action::Delete => "delete".to_owned(),
        Action::RemoveFinalizer => "remove the finalizer".to_owned(),
    });
    let words: Vec<_> =
        actions.chain(pod.obstacle.iter().map(|why| format!("not released: {why}"))).collect();
    let words = if words.is_empty() { "went by itself".into() } else { words.join(", ") };
    format!("{}/{}: {words}", pod.namespace, pod.pod)
}
