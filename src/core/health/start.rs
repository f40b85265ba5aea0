//! One try to start a pod, and what stopped it.

use std::time::Duration;

use super::peers::Finding;
use crate::model::episode::Test;
use crate::model::{Blame, Dependencies, JobId, NodeName, Pod, Text, Time, Uid, digest};
use crate::rules::{Culprit, Obstacle, Sign, Step};

/// Pods that were created this close together met the same cluster.
pub const SAME_MOMENT: Duration = Duration::from_secs(1);

#[derive(Clone, Debug, Default)]
pub struct Place {
    pub node: NodeName,
    /// The pool and the node type.
    pub domain: Text,
    pub domain_size: usize,
}

impl Place {
    /// Faults on fewer nodes than this may well be those nodes' own.
    pub fn many_nodes(&self) -> usize {
        (self.domain_size / 10 + 1).clamp(3, 6)
    }
}

#[derive(Clone, Debug, Default)]
pub struct Start {
    /// Empty if it could not be created.
    pub pod: Uid,
    pub job: JobId,
    pub queue: Text,
    pub job_set: Text,
    pub place: Place,
    pub launched: Time,
    pub dependencies: Dependencies,
    /// The kinds that it asks for, if that is known.
    pub devices: Option<Box<[Text]>>,
    /// A gang's member has failed on this node for long enough that this try decides.
    pub is_conclusive: bool,
}

impl Start {
    pub fn of(pod: &Pod, place: Place, launched: Time) -> Self {
        let id = pod.identity.as_ref();
        let series = pod.annotations.lineage.as_ref().and_then(|it| it.series);
        Self {
            pod: pod.uid.clone(),
            job: id.map_or_else(|| pod.name.clone().into(), |id| id.job.clone()),
            queue: id.map_or(&pod.namespace, |id| &id.queue).clone(),
            job_set: id.map(|id| id.job_set.clone()).unwrap_or_default(),
            place,
            launched,
            dependencies: pod.dependencies.as_deref().copied().unwrap_or_default(),
            devices: Some(pod.requests.devices().map(|(kind, _)| kind.clone()).collect()),
            is_conclusive: series.is_some_and(|it| it.is_conclusive),
        }
    }

    /// The keys of its peers at a step: the likest first, then all. A job set may differ from others
    /// in ways that its settings do not show.
    pub(super) fn peers(&self, step: Step, image: &str) -> [u64; 2] {
        let Dependencies { storage, credentials, settings } = self.dependencies;
        match step {
            Step::Mount => [digest((step, storage)); 2],
            Step::Pull => [digest((step, credentials, image)); 2],
            Step::Bind | Step::Start => {
                [digest((settings, &self.queue, &self.job_set)), digest(settings)]
            }
        }
    }
}

#[derive(Clone, Debug)]
pub struct Failure {
    pub start: Start,
    /// Absent if it was no failure to start: the node evicted the pod, for one.
    pub obstacle: Option<Obstacle>,
    pub rule: Text,
    pub since: Time,
    /// When the first of the job's pods to fail so on this node was launched.
    pub first_launched: Time,
    /// The keys of its peers at the obstacle.
    pub(super) peers: Option<[u64; 2]>,
    /// When the pod failed, or a verdict on it became binding.
    pub confirmed: Option<Time>,
    /// It was on a node that was closed already, or it was read from a pod after a restart.
    pub is_aside: bool,
    /// Absent until the next review.
    pub finding: Option<Finding>,
    /// When it was last put down to an outage.
    pub excused: Option<Time>,
}

impl Failure {
    pub fn new(start: Start, obstacle: Option<Obstacle>, rule: Text, since: Time) -> Self {
        Self {
            first_launched: start.launched,
            peers: obstacle.as_ref().map(|it| start.peers(it.step, &it.image)),
            start,
            obstacle,
            rule,
            since,
            confirmed: None,
            is_aside: false,
            finding: None,
            excused: None,
        }
    }

    /// It was found on a pod, after the fact. The starts around it are unknown, so it moves no breaker.
    pub fn aside(self) -> Self {
        Self { is_aside: true, ..self }
    }

    pub fn step(&self) -> Step {
        self.obstacle.as_ref().map_or(Step::Start, |obstacle| obstacle.step)
    }

    pub fn culprit(&self) -> Culprit {
        self.finding.map_or(Culprit::Unknown, |finding| finding.culprit)
    }

    pub fn counts_against_node(&self) -> bool {
        let Some(obstacle) = &self.obstacle else { return true };
        match self.culprit() {
            _ if self.excused.is_some() => false,
            Culprit::Node if !obstacle.is_stated => true,
            Culprit::Node | Culprit::Unknown => obstacle.blame == Blame::Node,
            Culprit::Job | Culprit::Shared => false,
        }
    }

    /// A gang's member keeps failing here, and its peers start elsewhere or at least do not fail.
    pub fn is_persistent(&self) -> bool {
        let is_alone = self.finding.is_none_or(|it| it.failed_on == 0 && !it.passed_here);
        self.start.is_conclusive
            && self.counts_against_node()
            && (self.culprit() == Culprit::Node || is_alone)
    }

    /// A probe has no volume, and an image of its own.
    pub fn is_met_by_probes(&self) -> bool {
        self.step() == Step::Start && self.sign() == Sign::Error
    }

    /// Also one whose words blame no node, as long as nothing shows who else is at fault.
    pub fn calls_for_probe(&self) -> bool {
        self.is_met_by_probes()
            && self.excused.is_none()
            && (self.counts_against_node()
                || (self.culprit() == Culprit::Unknown && self.outage_step().is_some()))
    }

    pub fn test(&self) -> Test {
        Test { devices: self.start.devices.clone(), rule: self.rule.clone() }
    }

    /// The step, if an outage there could be the cause.
    pub fn outage_step(&self) -> Option<Step> {
        let obstacle = self.obstacle.as_ref()?;
        let is_explained = matches!(self.culprit(), Culprit::Node | Culprit::Job);
        (!is_explained && obstacle.blame != Blame::Job && obstacle.step != Step::Bind)
            .then_some(obstacle.step)
    }

    pub(super) fn sign(&self) -> Sign {
        self.obstacle.as_ref().map_or(Sign::Ambiguous, |obstacle| obstacle.sign)
    }
}
