//! The Lease by which replicas elect their leader. It has nothing to do with the leases of jobs.

use std::time::Duration;

use super::{Text, Time};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Lease {
    /// Its resourceVersion. Empty if it does not exist.
    pub version: Text,
    /// Empty if it was released.
    pub holder: Text,
    pub duration: Duration,
    /// Both are for people: no clock is compared with them.
    pub acquired: Time,
    pub renewed: Time,
    pub transitions: i32,
}
