//! A message that only a catch-all rule matched, kept so that a rule can be written for it.

use serde::{Deserialize, Serialize};

use super::{Ran, Text};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Symptom {
    pub origin: Origin,
    /// Empty if a rule should not rely on it.
    pub reason: Text,
    /// The end of the message's last line.
    pub message: String,
    pub ran: Ran,
}

/// Which of a rule's matchers sees the message.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Origin {
    Pod,
    Container,
    Event,
}
