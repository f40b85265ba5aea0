//! Pure: what is asked of the API server, and how its replies are read.

pub mod call;
pub mod decode;
pub mod launch;
pub mod patch;
pub mod probe;
