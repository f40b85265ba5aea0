//! Starts a throw-away cluster for as long as a command runs.

mod demo;

use std::ffi::OsString;
use std::os::unix::process::ExitStatusExt;
use std::process::{Command, ExitCode};

use anyhow::{Context, Result};
use clap::{Parser, Subcommand};
use lab::{Cluster, GpuFault};

/// Started under this name, the lab is Slipway. So one `cargo run` builds all that the demo needs.
const SLIPWAY: &str = "slipway";

/// Private, throw-away Kubernetes clusters
#[derive(Parser)]
struct Cli {
    #[command(subcommand)]
    action: Action,
}

#[derive(Subcommand)]
enum Action {
    /// Show a job, and then a gang, getting past a broken node
    Demo {
        /// Use simulated nodes even where real kubelets can run
        #[arg(long)]
        simulated: bool,
    },
    /// Run a command beside a new cluster, with KUBECONFIG set and kubectl and helm on PATH
    Shell {
        /// How many nodes to start
        #[arg(long, default_value_t = 2)]
        nodes: usize,
        /// Run real kubelets instead of simulated ones (needs root)
        #[arg(long)]
        real: bool,
        /// Make every GPU allocation fail on this node, such as node-1
        #[arg(long, value_name = "NODE")]
        broken: Vec<String>,
        #[arg(last = true, default_value = "sh")]
        command: Vec<OsString>,
    },
    /// Measure Slipway beside the floor and, if given, Armada's executor
    Bench(lab::bench::Options),
    /// Run executors through scenes of faults, and print what each scene cost under each
    Drill(lab::drill::Options),
    /// Fetch one of the lab's programs, such as kubectl or helm, and print its path
    Which { program: String },
}

fn main() -> ExitCode {
    if std::env::args_os().next().is_some_and(|name| name == SLIPWAY) {
        return slipway::cli::main();
    }
    run(Cli::parse().action).unwrap_or_else(|error| {
        eprintln!("lab: {error:#}");
        ExitCode::FAILURE
    })
}

#[tokio::main(flavor = "current_thread")]
async fn run(action: Action) -> Result<ExitCode> {
    match action {
        Action::Demo { simulated } => demo::run(simulated).await.map(|()| ExitCode::SUCCESS),
        Action::Shell { nodes, real, broken, command } => {
            let (program, args) = command.split_first().context("no command")?;
            let path = Cluster::path_with_clients()?;
            let cluster =
                if real { Cluster::real(nodes) } else { Cluster::simulated(nodes) }.start().await?;
            broken.iter().for_each(|node| cluster.break_gpus(node, GpuFault::Always));
            let mut command = Command::new(program);
            command.args(args).env("PATH", path).env("LAB_DIR", cluster.dir());
            Ok(ExitCode::from(foreground(&cluster, command).await?))
        }
        Action::Bench(options) => {
            print!("{}", lab::bench::run(&options).await?);
            Ok(ExitCode::SUCCESS)
        }
        Action::Drill(options) => {
            print!("{}", lab::drill::run(&options).await?);
            Ok(ExitCode::SUCCESS)
        }
        Action::Which { program } => {
            println!("{}", lab::program(&program)?.display());
            Ok(ExitCode::SUCCESS)
        }
    }
}

/// Runs a command on the terminal and returns its exit code. Ctrl-C is the command's to handle: the cluster stays
/// until it has ended.
async fn foreground(cluster: &Cluster, mut command: Command) -> Result<u8> {
    let _interrupts = tokio::signal::unix::signal(tokio::signal::unix::SignalKind::interrupt())?;
    cluster.direct(&mut command);
    let program = command.get_program().to_owned();
    let status = tokio::process::Command::from(command).status().await;
    let status = status.with_context(|| format!("cannot run {}", program.display()))?;
    let code = status.code().or(status.signal().map(|signal| 128 + signal));
    Ok(code.and_then(|code| u8::try_from(code).ok()).unwrap_or(1))
}
