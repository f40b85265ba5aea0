//! Making a decision binding. It is written on the pod, on condition that the pod is still as it was
//! judged, and only then acted on. So no crash or race can give a run two verdicts.

use std::sync::Arc;
use std::time::Duration;

use super::Step;
use crate::core::io::{Note, Urgency};
use crate::model::marks::{Cause, ContainerExit, Decision, Fate};
use crate::model::text::{clip, one_line};
use crate::model::{Blame, Container, Phase, Pod, Ran, Termination, Text, keys};
use crate::rules::{Category, Verdict, restate_retry};
use crate::wire::debug::{self, Scene, Trigger};
use crate::wire::events::running_since;
use crate::wire::patch::Patch;

// A pod's annotations may take 256 KiB in all, the job's own included.
const LONGEST_MESSAGE: usize = 16 << 10;
const LONGEST_SUMMARY: usize = 256;
const LONGEST_DEBUG: usize = 48 << 10;
const CONTAINER_MESSAGES: usize = 16 << 10;
const MOST_CONTAINERS: usize = 100;

const UNMARKED_SPELL: Duration = Duration::from_secs(60);

/// A decision that is not binding yet.
pub struct Draft {
    pub decision: Decision,
    pub trigger: Option<Trigger>,
    /// A live pod is stopped and left in place, rather than deleted.
    pub halts: bool,
}

impl Draft {
    pub fn with_fate(mut self, fate: Fate) -> Self {
        self.decision.fate = fate;
        self
    }

    pub fn on_node(mut self, node: &Text) -> Self {
        self.decision.node = node.clone();
        self
    }

    /// One of the categories that Armada gives to the executor's own findings.
    pub fn internal(self, subcategory: &'static str) -> Self {
        self.in_category(Some(Category {
            name: "internal".into(),
            subcategory: subcategory.into(),
        }))
    }

    pub fn in_category(mut self, category: Option<Category>) -> Self {
        if let Some(Category { name, subcategory }) = category {
            (self.decision.category, self.decision.subcategory) = (name, subcategory);
        }
        self
    }

    pub fn debugged(self, trigger: Trigger) -> Self {
        Self { trigger: Some(trigger), ..self }
    }

    pub fn adding(mut self, line: &str) -> Self {
        let message = self.decision.message.trim_end();
        self.decision.message = format!("{}\n{line}", clip(message, LONGEST_MESSAGE));
        self
    }
}

impl Step<'_> {
    /// A failure of the run as it stands.
    pub(super) fn draft(&self, rule: &str, blame: Blame, message: &str) -> Draft {
        let mut decision = Decision {
            at: self.now,
            due: self.now,
            ended: self.now,
            rule: rule.into(),
            blame,
            summary: summarise(message.lines().next().unwrap_or_default()),
            message: clip(message, LONGEST_MESSAGE).into_owned(),
            ..Decision::default()
        };
        if let Some(tracked) = self.tracked() {
            let pod = &tracked.pod;
            let finished = pod.last_finished().filter(|_| pod.phase.is_terminal());
            decision.ended = finished.unwrap_or(self.now).max(running_since(pod));
            decision.pod = pod.uid.clone();
            decision.ran = tracked.worst_ran();
            decision.node = pod.node.clone().unwrap_or_default();
            if pod.phase == Phase::Failed {
                decision.cause = cause(pod);
            }
            decision.containers = exits(pod);
            decision.stopped = !tracked.has_ended();
        }
        Draft { decision, trigger: None, halts: false }
    }

    pub(super) fn draft_verdict(&self, verdict: &Verdict) -> Draft {
        let mut draft = self.draft(&verdict.rule, verdict.blame, &verdict.message);
        draft.decision.summary = match verdict.summary.as_str() {
            "" => "the pod ended, and its status does not say why".into(),
            summary => summarise(summary),
        };
        draft.in_category(verdict.category.clone())
    }

    /// Takes up an earlier decision again, to change its fate.
    pub(super) fn redraft(&self, decision: &Decision) -> Draft {
        Draft {
            decision: Decision { proviso: None, ..decision.clone() },
            trigger: None,
            halts: false,
        }
    }

    pub(super) fn draft_preemption(&self) -> Draft {
        let mut draft =
            self.draft("preempted", Blame::Cluster, "Run preempted").with_fate(Fate::Preempted);
        draft.decision.containers.clear();
        draft.decision.cause = Cause::default();
        draft.trigger = (draft.decision.ran < Ran::App).then_some(Trigger::Preempted);
        draft
    }

    pub(super) fn draft_gang_failure(&self, reason: &str) -> Draft {
        let draft = self.draft(
            "gang-failed",
            Blame::Job,
            &format!("Stopped with its gang, since {reason}"),
        );
        Draft { halts: true, ..draft.with_fate(Fate::FailGang) }
    }

    pub(super) fn commit(&mut self, Draft { mut decision, trigger, halts }: Draft) {
        let carrier =
            self.tracked().filter(|tracked| tracked.gone.is_none() && !tracked.unmarkable);
        let has_carrier = carrier.is_some();
        if has_carrier && !self.can_call() {
            return;
        }
        if let Some(debug) = trigger.map(|trigger| self.render_debug(trigger)) {
            decision.debug = debug;
        }
        if decision.category.is_empty()
            && decision.fate != Fate::Preempted
            && let Some(category) = self.categorize(&decision.message)
        {
            (decision.category, decision.subcategory) = (category.name, category.subcategory);
        }
        if let Some(outcome) = self.outcome(decision.fate).filter(|_| decision.proviso.is_none()) {
            decision.message = restate_retry(&decision.message, outcome);
        }
        let trail = self
            .run
            .lineage()
            .map(|lineage| &lineage.trail)
            .filter(|trail| !trail.attempts.is_empty());
        if let Some(trail) =
            trail.filter(|_| decision.fate.ends_run() && decision.proviso.is_none())
        {
            decision.message = format!(
                "{}\nEarlier attempts on this cluster:{trail}",
                decision.message.trim_end()
            );
        }
        let decision = Arc::new(decision);
        let Some(tracked) = self.tracked().filter(|_| has_carrier) else {
            return self.bind(decision);
        };

        let is_live = !tracked.has_ended() && !tracked.is_deleting();
        let stop = is_live && halts && tracked.pod.node.is_some();
        let deletes = is_live && !stop;
        let patch = Patch {
            version: Some(tracked.pod.version),
            stamps: deletes.then_some(keys::DELETION_REQUESTED).into_iter().collect(),
            ran: Some(tracked.ran).filter(|ran| *ran > tracked.pod.marks.ran),
            decision: Some(decision),
            // The decision must outlast the deletion, until the scheduler has taken it in.
            hold: (deletes && !tracked.pod.marks.held).then_some(true),
            stop,
            ..Patch::default()
        };
        self.patch(Urgency::Verdict, patch);
    }

    /// What becomes of a retry that ends the run. Its message may be the job's last word: even a
    /// hand-back fails a job that has no attempts left, which only the scheduler knows.
    fn outcome(&self, fate: Fate) -> Option<&'static str> {
        match fate {
            Fate::Replace { .. } | Fate::Restart { .. } => None,
            Fate::HandBack { .. } if self.run.terms.fail_fast => {
                Some("Fail, as the job is failFast, despite the retry asked for")
            }
            Fate::HandBack { .. } => Some("Hand back to the scheduler,"),
            _ => Some("Fail, despite the retry asked for"),
        }
    }

    fn categorize(&self, message: &str) -> Option<Category> {
        let no_pod = Pod::default();
        let pod = self.tracked().map_or(&no_pod, |tracked| &tracked.pod);
        self.world.rules.categorize(pod, self.world.events.of_pod(&pod.uid), message)
    }

    /// What refused the marks may have passed by the time that a decision needs them.
    fn try_marks_again(&mut self) {
        let refused =
            self.tracked().filter(|tracked| tracked.unmarkable).map(|tracked| tracked.refused_at);
        let is_open = self.run.decision.is_none() && self.run.standing == super::Standing::Active;
        if refused.is_some_and(|at| is_open && self.reached(at + UNMARKED_SPELL))
            && let Some(tracked) = self.run.tracked_mut()
        {
            (tracked.unmarkable, tracked.refused_since) = (false, None);
        }
    }

    pub(super) fn adopt_marked_decision(&mut self) {
        self.try_marks_again();
        let Some(tracked) = self.tracked() else { return };
        if self.run.ending().is_some() || tracked.unmarkable || tracked.decides_in_memory {
            return;
        }
        let marked = tracked.pod.marks.decision.clone();
        if let Some(tracked) = self.run.tracked_mut() {
            tracked.decides_in_memory = tracked.gone.is_some();
        }
        match marked {
            marked if marked == self.run.decision => {}
            Some(decision) => self.bind(decision),
            None => self.run.decision = None,
        }
    }

    fn bind(&mut self, decision: Arc<Decision>) {
        // Quarantine is rebuilt from old marks. The breaker is not: the starts between them are unknown.
        if let Some(tracked) = self.run.tracked_mut()
            && !std::mem::replace(&mut tracked.failure_counted, true)
        {
            self.world.blame_node(&self.run.id, &decision, self.now);
        }
        if decision.proviso.is_none() && self.run.standing == super::Standing::Active {
            let (run, took) = (self.run.id.clone(), self.now.since(self.run.noticed));
            self.world.note(Note::Decided { run, decision: decision.clone(), took });
        }
        self.run.decision = Some(decision);
        self.world.look_again(&self.run.id.run);
    }

    /// Counts toward quarantine and the breaker at once, so that the rest of a burst is spared.
    pub(super) fn count_failure(&mut self, draft: &Draft) {
        let node = self.run.node_name(self.world).cloned().unwrap_or_default();
        if let Some(tracked) = self.run.tracked_mut()
            && !std::mem::replace(&mut tracked.failure_counted, true)
        {
            self.world.count_failure(&self.run.id, &node, &draft.decision, self.now);
        }
    }

    pub(super) fn render_debug(&self, trigger: Trigger) -> String {
        let (Some(tracked), world) = (self.tracked(), &*self.world) else { return String::new() };
        let node = tracked.pod.node.as_deref().unwrap_or_default();
        let scene = Scene {
            pod: &tracked.pod,
            pod_events: world.events.of_pod(&tracked.pod.uid),
            node: world.capacity.node(node),
            node_events: world.events.of_node(node),
        };
        let rendered = debug::render(&world.config.application.debug_events, trigger, &scene);
        if rendered.len() <= LONGEST_DEBUG { rendered } else { String::new() }
    }

    /// A quick failure of the app is its own, and they come by the million: it gets no debug data.
    pub(super) fn merits_debug(&self) -> bool {
        let Some(tracked) = self.tracked() else { return false };
        let runtime = |container: &Container| {
            let ended = latest_end(container)?;
            Some(ended.finished?.since(ended.started?))
        };
        let shows_no_start =
            |container: &Container| !container.is_running() && latest_end(container).is_none();
        let longest: Option<Duration> = tracked.pod.app_containers().filter_map(runtime).max();
        let enough =
            self.world.config.application.debug_events.min_app_container_runtime_for_failure_debug;
        tracked.ran < Ran::App
            || tracked.pod.app_containers().all(shows_no_start)
            || longest.unwrap_or_default() >= enough
    }
}

fn latest_end(container: &Container) -> Option<&Termination> {
    container.termination().or_else(|| container.earlier_termination())
}

fn summarise(text: &str) -> String {
    clip(&one_line(text), LONGEST_SUMMARY).into_owned()
}

fn cause(pod: &Pod) -> Cause {
    let mut terminations = pod.containers.iter().filter_map(|container| container.termination());
    match pod.reason.as_str() {
        "Evicted" => Cause::Evicted,
        "DeadlineExceeded" => Cause::DeadlineExceeded,
        _ if terminations.any(|termination| termination.reason == "OOMKilled") => {
            Cause::OutOfMemory
        }
        _ => Cause::AppError,
    }
}

fn exits(pod: &Pod) -> Vec<ContainerExit> {
    let mut room = CONTAINER_MESSAGES;
    let exits = pod.app_containers_first().filter_map(|container| {
        let termination = container.termination()?;
        let message = Text::from(clip(&termination.message, room));
        room -= message.len();
        let (name, reason) =
            (container.name.clone(), clip(&termination.reason, LONGEST_SUMMARY).into());
        Some(ContainerExit { name, exit_code: termination.exit_code, reason, message })
    });
    exits.take(MOST_CONTAINERS).collect()
}
