//! Compact views of Kubernetes objects, and the marks that Slipway leaves on pods. No I/O.

pub mod annotations;
mod api_error;
pub mod episode;
mod event;
mod ids;
mod json;
pub mod keys;
mod lease;
mod node;
mod pod;
pub mod protobuf;
mod quantity;
mod resources;
mod scope;
pub mod state;
mod symptom;
pub mod text;
mod time;

pub use annotations::{Annotations, Blame, Ran};
pub use api_error::{ApiError, ErrorKind};
pub use event::{Event, Subject};
pub use ids::{JobId, NodeName, RunId, Uid};
pub use lease::Lease;
pub use node::{Node, Taint};
pub use pod::{
    Condition, Container, ContainerKind, ContainerState, ContainerStatus, Declared, Dependencies,
    Phase, Pod, Termination, digest,
};
pub use quantity::Quantity;
pub use resources::Resources;
pub use scope::{Identity, Scope, job_of};
pub use symptom::{Origin, Symptom};
pub use text::Text;
pub use time::Time;
