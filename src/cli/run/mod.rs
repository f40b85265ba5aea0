//! `slipway run`: the executor and the embedded scheduler in one process, until some job files have run.

mod cleanup;
mod jobs;
mod progress;
mod results;
mod settings;
mod table;

use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;

use parking_lot::Mutex;
use tokio::sync::mpsc;

use super::{Global, Signals, is_broken_pipe};
use crate::armada::link::Link;
use crate::armada::scheduler::{Scheduler, new_job_id};
use crate::executor::Executor;
use crate::kubernetes::client::Cluster;
use crate::model::Scope;
use crate::model::text::one_line;
use crate::telemetry;
use progress::Progress;

const NOTES_IN_FLIGHT: usize = 1 << 16;
/// What a shell reports for a command that Ctrl-C ended.
const INTERRUPTED: u8 = 130;

#[derive(clap::Args)]
pub struct Args {
    /// Job files, as for `armadactl submit`; `-` is standard input
    #[arg(required = true, value_name = "JOBS.yaml")]
    files: Vec<PathBuf>,
    /// Check that each job could be launched, list them, and run nothing
    #[arg(long)]
    dry_run: bool,
    /// Leave finished pods behind, for their logs
    #[arg(long)]
    keep_pods: bool,
}

pub async fn run(args: Args, global: &Global) -> anyhow::Result<ExitCode> {
    let mut config = global.load_config()?;
    let overridden = settings::adapt(&mut config);
    if !overridden.is_empty() {
        let keys = overridden.join(", ");
        eprintln!("warning: `slipway run` does not honour these settings: {}", one_line(&keys));
    }
    let _logging = telemetry::start_logging(tracing::Level::WARN, None)?;
    let drafts = jobs::read(&args.files)?;
    let cluster = Cluster::connect(None, &config.kubernetes).await?;
    let invocation = ulid::Ulid::generate().to_string().to_lowercase();
    let scope = Scope::Trial(invocation.as_str().into());
    let jobs = jobs::encode(&cluster, drafts, &config, &scope).await?;

    if args.dry_run {
        jobs::list(&jobs, global)?;
        return Ok(ExitCode::SUCCESS);
    }
    let mut scheduler = Scheduler::new(&config.kubernetes.node_id_label, fastrand::u64(..));
    jobs.iter().for_each(|job| scheduler.submit(new_job_id(), Arc::new(job.clone())));
    let scheduler = Arc::new(Mutex::new(scheduler));
    settings::fit_to_jobs(&mut config, &jobs);

    let mut interrupts = Signals::listen().and_then(Signals::with_hangup)?;
    let (notes, inbox) = mpsc::channel(NOTES_IN_FLIGHT);
    let mut progress = Progress::new(jobs.len(), inbox);
    let mut interrupted = false;
    let until_done = async {
        tokio::select! {
            () = progress.follow(&scheduler) => {}
            () = interrupts.next() => interrupted = true,
        }
        scheduler.lock().cancel_unfinished();
    };
    let link = Link::Embedded(scheduler.clone());
    let executor = Executor::new(Arc::new(config), scope, cluster.clone(), link, Some(notes));
    let ended = executor.run(until_done).await;
    scheduler.lock().cancel_unfinished();
    let results = progress.finish(&scheduler);

    // The pods must go even if nobody reads the output any more.
    let printed = global.print(&results, &table::lines(&results));
    let cleaned =
        cleanup::remove(&cluster, &invocation, &jobs, args.keep_pods, interrupts.next()).await;
    ended.and(cleaned)?;
    printed.or_else(|error| if is_broken_pipe(&error) { Ok(()) } else { Err(error) })?;
    Ok(match results.succeeded {
        true => ExitCode::SUCCESS,
        false if interrupted => ExitCode::from(INTERRUPTED),
        false => ExitCode::FAILURE,
    })
}
