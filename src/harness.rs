//! What the end-to-end tests and the lab need. It is no stable interface.

pub mod proto {
    pub use crate::proto::*;
}

pub use crate::standalone::{
    Counts, EventKind, Faults, Job, JobRecord, JobStatus, LeaseCall, Received, Reply, RunEnd,
    RunRecord, Scheduler, SchedulerServer, SchedulerSettings,
};
