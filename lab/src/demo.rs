//! The main job, shown on a throw-away cluster.

use std::os::unix::process::CommandExt;
use std::process::Command;

use anyhow::{Result, ensure};
use lab::{Cluster, GpuFault};
use serde_json::Value;

const JOBS: &str = include_str!("../../examples/gpu-retry.yaml");

pub async fn run(simulated: bool) -> Result<()> {
    println!("Starting a private cluster with two nodes...");
    let cluster = start(simulated).await?;
    cluster.break_gpus("node-1", GpuFault::Always);
    println!("node-1's GPUs are broken, though it reports them as healthy.");
    println!("\n$ slipway run examples/gpu-retry.yaml");

    let file = cluster.dir().join("gpu-retry.yaml");
    std::fs::write(&file, JOBS)?;
    let mut slipway = Command::new(std::env::current_exe()?);
    slipway.arg0(crate::SLIPWAY).arg("run").arg(file);
    let code = crate::foreground(&cluster, slipway).await?;
    ensure!(code == 1, "slipway exited with {code}, where one failed job makes it 1");

    let events = cluster.api().list("/api/v1/namespaces/default/events").await?;
    let with_reason =
        |reason| events.iter().filter(move |event: &&Value| event["reason"] == reason);
    let (refusals, starts) =
        (with_reason("UnexpectedAdmissionError").count(), with_reason("Started").count());
    ensure!(
        (refusals, starts) == (1, 2),
        "the nodes saw {refusals} refusals and {starts} starts, not 1 and 2"
    );
    println!("\nThe nodes' own events agree: one pod was refused, and each job started once.");
    Ok(())
}

async fn start(simulated: bool) -> Result<Cluster> {
    if !simulated {
        match Cluster::real(2).start().await {
            Ok(cluster) => {
                println!("Using real kubelets with containerd, and a real API server.");
                return Ok(cluster);
            }
            Err(error) => println!("Real kubelets cannot run here: {error:#}"),
        }
    }
    let cluster = Cluster::simulated(2).start().await?;
    println!("Using simulated nodes, and a real API server.");
    Ok(cluster)
}
