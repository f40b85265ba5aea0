//! What operators see of a running executor: `/health`, `/status`, `/metrics` and the core's notes.

mod census;
mod connections;
mod notes;
mod report;
mod server;
#[cfg(test)]
mod tests;

pub use notes::note;
pub use report::{RUN_STATES, Report};
pub use server::Server;
