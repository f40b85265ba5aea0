//! Putting a decision together: its outcome, its message, and all else that its event needs.

use std::sync::Arc;
use std::time::Duration;

use super::Intent;
use crate::armada::messages::debug::{self, Scene, Trigger};
use crate::armada::messages::events::running_since;
use crate::core::gang::{FAILED_RULE, Story};
use crate::core::run::TrackedPod;
use crate::core::run::view::View;
use crate::model::annotations::{Cause, ContainerExit, Decision, Outcome, PendingConfirmation};
use crate::model::text::{clip, one_line};
use crate::model::{Blame, Container, Phase, Pod, Ran, Termination, Text, Time};
use crate::rules::{Category, Verdict, restate_retry};

// A pod's annotations may take 256 KiB in all, the job's own included.
const MAX_MESSAGE: usize = 16 << 10;
const MAX_SUMMARY: usize = 256;
const MAX_DEBUG: usize = 48 << 10;
const MAX_CONTAINER_MESSAGES: usize = 16 << 10;
const MAX_CONTAINERS: usize = 100;

/// A decision that is not binding yet.
pub struct Draft {
    pub decision: Decision,
    pub trigger: Option<Trigger>,
    /// A live pod that has run anything is stopped and left in place, rather than deleted.
    pub halts: bool,
}

impl Draft {
    /// Takes up an earlier decision again, to change its outcome.
    pub(super) fn revising(decision: &Decision) -> Self {
        let decision = Decision { confirmation: None, ..decision.clone() };
        Self { decision, trigger: None, halts: false }
    }

    pub(super) fn with_outcome(mut self, outcome: Outcome) -> Self {
        self.decision.outcome = outcome;
        self
    }

    pub(super) fn ending_now(mut self, outcome: Outcome, now: Time) -> Self {
        self.decision.due = now;
        self.with_outcome(outcome)
    }

    pub(super) fn failing_gang(self) -> Intent {
        Intent::FailGang(Box::new(self.with_outcome(Outcome::FailGang)))
    }

    pub(super) fn halting(self) -> Self {
        Self { halts: true, ..self }
    }

    /// A status trails the container's start, so a live pod is retried only on its final status.
    pub(super) fn pending_confirmation(mut self, despite_silence: bool) -> Self {
        let outcome = self.decision.outcome;
        // A gang is stopped however far its members have got.
        if outcome.may_be_retried() && !matches!(outcome, Outcome::Restart { .. }) {
            let ran_at_most = self.decision.ran.max(Ran::InitOnly);
            self.decision.confirmation = Some(PendingConfirmation { ran_at_most, despite_silence });
        }
        self
    }

    /// One of the categories that Armada gives to the executor's own findings.
    pub(super) fn internal(self, subcategory: &'static str) -> Self {
        self.in_category(Some(Category::new("internal", subcategory)))
    }

    fn in_category(mut self, category: Option<Category>) -> Self {
        if let Some(Category { name, subcategory }) = category {
            (self.decision.category, self.decision.subcategory) = (name, subcategory);
        }
        self
    }

    pub(super) fn debugged(self, trigger: Trigger) -> Self {
        Self { trigger: Some(trigger), ..self }
    }

    pub(super) fn adding(mut self, line: &str) -> Self {
        let message = self.decision.message.trim_end();
        self.decision.message = format!("{}\n{line}", clip(message, MAX_MESSAGE));
        self
    }
}

impl View<'_> {
    /// A failure of the run as it stands.
    pub(super) fn draft(&self, rule: &str, blame: Blame, message: &str) -> Draft {
        let mut decision = Decision {
            at: self.now,
            due: self.now,
            ended: self.now,
            rule: rule.into(),
            blame,
            summary: summarise(message.lines().next().unwrap_or_default()),
            message: clip(message, MAX_MESSAGE).into_owned(),
            ..Decision::default()
        };
        if let Some(tracked) = self.tracked() {
            let pod = tracked.pod();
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
        draft.decision.symptom.clone_from(&verdict.symptom);
        draft.in_category(verdict.category.clone())
    }

    pub(super) fn draft_preemption(&self) -> Draft {
        let mut draft = self.draft("preempted", Blame::Cluster, "Run preempted");
        draft.decision.containers.clear();
        draft.decision.cause = Cause::default();
        draft.trigger = (draft.decision.ran < Ran::App).then_some(Trigger::Preempted);
        draft.with_outcome(Outcome::Preempted)
    }

    pub(super) fn draft_gang_failure(&self, cause: &Story) -> Draft {
        self.draft_with_gang(FAILED_RULE, "Stopped with its gang, since", cause)
            .with_outcome(Outcome::FailGang)
            .halting()
    }

    /// For a member that only follows its gang. Its summary passes the story on unchanged.
    pub(super) fn draft_with_gang(&self, rule: &str, opening: &str, cause: &Story) -> Draft {
        let mut draft = self.draft(rule, cause.blame, &format!("{opening} {}", cause.text));
        draft.decision.summary = cause.text.to_string();
        // What its own app wrote explains nothing here, and would keep the verdict from being stored whole.
        draft.decision.containers.iter_mut().for_each(|exit| exit.message = Text::default());
        draft
    }

    /// Adds what is costly, and so is left until the decision is to be written.
    pub fn complete(&self, Draft { mut decision, trigger, .. }: Draft) -> Arc<Decision> {
        if let Some(trigger) = trigger {
            decision.debug = self.render_debug(trigger);
        }
        if decision.outcome != Outcome::Preempted
            && let Some(category) = self.categorize(&decision)
        {
            (decision.category, decision.subcategory) = (category.name, category.subcategory);
        }
        if decision.outcome == Outcome::Fail && decision.ran == Ran::App {
            self.prevent_overlap(&mut decision);
        }
        if decision.is_final() {
            decision.message = restate_retry(&decision.message, self.describe(&decision));
            let history =
                self.run.lineage().map(|it| &it.history).filter(|it| !it.attempts.is_empty());
            if let Some(history) = history {
                let message = decision.message.trim_end();
                decision.message = format!("{message}\nEarlier attempts on this cluster:{history}");
            }
        }
        Arc::new(decision)
    }

    /// A retry policy acts on the category, and must not start a job whose pod may still be running.
    fn prevent_overlap(&self, decision: &mut Decision) {
        let Some(tracked) = self.tracked() else { return };
        let (name, subcategory) = (decision.category.as_str(), decision.subcategory.as_str());
        let invites_retry = matches!(
            (name, subcategory),
            ("node-fault" | "cluster-fault", _)
                | ("internal", "externally-deleted" | "stuck-terminating")
        );
        let may_run = !tracked.pod().has_stopped() && !self.run.node_state(self.world).is_dead();
        if !invites_retry || !self.world.rules.may_label(name) || self.run.options.fail_fast {
            return;
        }
        if may_run {
            (decision.category, decision.subcategory) =
                ("internal".into(), "may-be-running".into());
        } else if let Some(stopped) = tracked.wound_down() {
            decision.due = decision.due.max(stopped);
        }
    }

    /// What becomes of a retry that ends the run. Its message may be the last that the job gets: even
    /// a hand-back fails a job that has no attempts left, which only the scheduler knows.
    fn describe(&self, decision: &Decision) -> &'static str {
        match decision.outcome {
            _ if decision.requeue.is_some() => "Requeue with its gang,",
            Outcome::HandBack { .. } if self.run.options.fail_fast => {
                "Fail, as the job is failFast, despite the retry asked for"
            }
            Outcome::HandBack { .. } => "Hand back to the scheduler,",
            _ => "Fail, despite the retry asked for",
        }
    }

    fn categorize(&self, decision: &Decision) -> Option<Category> {
        let no_pod = Pod::default();
        let pod = self.tracked().map_or(&no_pod, TrackedPod::pod);
        let (rules, Decision { message, rule, blame, .. }) = (&self.world.rules, decision);
        // A verdict that was written without a default category is also revised without one.
        let is_labelled = self.run.decision.as_ref().is_none_or(|it| !it.category.is_empty());
        let default = rules.default_category(pod, rule, *blame).filter(|_| is_labelled);
        // A revised message may match one of the operator's categories, which then takes its place.
        let given = Category::new(&decision.category, &decision.subcategory);
        if !given.name.is_empty() && Some(given) != default {
            return None;
        }
        rules.categorize(pod, self.world.events.of_pod(&pod.uid), message).or(default)
    }

    pub fn render_debug(&self, trigger: Trigger) -> String {
        let (Some(pod), world) = (self.tracked().map(TrackedPod::pod), self.world) else {
            return String::new();
        };
        let node = pod.node.clone().unwrap_or_default();
        let scene = Scene {
            pod,
            pod_events: world.events.of_pod(&pod.uid),
            node: world.capacity.node(&node),
            node_events: world.events.of_node(&node),
        };
        let rendered = debug::render(&world.config.application.debug_events, trigger, &scene);
        if rendered.len() <= MAX_DEBUG { rendered } else { String::new() }
    }

    /// A quick failure of the app is its own, and they come by the million: it gets no debug data.
    pub(super) fn merits_debug(&self, tracked: &TrackedPod) -> bool {
        let runtime = |container: &Container| {
            let ended = latest_end(container)?;
            Some(ended.finished?.since(ended.started?))
        };
        let shows_no_start =
            |container: &Container| !container.is_running() && latest_end(container).is_none();
        let longest: Option<Duration> = tracked.pod().app_containers().filter_map(runtime).max();
        let enough =
            self.world.config.application.debug_events.min_app_container_runtime_for_failure_debug;
        tracked.ran() < Ran::App
            || tracked.pod().app_containers().all(shows_no_start)
            || longest.unwrap_or_default() >= enough
    }
}

fn latest_end(container: &Container) -> Option<&Termination> {
    container.termination().or_else(|| container.earlier_termination())
}

fn summarise(text: &str) -> String {
    clip(&one_line(text), MAX_SUMMARY).into_owned()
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
    let mut room = MAX_CONTAINER_MESSAGES;
    let exits = pod.app_containers_first().filter_map(|container| {
        let termination = container.termination()?;
        let message = Text::from(clip(&termination.message, room));
        room -= message.len();
        let (name, reason) =
            (container.name.clone(), clip(&termination.reason, MAX_SUMMARY).into());
        Some(ContainerExit { name, exit_code: termination.exit_code, reason, message })
    });
    exits.take(MAX_CONTAINERS).collect()
}
