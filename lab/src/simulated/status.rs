//! Pod statuses and events, in a kubelet's words.

use serde_json::{Value, json};

use super::life::{Container, Life, Role, State};

pub fn now() -> String {
    jiff::Timestamp::now().strftime("%Y-%m-%dT%H:%M:%SZ").to_string()
}

/// Writes the statuses of one pod. It remembers when each condition last changed.
pub struct Scribe {
    uid: String,
    start_time: String,
    conditions: Vec<Value>,
}

impl Scribe {
    pub fn new(uid: &str) -> Self {
        Self { uid: uid.replace('-', ""), start_time: now(), conditions: Vec::new() }
    }

    /// A refusal at admission has neither conditions nor container statuses.
    pub fn refusal(&self, reason: &str, message: &str) -> Value {
        json!({"phase": "Failed", "reason": reason, "message": message, "startTime": self.start_time})
    }

    pub fn status(&mut self, life: &Life) -> Value {
        let initialized = life.containers.iter().all(Container::lets_pass);
        let statuses = |app: bool| -> Vec<Value> {
            let containers =
                life.containers.iter().enumerate().filter(|(_, it)| (it.role == Role::App) == app);
            containers
                .map(|(index, container)| self.container(index, container, initialized))
                .collect()
        };
        let mut status = json!({
            "phase": life.phase(),
            "startTime": self.start_time,
            "hostIP": "192.0.2.1",
            "initContainerStatuses": statuses(false),
            "containerStatuses": statuses(true),
        });
        if let Some((reason, message)) = &life.failure {
            status["reason"] = json!(reason);
            status["message"] = json!(message);
        }
        let unready = match life.phase() {
            "Failed" => Some("PodFailed"),
            "Succeeded" => Some("PodCompleted"),
            _ => (!life.apps().all(Container::is_running)).then_some("ContainersNotReady"),
        };
        let sandboxed =
            !life.is_over() && life.containers.iter().any(|it| it.state != State::Unstarted);
        self.conditions = [
            ("PodReadyToStartContainers", sandboxed, None),
            ("Initialized", initialized, (!initialized).then_some("ContainersNotInitialized")),
            ("Ready", unready.is_none(), unready),
            ("ContainersReady", unready.is_none(), unready),
            ("PodScheduled", true, None),
        ]
        .map(|(kind, holds, reason)| self.condition(kind, holds, reason))
        .into();
        status["conditions"] = json!(self.conditions);
        status
    }

    fn condition(&self, kind: &str, holds: bool, reason: Option<&str>) -> Value {
        let status = if holds { "True" } else { "False" };
        let unchanged =
            self.conditions.iter().find(|old| old["type"] == kind && old["status"] == status);
        let since = unchanged.map_or_else(|| json!(now()), |old| old["lastTransitionTime"].clone());
        json!({"type": kind, "status": status, "reason": reason, "lastTransitionTime": since})
    }

    fn container(&self, index: usize, container: &Container, initialized: bool) -> Value {
        let made = matches!(
            container.state,
            State::Running { .. } | State::Exited { .. } | State::StartError { .. }
        );
        let id = made.then(|| format!("containerd://{}{index:032x}", self.uid));
        let terminated =
            |code: i32, reason: &str, message: Option<&str>, times: Option<(&str, &str)>| {
                let (since, at) = times.unzip();
                json!({"terminated": {
                    "exitCode": code, "reason": reason, "message": message,
                    "containerID": id, "startedAt": since, "finishedAt": at,
                }})
            };
        let state = match &container.state {
            State::Unstarted if initialized => json!({"waiting": {"reason": "ContainerCreating"}}),
            State::Unstarted => json!({"waiting": {"reason": "PodInitializing"}}),
            State::Stuck { reason, message } => {
                json!({"waiting": {"reason": reason, "message": message}})
            }
            State::Running { since, .. } => json!({"running": {"startedAt": since}}),
            State::Exited { code: 0, since, at } => {
                terminated(0, "Completed", None, Some((since, at)))
            }
            State::Exited { code, since, at } => {
                terminated(*code, "Error", container.last_words.as_deref(), Some((since, at)))
            }
            State::StartError { message, at } => {
                terminated(128, "StartError", Some(message), Some(("1970-01-01T00:00:00Z", at)))
            }
            State::Unknown => {
                let message = "The container could not be located when the pod was terminated";
                terminated(137, "ContainerStatusUnknown", Some(message), None)
            }
        };
        json!({
            "name": container.name,
            "image": container.image,
            "imageID": if made { format!("sha256:{:064x}", 1) } else { String::new() },
            "containerID": id,
            "ready": container.is_running(),
            "started": container.is_running(),
            "restartCount": 0,
            "state": state,
        })
    }
}

#[derive(Clone, PartialEq)]
pub struct Event {
    pub warning: bool,
    pub reason: String,
    pub message: String,
    pub field_path: Option<String>,
}

impl Event {
    pub fn of_pod(warning: bool, reason: &str, message: &str) -> Self {
        Self { warning, reason: reason.to_owned(), message: message.to_owned(), field_path: None }
    }

    pub fn about(container: &Container, warning: bool, reason: &str, message: String) -> Self {
        let list = if container.role == Role::App { "containers" } else { "initContainers" };
        let field_path = Some(format!("spec.{list}{{{}}}", container.name));
        Self { warning, reason: reason.to_owned(), message, field_path }
    }

    /// The events that go with a container's change of state.
    pub fn of_container(before: &Container, after: &Container) -> Vec<Self> {
        let Container { name, image, .. } = after;
        let event = |warning, reason, message| Self::about(after, warning, reason, message);
        let pulled = || {
            event(
                false,
                "Pulled",
                format!("Container image \"{image}\" already present on machine"),
            )
        };
        let created = || event(false, "Created", format!("Created container: {name}"));
        let mut events = match &after.state {
            state if *state == before.state => Vec::new(),
            State::Running { .. } => {
                vec![
                    pulled(),
                    created(),
                    event(false, "Started", format!("Started container {name}")),
                ]
            }
            State::StartError { message, .. } => {
                vec![pulled(), created(), event(true, "Failed", format!("Error: {message}"))]
            }
            State::Stuck { reason, message } if reason == "ErrImagePull" => vec![
                event(false, "Pulling", format!("Pulling image \"{image}\"")),
                event(true, "Failed", format!("Failed to pull image \"{image}\": {message}")),
                event(true, "Failed", format!("Error: {reason}")),
            ],
            State::Stuck { message, .. } if !message.is_empty() => {
                vec![event(true, "Failed", format!("Error: {message}"))]
            }
            _ => Vec::new(),
        };
        events.retain(|event| !(after.is_pulled && event.reason == "Pulled"));
        events
    }
}
