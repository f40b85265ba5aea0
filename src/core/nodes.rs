//! Acts on what is known of the nodes: runs probes, limits what is offered, and tells the cluster.

use super::Core;
use super::io::{Action, Note};
use super::run::{LeaseState, Run};
use super::status::NodeReport;
use crate::kubernetes::codec::call::NodeCall;
use crate::model::{ApiError, NodeName, Pod, Quantity, Resources, Scope, Time};

impl Core {
    /// `slipway run` must leave the probes and conditions of the cluster's executor alone.
    fn tends_nodes(&self) -> bool {
        self.scope == Scope::Armada && self.world.is_active()
    }

    pub(super) fn node_deadline(&self) -> Option<Time> {
        let world = &self.world;
        let deadlines = [world.probes.deadline(), self.next_probe(), world.conditions.deadline()];
        deadlines.into_iter().flatten().min().filter(|_| self.tends_nodes())
    }

    fn next_probe(&self) -> Option<Time> {
        let wanted = self.world.quarantine.next_probe().filter(|_| self.world.may_launch());
        wanted.map(|at| self.world.probes.may_begin_at(at))
    }

    fn call_for_node(&mut self, calls: impl IntoIterator<Item = NodeCall>) {
        for call in calls {
            self.world.calls += 1;
            self.world.actions.push(Action::Node(call));
        }
    }

    pub(super) fn see_node_answer(
        &mut self,
        call: NodeCall,
        result: Result<(), ApiError>,
        now: Time,
    ) {
        let world = &mut self.world;
        world.calls -= 1;
        match (call, result.err()) {
            (NodeCall::CreateProbe { name, .. }, Some(error)) => {
                world.probes.see_create_fail(&name, &error)
            }
            (NodeCall::SetCondition { node, .. }, error) => {
                let is_newly_refused = world.conditions.see_answer(&node, error.as_ref(), now);
                if is_newly_refused {
                    world.note(Note::ConditionRefused { cause: error.unwrap_or_default().message });
                }
            }
            _ => {}
        }
    }

    /// Returns whether there is anything new to review.
    pub(super) fn run_probes(&mut self, now: Time) -> bool {
        let (is_due, mut has_news) = (|at: Option<Time>| at.is_some_and(|at| at <= now), false);
        if self.tends_nodes() && is_due(self.world.probes.deadline()) {
            let world = &mut self.world;
            let (results, deletes) = world.probes.look(&world.rules, &world.events, now);
            for (node, test, result) in results {
                world.quarantine.see_probe_end(&node, test, result.clone(), now);
                world.has_news |= world.quarantine.closing(&node).is_none();
                world.note(Note::Probed { node, result });
                has_news = true;
            }
            self.call_for_node(deletes);
        }
        if has_news || !self.tends_nodes() || !is_due(self.next_probe()) {
            return has_news;
        }
        self.world.probes.pause(now);
        for wanted in self.world.quarantine.wanted_probes(now) {
            let (world, node) = (&self.world, &wanted.node);
            // A pod that is being created might find its devices taken.
            if !world.probes.has_room_for(&wanted)
                || world.breaker.is_open_in(&world.capacity.place(node).domain)
                || self.runs_meant_for(node).any(Run::is_being_created)
            {
                continue;
            }
            let free = self.free_devices(node, |_, pod| !pod.has_stopped());
            self.world.quarantine.see_probe_begin(node, now);
            self.world.has_news |= wanted.is_first;
            let call = self.world.probes.begin(wanted, &free, now);
            self.call_for_node([call]);
            has_news = true;
        }
        has_news
    }

    fn runs_meant_for(&self, node: &NodeName) -> impl Iterator<Item = &Run> {
        let runs = self.runs.values().map(|entry| &entry.run);
        runs.filter(move |run| run.node_name(&self.world) == Some(node))
    }

    /// Each kind that the node offers, less what other pods and those of our runs that pass the test ask for.
    fn free_devices(&self, node: &NodeName, takes_room: impl Fn(&Run, &Pod) -> bool) -> Resources {
        let mut free = self.world.capacity.left_by_others(node);
        for run in self.runs_meant_for(node) {
            run.pod().filter(|pod| takes_room(run, pod)).inspect(|pod| free -= &pod.requests);
        }
        free
    }

    /// Has a node on probation offer one device of each kind, which is too few for a gang's member.
    pub(super) fn limit_offers(&mut self, now: Time) {
        let (capacity, probations) = (&self.world.capacity, &self.world.quarantine.probations);
        let withhold = |node: &NodeName| {
            let is_leased = |run: &Run| run.lease() != LeaseState::Cancelled;
            let is_known =
                self.runs_meant_for(node).all(|run| run.pod().is_some() || !is_leased(run));
            let may = is_known && probations.may_offer_less(&capacity.place(node), now);
            let free = self.free_devices(node, |run, pod| is_leased(run) || !pod.has_stopped());
            let spare =
                free.devices().map(|(kind, count)| (kind.clone(), count - Quantity::from_units(1)));
            spare.filter(|_| may).collect()
        };
        // It must never grow: the scheduler preempts jobs on a node that it finds overbooked.
        let withheld = probations.nodes().map(|node| {
            (node.clone(), capacity.withheld(node).cloned().unwrap_or_else(|| withhold(node)))
        });
        let withheld = withheld.collect();
        self.world.capacity.withhold(withheld);
    }

    /// Passes on what has changed: to the scheduler, the store and the nodes' conditions.
    pub(super) fn publish_node_changes(&mut self, now: Time) {
        let (tends_nodes, world) = (self.tends_nodes(), &mut self.world);
        let is_starting = |id: &_| self.runs.get(id).is_some_and(|entry| entry.run.is_starting());
        world.has_news |= world.quarantine.probations.end_trials(is_starting);
        if world.is_active() && std::mem::take(&mut world.quarantine.has_changed) {
            world.store.keep_nodes(|| world.quarantine.to_store(), now);
            world.conditions.look_at_once();
        }
        if tends_nodes && world.conditions.deadline().is_some_and(|at| at <= now) {
            let settings = &world.config.slipway.quarantine;
            let held = world
                .quarantine
                .episodes()
                .filter(|_| settings.node_condition && !settings.observe_only);
            let calls = world.conditions.look(&held.collect(), now);
            self.call_for_node(calls);
        }
    }

    /// Absent on a standby.
    pub fn node_reports(&self, now: Time) -> Option<Vec<NodeReport>> {
        (!self.world.is_standby).then(|| self.world.quarantine.reports(&self.world.record, now))
    }
}
