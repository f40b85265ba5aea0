//! What operators see of a running executor: `/health`, `/status`, `/report`, `/metrics` and the core's notes.

mod census;
mod connections;
mod costs;
mod notes;
mod report;
mod server;
#[cfg(unix)]
mod socket;
#[cfg(test)]
mod tests;

pub use costs::{Costs, SharedLedger};
pub use notes::note;
pub use report::{RUN_STATES, Report};
pub use server::Server;
#[cfg(unix)]
pub use socket::socket_path;
