//! A typical failure for each built-in rule that reads a message, to try an operator's rules on.

use crate::model::{
    Container, ContainerState, ContainerStatus, Event, Phase, Pod, Termination, Text,
};

pub struct Sample<'a> {
    /// The built-in rule that it is meant for.
    pub rule: &'a str,
    /// Where it shows: `refused`, `ended`, `waiting` or `event`.
    pub place: &'a str,
    pub reason: &'a str,
    pub message: &'a str,
}

pub fn all() -> impl Iterator<Item = Sample<'static>> {
    include_str!("samples.tsv").lines().filter_map(|line| {
        let [rule, place, reason, message] =
            line.split('\t').collect::<Vec<_>>().try_into().ok()?;
        Some(Sample { rule, place, reason, message })
    })
}

impl Sample<'_> {
    /// A pod that shows the failure from its first moment, and the event that goes with it.
    pub fn scene(&self) -> (Pod, Event) {
        let (reason, message) = (Text::from(self.reason), Text::from(self.message));
        let warning = |reason: &str, message: String| Event {
            warning: true,
            reason: reason.into(),
            message: message.into(),
            count: 1,
            ..Event::default()
        };
        let pod = |phase, state: Option<ContainerState>| {
            let status = state.map(|state| ContainerStatus { state, ..ContainerStatus::default() });
            let main = Container { name: "main".into(), status, ..Container::default() };
            Pod { node: Some("node".into()), phase, containers: vec![main], ..Pod::default() }
        };
        let waiting = |reason, message| {
            pod(Phase::Pending, Some(ContainerState::Waiting { reason, message }))
        };
        let error = match self.reason {
            "ErrImagePull" => {
                format!("Failed to pull image \"registry.example.com/app:1\": {message}")
            }
            _ => format!("Error: {message}"),
        };
        match self.place {
            "refused" => {
                let event = warning(&reason, message.replacen("Pod was rejected: ", "", 1));
                (Pod { reason, message, ..pod(Phase::Failed, None) }, event)
            }
            "ended" => {
                let end = Termination { exit_code: 128, reason, message, ..Termination::default() };
                (
                    pod(Phase::Failed, Some(ContainerState::Terminated(end))),
                    warning("Failed", error),
                )
            }
            "waiting" => (waiting(reason, message), warning("Failed", error)),
            _ => (
                waiting("ContainerCreating".into(), Text::default()),
                warning(&reason, message.into()),
            ),
        }
    }
}
