//! Which nodes and namespaces, and whether the cluster as a whole, can start pods.

mod breaker;
mod namespaces;
mod quarantine;

pub use breaker::Breaker;
pub use namespaces::Namespaces;
pub use quarantine::{Fleet, Quarantine};
