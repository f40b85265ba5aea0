//! A run as the rest of the core sees it.

use super::{Body, Run, Standing};
use crate::core::capacity::{Occupant, Seat};
use crate::core::gang::{Member, Plan};
use crate::core::status::RunState;
use crate::core::world::World;
use crate::model::marks::{Fate, Stage};
use crate::model::{Phase, Text, Time};
use crate::proto::JobState;

impl Run {
    pub fn has_succeeded(&self) -> bool {
        self.decision.is_none()
            && self.tracked().is_some_and(|tracked| tracked.pod.phase == Phase::Succeeded)
    }

    /// The node that it is on, or is meant for.
    pub fn node_name<'a>(&'a self, world: &'a World) -> Option<&'a Text> {
        self.node.as_ref().or_else(|| world.capacity.name_of(self.node_id.as_ref()?))
    }

    pub fn has_lost_node(&self, world: &World) -> bool {
        let node = self.node_name(world).and_then(|name| world.capacity.node(name));
        (self.node.is_some() || self.node_id.is_some()) && node.is_none_or(|node| node.cordoned)
    }

    /// The scheduler leases again any unfinished run that is left out, and learns of an end only some
    /// time after it is reported. So a run is listed until it is cancelled.
    pub fn seat(&self) -> Seat {
        let is_cancelled = self.standing == Standing::Cancelled;
        let pod = self.pod().filter(|pod| {
            !pod.phase.is_terminal() || (self.acknowledged < Stage::Ended && !is_cancelled)
        });
        let state = match pod.map(|pod| pod.phase) {
            Some(Phase::Running) => JobState::Running,
            Some(Phase::Succeeded) if self.told == Stage::Ended => JobState::Succeeded,
            Some(Phase::Failed) if self.told == Stage::Ended => JobState::Failed,
            Some(Phase::Unknown) => JobState::Unknown,
            _ if self.told >= Stage::Running => JobState::Running,
            _ => JobState::Pending,
        };
        match (pod.map(|pod| &pod.node), &self.node_id) {
            (Some(Some(node)), _) => Seat::Bound(node.clone(), state),
            _ if is_cancelled => Seat::Unlisted,
            (Some(None), Some(id)) => Seat::Expected(id.clone(), state),
            _ => Seat::Unassigned,
        }
    }

    pub fn occupant(&self) -> Option<Occupant<'_>> {
        let pod = self.pod().filter(|pod| !pod.phase.is_terminal())?;
        Some(Occupant { queue: &self.id.queue, pool: &pod.declared.pool })
    }

    pub fn is_being_created(&self) -> bool {
        matches!(&self.body, Body::Unborn(unborn) if unborn.sent.is_some())
    }

    /// Its namespace, if it counts against `maxLeasedJobs`. One that waits for something of its own,
    /// such as its name or the rest of its gang, must not.
    pub fn backlog_namespace(&self, plan: &Plan) -> Option<&Text> {
        let Body::Unborn(unborn) = &self.body else { return None };
        let counts = !unborn.has_met_obstacle
            && !self.is_replacement()
            && self.standing == Standing::Active
            && self.decision.is_none()
            && *plan != Plan::Unsure;
        self.launch.as_ref().filter(|_| counts).map(|launch| &launch.namespace)
    }

    /// When its pod finished, if that is only being kept for people to look at.
    pub fn retained_since(&self) -> Option<Time> {
        let tracked =
            self.tracked().filter(|t| t.gone.is_none() && !t.evicted && !t.is_deleting())?;
        (self.standing == Standing::Cancelled && tracked.pod.phase.is_terminal())
            .then(|| tracked.pod.last_change())
    }

    pub fn is_finished(&self) -> bool {
        self.standing == Standing::Cancelled && self.pod().is_none() && self.line.pending.is_none()
    }

    pub fn state(&self) -> RunState {
        match self.tracked().map(|tracked| tracked.pod.phase) {
            _ if self.standing == Standing::Cancelled => RunState::Retained,
            _ if self.acknowledged == Stage::Ended => RunState::Reported,
            _ if self.decision.as_ref().is_some_and(|decision| !decision.fate.ends_run()) => {
                RunState::Retrying
            }
            _ if self.decision.is_some() => RunState::Ending,
            None if self.is_replacement() => RunState::Retrying,
            None => RunState::Leased,
            Some(Phase::Running) => RunState::Running,
            Some(Phase::Pending | Phase::Unknown) => RunState::Pending,
            Some(Phase::Succeeded | Phase::Failed) => RunState::Ending,
        }
    }

    pub fn as_member<'a>(&'a self, world: &World) -> Member<'a> {
        let (tracked, decision) = (self.tracked(), self.decision.as_deref());
        let own_tally = self.lineage().map(|lineage| lineage.tally).unwrap_or_default();
        let is_between_pods = matches!(&self.body, Body::Unborn(unborn) if unborn.sent.is_none());
        let restart = decision.and_then(|decision| match decision.fate {
            Fate::Restart { tally } => Some(tally),
            _ => None,
        });
        let marked_doom =
            decision.filter(|decision| decision.fate == Fate::FailGang).map(|d| d.summary.as_str());
        Member {
            id: &self.id,
            policy: self.terms.policy.as_deref(),
            tally: (!is_between_pods).then_some(own_tally),
            has_pod: tracked.is_some(),
            next_tally: restart.unwrap_or(own_tally),
            decision: decision.filter(|decision| decision.proviso.is_none()),
            is_decided: decision.is_some() || self.told == Stage::Ended,
            wish: tracked.and_then(|tracked| tracked.wish.as_ref()).filter(|_| decision.is_none()),
            doom: tracked.and_then(|tracked| tracked.doom.as_deref()).or(marked_doom),
            stopped: restart.is_some() && tracked.is_some_and(|tracked| tracked.stopped_cleanly),
            succeeded: self.has_succeeded(),
            success_reported: self.has_succeeded()
                && (self.told == Stage::Ended
                    || tracked.is_some_and(|it| it.pod.marks.final_success)),
            preempted: self.preempted,
            lost_node: self.has_lost_node(world)
                || tracked.is_some_and(|t| t.in_doubt || t.pod.marks.unreadable),
        }
    }
}
