//! `slipway report`: what failures cost, from a running executor or from saved pods.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::ensure;

use super::{onlooker, render};
use crate::cli::explain::{self, Paste};
use crate::cli::{Global, now, remote};
use crate::config::parse_duration;
use crate::executor::ledger::{Period, Summary};
use crate::model::Time;

const DEFAULT_PERIOD: Duration = Duration::from_hours(24);
pub const DEFAULT_TOP: usize = 10;

#[derive(clap::Args)]
pub struct Args {
    /// Output of `kubectl get pod,events`, to read in place of an executor; `-` is standard input
    #[arg(conflicts_with = "executor")]
    files: Vec<PathBuf>,
    #[command(flatten)]
    executor: remote::Args,
    /// The period's start: how long ago, such as 12h or 7d, or a time [default: 24h before its end; all of a file]
    #[arg(long, value_name = "WHEN", value_parser = when)]
    since: Option<When>,
    /// Its end, likewise [default: now; the latest time in a file]
    #[arg(long, value_name = "WHEN", value_parser = when)]
    until: Option<When>,
    /// How many rows each table shows; JSON has them all
    #[arg(long, value_name = "N", default_value_t = DEFAULT_TOP)]
    top: usize,
}

#[derive(Clone, Copy)]
enum When {
    Ago(Duration),
    At(Time),
}

fn when(text: &str) -> Result<When, &'static str> {
    // Go's durations have no days or weeks.
    let with_days = || {
        let span: jiff::Span = text.parse().ok()?;
        span.to_duration(jiff::SpanRelativeTo::days_are_24_hours()).ok()?.try_into().ok()
    };
    let ago = parse_duration(text).ok().or_else(with_days);
    ago.map(When::Ago).or(text.parse().ok().map(When::At)).ok_or(
        "expected a duration, such as 12h or 7d, or a time with its zone, such as 2025-01-01T12:00:00Z",
    )
}

pub async fn run(args: Args, global: &Global) -> anyhow::Result<()> {
    let mut notes = Vec::new();
    let summary = if args.files.is_empty() {
        let period = args.period(now(), DEFAULT_PERIOD)?;
        let route = format!("report?since={}&until={}", period.since, period.until);
        let executor = args.executor.find(global).await?.privately();
        let summary: Summary = executor.get(&route).await?;
        if summary.since > period.since {
            notes.push("The executor's record begins later than the period.".into());
        }
        if summary.messages.is_none() {
            let name = &executor.status.name;
            notes
                .push(format!("Messages are left out. `slipway report` shows them inside {name}."));
        }
        Summary { broken_gangs: Some(executor.status.core.broken_gangs), ..summary }
    } else {
        let config = global.load_config()?;
        let mut paste = Paste::default();
        for file in &args.files {
            let more = explain::read_file(file)?;
            paste.pods.extend(more.pods);
            paste.nodes.extend(more.nodes);
        }
        let saved = explain::announce_time(&paste, "the input");
        onlooker::survey(&config, paste, saved).summary(args.period(saved, Duration::MAX)?, saved)
    };
    Ok(global.print(&summary, &render::lines(&summary, &notes, args.top))?)
}

impl Args {
    fn period(&self, now: Time, length: Duration) -> anyhow::Result<Period> {
        let time = |when| match when {
            When::Ago(duration) => now - duration,
            When::At(time) => time,
        };
        let until = self.until.map_or(now, time);
        let since = self.since.map_or(until - length, time).max(Time::EPOCH);
        ensure!(since <= until, "the period would begin at {since}, after its end at {until}");
        Ok(Period { since, until })
    }
}
