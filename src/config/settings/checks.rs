use std::time::Duration;

use super::PodEventCheck;
use crate::config::Pattern;
use crate::config::schema::{choice, section};

section! {
    pub struct FailedPodChecks {
        /// Retries a pod that failed before it started and has such an event.
        pub events: Vec<PodEventCheck>,
        /// Retries a pod that failed before it started and has such a status.
        pub pod_statuses: Vec<PodStatusCheck>,
        /// Retries a pod with such a failed container, even if it ran.
        pub container_statuses: Vec<FailedContainerCheck>,
    }

    pub struct PodStatusCheck {
        /// Matched against the pod's status message.
        pub regexp: Pattern,
        /// The pod's exact status reason; empty matches any.
        pub reason: String,
    }

    pub struct FailedContainerCheck {
        /// Matched against the container's name.
        pub container_name_regexp: Pattern,
        /// Matched against the container's termination message.
        pub message_regexp: Pattern,
    }

    pub struct PendingPodChecks {
        /// Retries a pod whose node has written neither a status nor an event for this long.
        pub deadline_for_updates: Duration,
        /// Retries a pod that has had no node for this long.
        pub deadline_for_node_assignment: Duration,
        /// Gives up on a pod whose init containers take longer than this.
        pub deadline_for_init_containers: Duration,
        /// Checks on a pending pod's events. The built-in rules replace Armada's default list.
        pub events: Vec<PendingEventCheck>,
        /// Checks on waiting containers. The built-in rules replace Armada's default list.
        pub container_statuses: Vec<PendingContainerCheck>,
    }

    pub struct PendingEventCheck {
        /// Names the check in verdicts.
        pub name: String,
        /// Matched against the event's message.
        pub regexp: Pattern,
        /// Matches the events in which `regexp` is not found.
        pub inverse: bool,
        /// The event's type.
        pub r#type: EventType = required,
        /// How long the pod may stay pending before the action is taken.
        pub grace_period: Duration,
        /// What to do then.
        pub action: CheckAction = required,
    }

    pub struct PendingContainerCheck {
        /// Names the check in verdicts.
        pub name: String,
        /// The container's state.
        pub state: CheckedState = required,
        /// Matched against the reason for waiting.
        pub reason_regexp: Pattern,
        /// Matches the reasons in which `reasonRegexp` is not found.
        pub inverse: bool,
        /// How long the pod may stay pending before the action is taken.
        pub grace_period: Duration,
        /// What to do then.
        pub action: CheckAction = required,
    }
}

choice! {
    pub enum EventType { Normal, Warning }
    pub enum CheckAction { Fail, Retry }
    pub enum CheckedState { Waiting }
}
