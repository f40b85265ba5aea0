//! One run, from its lease until its pod is gone.
//!
//! A run is not driven through states. Each [`Step`] looks at the pod as it is and asks for the next
//! thing that is missing, so that a lost call, a repeated one or a restart needs no path of its own.

mod answer;
mod attachments;
mod decide;
mod in_place;
mod judge;
mod launch;
mod report;
mod retry;
mod step;
mod terms;
mod tracked;
mod upkeep;
mod views;

use std::sync::Arc;

pub use step::{Predecessor, Step};
pub use terms::Terms;
pub use tracked::{Gone, Source, Tracked};

use super::capacity::Seat;
use super::gang::GangNumber;
use crate::config::Config;
use crate::model::marks::{Attempt, Decision, Lineage, Stage, Trail};
use crate::model::{Identity, Phase, Pod, Text, Time};
use crate::wire::launch::Launch;

pub struct Run {
    pub id: Identity,
    pub terms: Terms,
    pub standing: Standing,
    pub preempted: bool,
    /// Kept only while it may be needed: it is most of a run's size, and can be asked for again.
    pub launch: Option<Arc<Launch>>,
    pub wants_launch: bool,
    /// The node that the lease selects.
    pub node_id: Option<Text>,
    /// The node that its pod was last bound to.
    pub node: Option<Text>,
    pub body: Body,
    /// The binding decision: the one on the pod or, with no pod to carry it, one in memory alone.
    pub decision: Option<Arc<Decision>>,
    /// How far its reports have gone into the outbox, and how far the scheduler has acknowledged them.
    pub told: Stage,
    pub acknowledged: Stage,
    /// When the core last saw a change that could end the run.
    pub noticed: Time,
    pub line: Line,
    pub filing: Filing,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Standing {
    /// Found on a pod. It may be over already, so nothing is decided until the scheduler has seen it listed.
    Unconfirmed,
    Active,
    Cancelled,
}

pub enum Body {
    Unborn(Box<Unborn>),
    Pod(Box<Tracked>),
}

/// A run whose next pod does not exist yet.
#[derive(Default)]
pub struct Unborn {
    pub lineage: Lineage,
    pub since: Time,
    /// A create has been sent, and may have taken effect.
    pub sent: Option<Time>,
    /// The lease cannot become a pod, for this reason.
    pub flaw: Option<String>,
    pub refusal: Option<super::io::ApiError>,
    pub refused_tries: u32,
    pub first_refused: Option<Time>,
    /// When the tries began to time out, while the server itself was well.
    pub inconclusive_since: Option<Time>,
    /// A create failed for a reason that is the run's or its namespace's.
    pub has_met_obstacle: bool,
    /// The part of the lineage that goes on the pod, once the whole has been refused.
    pub trimmed: Option<Lineage>,
    /// What held the pod's name at the last try.
    pub holder: Option<String>,
    /// The UID of the pod that it replaces.
    pub buried: Option<Text>,
}

/// The run's one call to the API server at a time.
#[derive(Default)]
pub struct Line {
    pub pending: Option<Purpose>,
    /// The pending call is about a pod that has since given way to another.
    pub is_obsolete: bool,
    /// The version of a list of pods that was completed during the pending call.
    pub listed_version: u64,
    pub failures: u32,
    pub retry_at: Time,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Purpose {
    Create,
    /// Of this version of the pod.
    Patch(u64),
    Delete {
        version: u64,
        force: bool,
    },
    Attach {
        with_objects: bool,
    },
    Detach,
}

/// Where the run stands in the core's indexes.
#[derive(Default)]
pub struct Filing {
    pub wake: Option<Time>,
    pub seat: Seat,
    pub gang: Option<GangNumber>,
    pub retained: Option<Time>,
    pub backlog: Option<Text>,
}

impl Run {
    pub fn leased(id: Identity, trail: Trail, now: Time) -> Self {
        let lineage = Lineage { trail, ..Lineage::default() };
        Self {
            id,
            terms: Terms::default(),
            standing: Standing::Active,
            preempted: false,
            launch: None,
            wants_launch: false,
            node_id: None,
            node: None,
            body: Body::Unborn(Box::new(Unborn { lineage, since: now, ..Unborn::default() })),
            decision: None,
            told: Stage::Leased,
            acknowledged: Stage::Leased,
            noticed: now,
            line: Line::default(),
            filing: Filing::default(),
        }
    }

    pub fn found(id: Identity, pod: &Pod, config: &Config, now: Time) -> Self {
        let id_label = &config.kubernetes.node_id_label;
        Self {
            terms: Terms::read(&pod.declared, &id.queue, config).0,
            standing: Standing::Unconfirmed,
            node_id: pod
                .node_selector
                .iter()
                .find(|(key, _)| key == id_label)
                .map(|(_, id)| id.clone()),
            ..Self::leased(id, Trail::default(), now)
        }
    }

    pub fn tracked(&self) -> Option<&Tracked> {
        match &self.body {
            Body::Pod(tracked) => Some(tracked),
            Body::Unborn(_) => None,
        }
    }

    pub fn tracked_mut(&mut self) -> Option<&mut Tracked> {
        match &mut self.body {
            Body::Pod(tracked) => Some(tracked),
            Body::Unborn(_) => None,
        }
    }

    /// Its pod, if that still exists.
    pub fn pod(&self) -> Option<&Pod> {
        self.tracked().filter(|tracked| tracked.gone.is_none()).map(|tracked| &tracked.pod)
    }

    pub fn lineage(&self) -> Option<&Lineage> {
        match &self.body {
            Body::Pod(tracked) => tracked.pod.marks.lineage.as_deref(),
            Body::Unborn(unborn) => Some(&unborn.lineage),
        }
    }

    /// Whether a pod with the run's labels is somewhere else than the run's own.
    pub fn is_copy(&self, pod: &Pod) -> bool {
        let own = self.tracked().map(|tracked| (&tracked.pod.namespace, &tracked.pod.name));
        let own = own.or(self.launch.as_ref().map(|launch| (&launch.namespace, &launch.pod_name)));
        own.is_some_and(|own| own != (&pod.namespace, &pod.name))
    }

    /// Its present pod, or the one to come, replaces another of the same run.
    pub fn is_replacement(&self) -> bool {
        self.lineage().is_some_and(|lineage| lineage.reported > Stage::Leased)
    }

    /// The decision that ends the run, once nothing can change it.
    pub fn ending(&self) -> Option<&Arc<Decision>> {
        self.decision
            .as_ref()
            .filter(|decision| decision.fate.ends_run() && decision.proviso.is_none())
    }

    /// The trail for the job's next pod.
    pub fn trail_with(&self, decision: &Decision, config: &Config) -> Trail {
        let mut trail = self.lineage().map(|lineage| lineage.trail.clone()).unwrap_or_default();
        let attempt = Attempt {
            node: decision.node.clone(),
            time: decision.ended,
            rule: decision.rule.clone(),
            message: decision.summary.clone(),
        };
        trail.push(attempt, config.slipway.retry.keep_attempts);
        trail
    }

    /// Most pods are running ones, so their size is the executor's.
    fn slim(&self, pod: &mut Pod) {
        pod.node_selector = Vec::new();
        // Rules read the conditions of pending and ended pods, and these only say that all is well.
        if pod.phase == Phase::Running && pod.deletion.is_none() {
            pod.conditions.retain(|it| it.status != "True" || !it.reason.is_empty());
            pod.conditions.shrink_to_fit();
            if pod.containers.iter().all(|it| it.started().is_some()) {
                pod.host_paths = Box::default();
            }
        }
        // Equal texts share their memory only if one is a clone of the other.
        if let Some(identity) = pod.identity.as_mut().filter(|identity| **identity == self.id) {
            identity.clone_from(&self.id);
        }
        if let Some(known) = self.tracked().filter(|known| known.pod.uid == pod.uid) {
            pod.uid.clone_from(&known.pod.uid);
            pod.marks.lineage.clone_from(&known.pod.marks.lineage);
        }
        // What did not fit on the pod is kept in memory.
        if let Body::Unborn(unborn) = &self.body
            && unborn.trimmed.is_some()
        {
            pod.marks.lineage = Some(Arc::new(unborn.lineage.clone()));
        }
    }

    /// Takes in a state of its pod, from the watch or from an answer. Returns whether it was news.
    pub fn observe(&mut self, mut pod: Pod, source: Source, now: Time) -> bool {
        self.slim(&mut pod);
        match &mut self.body {
            Body::Pod(tracked) if tracked.pod.uid == pod.uid => {
                if !tracked.update(pod, source, now) {
                    return false;
                }
            }
            Body::Unborn(unborn) if unborn.buried.as_ref() == Some(&pod.uid) => return false,
            // The watch is behind the answer that brought the present pod, or a restore brought
            // an earlier pod back, whose retry has been had.
            Body::Pod(tracked) if pod.version < tracked.pod.version => return false,
            body => {
                let launched = match body {
                    Body::Unborn(unborn) => unborn.sent,
                    Body::Pod(_) => None,
                };
                self.line.is_obsolete |=
                    matches!(body, Body::Pod(_)) && self.line.pending.is_some();
                let reported = reported_stage(&pod);
                self.told = self.told.max(reported);
                self.acknowledged = self.acknowledged.max(reported);
                *body = Body::Pod(Box::new(Tracked::new(pod, launched, now)));
            }
        }
        if let Some(node) = self.pod().and_then(|pod| pod.node.clone()) {
            self.node = Some(node);
        }
        true
    }
}

fn reported_stage(pod: &Pod) -> Stage {
    let marks = &pod.marks;
    // Under Armada's executor a job could have brought these annotations along.
    let has_ended = match pod.phase {
        _ if marks.decision.is_some() || marks.deletion_requested => marks.end_reported(),
        Phase::Succeeded => marks.succeeded_reported,
        Phase::Failed => marks.failed_reported,
        _ => false,
    };
    let own = match (has_ended, marks.running_reported) {
        (true, _) => Stage::Ended,
        (false, true) => Stage::Running,
        (false, false) => Stage::Leased,
    };
    own.max(
        marks
            .lineage
            .as_ref()
            .map_or(Stage::Leased, |lineage| lineage.reported.min(Stage::Running)),
    )
}
