//! Log records on standard error, one to a line whatever they quote.
//!
//! A thread of its own writes them, so a reader that stalls costs log lines and nothing else.

mod format;
mod settings;

use std::sync::{OnceLock, mpsc};
use std::time::Duration;

use anyhow::Context;
use prometheus::{IntCounter, Registry};
use tracing::{Level, warn};
use tracing_appender::non_blocking::{ErrorCounter, NonBlockingBuilder, WorkerGuard};
use tracing_subscriber::filter::{LevelFilter, Targets};
use tracing_subscriber::layer::SubscriberExt;

use self::settings::Settings;
use super::metrics::{LOG_MESSAGES, register};

const MAX_QUEUED_LINES: usize = 8192;
/// Short, since the process must end within five seconds of being told to.
const FLUSH_TIMEOUT: Duration = Duration::from_millis(500);

static DROPPED: OnceLock<ErrorCounter> = OnceLock::new();

/// Writes the queued lines when it is dropped.
pub struct Flush(Option<WorkerGuard>);

impl Drop for Flush {
    /// The guard prints to standard output when the queue is full, and that may be the same
    /// stalled pipe. So it is dropped on a thread that can be left behind.
    fn drop(&mut self) {
        let (guard, (flushing, flushed)) = (self.0.take(), mpsc::channel::<()>());
        let _ = std::thread::Builder::new().spawn(move || drop((guard, flushing)));
        let _ = flushed.recv_timeout(FLUSH_TIMEOUT);
    }
}

pub fn start(default_level: Level) -> anyhow::Result<Flush> {
    let Settings { level, format, warnings } =
        Settings::read(default_level, |name| std::env::var(name).ok())?;
    for level in [Level::DEBUG, Level::INFO, Level::WARN, Level::ERROR] {
        LOG_MESSAGES.with_label_values(&[format::level_name(level)]);
    }
    let queue = NonBlockingBuilder::default().lossy(true).buffered_lines_limit(MAX_QUEUED_LINES);
    let (writer, guard) = queue.finish(std::io::stderr());
    DROPPED.get_or_init(|| writer.error_counter());
    let lines = tracing_subscriber::fmt::layer().event_format(format).with_writer(writer);
    let subscriber = tracing_subscriber::registry().with(lines).with(targets(level));
    tracing::subscriber::set_global_default(subscriber).context("logging is already set up")?;
    warnings.iter().for_each(|warning| warn!("{warning}"));
    Ok(Flush(Some(guard)))
}

/// Libraries repeat what Slipway says once, and their finer levels show headers and bodies. So
/// only their warnings and errors are logged, and only for someone who is debugging.
fn targets(level: LevelFilter) -> Targets {
    let libraries = if level >= Level::DEBUG { LevelFilter::WARN } else { LevelFilter::OFF };
    Targets::new().with_target(env!("CARGO_CRATE_NAME"), level).with_default(libraries)
}

pub fn show(registry: &Registry) {
    let help = "Log records lost because standard error was not read fast enough.";
    register(registry, IntCounter::new("slipway_log_messages_dropped_total", help))
        .inc_by(DROPPED.get().map_or(0, ErrorCounter::dropped_lines) as u64);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn libraries_are_logged_only_when_debugging_and_never_below_warnings() {
        let logs = |level, target, record| targets(level).would_enable(target, &record);
        assert!(logs(LevelFilter::INFO, "slipway::sweep", Level::INFO));
        assert!(!logs(LevelFilter::INFO, "slipway::sweep", Level::DEBUG));
        assert!(!logs(LevelFilter::INFO, "kube_client", Level::ERROR));
        assert!(logs(LevelFilter::DEBUG, "kube_client", Level::WARN));
        assert!(!logs(LevelFilter::TRACE, "kube_client", Level::INFO));
    }
}
