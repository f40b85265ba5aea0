//! What the end-to-end tests and the lab need. It is no stable interface.

pub mod proto {
    pub use crate::armada::messages::proto::*;
}

pub use crate::armada::scheduler::{
    Counts, EventKind, Faults, Job, JobRecord, JobStatus, LeaseCall, Received, Reply, RunEnd,
    RunRecord, Scheduler, SchedulerServer, SchedulerSettings,
};
