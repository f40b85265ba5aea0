//! A model of Armada's executor. It takes its checks and intervals from the configuration that the drill gives the real one.

use std::sync::Arc;
use std::time::Duration;

use super::drill;
use super::executors::{Executor, INGESTION};
use super::faults::{Stage, Symptom};
use super::pods::Step;
use super::world::{Happening, World};
use crate::armada::scheduler::RunEnd;
use crate::config::{CheckAction, Config, EventType, Kubernetes, parse_duration};

/// It sends the events of pods that have ended in batches.
const EVENT_BATCHES: Duration = Duration::from_secs(2);
/// A kubelet takes this long to remove a pending pod.
const REMOVAL: Duration = Duration::from_secs(1);

pub struct Armada {
    kubernetes: Kubernetes,
    leases: Loop,
    launches: Loop,
    issues: Loop,
}

/// One of its background tasks.
#[derive(Clone, Copy)]
struct Loop {
    interval: Duration,
    phase: Duration,
}

impl Loop {
    /// The first turn that is later than `time`.
    fn after(self, time: Duration) -> Duration {
        let past = (time + self.interval - self.phase).as_nanos() % self.interval.as_nanos();
        time + self.interval - Duration::from_nanos_u128(past)
    }
}

/// What the API server would show of a pending pod.
pub struct Pending {
    /// When one of its conditions last changed, from which every grace period counts.
    changed: Duration,
    passed: Option<Stage>,
    events: Vec<(EventType, &'static str)>,
    waiting: &'static str,
}

impl Pending {
    pub fn pass(&mut self, stage: Stage, now: Duration) {
        (self.passed, self.waiting) = (Some(stage), "ContainerCreating");
        if matches!(stage, Stage::Bind | Stage::Admit | Stage::Sandbox) {
            self.changed = now;
        }
    }

    pub fn hear(&mut self, message: &'static str) {
        self.events.push((EventType::Normal, message));
    }

    pub fn warn(&mut self, symptom: Symptom) {
        self.events.push((EventType::Warning, symptom.message));
        if symptom.stage == Stage::Pull {
            self.waiting = "ImagePullBackOff";
        }
    }
}

impl Executor {
    pub fn tuned_armada() -> Self {
        Self::armada(&drill::read_file("tuned-armada.yaml"))
    }

    /// The text has to state every check, since Armada's default lists are not in this project.
    fn armada(text: &str) -> Self {
        // Slipway's own configuration drops the intervals that it has no use for.
        let file: serde_json::Value = serde_saphyr::from_str(text).unwrap();
        // The tasks drift apart, so each is taken to be out of step with the one before.
        let task = |key: &str, default, phase: f64| {
            let interval = parse_duration(file["task"][key].as_str().unwrap_or(default)).unwrap();
            Loop { interval, phase: interval.mul_f64(phase) }
        };
        Self::Armada(Arc::new(Armada {
            kubernetes: Config::from_yaml(text).unwrap().kubernetes,
            leases: task("jobLeaseRenewalInterval", "5s", 0.9),
            launches: task("allocateSpareClusterCapacityInterval", "5s", 0.4),
            issues: task("podIssueHandlingInterval", "10s", 0.7),
        }))
    }
}

impl Armada {
    /// Once a container has ended, even by failing to start, only the checks of containers apply.
    fn retries(&self, Symptom { stage, reason, message }: Symptom) -> bool {
        let checks = &self.kubernetes.failed_pod_checks;
        if stage > Stage::Admit {
            return checks.container_statuses.iter().any(|it| {
                it.container_name_regexp.is_match("main") && it.message_regexp.is_match(message)
            });
        }
        let events = checks.events.iter().filter(|it| it.r#type == EventType::Warning);
        let statuses = checks.pod_statuses.iter().map(|it| (&it.reason, &it.regexp));
        (events.map(|it| (&it.reason, &it.regexp)).chain(statuses))
            .any(|(wanted, it)| (wanted.is_empty() || wanted == reason) && it.is_match(message))
    }

    /// For each event and for the container, only the first check that matches counts.
    fn action(&self, pod: &Pending, now: Duration) -> Option<CheckAction> {
        let (checks, waited) = (&self.kubernetes.pending_pod_checks, now - pod.changed);
        if pod.passed.is_none() && waited > checks.deadline_for_node_assignment {
            return Some(CheckAction::Retry);
        }
        if pod.passed < Some(Stage::Admit) {
            return (waited > checks.deadline_for_updates).then_some(CheckAction::Retry);
        }
        let events = pod.events.iter().filter_map(|(kind, message)| {
            let mut checks = checks.events.iter().filter(|it| it.r#type == *kind);
            let check = checks.find(|it| it.inverse != it.regexp.is_match(message))?;
            Some((check.grace_period, check.action))
        });
        let mut containers = checks.container_statuses.iter();
        let container = containers.find(|it| it.inverse != it.reason_regexp.is_match(pod.waiting));
        let matched = events.chain(container.map(|it| (it.grace_period, it.action)));
        let due = matched.filter(|(grace, _)| waited > *grace).map(|(_, action)| action);
        due.max_by_key(|action| *action == CheckAction::Fail)
    }
}

impl<'a> World<'a> {
    fn armada(&self) -> Option<&'a Armada> {
        match self.executor {
            Executor::Armada(armada) => Some(armada),
            Executor::Slipway(_) => None,
        }
    }

    fn at(&mut self, time: Duration, happening: Happening) {
        self.after(time - self.now, happening);
    }

    pub fn lease_for_armada(&mut self) {
        let Some(armada) = self.armada() else { return };
        self.scheduler.nodes.iter_mut().for_each(|node| node.unschedulable = false);
        for node in Vec::from_iter(self.faults_now().filter_map(|(_, fault)| fault.node)) {
            self.scheduler.nodes[node].unschedulable = self.is_out_of_service(node);
        }
        self.scheduler.to_cancel.clear();
        while let Some(run) = self.scheduler.to_lease.pop_front() {
            self.at(armada.launches.after(self.now), Happening::Launch(run));
        }
        self.at(armada.leases.after(self.now), Happening::Lease);
    }

    pub fn launch_for_armada(&mut self, run: usize) {
        let (pod, changed) = (self.create_pod(run), self.now);
        self.life(pod).pending =
            Some(Pending { changed, passed: None, events: Vec::new(), waiting: "" });
        self.armada_checks(pod);
    }

    pub fn armada_checks(&mut self, pod: usize) {
        let Some(armada) = self.armada() else { return };
        let life = &self.lives[&pod];
        let Some(pending) = &life.pending else { return };
        match armada.action(pending, self.now) {
            None => self.at(armada.issues.after(self.now), Happening::Pod(pod, Step::Check)),
            Some(CheckAction::Fail) => self.report(pod, self.now, RunEnd::Failed),
            Some(CheckAction::Retry) => {
                let is_silent = self.is_silent(life.node);
                let removal = if is_silent { armada.kubernetes.pod_kill_timeout } else { REMOVAL };
                let end = RunEnd::Returned { attempted: pending.passed.is_some() };
                self.report(pod, armada.issues.after(self.now + removal), end);
            }
        }
    }

    pub fn armada_sees_end(&mut self, pod: usize, failure: Option<Symptom>) {
        let Some(armada) = self.armada() else { return };
        match failure {
            None => self.report(pod, self.now + EVENT_BATCHES / 2, RunEnd::Succeeded),
            Some(symptom) if armada.retries(symptom) => {
                // One turn deletes the pod, and the next finds it gone.
                let at = armada.issues.after(armada.issues.after(self.now));
                self.report(pod, at, RunEnd::Returned { attempted: true });
            }
            Some(_) => self.report(pod, self.now + EVENT_BATCHES / 2, RunEnd::Failed),
        }
    }

    fn report(&mut self, pod: usize, at: Duration, end: RunEnd) {
        let run = self.lives.remove(&pod).unwrap().run;
        self.at(at + INGESTION, Happening::End(run, end));
    }
}
