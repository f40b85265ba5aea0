//! What the scheduler is to be told: each stage once, in order.

use super::Run;
use super::calls::Request;
use super::view::{View, Wanted};
use super::writes::Attachments;
use crate::armada::messages::events::About;
use crate::armada::messages::proto::event_sequence::Event;
use crate::config::OnLostMember;
use crate::core::gang::{Delivery, Plan};
use crate::core::scheduler::{ENDED, Receipt, Requeued};
use crate::core::world::World;
use crate::model::annotations::{Outcome, Stage};
use crate::model::{Phase, Ran};

/// An event, and what the scheduler knows once it has acknowledged it.
pub type Report = (Receipt, Event);

impl Run {
    fn about<'a>(&'a self, world: &'a World) -> About<'a> {
        let (namespace, pod_name, pod_uid) = match (self.tracked().map(|it| it.pod()), &self.launch)
        {
            (Some(pod), _) => (&*pod.namespace, &*pod.name, &*pod.uid),
            (None, Some(launch)) => (&*launch.namespace, &*launch.pod_name, ""),
            (None, None) => ("", "", ""),
        };
        // A stored verdict is reported alike by an executor that never saw the pod.
        let pod_uid = world.store.verdict(&self.id.run).map_or(pod_uid, |it| &*it.pod);
        let cluster = &world.config.application.cluster_id;
        About { cluster, id: &self.id, namespace, pod_name, pod_uid }
    }

    /// Its end is reported in one call with those of its whole gang.
    pub fn report_requeue(&mut self, world: &World) -> Option<Requeued> {
        let (about, decision) = (self.about(world), self.ending()?);
        let (requeue, hand_back) = (about.requeued(decision)?, about.ended(decision));
        self.reported = Stage::Ended;
        Some(Requeued { id: self.id.clone(), requeue, hand_back })
    }
}

impl View<'_> {
    fn about(&self) -> About<'_> {
        self.run.about(self.world)
    }

    pub fn progress_reports(&self) -> Vec<Report> {
        let (mut reports, reported) = (Vec::new(), self.run.reported);
        let Some(tracked) = self.tracked().filter(|_| reported < Stage::Ended) else {
            return reports;
        };
        let pod = tracked.pod();
        if reported < Stage::Assigned {
            reports.push((Receipt::Stage(Stage::Assigned), self.about().assigned(pod)));
        }
        // A short job may never be seen running, and would be left without a start time.
        let has_run =
            pod.phase.is_terminal() && tracked.ran() == Ran::App && pod.app_started().is_some();
        if reported < Stage::Running && (pod.phase == Phase::Running || has_run) {
            reports.push((Receipt::Stage(Stage::Running), self.about().running(pod)));
        }
        // The addresses are sent once, and a node port is none without its host.
        if let Attachments::Created(made) = tracked.writes.attachments()
            && pod.phase == Phase::Running
            && !pod.host_ip.is_empty()
        {
            let addresses = self.about().ingress_info(pod, &made.node_ports, &made.hosts);
            reports.push((Receipt::Ingress, addresses));
        }
        reports
    }

    pub fn end_reports(&self) -> Wanted<Vec<Report>> {
        let Some(decision) = self.run.ending().filter(|_| self.run.reported < Stage::Ended) else {
            let tracked = self
                .tracked()
                .filter(|_| self.has_success_to_report() && !self.must_record_success());
            return tracked.map(|it| vec![(ENDED, self.about().succeeded(it.pod()))]).into();
        };
        let goes_alone = matches!(
            self.plan,
            Plan::Independent
                | Plan::Failed { all_decided: true, .. }
                | Plan::Requeueing { delivery: Delivery::Alone, .. }
        );
        if (decision.outcome == Outcome::FailGang || decision.requeue.is_some()) && !goes_alone {
            return Wanted::NOTHING;
        }
        self.once(decision.due, || {
            let preempted = (decision.outcome == Outcome::Preempted)
                .then(|| (Receipt::Nothing, self.about().preempted(decision)));
            Some(preempted.into_iter().chain([(ENDED, self.about().ended(decision))]).collect())
                .into()
        })
    }

    pub fn has_success_to_report(&self) -> bool {
        self.run.has_succeeded()
            && self.run.reported < Stage::Ended
            && !self.plan.withholds_successes()
    }

    /// After a crash its gang could find reason to restart after all, so a member's success is written
    /// on its pod before it is reported.
    pub fn must_record_success(&self) -> bool {
        let options = &self.run.options;
        let could_restart = (options.gang.is_some() && options.asks_for_retries())
            || options.on_lost_member == OnLostMember::Requeue;
        could_restart
            && self
                .tracked()
                .is_some_and(|it| it.can_carry_decision() && !it.pod().annotations.final_success)
    }

    /// Debug data for a run that ends with no error of its own to carry it, before its pod is deleted.
    pub fn debug_report(&self, request: &Request) -> Option<Report> {
        let Request::Delete { debug: Some(trigger), .. } = request else { return None };
        let rendered = self.run.in_flight.is_first_try().then(|| self.render_debug(*trigger))?;
        (!rendered.is_empty())
            .then(|| (Receipt::Nothing, self.about().debug_info(rendered, self.now)))
    }
}
