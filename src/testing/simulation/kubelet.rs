//! What a kubelet knows of one pod, and the status and events that it writes. `recorded.rs` holds it to real ones.

use super::api::whole_seconds;
use crate::model::{
    Container, ContainerKind, ContainerState, ContainerStatus, Event, Phase, Pod, Termination,
    Text, Time,
};

pub const GPU_LOST: (&str, &str) = (
    "UnexpectedAdmissionError",
    "Pod was rejected: Allocate failed due to rpc error: code = Unknown desc = GPU is lost, which is unexpected",
);
pub const LABEL_GONE: (&str, &str) =
    ("NodeAffinity", "Pod was rejected: Predicate NodeAffinity failed");
pub const NO_EXECUTABLE: &str =
    "unable to start container process: exec: \"nope\": executable file not found in $PATH";
pub const DRIVER_BROKEN: &str =
    "error running prestart hook #0: nvidia-container-cli: initialization error: nvml error";
pub const REGISTRY_DOWN: &str =
    "failed to pull and unpack image: dial tcp 10.0.0.1:443: connect: connection refused";
pub const LAST_WORDS: &str = "the end of a log";

pub struct Worker {
    /// The truth, which the API server hears of later.
    pub containers: Vec<Container>,
    pub admitted: Time,
    /// Set when the kubelet itself has failed the pod: a reason and a message.
    failure: Option<(&'static str, &'static str)>,
    /// A refusal is written with no container statuses.
    pub statuses_hidden: bool,
    /// The termination message of each container that ran.
    pub last_words: &'static str,
    /// Not yet sent. They lack a UID and a subject's identity.
    pub events: Vec<Event>,
}

impl Worker {
    pub fn admit(pod: &Pod, now: Time) -> Self {
        let has_init = pod.containers.iter().any(|container| container.kind == ContainerKind::Init);
        let reason =
            Text::new_static(if has_init { "PodInitializing" } else { "ContainerCreating" });
        let state = ContainerState::Waiting { reason, message: Text::default() };
        let status = Some(ContainerStatus { state, ..ContainerStatus::default() });
        let containers = pod
            .containers
            .iter()
            .map(|it| Container { status: status.clone(), ..it.clone() })
            .collect();
        Self {
            containers,
            admitted: whole_seconds(now),
            failure: None,
            statuses_hidden: false,
            last_words: "",
            events: Vec::new(),
        }
    }

    /// At admission, or at admission again after a restart of the kubelet.
    pub fn refuse(&mut self, (reason, message): (&'static str, &'static str), now: Time) {
        (self.failure, self.statuses_hidden) = (Some((reason, message)), true);
        self.emit(None, true, reason, message.trim_start_matches("Pod was rejected: "), now);
    }

    /// The phase turns at once, while containers may still be running.
    pub fn exceed_deadline(&mut self, now: Time) {
        let message = "Pod was active on the node longer than the specified deadline";
        self.failure = Some(("DeadlineExceeded", message));
        self.emit(None, false, "DeadlineExceeded", message, now);
    }

    pub fn fail_pull(&mut self, index: usize, now: Time) {
        self.wait(index, "ErrImagePull", REGISTRY_DOWN);
        self.emit(Some(index), true, "Failed", REGISTRY_DOWN, now);
    }

    pub fn wait(&mut self, index: usize, reason: &'static str, message: &'static str) {
        let (reason, message) = (Text::new_static(reason), Text::new_static(message));
        self.set(index, ContainerState::Waiting { reason, message }, false);
    }

    pub fn fail_start(&mut self, index: usize, message: &'static str, now: Time) {
        self.set(index, ended(128, "StartError", message, None, Some(now)), true);
        self.emit(Some(index), true, "Failed", message, now);
    }

    pub fn start(&mut self, index: usize, now: Time) {
        self.set(index, ContainerState::Running { started: Some(whole_seconds(now)) }, true);
        self.emit(Some(index), false, "Started", "Started container", now);
    }

    pub fn exit(&mut self, index: usize, code: i32, now: Time) {
        let reason = if code == 0 { "Completed" } else { "Error" };
        let started = self.containers[index].started();
        self.set(index, ended(code, reason, self.last_words, started, Some(now)), true);
    }

    /// Running containers end with `code`, and those that were never created get a status that is made up.
    pub fn terminate(&mut self, code: i32, now: Time) {
        for index in 0..self.containers.len() {
            if self.containers[index].is_running() {
                self.emit(Some(index), false, "Killing", "Stopping container", now);
                self.exit(index, code, now);
            } else if self.containers[index].termination().is_none() {
                let message = "The container could not be located when the pod was terminated";
                self.set(index, ended(137, "ContainerStatusUnknown", message, None, None), false);
            }
        }
    }

    pub fn phase(&self) -> Phase {
        let failed =
            |container: &Container| container.termination().is_some_and(|end| end.exit_code != 0);
        let mut all = self.containers.iter();
        if self.failure.is_some()
            || all.clone().any(|it| it.kind == ContainerKind::Init && failed(it))
        {
            Phase::Failed
        } else if all.clone().any(|it| matches!(it.state(), ContainerState::Waiting { .. })) {
            Phase::Pending
        } else if self.is_running() {
            Phase::Running
        } else if all.any(failed) {
            Phase::Failed
        } else {
            Phase::Succeeded
        }
    }

    pub fn is_running(&self) -> bool {
        self.containers.iter().any(Container::is_running)
    }

    pub fn write_status(&self, pod: &mut Pod) {
        pod.host_ip = "192.0.2.1".into();
        // No kubelet takes a pod out of a terminal phase.
        if !pod.phase.is_terminal() {
            pod.phase = self.phase();
        }
        let (reason, message) = self.failure.unwrap_or_default();
        (pod.reason, pod.message) = (Text::new_static(reason), Text::new_static(message));
        pod.start_time = Some(self.admitted);
        for (shown, truth) in pod.containers.iter_mut().zip(&self.containers) {
            shown.status = truth.status.clone().filter(|_| !self.statuses_hidden);
        }
    }

    fn set(&mut self, index: usize, state: ContainerState, has_id: bool) {
        self.containers[index].status =
            Some(ContainerStatus { state, has_id, ..ContainerStatus::default() });
    }

    pub fn emit(
        &mut self,
        about: Option<usize>,
        warning: bool,
        reason: &'static str,
        message: &'static str,
        now: Time,
    ) {
        let (reason, message, seen) =
            (Text::new_static(reason), Text::new_static(message), whole_seconds(now));
        let mut event = Event {
            warning,
            reason,
            message,
            count: 1,
            first_seen: seen,
            last_seen: seen,
            ..Event::default()
        };
        if let Some(container) = about.map(|index| &self.containers[index]) {
            let list =
                if container.kind == ContainerKind::App { "containers" } else { "initContainers" };
            event.subject.field_path =
                smol_str::format_smolstr!("spec.{list}{{{}}}", container.name);
        }
        self.events.push(event);
    }
}

fn ended(
    code: i32,
    reason: &'static str,
    message: &'static str,
    started: Option<Time>,
    at: Option<Time>,
) -> ContainerState {
    let (reason, message) = (Text::new_static(reason), Text::new_static(message));
    ContainerState::Terminated(Termination {
        exit_code: code,
        reason,
        message,
        started,
        finished: at.map(whole_seconds),
    })
}
