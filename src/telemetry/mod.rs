//! The instruments: logs, metrics and traces. They know nothing of what they measure.

mod api_calls;
mod bounded;
pub mod grpc_calls;
pub mod health;
pub mod log;
pub mod metrics;
mod outage;
pub mod process;
pub mod traces;

pub use api_calls::ApiCall;
pub use bounded::BoundedCounter;
pub use grpc_calls::{Contact, GrpcCall, Method};
pub use health::{Watch, watch_heard};
pub use outage::Outage;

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
