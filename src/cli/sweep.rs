//! `slipway sweep`: one pass of `removeFailedPods`.

use std::process::ExitCode;

use anyhow::Context;
use tracing::Level;

use super::Global;
use crate::executor::tasks::sweep::{Outcome, Sweep, Swept};
use crate::kubernetes::client::Cluster;
use crate::telemetry;

#[derive(clap::Args)]
pub struct Args {
    /// Only list what would be deleted
    #[arg(long)]
    dry_run: bool,
}

pub async fn run(Args { dry_run }: Args, global: &Global) -> anyhow::Result<ExitCode> {
    let config = global.load_config()?;
    let filters = config
        .slipway
        .remove_failed_pods
        .context("the sweep is off: give --config a file that sets `slipway.removeFailedPods`")?;
    let _logging = telemetry::start_logging(Level::WARN, None)?;
    let cluster = Cluster::connect(None, &config.kubernetes).await?;
    let (mut deleted, mut spared, mut failed) = (0, 0, 0);
    let report = |swept: Swept| {
        let (count, words) = match &swept.outcome {
            Outcome::Deleted => (&mut deleted, "deleted".into()),
            Outcome::WouldDelete => (&mut deleted, "would be deleted".into()),
            Outcome::Spared(why) => (&mut spared, format!("spared: {why}")),
            Outcome::Failed(cause) => (&mut failed, format!("not deleted: {cause}")),
        };
        *count += 1;
        // A reader that has gone is no reason to leave the pass half done.
        let _ = global.print(&swept, &[format!("{}/{} {words}", swept.namespace, swept.pod)]);
    };
    Sweep { cluster, filters, executor: None, dry_run }.pass(report).await?;
    let verb = if dry_run { "would be deleted" } else { "deleted" };
    eprintln!("Failed pods: {deleted} {verb}, {spared} spared, {failed} could not be deleted.");
    Ok(if failed == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
