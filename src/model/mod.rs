//! Compact views of Kubernetes objects, and the marks that Slipway leaves on pods. No I/O.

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

pub use event::Event;
pub use marks::{Blame, Marks, Ran};
pub use node::{Node, Taint};
pub use pod::{
    Condition, Container, ContainerKind, ContainerState, ContainerStatus, Declared, Phase, Pod,
    Termination,
};
pub use quantity::Quantity;
pub use resources::Resources;
pub use scope::{Identity, RunId, Scope};
pub use text::Text;
pub use time::Time;
