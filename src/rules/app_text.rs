//! Which messages about a pod can hold what its app wrote. Those are for the job's owner alone.

use super::matcher::{Finding, Source};
use crate::model::{ContainerState, Event, Pod};

/// The kubelet or the runtime writes the message of a container that ended for one of these reasons.
/// Any other is the app's termination message, which may be the end of its log.
const NEVER_RAN: [&str; 3] = ["StartError", "ContainerCannotRun", "ContainerStatusUnknown"];
/// Events and waits with these reasons quote the output of the app's probes and hooks.
const QUOTING: [&str; 5] =
    ["Unhealthy", "ProbeWarning", "FailedPostStartHook", "FailedPreStopHook", "PostStartHookError"];

impl Finding<'_> {
    pub(super) fn without_app_text(self) -> Self {
        let is_apps = match self.source {
            Source::Exit(..) => !NEVER_RAN.contains(&self.reason),
            Source::Event | Source::Waiting(_) => QUOTING.contains(&self.reason),
            Source::Pod | Source::Condition(_) => false,
        };
        if is_apps { Self { message: "", ..self } } else { self }
    }
}

/// Whether a verdict on the pod may quote its app.
pub fn has_app_text(pod: &Pod, events: &[Event]) -> bool {
    let statuses = pod.containers.iter().filter_map(|container| container.status.as_ref());
    let mut states = statuses.flat_map(|it| [Some(&it.state), it.last_state.as_deref()]).flatten();
    let quotes_app = |state: &ContainerState| match state {
        ContainerState::Terminated(end) => {
            !end.message.is_empty() && !NEVER_RAN.contains(&end.reason.as_str())
        }
        ContainerState::Waiting { reason, .. } => QUOTING.contains(&reason.as_str()),
        ContainerState::Running { .. } | ContainerState::Unset => false,
    };
    states.any(quotes_app) || events.iter().any(|event| QUOTING.contains(&event.reason.as_str()))
}
