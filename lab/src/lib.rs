//! Private, throw-away Kubernetes clusters: a real etcd and API server, with real or simulated nodes.
//!
//! ```no_run
//! # async fn example() -> anyhow::Result<()> {
//! let cluster = lab::Cluster::simulated(3).start().await?;
//! cluster.break_gpus("node-1", lab::GpuFault::Always);
//! cluster.command("slipway").args(["run", "jobs.yaml"]).status()?;
//! # Ok(()) }
//! ```
//!
//! Either kind is reached on loopback, from the caller's own namespaces. It ends with its [`Cluster`], or with the
//! process, however that dies.

mod api;
mod background;
pub mod bench;
mod cluster;
mod control_plane;
pub mod drill;
mod executor;
mod gpu;
mod notices;
mod process;
mod real;
mod simulated;
mod tools;
mod workspace;

pub use api::Api;
pub use background::wait_for;
pub use cluster::{Builder, Cluster};
pub use control_plane::free_port;
pub use gpu::{GPU, GpuFault};
pub use notices::{announce, real_nodes_or_skip};
pub use real::{GATEWAY, IMAGE, Kubelets, check_real_nodes};
pub use simulated::{Arrival, Behaviour, Machine, Simulation, Snag, Step};
pub use tools::program;
