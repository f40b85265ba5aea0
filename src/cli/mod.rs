//! The command line. Each command has a file of its own.

mod check_config;
mod configuration;
mod converted;
mod executor;
mod explain;
mod nodes;
mod release;
mod remote;
mod report;
mod run;
mod signals;
mod status;
mod sweep;
mod test;
mod yaml;

#[cfg(test)]
pub(crate) use explain::Explainer;

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::SystemTime;

use crate::config::Config;
use crate::model::Time;
use crate::model::text::{one_line, printable};
use clap::{Args, CommandFactory, Parser, Subcommand, ValueEnum};
use signals::Signals;

/// A test generates it from the settings.
const SCHEMA: &str = include_str!("../../config/schema.json");

/// An executor for the Armada batch scheduler. With no command, runs the executor.
#[derive(Parser)]
#[command(name = "slipway", version)]
struct Cli {
    #[command(flatten)]
    global: Global,
    /// For an executor that has replicas: exit unless it elects a leader, and always wait for older pods that do not
    #[arg(long)]
    require_election: bool,
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(Subcommand)]
enum Command {
    /// Run Armada job files on the current kube context, with no Armada installed
    Run(run::Args),
    /// Validate the configuration and print the merged result, with secrets hidden
    CheckConfig(check_config::Args),
    /// Show the runs, quarantined nodes, breaker and recent verdicts of a running executor
    Status(remote::Args),
    /// List a running executor's suspect, quarantined and recently failing nodes, with their history
    Nodes(remote::Args),
    /// Sum up what failures cost, by node, queue and rule, and suggest rules for unknown ones
    Report(report::Args),
    /// Delete the failed pods that `slipway.removeFailedPods` selects, once
    Sweep(sweep::Args),
    /// With the executor stopped, ready its pods for a swap back to Armada's executor
    Release(release::Args),
    /// Print the verdict on a pod, and why; changes nothing
    Explain(explain::Args),
    /// Check that pods and messages get the verdicts expected, or compare two configurations
    Test(test::Args),
    /// Print the JSON Schema of the configuration, for editors
    Schema,
    /// Print the script that completes commands and flags in a shell
    Completion { shell: clap_complete::Shell },
}

/// The options of every command.
#[derive(Args)]
struct Global {
    /// Configuration file, Helm values or Executor resource; repeat it or use commas, and later ones win
    #[arg(long, global = true, value_name = "FILE", value_delimiter = ',')]
    config: Vec<PathBuf>,
    /// How results are printed
    #[arg(long, short, global = true, value_name = "FORMAT", default_value = "text")]
    output: Output,
}

impl Global {
    fn load_config(&self) -> anyhow::Result<Config> {
        Ok(configuration::read_and_warn(&self.config)?)
    }

    /// The answer as one line of JSON, or else the lines of text.
    fn print(&self, answer: &impl serde::Serialize, lines: &[String]) -> io::Result<()> {
        let mut out = io::stdout().lock();
        match self.output {
            Output::Json => writeln!(out, "{}", serde_json::to_string(answer)?),
            Output::Text => lines.iter().try_for_each(|line| writeln!(out, "{}", one_line(line))),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
enum Output {
    Text,
    Json,
}

/// Runs the command that the process's arguments name.
pub fn main() -> ExitCode {
    let cli = Cli::parse();
    crate::web::choose_tls_provider();
    let outcome = runtime().map_err(anyhow::Error::from).and_then(|runtime| {
        let outcome = runtime.block_on(dispatch(cli));
        // A blocked name lookup or read of standard input must not hold up the exit.
        runtime.shutdown_background();
        outcome
    });
    outcome.unwrap_or_else(|error| {
        if error.downcast_ref().is_some_and(is_broken_pipe) {
            return ExitCode::SUCCESS;
        }
        complain(&error);
        ExitCode::FAILURE
    })
}

fn complain(error: &anyhow::Error) {
    eprintln!("slipway: {}", printable(&format!("{error:#}")));
}

async fn dispatch(Cli { global, require_election, command }: Cli) -> anyhow::Result<ExitCode> {
    match command {
        Some(Command::Run(args)) => return run::run(args, &global).await,
        Some(Command::CheckConfig(args)) => return check_config::run(&args, &global),
        Some(Command::Status(args)) => status::run(args, &global).await?,
        Some(Command::Nodes(args)) => nodes::run(args, &global).await?,
        Some(Command::Report(args)) => report::run(args, &global).await?,
        Some(Command::Sweep(args)) => return sweep::run(args, &global).await,
        Some(Command::Release(args)) => return release::run(args, &global).await,
        Some(Command::Explain(args)) => explain::run(args, &global).await?,
        Some(Command::Test(args)) => return Ok(test::run(&args, &global)),
        Some(Command::Schema) => io::stdout().write_all(SCHEMA.as_bytes())?,
        Some(Command::Completion { shell }) => {
            // The generator would panic on a closed pipe.
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "slipway", &mut script);
            io::stdout().write_all(&script)?;
        }
        None => return executor::run(&global, require_election).await,
    }
    Ok(ExitCode::SUCCESS)
}

fn now() -> Time {
    SystemTime::now().into()
}

/// One task owns all state, and further threads would mostly wake each other.
fn runtime() -> io::Result<tokio::runtime::Runtime> {
    tokio::runtime::Builder::new_multi_thread().worker_threads(1).enable_all().build()
}

/// Whoever reads the output has had enough, as `head` does.
fn is_broken_pipe(error: &io::Error) -> bool {
    error.kind() == io::ErrorKind::BrokenPipe
}
