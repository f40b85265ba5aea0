//! The pods with which nodes are tested. Any probe's pod that no test here needs is deleted, whoever
//! made it, so that none outlasts a crash.

use std::collections::{BTreeMap, HashSet};
use std::time::Duration;

use smol_str::format_smolstr;

use super::WantedProbe;
use crate::config;
use crate::core::events::Events;
use crate::kubernetes::codec::call::{NodeCall, PodRef};
use crate::model::episode::Test;
use crate::model::{ApiError, NodeName, Pod, Resources, Text, Time, Uid, digest, keys};
use crate::rules::{ProbeResult, Probing, Rules};

/// Nodes that are held get half of these, so that a new suspicion need not wait for them.
const MAX_PROBES: usize = 8;
const MAX_DELETES: usize = 8;
/// How soon a probe that could not begin is considered again.
const PAUSE: Duration = Duration::from_millis(500);
/// How long a delete is given before the next, which is forced if the first was accepted.
const DELETE_PAUSE: Duration = Duration::from_secs(15);

pub struct Probes {
    settings: config::Probe,
    /// How long an error has to stand.
    patience: Duration,
    running: BTreeMap<NodeName, Probe>,
    /// Each with the time at which it may be deleted, or deleted again.
    pods: BTreeMap<Uid, (Pod, Time)>,
    next_look: Option<Time>,
    not_before: Time,
    /// Why the latest could not be created, or could not run.
    pub problem: Option<String>,
}

struct Probe {
    name: Text,
    test: Test,
    is_first: bool,
    /// It could not ask for any device of the kinds that failed.
    lacks_devices: bool,
    deadline: Time,
    failing_since: Option<Time>,
    result: Option<ProbeResult>,
}

impl Probes {
    pub fn new(settings: &config::Slipway) -> Self {
        Self {
            settings: settings.quarantine.probe.clone(),
            patience: settings.evidence.after,
            running: BTreeMap::new(),
            pods: BTreeMap::new(),
            next_look: None,
            not_before: Time::EPOCH,
            problem: None,
        }
    }

    pub fn is_on(&self, node: &NodeName) -> bool {
        self.running.contains_key(node)
    }

    pub fn look_at_once(&mut self) {
        (self.next_look, self.not_before) = (Some(Time::EPOCH), Time::EPOCH);
    }

    pub fn see_pod(&mut self, pod: Pod) {
        let delete_at = self.pods.get(&pod.uid).map_or(Time::EPOCH, |(_, at)| *at);
        self.pods.insert(pod.uid.clone(), (pod, delete_at));
        self.look_at_once();
    }

    pub fn see_pod_gone(&mut self, uid: &Uid) {
        let Some((pod, _)) = self.pods.remove(uid) else { return };
        self.end(|it| it.name == pod.name, "someone deleted it");
        self.look_at_once();
    }

    pub fn see_list(&mut self, uids: &HashSet<Uid>) {
        let gone: Vec<Uid> = self.pods.keys().filter(|it| !uids.contains(*it)).cloned().collect();
        gone.iter().for_each(|uid| self.see_pod_gone(uid));
    }

    pub fn see_create_fail(&mut self, name: &Text, error: &ApiError) {
        self.end(|it| it.name == *name, &format!("it could not be created: {error}"));
    }

    pub fn give_way(&mut self, node: &NodeName) {
        if let Some(name) = self.running.get(node).map(|it| it.name.clone()) {
            self.end(|it| it.name == name, "a job needed the node");
        }
    }

    pub fn stop_all(&mut self) {
        self.running.clear();
        self.look_at_once();
    }

    fn end(&mut self, is_it: impl Fn(&Probe) -> bool, why: &str) {
        for probe in self.running.values_mut().filter(|it| is_it(it)) {
            probe.result.get_or_insert_with(|| ProbeResult::Inconclusive(why.into()));
            self.next_look = Some(Time::EPOCH);
        }
    }

    pub fn deadline(&self) -> Option<Time> {
        self.next_look
    }

    /// When a probe that is wanted from this time may begin.
    pub fn may_begin_at(&self, wanted: Time) -> Time {
        wanted.max(self.not_before)
    }

    pub fn pause(&mut self, now: Time) {
        self.not_before = now + PAUSE;
    }

    pub fn has_room_for(&self, wanted: &WantedProbe) -> bool {
        let holds_devices =
            |(pod, _): &(Pod, Time)| pod.node.as_ref() == Some(&wanted.node) && !pod.has_stopped();
        let most = if wanted.is_first { MAX_PROBES } else { MAX_PROBES / 2 };
        self.running.len() < most
            && !self.is_on(&wanted.node)
            && !self.pods.values().any(holds_devices)
    }

    /// `free` lists every kind of device that the node offers.
    pub fn begin(&mut self, wanted: WantedProbe, free: &Resources, now: Time) -> NodeCall {
        let WantedProbe { node, test, is_first } = wanted;
        let is_wanted = |kind: &Text| {
            test.devices.as_ref().map_or(kind.contains("gpu"), |it| it.contains(kind))
        };
        let devices = free.devices().filter(|(kind, _)| is_wanted(kind));
        let devices: Resources = devices.map(|(kind, count)| (kind.clone(), count)).collect();
        let needs_devices = test
            .devices
            .as_ref()
            .map_or_else(|| free.iter().any(|(it, _)| is_wanted(it)), |it| !it.is_empty());
        let name = format_smolstr!("{}{:016x}", keys::PROBE_PREFIX, digest((&node, now)));
        let (lacks_devices, deadline) =
            (needs_devices && devices.is_empty(), now + self.settings.timeout);
        let probe = Probe {
            name: name.clone(),
            test,
            is_first,
            lacks_devices,
            deadline,
            failing_since: None,
            result: None,
        };
        self.running.insert(node.clone(), probe);
        self.next_look = self.next_look.into_iter().chain([deadline]).min();
        NodeCall::CreateProbe { name, node, devices }
    }

    /// Returns the probes that have come to a result, and the deletes that are due.
    pub fn look(
        &mut self,
        rules: &Rules,
        events: &Events,
        now: Time,
    ) -> (Vec<(NodeName, Test, ProbeResult)>, Vec<NodeCall>) {
        let (has_command, patience) = (!self.settings.command.is_empty(), self.patience);
        for probe in self.running.values_mut().filter(|it| it.result.is_none()) {
            let pod = self.pods.values().map(|(pod, _)| pod).find(|pod| pod.name == probe.name);
            let result = pod.and_then(|pod| {
                let (events, rule) = (events.of_pod(&pod.uid), &probe.test.rule);
                rules.judge_probe(&Probing { pod, events, has_command, rule, now })
            });
            probe.result = probe.weigh(result, pod, has_command, patience, now);
        }
        let ended = self.running.extract_if(.., |_, probe| probe.result.is_some());
        let results: Vec<_> =
            ended.filter_map(|(node, it)| Some((node, it.test, it.result?))).collect();
        for (.., result) in &results {
            self.problem =
                if let ProbeResult::Inconclusive(why) = result { Some(why.clone()) } else { None };
        }
        let is_needed = |pod: &Pod| self.running.values().any(|it| it.name == pod.name);
        let (mut deletes, mut next_delete) = (Vec::new(), None::<Time>);
        for (pod, delete_at) in self.pods.values_mut().filter(|(pod, _)| !is_needed(pod)) {
            if *delete_at <= now && deletes.len() < MAX_DELETES {
                deletes.push(NodeCall::DeleteProbe {
                    pod: PodRef::to(pod),
                    force: pod.deletion.is_some(),
                });
                *delete_at = now + DELETE_PAUSE;
            }
            next_delete = next_delete.into_iter().chain([(*delete_at).max(now + PAUSE)]).min();
        }
        let deadlines = self
            .running
            .values()
            .flat_map(|it| [Some(it.deadline), it.failing_since.map(|it| it + patience)]);
        self.next_look = deadlines.flatten().chain(next_delete).min();
        (results, deletes)
    }

    /// A first probe keeps work off its node, as a quarantine does for the others.
    pub fn closes(&self, node: &NodeName) -> bool {
        self.running.get(node).is_some_and(|probe| probe.is_first)
    }
}

impl Probe {
    fn weigh(
        &mut self,
        result: Option<ProbeResult>,
        pod: Option<&Pod>,
        has_command: bool,
        patience: Duration,
        now: Time,
    ) -> Option<ProbeResult> {
        let inconclusive = |why: &str| Some(ProbeResult::Inconclusive(why.into()));
        let has_ended = pod.is_some_and(|pod| pod.phase.is_terminal());
        let has_run = pod.is_some_and(|pod| pod.app_started().is_some());
        let since = self.failing_since.take().unwrap_or(now);
        match result {
            Some(ProbeResult::Failed(_)) if !has_ended && since + patience > now => {
                self.failing_since = Some(since);
                result.filter(|_| self.deadline <= now)
            }
            Some(ProbeResult::Passed) if self.lacks_devices => inconclusive("no device was free"),
            Some(ProbeResult::Failed(_)) if self.lacks_devices && has_command && has_run => {
                inconclusive("no device was free")
            }
            None if self.deadline <= now => inconclusive("it ran out of time"),
            result => result,
        }
    }
}
