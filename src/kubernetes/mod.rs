//! Kubernetes' side: the bodies of its calls, and a client of its API server.

pub mod client;
pub mod codec;
