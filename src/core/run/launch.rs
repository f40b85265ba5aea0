//! From a lease to a pod.

use std::sync::Arc;

use super::decide::Draft;
use super::{Body, Purpose, Step};
use crate::core::gang::Plan;
use crate::core::io::{ApiError, Call, Urgency};
use crate::model::marks::{self, FORMAT_VERSION, Fate, Lineage};
use crate::model::{Blame, keys};
use crate::wire::launch::{Launch, PodExtras};

impl Step<'_> {
    pub(super) fn launch(&mut self) {
        let Body::Unborn(unborn) = &self.run.body else { return };
        // A create whose result is unknown is repeated, unchanged, until it is known.
        let is_in_doubt = unborn.sent.is_some();
        if !is_in_doubt {
            if let Some(draft) = self.reason_not_to_launch() {
                return self.commit(draft);
            }
            if !self.has_name() || !self.join_generation() {
                return;
            }
        }
        if !self.world.may_launch() || !self.can_call() {
            return;
        }
        let Some(launch) = self.need_launch() else { return };
        let Body::Unborn(unborn) = &mut self.run.body else { return };
        unborn.sent.get_or_insert(self.now);
        unborn.holder = None;
        let lineage = &unborn.lineage;
        let extras = PodExtras {
            annotations: match *lineage == Lineage::default() {
                true => Vec::new(),
                false => vec![
                    (keys::FORMAT, FORMAT_VERSION.into()),
                    (keys::LINEAGE, marks::encode(lineage)),
                ],
            },
            finalizer: self.world.config.slipway.hold_pods,
            restart_attempt: self.run.terms.policy.as_ref().map(|_| lineage.tally.generation()),
        };
        self.call(Urgency::Launch, Purpose::Create, Call::Create { launch, extras });
    }

    /// The run's specification, or a request for it to be leased again.
    pub(super) fn need_launch(&mut self) -> Option<Arc<Launch>> {
        self.run.wants_launch = self.run.launch.is_none();
        self.run.launch.clone()
    }

    fn reason_not_to_launch(&mut self) -> Option<Draft> {
        let Body::Unborn(unborn) = &self.run.body else { return None };
        if let Some(flaw) = &unborn.flaw {
            return Some(
                self.draft("invalid-lease", Blame::Job, flaw).internal("job-creation-failed"),
            );
        }
        if let Some(refusal) = unborn.refusal.clone() {
            return self.take_refusal(&refusal);
        }
        if self.run.preempted {
            return Some(self.draft_preemption());
        }
        match self.plan {
            Plan::Failed { reason, .. } => return Some(self.draft_gang_failure(reason)),
            Plan::Apart { reason, .. }
                if self.run.is_replacement() && unborn.lineage.tally.generation() > 0 =>
            {
                let message = format!("The gang's restart was given up: {reason}.");
                return Some(self.draft("gang-restart", Blame::Cluster, &message));
            }
            _ => {}
        }
        if let Some(holder) = unborn.holder.clone()
            && self.reached(self.name_deadline())
        {
            let message =
                format!("The pod could not be created, because its name is taken: {holder}.");
            let draft = self.draft("name-taken", Blame::Cluster, &message);
            return Some(self.hand_back(draft, !self.is_spared(Blame::Cluster)));
        }
        if self.run.is_replacement() {
            let message = "The pod could not be replaced: its node is cordoned or gone.";
            return self
                .has_lost_node()
                .then(|| self.give_up(self.draft("node-lost", Blame::Cluster, message)));
        }
        let node =
            self.run.node_name(self.world).filter(|node| self.world.quarantine.holds(node))?;
        let message = format!("The run was not tried, because node {node} is in quarantine.");
        let draft = self
            .draft("quarantine", Blame::Node, &message)
            .with_fate(Fate::HandBack { attempted: false });
        (!self.run.terms.fail_fast).then(|| draft.on_node(node))
    }

    /// A create that may work later counts toward the breaker, and is tried again where a hand-back
    /// would fail the job.
    fn take_refusal(&mut self, error: &ApiError) -> Option<Draft> {
        let first_look = self.draft_refusal(error);
        let Body::Unborn(unborn) = &self.run.body else { return None };
        if first_look.decision.blame == Blame::Job {
            return Some(first_look);
        }
        let (tries, since) = (unborn.refused_tries, unborn.since);
        if tries == 0 {
            let node = self.run.node_name(self.world).cloned().unwrap_or_default();
            self.world.count_failure(&self.run.id, &node, &first_look.decision, self.now);
        }
        let (due, is_spared) = (self.after_backoff(tries), self.is_spared(Blame::Cluster));
        let is_within_budget = due <= since + self.world.config.slipway.retry.in_place.budget;
        let terms = &self.run.terms;
        if !((terms.fail_fast && is_spared) || (terms.gang.is_some() && is_within_budget)) {
            return Some(self.draft_refusal(error));
        }
        self.run.line.retry_at = due;
        if let Body::Unborn(unborn) = &mut self.run.body {
            (unborn.refusal, unborn.refused_tries) = (None, tries.saturating_add(1));
        }
        self.reason_not_to_launch()
    }

    /// As in Armada: what the job asks for is refused everywhere, and anything else is worth a retry.
    pub(super) fn draft_refusal(&self, error: &ApiError) -> Draft {
        let patterns = &self.world.config.kubernetes.fatal_pod_submission_errors;
        if matches!(error.code, Some(403 | 422))
            || patterns.iter().any(|p| p.is_match(&error.message))
        {
            self.draft("create-refused", Blame::Job, &error.message)
        } else {
            let draft = self.draft("create-failed", Blame::Cluster, &error.message);
            self.hand_back(draft, !self.is_spared(Blame::Cluster))
        }
    }

    fn name_deadline(&self) -> crate::model::Time {
        let since = match &self.run.body {
            Body::Unborn(unborn) => unborn.since,
            Body::Pod(_) => self.now,
        };
        let deletion = self.predecessor.and_then(|predecessor| predecessor.deletion);
        since.max(deletion.unwrap_or_default()) + self.removal_timeout()
    }

    /// Once the wait is over a create is tried all the same: its answer says what is really there.
    fn has_name(&mut self) -> bool {
        self.predecessor.is_none() || self.reached(self.name_deadline())
    }

    /// Whether the gang lets a member launch now, and with which tally.
    fn join_generation(&mut self) -> bool {
        let Body::Unborn(unborn) = &mut self.run.body else { return false };
        match self.plan {
            Plan::Independent | Plan::Gathering => {}
            Plan::Running { tally, .. }
            | Plan::Replacing { tally, .. }
            | Plan::Apart { tally, .. } => {
                unborn.lineage.tally = *tally;
            }
            Plan::Unsure | Plan::Stopping { .. } | Plan::Failed { .. } => return false,
        }
        true
    }
}
