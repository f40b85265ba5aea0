//! Pure translations: leases into Kubernetes objects, and outcomes into Armada's messages.

pub mod debug;
pub mod launch;
