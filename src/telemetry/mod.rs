//! What operators see: logs, metrics, traces, health and status.

mod api_calls;
mod census;
mod connections;
mod grpc_calls;
mod health;
mod log;
pub mod metrics;
mod notes;
mod outage;
mod process;
mod report;
mod server;
#[cfg(test)]
mod tests;
mod traces;

pub use api_calls::{ApiMetrics, Throttled};
pub use grpc_calls::{Contact, GrpcCall, Method};
pub use health::{Watch, watch_heard};
pub use notes::note;
pub use outage::Outage;
pub use report::{RUN_STATES, Report};
pub use server::Server;

use crate::config::Observability;

/// Sends the last traces, and then writes the last log lines, when it is dropped.
pub struct Logging {
    _traces: Option<traces::Exporting>,
    _log: log::Flush,
}

/// Once for each process, inside the runtime. The environment may override `default_level`.
pub fn start_logging(
    default_level: tracing::Level,
    traces: Option<&Observability>,
) -> anyhow::Result<Logging> {
    let log = log::start(default_level)?;
    let traces = traces.filter(|config| config.enabled).map(traces::start).transpose()?;
    Ok(Logging { _traces: traces, _log: log })
}
