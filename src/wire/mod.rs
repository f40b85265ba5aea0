//! Pure translations: leases into Kubernetes objects, and outcomes into Armada's messages.

pub mod capacity;
pub mod debug;
pub mod events;
pub mod launch;
pub mod lease_request;
pub mod patch;
