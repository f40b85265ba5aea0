//! The pod that a test is about, however the test gives it.

use std::path::Path;

use anyhow::{Context, bail, ensure};
use serde_json::Value;

use super::spelling;
use super::suite::{Case, Message};
use crate::cli::explain::{Paste, Pasted, decode, without_nulls};
use crate::model::{Container, ContainerKind, ContainerState, ContainerStatus};
use crate::rules::{Sample, failed_to_start};

pub enum Subject<'a> {
    Alone(Box<Pasted>),
    InFile(&'a Path),
}

impl Case {
    pub fn subject(&self) -> anyhow::Result<Subject<'_>> {
        ensure!(self.events.is_none() || self.pod.is_some(), "`events` goes only with `pod`");
        ensure!(self.pod_name.is_none() || self.file.is_some(), "`podName` goes only with `file`");
        let places = [
            ("refused", &self.refused),
            ("event", &self.event),
            ("waiting", &self.waiting),
            ("ended", &self.ended),
        ];
        let messages = places.into_iter().filter_map(|(place, it)| Some((place, it.as_ref()?)));
        let alone = match (&messages.collect::<Vec<_>>()[..], &self.pod, &self.file) {
            ([(place, message)], None, None) => showing(place, message)?,
            ([], Some(pod), None) => written(pod, self.events.as_deref().unwrap_or_default())?,
            ([], None, Some(file)) => return Ok(Subject::InFile(file)),
            _ => bail!(
                "needs exactly one of `refused`, `event`, `waiting`, `ended`, `pod` and `file`"
            ),
        };
        Ok(Subject::Alone(Box::new(alone)))
    }

    /// Its pod among those of its file.
    pub fn pick<'a>(&self, paste: &'a Paste) -> anyhow::Result<&'a Pasted> {
        let is_named = |it: &&Pasted| {
            self.pod_name.as_ref().is_none_or(|name| it.pod.name == *name || it.name() == *name)
        };
        match (&paste.pods.iter().filter(is_named).collect::<Vec<_>>()[..], &self.pod_name) {
            ([only], _) => Ok(only),
            (all, None) => bail!("its file holds {} pods; choose one with `podName`", all.len()),
            (all, Some(name)) => bail!("its file holds {} pods named {name:?}", all.len()),
        }
    }
}

/// A pod that shows the message from its first moment.
fn showing(place: &str, given: &Message) -> anyhow::Result<Pasted> {
    let Message { reason, message, container, init_container, exit_code } = given;
    let name = container.as_ref().or(init_container.as_ref());
    ensure!(exit_code.is_none() || place == "ended", "`exitCode` goes only with `ended`");
    ensure!(
        name.is_none() || matches!(place, "waiting" | "ended"),
        "a container's name goes only with `waiting` or `ended`"
    );
    ensure!(
        container.is_none() || init_container.is_none(),
        "takes `container` or `initContainer`, not both"
    );
    let (mut pod, event) = Sample { rule: "", place, reason, message }.scene();
    let mut events = vec![event];
    for subject in &mut pod.containers {
        if let Some(name) = name {
            subject.name = name.into();
        }
        if init_container.is_some() {
            subject.kind = ContainerKind::Init;
        }
        if let Some(ContainerStatus { state: ContainerState::Terminated(end), .. }) =
            &mut subject.status
        {
            // A kubelet warns of a start that fails, and not of a process that does.
            if !failed_to_start(end) {
                end.exit_code = exit_code.context("`ended` needs an `exitCode`")?;
                events.clear();
            }
            end.exit_code = exit_code.unwrap_or(end.exit_code);
        }
    }
    if init_container.is_some() {
        let state =
            ContainerState::Waiting { reason: "PodInitializing".into(), message: "".into() };
        let status = Some(ContainerStatus { state, ..ContainerStatus::default() });
        pod.containers.push(Container { name: "main".into(), status, ..Container::default() });
    }
    Ok(Pasted { pod, events })
}

/// The events need not name the pod.
fn written(pod: &Value, events: &[Value]) -> anyhow::Result<Pasted> {
    let tidied = |value: &Value, key| {
        let value = without_nulls(value.clone());
        spelling::check(&value, key).map(|()| value)
    };
    let pod = tidied(pod, "pod")?;
    let phases = ["Pending", "Running", "Succeeded", "Failed", "Unknown"];
    ensure!(
        pod["status"]["phase"].as_str().is_some_and(|phase| phases.contains(&phase)),
        "`pod.status.phase` must be one of {}",
        phases.join(", ")
    );
    let events = events.iter().map(|event| {
        ensure!(
            matches!(event["type"].as_str(), Some("Normal" | "Warning")),
            "each of `events` needs the `type` Normal or Warning"
        );
        decode("Event", &tidied(event, "events")?)
    });
    Ok(Pasted::new(decode("Pod", &pod)?, events.collect::<anyhow::Result<_>>()?))
}
