//! Which nodes, domains and namespaces can start pods. One record of recent starts is the evidence
//! for verdicts, the quarantine and the breaker alike.

mod apps;
mod breaker;
mod conditions;
mod namespaces;
mod peers;
mod probes;
mod quarantine;
mod record;
mod start;
mod survey;

pub use apps::Apps;
pub use breaker::Breaker;
pub use conditions::Conditions;
pub use namespaces::Namespaces;
pub use probes::Probes;
pub use quarantine::{Quarantine, Sources, WantedProbe};
pub use record::Record;
pub use start::{Failure, Place, Start};
pub use survey::Survey;
