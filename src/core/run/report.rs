//! Telling the scheduler: each stage once, in order.

use super::Step;
use crate::core::gang::Plan;
use crate::core::io::Urgency;
use crate::core::outbox::Receipt;
use crate::model::marks::{Fate, Stage};
use crate::model::{Phase, Ran, keys};
use crate::proto::event_sequence::Event;
use crate::wire::debug::Trigger;
use crate::wire::events::About;
use crate::wire::patch::Patch;

impl Step<'_> {
    pub(super) fn about(&self) -> About<'_> {
        let (namespace, pod_name, pod_uid) = match (self.tracked(), &self.run.launch) {
            (Some(tracked), _) => (&*tracked.pod.namespace, &*tracked.pod.name, &*tracked.pod.uid),
            (None, Some(launch)) => (&*launch.namespace, &*launch.pod_name, ""),
            (None, None) => ("", "", ""),
        };
        About {
            cluster: &self.world.config.application.cluster_id,
            id: &self.run.id,
            namespace,
            pod_name,
            pod_uid,
        }
    }

    fn tell(&mut self, stage: Stage, event: Event) {
        self.run.told = stage;
        self.world.outbox.push(&self.run.id, Receipt::Stage(stage), event);
    }

    pub(super) fn report_progress(&mut self) {
        if let Some(tracked) = self.tracked().filter(|_| self.run.told < Stage::Assigned) {
            self.tell(Stage::Assigned, self.about().assigned(&tracked.pod));
        }
        if let Some(tracked) = self.tracked().filter(|_| self.run.told < Stage::Running) {
            let pod = &tracked.pod;
            // A short job may never be seen running, and would be left without a start time.
            let has_run =
                pod.phase.is_terminal() && tracked.ran == Ran::App && pod.app_started().is_some();
            if pod.phase == Phase::Running || has_run {
                self.tell(Stage::Running, self.about().running(pod));
            }
        }
        if self.run.told < Stage::Ended {
            self.report_addresses();
        }
    }

    pub(super) fn report_end(&mut self) {
        if self.run.told == Stage::Ended {
            return;
        }
        if let Some(decision) = self.run.ending().cloned() {
            let awaits_peers = decision.fate == Fate::FailGang
                && !matches!(self.plan, Plan::Independent | Plan::Failed { all_marked: true, .. });
            if awaits_peers || !self.reached(decision.due) {
                return;
            }
            if decision.fate == Fate::Preempted {
                let event = self.about().preempted(&decision);
                self.world.outbox.push(&self.run.id, Receipt::Nothing, event);
            }
            self.tell(Stage::Ended, self.about().ended(&decision));
        } else if self.run.has_succeeded()
            && !self.plan.holds_successes()
            && self.make_success_final()
            && let Some(tracked) = self.tracked()
        {
            self.tell(Stage::Ended, self.about().succeeded(&tracked.pod));
        }
    }

    /// After a crash its gang could find reason to restart after all, so a member's success is
    /// marked before it is reported. Returns whether that is done.
    fn make_success_final(&mut self) -> bool {
        let could_restart = self.run.terms.gang.is_some() && self.run.terms.asks_for_retries();
        let carrier =
            self.tracked().filter(|it| could_restart && it.gone.is_none() && !it.unmarkable);
        let Some(tracked) = carrier.filter(|it| !it.pod.marks.final_success) else { return true };
        let (version, stamps) = (Some(tracked.pod.version), vec![keys::FINAL_SUCCESS]);
        self.patch(Urgency::Verdict, Patch { version, stamps, ..Patch::default() });
        false
    }

    /// Debug data for a run that ends with no error of its own to carry it.
    pub(super) fn report_debug(&mut self, trigger: Trigger) {
        let rendered = self.render_debug(trigger);
        if !rendered.is_empty() {
            let event = self.about().debug_info(rendered, self.now);
            self.world.outbox.push(&self.run.id, Receipt::Nothing, event);
        }
    }
}
