//! One quarantine of one node, as it is shown and stored.

use serde::{Deserialize, Serialize};

use super::{Text, Time};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Episode {
    pub from: Time,
    /// When it ended or, while it lasts, when its time is up.
    pub until: Time,
    pub grounds: Grounds,
    /// It holds no text that a job wrote.
    pub reason: String,
    pub test: Test,
    /// A probe meets the fault, so one that passes shows that it is over.
    pub ends_by_probe: bool,
    /// Absent while it lasts.
    pub ending: Option<Ending>,
    /// An operator has since seen to the node.
    pub is_seen_to: bool,
}

/// Also the reason of the node's condition.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Grounds {
    #[default]
    FailedJobs,
    FailedProbe,
    FailingApps,
    HealthSignal,
}

/// What a probe is to try.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Test {
    /// The kinds that the victim asked for. With no victim, the node's GPUs.
    pub devices: Option<Box<[Text]>>,
    /// The rule that the victim met.
    pub rule: Text,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Ending {
    TimeUp,
    /// A probe passed, after one had failed.
    Mended,
    ProbePassed,
    NotAtFault,
    NoRoom,
    Cordoned,
    Exempt,
    Gone,
}

impl Episode {
    /// It has ended, and nothing showed it to be a mistake.
    pub fn was_upheld(&self) -> bool {
        self.ending.is_some_and(|it| !matches!(it, Ending::ProbePassed | Ending::NotAtFault))
    }
}

impl Ending {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::TimeUp => "its time is up",
            Self::Mended => "probes pass again",
            Self::ProbePassed => "a probe passed",
            Self::NotAtFault => "other starts show that it was not at fault",
            Self::NoRoom => "too few other nodes are left",
            Self::Cordoned => "it was cordoned",
            Self::Exempt => "it is exempt",
            Self::Gone => "it is gone",
        }
    }
}
