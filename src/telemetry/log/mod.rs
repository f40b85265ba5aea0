//! Log records on standard error, one to a line whatever they quote.

mod format;
mod settings;

use std::io::Write;
use std::time::SystemTime;

use anyhow::Context as _;
use tracing::{Event, Level, Metadata, Subscriber, warn};
use tracing_subscriber::filter::{LevelFilter, filter_fn};
use tracing_subscriber::layer::{Context, Layer, SubscriberExt};

use self::format::{Format, Record};
use self::settings::Settings;
use super::metrics::LOG_MESSAGES;

pub fn start(default_level: Level) -> anyhow::Result<()> {
    let Settings { level, format, warnings } =
        Settings::read(default_level, |name| std::env::var(name).ok())?;
    for level in [Level::DEBUG, Level::INFO, Level::WARN, Level::ERROR] {
        LOG_MESSAGES.with_label_values(&[format::level_name(level)]);
    }
    let filter = filter_fn(move |record| is_wanted(record, level)).with_max_level_hint(level);
    let subscriber = tracing_subscriber::registry().with(Writer(format)).with(filter);
    tracing::subscriber::set_global_default(subscriber).context("logging is already set up")?;
    warnings.iter().for_each(|warning| warn!("{warning}"));
    Ok(())
}

/// Libraries repeat what Slipway says once, and their finer levels show headers and bodies. So
/// only their warnings and errors are logged, and only for someone who is debugging.
fn is_wanted(record: &Metadata<'_>, level: LevelFilter) -> bool {
    let own = record.target().split("::").next() == Some(env!("CARGO_CRATE_NAME"));
    let wanted = match own {
        true => *record.level() <= level,
        false => level >= Level::DEBUG && *record.level() <= Level::WARN,
    };
    wanted && record.is_event()
}

struct Writer(Format);

impl<S: Subscriber> Layer<S> for Writer {
    fn on_event(&self, event: &Event<'_>, _: Context<'_, S>) {
        let level = *event.metadata().level();
        LOG_MESSAGES.with_label_values(&[format::level_name(level)]).inc();
        let mut record = Record::new(SystemTime::now().into(), level);
        event.record(&mut record);
        // There is nowhere to report that the log cannot be written.
        let _ = std::io::stderr().write_all(record.line(self.0).as_bytes());
    }
}
