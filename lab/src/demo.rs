//! The main job, shown on a throw-away cluster.

use std::os::unix::process::CommandExt;
use std::process::Command;

use anyhow::{Result, ensure};
use lab::{Cluster, GpuFault};
use serde_json::Value;

const FILES: [(&str, &str); 3] = [
    ("gpu-retry.yaml", include_str!("../../examples/gpu-retry.yaml")),
    ("gang.yaml", include_str!("../../examples/gang.yaml")),
    ("requeue.yaml", include_str!("../../examples/requeue.yaml")),
];

pub async fn run(simulated: bool) -> Result<()> {
    println!("Starting a private cluster with three nodes...");
    let cluster = start(simulated).await?;
    cluster.break_gpus("node-1", GpuFault::Always);
    println!("node-1's GPUs are broken, though it reports them as healthy.");
    std::fs::create_dir(cluster.dir().join("examples"))?;
    for (name, text) in FILES {
        std::fs::write(cluster.dir().join("examples").join(name), text)?;
    }

    let code = slipway(&cluster, "run examples/gpu-retry.yaml").await?;
    ensure!(code == 1, "slipway exited with {code}, where one failed job makes it 1");
    let seen =
        (count(&cluster, "UnexpectedAdmissionError").await?, count(&cluster, "Started").await?);
    ensure!(seen == (1, 2), "the nodes saw {seen:?} refusals and starts, not 1 and 2");
    println!("\nThe nodes' own events agree: one pod was refused, and each job started once.");

    let code = slipway(&cluster, "run --config examples/requeue.yaml examples/gang.yaml").await?;
    ensure!(code == 0, "slipway exited with {code}, so the gang did not succeed");
    Ok(())
}

async fn slipway(cluster: &Cluster, arguments: &str) -> Result<u8> {
    println!("\n$ slipway {arguments}");
    let mut slipway = Command::new(std::env::current_exe()?);
    slipway.arg0(crate::SLIPWAY).args(arguments.split(' ')).current_dir(cluster.dir());
    crate::foreground(cluster, slipway).await
}

async fn count(cluster: &Cluster, reason: &str) -> Result<usize> {
    let events: Vec<Value> = cluster.api().list("/api/v1/namespaces/default/events").await?;
    Ok(events.iter().filter(|event| event["reason"] == reason).count())
}

async fn start(simulated: bool) -> Result<Cluster> {
    if !simulated {
        match Cluster::real(3).start().await {
            Ok(cluster) => {
                println!("Using real kubelets with containerd, and a real API server.");
                return Ok(cluster);
            }
            Err(error) => println!("Real kubelets cannot run here: {error:#}"),
        }
    }
    let cluster = Cluster::simulated(3).start().await?;
    println!("Using simulated nodes, and a real API server.");
    Ok(cluster)
}
