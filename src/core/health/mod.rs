//! Which nodes, domains and namespaces can start pods. One record of recent starts is the evidence
//! for verdicts, the quarantine and the breaker alike.

mod breaker;
mod namespaces;
mod peers;
mod quarantine;
mod record;
mod start;
mod survey;

pub use breaker::Breaker;
pub use namespaces::Namespaces;
pub use quarantine::Quarantine;
pub use record::Record;
pub use start::{Failure, Place, Start};
pub use survey::Survey;
