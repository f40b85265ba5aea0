//! The embedded scheduler: a pure model of Armada's, and a gRPC server over it.
//!
//! It serves `slipway run`, the simulation, the end-to-end tests and the benchmark. It keeps no state, knows one
//! executor and has no notion of fair shares.

mod encode;
mod expose;
mod job;
mod job_file;
mod needs;
mod nodes;
mod queue;
mod record;
mod scheduler;
mod server;
#[cfg(test)]
mod tests;

pub(crate) mod specs {
    tonic::include_proto!("specs");
}

pub(crate) use self::{
    encode::encode,
    job_file::{Draft, parse as parse_job_file},
};
pub use self::{
    job::Job,
    record::{Counts, EventKind, JobRecord, JobStatus, Received, RunEnd, RunRecord},
    scheduler::{Reply, Scheduler, SchedulerSettings},
    server::{Faults, LeaseCall, SchedulerServer},
};
