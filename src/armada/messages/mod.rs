//! Pure: what is said to the scheduler, and what it answers.

pub mod capacity;
pub mod debug;
pub mod events;
pub mod lease_request;
pub mod proto;

use proto::JobRunLease;

/// What one `LeaseJobRuns` call brought, also if it broke off.
#[derive(Debug, Default)]
pub struct LeaseReply {
    pub cancelled: Vec<String>,
    pub preempted: Vec<String>,
    pub leases: Vec<JobRunLease>,
    /// The end marker arrived.
    pub complete: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ReportError {
    /// No connection, no answer in time, or no authentication: nothing to do with these events.
    Unreachable,
    /// The scheduler will not take these events as they are, for their size or their content.
    Refused,
    /// Any other error, which may or may not be due to these events.
    Failed,
}
