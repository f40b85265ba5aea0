//! What the end-to-end tests and the lab need. It is no stable interface.

pub mod proto {
    pub use crate::proto::*;
}
