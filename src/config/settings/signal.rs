use super::{ConditionStatus, EventMatcher};
use crate::config::Pattern;
use crate::config::schema::{choice, section};

section! {
    /// What another tool says of a node. It has exactly one matcher.
    pub struct NodeSignal {
        /// Names the signal in logs and reasons. Unique.
        pub name: String = required,
        /// Matches while one of the node's conditions meets all of these.
        pub condition: Option<NodeConditionMatcher>,
        /// Matches while the node has this label.
        pub label: Option<KeyMatcher>,
        /// Matches while the node has this taint.
        pub taint: Option<KeyMatcher>,
        /// Matches for `quarantine.window` after an event of the node meets all of these.
        pub event: Option<EventMatcher>,
        /// `Suspect` makes one failure enough, `Quarantine` needs none, and `Ignore` overrides a built-in signal.
        pub action: SignalAction,
    }

    pub struct NodeConditionMatcher {
        /// The condition's exact type, such as `KernelDeadlock`.
        pub r#type: Option<String>,
        /// The status that is bad.
        pub status: ConditionStatus,
        /// Matched against its reason.
        pub reason: Option<Pattern>,
    }

    pub struct KeyMatcher {
        /// Its exact key.
        pub key: String = required,
        /// Matched against its value.
        pub value: Option<Pattern>,
    }
}

choice! {
    pub enum SignalAction { Suspect, Quarantine, Ignore }
}
