//! The step at which a pod's start has stopped, and what other pods' starts change about its verdict.

use super::facts::{Facts, uncombined};
use super::progress::{container_path, failed_to_start, has_run};
use super::verdict::{Action, Layer, Ruling};
use crate::model::{Blame, Container, ContainerState, Event, Phase, Pod, Ran, Text, Time};

const PULL_ERRORS: [&str; 6] = [
    "ErrImagePull",
    "ImagePullBackOff",
    "ErrImageNeverPull",
    "RegistryUnavailable",
    "ImageInspectError",
    "SignatureValidationFailed",
];

/// The steps of a start, by what a pod must share with another to be its peer there.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Step {
    /// Getting its node from kube-scheduler.
    Bind,
    Mount,
    Pull,
    /// All else: creation, admission, the sandbox and the process.
    Start,
}

/// How plainly a pod shows that it is stopped.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Sign {
    Error,
    /// Nothing is reported, so it may only be slow.
    Silence,
    /// The failure may be the pod's own affair even while its peers pass.
    Ambiguous,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Obstacle {
    pub step: Step,
    /// For a pull.
    pub image: Text,
    pub sign: Sign,
    /// The rule that matches, and whom its wording blames.
    pub rule: Text,
    pub blame: Blame,
    /// An operator's rule stated that blame.
    pub is_stated: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Culprit {
    #[default]
    Unknown,
    Node,
    /// The job, or its registry or volume.
    Job,
    /// Something that many nodes share.
    Shared,
}

/// What other pods say of a failure.
#[derive(Clone, Debug, PartialEq)]
pub struct Evidence {
    /// Absent if it is about the death of an app.
    pub step: Option<Step>,
    pub culprit: Culprit,
    pub sentence: String,
    /// When a pod that its node holds up has waited long enough, if sooner than its rule says.
    pub due: Option<Time>,
}

impl<'a> Ruling<'a> {
    /// Finds the obstacle, and lets the evidence on it correct what the wording alone would do.
    pub(super) fn weighed(mut self, facts: &Facts<'a>, evidence: Option<&Evidence>) -> Self {
        let Some((step, image, sign)) = stopped_at(facts, &self) else {
            // Its app has run, so evidence can change only who is blamed.
            let died = evidence.filter(|it| it.step.is_none() && !self.is_blame_stated);
            if let Some(Evidence { sentence, .. }) = died {
                (self.blame, self.evidence) = (Blame::Node, sentence.clone());
                if (self.layer, self.action) == (Layer::Default, Action::Fail) {
                    self.hint = "The job may be sound. Submit it again.".into();
                }
            }
            return self;
        };
        let (rule, blame, is_stated) = (self.rule.clone(), self.blame, self.is_blame_stated);
        self.obstacle = Some(Obstacle { step, image, sign, rule, blame, is_stated });
        let Some(Evidence { culprit, sentence, due, step: Some(_) }) = evidence else {
            return self;
        };
        self.evidence.clone_from(sentence);
        self.blame = match (culprit, step) {
            _ if is_stated => blame,
            (Culprit::Node, _) => Blame::Node,
            (Culprit::Job, Step::Bind | Step::Start) => Blame::Job,
            (Culprit::Job | Culprit::Shared, _) if blame == Blame::Node => Blame::Cluster,
            _ => blame,
        };
        if *culprit == Culprit::Node && matches!(self.layer, Layer::Builtin | Layer::Default) {
            if blame != Blame::Node {
                self.hint = "Pods like this one start on other nodes. Look at this node.".into();
            }
            self.action = Action::Retry;
            self.due = self.due.map(|by_rule| due.map_or(by_rule, |due| due.min(by_rule)));
        }
        self
    }
}

fn stopped_at(facts: &Facts, ruling: &Ruling) -> Option<(Step, Text, Sign)> {
    let at = |step, sign| Some((step, Text::default(), sign));
    match facts.pod.phase {
        _ if facts.progress.worst() == Ran::App => None,
        Phase::Failed if facts.refused => at(Step::Start, Sign::Error),
        _ if facts.pod.deletion.is_some() => None,
        Phase::Failed if !facts.pod.reason.is_empty() => None,
        Phase::Failed => {
            match facts.failed_containers().find(|(it, end)| failed_to_start(end) || has_run(it))? {
                (_, end) if failed_to_start(end) => at(Step::Start, Sign::Error),
                _ => at(Step::Start, Sign::Ambiguous),
            }
        }
        // Every pod passes through these two states, so they are obstacles only past their deadlines.
        _ if facts.pod.node.is_none() => {
            at(Step::Bind, Sign::Ambiguous).filter(|_| ruling.due.is_none())
        }
        _ if ruling.silent_node => at(Step::Start, Sign::Silence).filter(|_| ruling.due.is_none()),
        _ if facts.is_ending() || facts.is_initializing() => None,
        _ => (facts.containers().find_map(|container| waits_on_error(facts, container)))
            .or_else(|| {
                let warning = facts.events.iter().rfind(|it| it.warning && facts.stands(it))?;
                let (step, sign) = warned_of(facts.pod, warning, ruling.blame);
                at(step, sign)
            })
            .or_else(|| at(Step::Mount, Sign::Silence).filter(|_| is_mounting(facts))),
    }
}

fn waits_on_error<'a>(facts: &Facts<'a>, container: &'a Container) -> Option<(Step, Text, Sign)> {
    let ContainerState::Waiting { reason, .. } = container.state() else { return None };
    if PULL_ERRORS.contains(&reason.as_str()) {
        (!facts.is_pulling_again(container))
            .then(|| (Step::Pull, container.image.clone(), Sign::Error))
    } else {
        let sign = if has_run(container) { Sign::Ambiguous } else { Sign::Error };
        (reason.contains("Err") || reason == "CrashLoopBackOff")
            .then(|| (Step::Start, Text::default(), sign))
    }
}

fn warned_of(pod: &Pod, warning: &Event, blame: Blame) -> (Step, Sign) {
    match warning.reason.as_str() {
        // A peer that holds the volume is the cause, and no evidence.
        "FailedAttachVolume" if uncombined(warning).starts_with("Multi-Attach") => {
            (Step::Mount, Sign::Ambiguous)
        }
        // Words that blame the job may be about any of its volumes or settings.
        "FailedMount" | "FailedAttachVolume" | "FailedMapVolume"
            if blame != Blame::Job && has_storage(pod) =>
        {
            (Step::Mount, Sign::Error)
        }
        "FailedMount"
        | "FailedCreatePodSandBox"
        | "FailedCreatePodContainer"
        | "FailedPodSandBoxStatus" => (Step::Start, Sign::Error),
        // The nodes of a DRA domain, for one, become ready minutes apart.
        _ => (Step::Start, if blame == Blame::Node { Sign::Error } else { Sign::Ambiguous }),
    }
}

fn has_storage(pod: &Pod) -> bool {
    pod.dependencies.as_ref().is_some_and(|it| it.storage.is_some())
}

/// A kubelet reports a mount that hangs only after two minutes.
fn is_mounting(facts: &Facts) -> bool {
    let has_sandbox =
        facts.pod.condition("PodReadyToStartContainers").is_some_and(|it| it.status == "True");
    has_storage(facts.pod)
        && !has_sandbox
        && facts.progress.ran == Ran::Nothing
        && passed_steps(facts.pod, facts.events).next().is_none()
}

/// The steps that a pod's events show it to have passed. A pull comes with its image, and one that
/// found the image on the node is none.
pub fn passed_steps<'a>(
    pod: &'a Pod,
    events: &'a [Event],
) -> impl Iterator<Item = (Step, &'a str, Time)> {
    let mounted =
        events.iter().find(|it| matches!(it.reason.as_str(), "Pulling" | "Pulled" | "Created"));
    let pulls =
        events.iter().filter(|it| it.reason == "Pulled" && it.message.starts_with("Successfully"));
    let pulls = pulls.filter_map(|event| {
        let (_, name) = container_path(event)?;
        let container = pod.containers.iter().find(|container| container.name == name)?;
        Some((Step::Pull, container.image.as_str(), event.last_seen))
    });
    mounted.map(|event| (Step::Mount, "", event.first_seen)).into_iter().chain(pulls)
}
