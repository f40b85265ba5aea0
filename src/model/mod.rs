//! Compact views of Kubernetes objects, and the marks that Slipway leaves on pods. No I/O.

mod api_error;
mod event;
mod json;
pub mod keys;
pub mod marks;
mod node;
mod pod;
pub mod protobuf;
mod quantity;
mod resources;
mod scope;
pub mod text;
mod time;

pub use api_error::{ApiError, ErrorKind};
pub use event::Event;
pub use marks::{Blame, Marks, Ran};
pub use node::{Node, Taint};
pub use pod::{
    Condition, Container, ContainerKind, ContainerState, ContainerStatus, Declared, Phase, Pod,
    Termination,
};
pub use quantity::Quantity;
pub use resources::Resources;
pub use scope::{Identity, RunId, Scope, job_of};
pub use text::Text;
pub use time::Time;
