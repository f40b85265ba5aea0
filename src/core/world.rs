//! What all runs share.

use std::collections::{BTreeSet, VecDeque};
use std::sync::Arc;
use std::time::Duration;

use super::events::Events;
use super::health::{Breaker, Fleet, Namespaces, Quarantine};
use super::io::{Action, Note};
use super::run::Run;
use super::scheduler::{Capacity, Outbox};
use super::status::RecentVerdict;
use crate::armada::messages::proto::MAX_REQUEST_BYTES;
use crate::config::Config;
use crate::model::annotations::Decision;
use crate::model::{Blame, Identity, Node, NodeName, Phase, Ran, RunId, Time, keys};
use crate::rules::{self, Rules};

const RECENT_VERDICTS: usize = 50;

pub struct World {
    pub config: Arc<Config>,
    pub rules: Rules,
    pub capacity: Capacity,
    pub events: Events,
    pub quarantine: Quarantine,
    pub breaker: Breaker,
    pub namespaces: Namespaces,
    pub outbox: Outbox,
    pub recent_verdicts: VecDeque<RecentVerdict>,
    pub etcd_healthy: bool,
    pub shutting_down: bool,

    pub actions: Vec<Action>,
    /// Calls to the API server that have not been answered.
    pub calls: usize,
    /// The runs that need another look.
    pub changed: BTreeSet<RunId>,
    /// The runs whose verdict waits for the breaker to close.
    pub waiting_for_breaker: BTreeSet<RunId>,
    /// The scheduler should hear which nodes are open without waiting for the next heartbeat.
    pub has_news: bool,
}

impl World {
    pub fn new(config: Arc<Config>, rules: Rules) -> Self {
        Self {
            rules,
            capacity: Capacity::default(),
            events: Events::default(),
            quarantine: Quarantine::new(config.slipway.quarantine.clone()),
            breaker: Breaker::new(config.slipway.breaker.clone()),
            outbox: Outbox::new(config.client.max_message_size_bytes.min(MAX_REQUEST_BYTES)),
            namespaces: Namespaces::default(),
            recent_verdicts: VecDeque::new(),
            // A monitored etcd has to be seen healthy first.
            etcd_healthy: config.kubernetes.etcd.etcd_clusters_health_monitoring.is_empty(),
            shutting_down: false,
            actions: Vec::new(),
            calls: 0,
            changed: BTreeSet::new(),
            waiting_for_breaker: BTreeSet::new(),
            has_news: false,
            config,
        }
    }

    pub fn may_launch(&self) -> bool {
        self.etcd_healthy && !self.shutting_down
    }

    pub fn requeue(&mut self, run: &RunId) {
        self.changed.insert(run.clone());
    }

    pub fn wait_for_breaker(&mut self, run: &RunId) {
        self.waiting_for_breaker.insert(run.clone());
    }

    /// Once a pod's app has run, its events matter only to debug data and to some operators' rules.
    pub fn needs_no_events(&self, run: &Run) -> bool {
        run.tracked().is_some_and(|it| it.ran() == Ran::App && it.pod().phase != Phase::Pending)
            && !self.config.application.debug_events.enabled
            && !self.rules.reads_events_after_start()
    }

    pub fn trim_events(&mut self, run: &Run) {
        if let Some(tracked) = run.tracked().filter(|_| self.needs_no_events(run)) {
            self.events.forget_pod(&tracked.pod().uid);
        }
    }

    pub fn note(&mut self, note: Note) {
        self.actions.push(Action::Note(note));
    }

    pub fn warn(&mut self, run: &RunId, what: String) {
        self.note(Note::Trouble { run: run.clone(), what });
    }

    /// A quarantine or the breaker has opened or closed nodes, which the scheduler should hear soon.
    pub fn apply_health_changes(&mut self, changes: impl IntoIterator<Item = Note>) {
        for change in changes {
            if matches!(change, Note::BreakerClosed { .. }) {
                self.changed.append(&mut self.waiting_for_breaker);
            }
            self.has_news = true;
            self.note(change);
        }
    }

    pub fn record_decision(&mut self, id: Identity, decision: Arc<Decision>, took: Duration) {
        if self.recent_verdicts.len() == RECENT_VERDICTS {
            self.recent_verdicts.pop_front();
        }
        self.recent_verdicts.push_back(RecentVerdict {
            time: decision.at,
            job: id.job.clone(),
            run: id.run.clone(),
            node: decision.node.clone(),
            verdict: rules::Action::from(decision.outcome).to_string().into(),
            rule: decision.rule.clone(),
            blame: decision.blame,
            ran: decision.ran,
        });
        self.note(Note::Decided { run: id, decision, took });
    }

    pub fn fleet(&self) -> Fleet {
        Fleet { nodes: self.capacity.node_count(), schedulable: self.capacity.schedulable_count() }
    }

    pub fn count_start(&mut self, id: &Identity, launched: Time, now: Time) {
        let note = self.breaker.started(&id.queue, launched, now);
        self.apply_health_changes(note);
    }

    pub fn count_failure(
        &mut self,
        id: &Identity,
        node: &NodeName,
        decision: &Decision,
        now: Time,
    ) {
        self.blame_node(id, decision, now);
        if decision.blame != Blame::Job && decision.ran < Ran::App {
            let note = self.breaker.failed(&id.queue, node, &decision.rule, now);
            self.apply_health_changes(note);
        }
    }

    pub fn blame_node(&mut self, id: &Identity, decision: &Decision, now: Time) {
        let is_open_to_blame = |node: &Node| !node.cordoned && !is_exempt(node);
        if decision.blame == Blame::Node
            && self.capacity.node(&decision.node).is_some_and(is_open_to_blame)
        {
            let fleet = self.fleet();
            let note = self.quarantine.blame(
                &decision.node,
                &id.job,
                &decision.rule,
                decision.at,
                fleet,
                now,
            );
            self.apply_health_changes(note);
        }
    }
}

pub fn is_exempt(node: &Node) -> bool {
    node.annotations.get(keys::QUARANTINE_EXEMPT).is_some_and(|value| value != "false")
}
