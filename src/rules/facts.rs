//! A pod and its events as rules read them: which faults still stand, and since when.

use std::time::Duration;

use super::endings::{Circumstances, first_to_die};
use super::progress::{Progress, container_path, has_run, is_placeholder, progress, was_refused};
use super::signals::UNHEALTHY_DEVICE;
use crate::config::Pattern;
use crate::model::{
    Container, ContainerKind, ContainerState, Event, Phase, Pod, Ran, Termination, Time,
};

/// After this many failed pulls, one more is no reason for hope. A kubelet makes four in 90 s.
const HOPELESS_PULLS: u32 = 5;
/// A kubelet tries a mount again, and repeats its warning, well within this time.
const MOUNT_RETRY: Duration = Duration::from_mins(3);

pub struct Facts<'a> {
    pub pod: &'a Pod,
    pub events: &'a [Event],
    pub progress: Progress,
    pub refused: bool,
    pub circumstances: Circumstances<'a>,
}

impl<'a> Facts<'a> {
    pub fn new(pod: &'a Pod, events: &'a [Event], floor: Ran) -> Self {
        let (progress, refused) = (progress(pod, events, floor), was_refused(pod));
        Self { pod, events, progress, refused, circumstances: Circumstances::default() }
    }

    /// Whether the last words of a container that ran and has ended match the pattern.
    pub fn wrote(&self, container: &Container, pattern: &Pattern) -> bool {
        let is_in_log = self.circumstances.log.contains(pattern)
            && first_to_die(self.pod).is_some_and(|it| it.name == container.name);
        let end = container.termination().filter(|_| has_run(container));
        is_in_log || end.is_some_and(|it| pattern.is_match(&it.message))
    }

    /// The name of a health signal that could explain the pod's failure.
    pub fn signal(&self) -> Option<&'a str> {
        let own = self.pod.has_unhealthy_device && self.pod.phase == Phase::Failed;
        if own { Some(UNHEALTHY_DEVICE) } else { self.circumstances.signal }
    }

    /// In Armada's order. Any write to a refused pod makes its kubelet invent statuses; they are
    /// left out, so that the verdict is the same before and after.
    pub fn containers(&self) -> impl Iterator<Item = &'a Container> {
        let refused = self.refused;
        self.pod.app_containers_first().filter(move |it| !(refused && is_placeholder(it)))
    }

    pub fn failed_containers(&self) -> impl Iterator<Item = (&'a Container, &'a Termination)> {
        self.containers()
            .filter_map(|container| Some((container, container.termination()?)))
            .filter(|(_, end)| end.exit_code != 0)
    }

    /// A failed pod's error, as Armada's executor words it. Operators' patterns rely on that.
    pub fn failure(&self) -> String {
        if !self.pod.message.is_empty() {
            return self.pod.message.to_string();
        }
        let describe = |(container, end): (&Container, &Termination)| {
            format!(
                "Container {} failed with exit code {} because {}: {}\n",
                container.name, end.exit_code, end.reason, end.message
            )
        };
        self.failed_containers().map(describe).collect()
    }

    pub fn is_initializing(&self) -> bool {
        self.pod.containers.iter().any(|it| it.kind == ContainerKind::Init && it.is_running())
    }

    /// It has storage to mount, and shows neither an error nor a later step. A DRA claim can be
    /// as silent, so a pod with one never counts.
    pub fn waits_for_volumes(&self) -> bool {
        let is_news = |it: &Event| {
            (it.warning && self.stands(it))
                || matches!(it.reason.as_str(), "Pulling" | "Pulled" | "Created")
        };
        let sandbox = self.pod.condition("PodReadyToStartContainers");
        self.pod.dependencies.as_ref().is_some_and(|it| it.storage.is_some() && !it.has_claims)
            && sandbox.is_none_or(|it| it.status != "True")
            && !self.events.iter().any(is_news)
    }

    /// Whether its containers have ended in a way that leaves the pod nothing to wait for.
    pub fn is_ending(&self) -> bool {
        self.failed_containers().any(|(container, _)| container.kind == ContainerKind::Init)
            || (self.failed_containers().next().is_some()
                && self.pod.app_containers().all(|container| container.termination().is_some()))
    }

    /// When the pod last took a step that it cannot take again. Conditions that flap and sidecars
    /// that restart do not count: they would put off a deadline for ever.
    pub fn last_step(&self) -> Time {
        let scheduled = self.pod.condition("PodScheduled").and_then(|condition| condition.changed);
        let inits = self.pod.containers.iter().filter(|it| it.kind == ContainerKind::Init);
        let finished = inits.filter_map(|container| container.termination()?.finished);
        finished.chain(scheduled).chain(self.pod.start_time).fold(self.pod.created, Time::max)
    }

    /// Whether a pending pod is still held up by what this event says.
    pub fn stands(&self, event: &Event) -> bool {
        if self.pod.phase == Phase::Failed || !event.warning {
            return true;
        }
        let seen = |reasons: &[&str], since: Time| {
            let mut events = self.events.iter();
            events.any(|other| other.last_seen >= since && reasons.contains(&other.reason.as_str()))
        };
        let got_to_containers = |since: Time| {
            seen(&["Pulling", "Pulled", "Created", "Started"], since)
                || self.pod.containers.iter().any(|container| container.started() >= Some(since))
        };
        // No event says that one volume is mended while another still fails. Errors whose words never
        // repeat must not displace each other, or the wait would have no end.
        let outlasts = |other: &Event| {
            other.count.max(event.count) > 1
                && other.last_seen > event.last_seen + MOUNT_RETRY
                && other.message.starts_with("MountVolume.")
        };
        match event.reason.as_str() {
            "FailedMount" if self.events.iter().any(outlasts) => false,
            "FailedScheduling" => self.pod.node.is_none(),
            "FailedAttachVolume" if seen(&["SuccessfulAttachVolume"], event.last_seen) => false,
            // A kubelet goes on only once every volume is mounted.
            "FailedMount" | "FailedAttachVolume" | "FailedMapVolume" => {
                !got_to_containers(Time::EPOCH) && !seen(&["FailedCreatePodSandBox"], Time::EPOCH)
            }
            "Failed" | "InspectFailed" | "ErrImageNeverPull" | "BackOff" => {
                self.pod.containers.iter().any(|it| is_about(event, it) && self.holds_up(event, it))
            }
            _ => !got_to_containers(event.last_seen),
        }
    }

    fn holds_up(&self, event: &Event, container: &'a Container) -> bool {
        let overtaken = self.events_of(container).any(|other| {
            matches!(other.reason.as_str(), "Pulled" | "Started")
                && other.last_seen > event.last_seen
        });
        !overtaken && container.started().is_none() && !self.is_pulling_again(container)
    }

    /// A status keeps the error of one pull for as long as the next one takes, and a moment longer.
    pub fn is_pulling_again(&self, container: &'a Container) -> bool {
        let latest = |reasons: &[&str]| {
            let events = self.events_of(container);
            events.filter(|it| reasons.contains(&it.reason.as_str())).map(|it| it.last_seen).max()
        };
        let failures = self.failed_pulls(container).map(|event| event.count);
        let has_hope = (1..HOPELESS_PULLS).contains(&failures.fold(0, u32::saturating_add));
        let failed = latest(&["Failed", "BackOff"]);
        let shows_pull = matches!(container.state(), ContainerState::Waiting { reason, .. } if reason.contains("ImagePull"));
        (has_hope && latest(&["Pulling"]) > failed.max(latest(&["Pulled"])))
            || (shows_pull && failed.is_some() && latest(&["Pulled"]) > failed)
    }

    /// Before 1.32 a kubelet that backs off from a pull names the cause only in an event.
    pub fn waiting_message(&self, container: &'a Container) -> &'a str {
        let ContainerState::Waiting { reason, message } = container.state() else { return "" };
        let lacks_cause = match reason.as_str() {
            "ImagePullBackOff" => !message.contains("\": "),
            "ErrImagePull" => message.is_empty(),
            _ => false,
        };
        let cause = || self.failed_pulls(container).max_by_key(|event| event.last_seen);
        lacks_cause.then(cause).flatten().map_or(message, |event| &event.message)
    }

    /// A status does not say when a container began to wait on an error; its warnings do. They may trail
    /// the status, and then the error is no older than the container's first pull.
    pub fn troubled_since(&self, container: &'a Container) -> Option<Time> {
        let first = |is_it: &dyn Fn(&Event) -> bool| {
            self.events_of(container).filter(|it| is_it(it)).map(|it| it.first_seen).min()
        };
        first(&|it| it.warning && it.reason == "Failed" && self.holds_up(it, container))
            .or_else(|| first(&|it| it.reason == "Pulling").max(first(&|it| it.reason == "Pulled")))
    }

    fn events_of(&self, container: &'a Container) -> impl Iterator<Item = &'a Event> {
        self.events.iter().filter(move |event| is_about(event, container))
    }

    fn failed_pulls(&self, container: &'a Container) -> impl Iterator<Item = &'a Event> {
        self.events_of(container).filter(|event| {
            event.warning && uncombined(&event.message).starts_with("Failed to pull image")
        })
    }
}

/// An event that names no container may be about any.
fn is_about(event: &Event, container: &Container) -> bool {
    container_path(event).is_none_or(|(_, name)| container.name == name)
}

/// An event's message, less the prefix that it gets once many like it have been sent.
pub fn uncombined(message: &str) -> &str {
    message.strip_prefix("(combined from similar events): ").unwrap_or(message)
}
