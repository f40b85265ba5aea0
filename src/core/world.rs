//! What all runs share.

use std::collections::{BTreeSet, VecDeque};
use std::sync::Arc;
use std::time::Duration;

use super::events::Events;
use super::health::{Apps, Breaker, Conditions, Namespaces, Probes, Quarantine, Record, Sources};
use super::io::{Action, Note};
use super::run::Run;
use super::scheduler::{Capacity, Outbox};
use super::status::RecentVerdict;
use super::store::Store;
use super::takeover::Takeover;
use crate::armada::messages::proto::MAX_REQUEST_BYTES;
use crate::config::Config;
use crate::model::annotations::Decision;
use crate::model::episode::Ending;
use crate::model::{NodeName, Phase, Ran, RunId, Time, Uid};
use crate::rules::{self, Rules, Signal};

const RECENT_VERDICTS: usize = 50;

pub struct World {
    pub config: Arc<Config>,
    pub rules: Rules,
    pub capacity: Capacity,
    pub events: Events,
    pub record: Record,
    pub apps: Apps,
    pub quarantine: Quarantine,
    pub probes: Probes,
    pub conditions: Conditions,
    pub breaker: Breaker,
    pub namespaces: Namespaces,
    pub outbox: Outbox,
    pub store: Store,
    pub takeover: Takeover,
    pub recent_verdicts: VecDeque<RecentVerdict>,
    pub etcd_healthy: bool,
    /// Another executor may be acting. Its runs are followed, and nothing is decided or sent.
    pub is_standby: bool,
    pub shutting_down: bool,

    pub actions: Vec<Action>,
    /// Calls to the API server that have not been answered.
    pub calls: usize,
    /// The runs that need another look.
    pub changed: BTreeSet<RunId>,
    /// The runs whose verdict waits for the record to be reviewed.
    pub awaiting_review: BTreeSet<RunId>,
    /// The scheduler should hear which nodes are open without waiting for the next heartbeat.
    pub has_news: bool,
}

impl World {
    pub fn new(config: Arc<Config>, rules: Rules) -> Self {
        Self {
            rules,
            capacity: Capacity::default(),
            events: Events::default(),
            record: Record::new(&config.slipway),
            quarantine: Quarantine::new(config.slipway.quarantine.clone()),
            apps: Apps::new(config.slipway.quarantine.window),
            probes: Probes::new(&config.slipway),
            conditions: Conditions::default(),
            breaker: Breaker::new(&config.slipway),
            outbox: Outbox::new(config.client.max_message_size_bytes.min(MAX_REQUEST_BYTES)),
            namespaces: Namespaces::default(),
            recent_verdicts: VecDeque::new(),
            // A monitored etcd has to be seen healthy first.
            etcd_healthy: config.kubernetes.etcd.etcd_clusters_health_monitoring.is_empty(),
            store: Store::new(!config.slipway.state.config_map.is_empty()),
            takeover: Takeover::default(),
            is_standby: false,
            shutting_down: false,
            actions: Vec::new(),
            calls: 0,
            changed: BTreeSet::new(),
            awaiting_review: BTreeSet::new(),
            has_news: false,
            config,
        }
    }

    pub fn is_active(&self) -> bool {
        !self.is_standby && self.store.is_loaded()
    }

    pub fn may_launch(&self) -> bool {
        self.etcd_healthy && !self.shutting_down
    }

    pub fn requeue(&mut self, run: &RunId) {
        self.changed.insert(run.clone());
    }

    /// Once a pod's app has run, its events matter only to debug data and to some operators' rules.
    pub fn needs_no_events(&self, run: &Run) -> bool {
        run.tracked().is_some_and(|it| it.ran() == Ran::App && it.pod().phase != Phase::Pending)
            && !self.config.application.debug_events.enabled
            && !self.rules.reads_events_after_start()
    }

    pub fn trim_events(&mut self, run: &Run, now: Time) {
        if let Some(tracked) = run.tracked().filter(|_| self.needs_no_events(run)) {
            let pod = tracked.pod();
            self.record.see_events(pod, self.events.of_pod(&pod.uid), |_| now);
            self.events.forget_pod(&pod.uid);
        }
    }

    pub fn note(&mut self, note: Note) {
        if !self.is_standby {
            self.actions.push(Action::Note(note));
        }
    }

    pub fn warn(&mut self, run: &RunId, what: String) {
        self.note(Note::Trouble { run: run.clone(), what });
    }

    /// A quarantine or the breaker has opened or closed nodes, which the scheduler should hear soon.
    pub fn apply_health_changes(&mut self, changes: impl IntoIterator<Item = Note>) {
        for change in changes {
            if let Note::Quarantined { node, .. } = &change {
                self.changed.extend(self.capacity.runs_of(node).cloned());
            }
            self.has_news = true;
            self.note(change);
        }
    }

    pub fn record_decision(&mut self, run: &Run, decision: Arc<Decision>, took: Duration) {
        let (id, pod) = (run.id.clone(), run.tracked().map(|it| Box::new(it.pod().clone())));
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
        self.note(Note::Decided { run: id, decision, took, pod });
    }

    pub fn health_deadline(&self) -> Option<Time> {
        let quarantine = self.quarantine.deadline().filter(|_| self.is_active());
        [self.record.deadline(), self.apps.deadline(), quarantine, self.breaker.deadline()]
            .into_iter()
            .flatten()
            .min()
    }

    /// Draws the conclusions from the record. Returns the pods whose verdict they may change.
    pub fn review_health(&mut self, now: Time) -> Vec<Uid> {
        let changed = self.record.review(now);
        let (mut notes, has_moved) = self.breaker.review(&mut self.record, &self.capacity, now);
        self.apps.review(now);
        // Until then the store may know better.
        if self.is_active() {
            let on_probation = self.quarantine.probations.nodes().count();
            let sources =
                Sources { record: &self.record, apps: &self.apps, capacity: &self.capacity };
            notes.extend(self.quarantine.review(sources, now));
            self.has_news |= self.quarantine.probations.nodes().count() != on_probation;
            self.record.set_suspects(self.quarantine.suspects());
        }
        self.has_news |= has_moved;
        self.apply_health_changes(notes);
        self.changed.append(&mut self.awaiting_review);
        changed
    }

    /// Whether the scheduler is told to place nothing there.
    pub fn is_closed(&self, node: &NodeName) -> bool {
        !self.capacity.is_schedulable(node)
            || self.quarantine.closing(node).is_some()
            || self.quarantine.probations.trial(node).is_some()
            || self.probes.closes(node)
            || self.breaker.closes(node)
            || self.outbox.requeues.closes(node)
    }

    /// Of the nodes that a requeued gang blames, those that the quarantine has had no room for.
    pub fn nodes_to_avoid(&self, blamed: BTreeSet<&NodeName>) -> BTreeSet<NodeName> {
        let settings = &self.config.slipway.quarantine;
        let may_close = |node: &&&NodeName| {
            blamed.len() < self.capacity.place(node).many_nodes()
                && self.quarantine.closing(node).is_none()
                && self.capacity.node(node).is_some_and(|it| !it.is_exempt_from_quarantine())
        };
        let nodes = blamed.iter().filter(|_| settings.enabled && !settings.observe_only);
        nodes.filter(may_close).map(|&node| node.clone()).collect()
    }

    pub fn see_alert(&mut self, node: &NodeName, signal: Signal, at: Time, now: Time) {
        if self.quarantine.see_alert(node, &signal, at, now) {
            self.note(Note::Signalled { node: node.clone(), signal: signal.name });
        }
    }

    /// An operator has seen to the node, or it is gone.
    pub fn clear_node(&mut self, node: &NodeName, ending: Ending, now: Time) {
        self.record.forget_node(node);
        self.apps.forget_node(node);
        self.probes.give_way(node);
        self.outbox.requeues.stop_avoiding(node);
        let note = self.quarantine.clear(node, ending, now);
        self.apply_health_changes(note);
    }
}
