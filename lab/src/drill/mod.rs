//! Runs real executors through the same scenes of faults, and measures from outside what each scene cost.
//! The method is in docs/drill.md.

mod executors;
mod observer;
mod proxy;
mod results;
mod scene;
mod table;
mod trial;
mod truth;
mod workload;

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result};
use futures::{TryStreamExt, stream::FuturesUnordered};
use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};

use self::executors::Executor;
pub use self::results::{Cost, JobResult, Outcome, Results, Trial};
use self::scene::Scene;
use self::truth::Truths;
use crate::Cluster;

#[derive(clap::Args)]
pub struct Options {
    /// A build of Slipway, which runs with its bare defaults and with the chart's settings; may be repeated
    #[arg(long, value_name = "[NAME=]FILE", default_value = "target/release/slipway")]
    pub slipway: Vec<String>,
    /// The chart whose settings to take
    #[arg(long, value_name = "DIR", default_value = "charts/slipway")]
    pub chart: PathBuf,
    /// Values for that chart
    #[arg(long, value_name = "FILE")]
    pub values: Option<PathBuf>,
    /// Armada's executor, which runs with its defaults and tuned
    #[arg(long, value_name = "FILE", requires = "armada_source")]
    pub armada: Option<PathBuf>,
    /// Where that executor finds its defaults, config/executor/config.yaml
    #[arg(long, value_name = "DIR")]
    pub armada_source: Option<PathBuf>,
    /// Each seed draws other jobs and times for every scene
    #[arg(long, value_delimiter = ',', default_value = "1")]
    pub seeds: Vec<u64>,
    /// Scenes of your own, in the form of lab/drill/scenes.yaml
    #[arg(long, value_name = "FILE")]
    pub scenes: Option<PathBuf>,
    /// Run only these scenes
    #[arg(long, value_delimiter = ',', value_name = "SCENE")]
    pub only: Vec<String>,
    /// Milliseconds between the starts of two trials; raise it if the machine is too slow
    #[arg(long, value_name = "MS", default_value_t = 2500)]
    pub spacing: u64,
    /// Where to write what became of every job
    #[arg(long, value_name = "FILE", default_value = "target/drill.json")]
    pub json: PathBuf,
    /// Begin with the results in these files. A new trial replaces one of the same seed, scene and executor
    #[arg(long, value_name = "FILE", num_args = 1..)]
    pub earlier: Vec<PathBuf>,
    /// Run nothing, and print the earlier results
    #[arg(long, requires = "earlier")]
    pub print: bool,
}

/// Writes the results after each trial, so that a drill which breaks off keeps them.
pub async fn run(options: &Options) -> Result<Results> {
    let mut results = Results::read(&options.earlier)?;
    if options.print {
        return Ok(results);
    }
    let scenes = Scene::load(options.scenes.as_deref(), &options.only)?;
    let executors = Executor::all(options)?;
    // Each trial holds some dozens of connections.
    let files = getrlimit(Resource::Nofile);
    setrlimit(Resource::Nofile, Rlimit { current: files.maximum, ..files })?;

    for &seed in &options.seeds {
        let cluster = Cluster::simulated(0).start().await?;
        let truths = Truths::of(cluster.simulation());
        let pairs = scenes.iter().flat_map(|scene| executors.iter().map(move |it| (scene, it)));
        let mut trials = FuturesUnordered::new();
        for (index, (scene, executor)) in (0..).zip(pairs) {
            let (cluster, truths) = (&cluster, &truths);
            trials.push(async move {
                tokio::time::sleep(Duration::from_millis(options.spacing) * index).await;
                let plan = trial::Plan { index, seed, scene, executor };
                let what = || format!("{} under {}, seed {seed}", scene.name, executor.title);
                trial::run(&plan, cluster, truths).await.with_context(what)
            });
        }
        while let Some(trial) = trials.try_next().await? {
            eprintln!("seed {seed}, {}, {}: {}", trial.scene, trial.executor, trial.cost());
            results.add(trial);
            results.write(&options.json)?;
        }
    }
    Ok(results)
}
