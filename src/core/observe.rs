//! Taking in what the watches and the API server say.

use std::collections::HashSet;

use super::Core;
use super::io::{ApiError, Note, Reply};
use super::run::{Gone, Run, Source, Tracked};
use super::world::is_exempt;
use crate::model::{Event, Node, Pod, RunId, Text, Time};

impl Core {
    pub(super) fn see_pod(&mut self, pod: Pod, now: Time) {
        // A pod whose labels were changed is still followed: its run must end some way.
        if let Some(run) = self.runs_by_uid.get(&pod.uid).cloned() {
            return self.see_own_pod(&run, pod, Source::Watch, now);
        }
        let Some(id) = pod.genuine_identity().filter(|id| id.scope == self.scope).cloned() else {
            return self.world.capacity.put_foreign(pod);
        };
        self.yield_to_original(&id.run, &pod);
        match self.runs.get(&id.run) {
            Some(run) if run.is_copy(&pod) => return self.world.capacity.put_foreign(pod),
            Some(_) => {}
            None => {
                self.unconfirmed.insert(id.run.clone());
                self.add_run(Run::found(id.clone(), &pod, &self.world.config, now));
            }
        }
        self.world.capacity.remove_foreign(&pod.uid);
        self.see_own_pod(&id.run, pod, Source::Watch, now);
    }

    /// The first list may show a copy in another namespace before the run's own pod, which is older.
    fn yield_to_original(&mut self, id: &RunId, pod: &Pod) {
        let run = self.runs.get(id).filter(|run| !self.listed.pods && run.is_copy(pod));
        let copy = run.and_then(|run| run.pod()).filter(|seen| pod.created < seen.created).cloned();
        if let Some(copy) = copy
            && let Some(run) = self.runs.remove(id)
        {
            self.runs_by_job.remove(&(run.id.job.clone(), id.clone()));
            self.runs_by_uid.remove(&copy.uid);
            self.world.events.forget_pod(&copy.uid);
            self.world.capacity.put_foreign(copy);
        }
    }

    fn see_own_pod(&mut self, id: &RunId, pod: Pod, source: Source, now: Time) {
        let Some(run) = self.runs.get_mut(id) else { return };
        let uid = pod.uid.clone();
        let takes_other_room = |old: &Pod| (old.phase, &old.requests) != (pod.phase, &pod.requests);
        if let Some(node) = pod.node.as_ref().filter(|_| run.pod().is_some_and(takes_other_room)) {
            self.world.capacity.invalidate(node);
        }
        let (phase, earlier) = (pod.phase, run.pod().map(|pod| pod.phase));
        let replaced =
            run.tracked().map(|tracked| tracked.pod.uid.clone()).filter(|old| *old != uid);
        if run.observe(pod, source, now) {
            if let Some(replaced) = replaced {
                self.runs_by_uid.remove(&replaced);
                self.world.events.forget_pod(&replaced);
            }
            if earlier != Some(phase) {
                self.world.note(Note::Phase { queue: run.id.queue.clone(), phase });
            }
            // No run is stepped before the first list is complete, and that list has the most events.
            self.world.trim_events(run);
            self.runs_by_uid.insert(uid, id.clone());
            self.world.look_again(id);
        }
    }

    pub(super) fn see_pod_deleted(&mut self, pod: Pod, now: Time) {
        let uid = pod.uid.clone();
        let awaits_it = |id: &crate::model::Identity| {
            self.runs.get(&id.run).is_some_and(|run| run.tracked().is_none())
        };
        if self.runs_by_uid.contains_key(&uid) || pod.identity.as_ref().is_some_and(awaits_it) {
            self.see_pod(pod, now);
        }
        self.world.capacity.remove_foreign(&uid);
        self.bury(&uid, Gone::Deleted, now);
    }

    pub(super) fn see_pods_listed(&mut self, version: u64, uids: &HashSet<Text>, now: Time) {
        // A pod that is newer than the list is known from the answer to its create.
        let is_missing = |tracked: &&Tracked| {
            let Pod { uid, version: own, .. } = &tracked.pod;
            !uids.contains(uid) && (tracked.predates_list || *own <= version)
        };
        let tracked = self.runs.values().filter_map(|run| run.tracked());
        let missing: Vec<Text> = tracked.filter(is_missing).map(|it| it.pod.uid.clone()).collect();
        self.runs.values_mut().for_each(|run| run.line.listed_version = version);
        for uid in missing {
            self.bury(&uid, Gone::Missing, now);
        }
        self.world.capacity.retain_foreign(uids);
    }

    fn bury(&mut self, uid: &Text, how: Gone, now: Time) {
        let Some(id) = self.runs_by_uid.get(uid) else { return };
        let tracked = self.runs.get_mut(id).and_then(|run| run.tracked_mut());
        let Some(tracked) = tracked.filter(|tracked| tracked.pod.uid == *uid) else { return };
        if let Some(deletion) = tracked.pod.deletion.filter(|_| tracked.gone.is_none()) {
            let pool = tracked.pod.declared.pool.clone();
            self.world.note(Note::Terminated { pool, overdue: now.since(deletion) });
        }
        tracked.gone.get_or_insert(how);
        self.world.look_again(id);
    }

    pub(super) fn see_answer(&mut self, id: &RunId, result: Result<Reply, ApiError>, now: Time) {
        let Some(run) = self.runs.get_mut(id) else { return };
        if let Some(pod) = run.answer(result, &mut self.world, now) {
            // The answer to a create came after a list that would have shown the pod, had it lasted.
            let was_missed =
                run.tracked().is_none() && (1..=run.line.listed_version).contains(&pod.version);
            let uid = pod.uid.clone();
            self.see_own_pod(id, pod, Source::Answer, now);
            if was_missed {
                self.bury(&uid, Gone::Missing, now);
            }
        }
        self.world.look_again(id);
    }

    pub(super) fn see_event(&mut self, event: Event, now: Time) {
        if event.subject.kind == "Node" {
            let debug = &self.world.config.application.debug_events;
            let is_known = |name| {
                self.world.capacity.node(name).is_some() || self.world.events.has_departed(name)
            };
            if debug.enabled && (!self.is_ready() || is_known(&event.subject.name)) {
                self.world.events.add_for_node(event, debug.node.max_events);
            }
            return;
        }
        let run = self.runs_by_uid.get(&event.subject.uid);
        if run.and_then(|id| self.runs.get(id)).is_some_and(|run| self.world.needs_no_events(run)) {
            return;
        }
        self.world.changed.extend(run.cloned());
        self.world.events.add_for_pod(event, run.is_some(), now);
    }

    pub(super) fn see_node(&mut self, node: Node) {
        let (name, fleet) = (node.name.clone(), self.world.fleet());
        let was_cordoned = self.world.capacity.node(&name).map(|known| known.cordoned);
        let reason = match node.cordoned {
            _ if is_exempt(&node) => Some("it is exempt"),
            cordoned if was_cordoned == Some(!cordoned) => Some("it was cordoned"),
            _ => None,
        };
        if was_cordoned.is_none() {
            self.world.events.see_return(&name);
        }
        let has_changed = was_cordoned != Some(node.cordoned);
        self.world.capacity.put_node(&self.world.config, node);
        if has_changed {
            self.world.changed.extend(self.world.capacity.runs_of(&name).cloned());
        }
        let note = reason.and_then(|reason| self.world.quarantine.clear(&name, reason));
        self.world.note_all(note);
        if fleet != self.world.fleet() {
            self.world.quarantine.review_soon();
        }
    }

    pub(super) fn see_node_deleted(&mut self, name: &Text, now: Time) {
        self.world.changed.extend(self.world.capacity.runs_of(name).cloned());
        self.world.capacity.remove_node(name);
        if self.world.config.application.debug_events.enabled {
            self.world.events.see_departure(name, now);
        }
        let note = self.world.quarantine.clear(name, "it is gone");
        self.world.note_all(note);
        self.world.quarantine.review_soon();
    }

    pub(super) fn see_nodes_listed(&mut self, names: &HashSet<Text>, now: Time) {
        let gone: Vec<Text> =
            self.world.capacity.names().filter(|name| !names.contains(*name)).cloned().collect();
        gone.iter().for_each(|name| self.see_node_deleted(name, now));
    }
}
