//! From a lease to a pod.

use std::sync::Arc;
use std::time::Duration;

use super::decide::Draft;
use super::{Body, Purpose, Step, Unborn};
use crate::config::Config;
use crate::core::backoff::doubled;
use crate::core::gang::Plan;
use crate::core::io::{ApiError, Call, Urgency};
use crate::model::marks::{self, FORMAT_VERSION, Fate, Lineage};
use crate::model::{Blame, ErrorKind, Time, keys};
use crate::wire::launch::{Launch, PodExtras};

/// How long any refusal for quota is put down to a deletion that the quota has not seen yet.
const QUOTA_LAG: Duration = Duration::from_secs(5);
const FIRST_QUOTA_PAUSE: Duration = Duration::from_millis(500);
const MAX_QUOTA_PAUSE: Duration = Duration::from_secs(10);

/// As in Armada: what the job asks for is refused everywhere, and anything else is worth a retry.
pub fn is_fatal(error: &ApiError, config: &Config) -> bool {
    matches!(error.kind, ErrorKind::Invalid | ErrorKind::QuotaExceeded)
        || config
            .kubernetes
            .fatal_pod_submission_errors
            .iter()
            .any(|it| it.is_match(&error.message))
}

impl Unborn {
    /// The lineage may be what the API server refuses, for its size or by a policy. So the next try
    /// lacks the trail, and the one after that the rest. Returns whether there was anything to drop.
    fn trim_lineage(&mut self) -> bool {
        let sent = self.trimmed.as_ref().unwrap_or(&self.lineage);
        if *sent == Lineage::default() {
            return false;
        }
        self.trimmed = Some(match sent.trail.attempts.is_empty() {
            true => Lineage::default(),
            false => Lineage { trail: Default::default(), ..sent.clone() },
        });
        true
    }
}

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
        let generation = unborn.lineage.tally.generation();
        let lineage = unborn.trimmed.as_ref().unwrap_or(&unborn.lineage);
        let extras = PodExtras {
            annotations: match *lineage == Lineage::default() {
                true => Vec::new(),
                false => vec![
                    (keys::FORMAT, FORMAT_VERSION.into()),
                    (keys::LINEAGE, marks::encode(lineage)),
                ],
            },
            finalizer: self.world.config.slipway.hold_pods,
            restart_attempt: self.run.terms.policy.as_ref().map(|_| generation),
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
            if !self.reached(self.run.line.retry_at) {
                return None;
            }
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
            let message = format!(
                "The pod could not be created, because a name that it needs is taken: {holder}."
            );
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

    /// A create that may work later is tried again, for a bounded time.
    fn take_refusal(&mut self, error: &ApiError) -> Option<Draft> {
        let Body::Unborn(unborn) = &mut self.run.body else { return None };
        if matches!(error.kind, ErrorKind::Invalid | ErrorKind::Refused) && unborn.trim_lineage() {
            unborn.refusal = None;
            return self.reason_not_to_launch();
        }
        let (tries, since) = (unborn.refused_tries, unborn.first_refused.unwrap_or(self.now));
        let draft = self.draft_refusal(error);
        let Some(due) = self.next_try(error, draft.decision.blame, tries, since) else {
            return Some(draft);
        };
        self.run.line.retry_at = due;
        if let Body::Unborn(unborn) = &mut self.run.body {
            (unborn.refusal, unborn.refused_tries) = (None, tries.saturating_add(1));
        }
        self.reason_not_to_launch()
    }

    /// When to repeat a create that has been refused since this time, if at all.
    fn next_try(&self, error: &ApiError, blame: Blame, tries: u32, since: Time) -> Option<Time> {
        let (terms, budget) = (&self.run.terms, self.world.config.slipway.retry.in_place.budget);
        if error.kind == ErrorKind::QuotaExceeded {
            // A quota learns late of a deletion. A retry has a claim to the room that its job had.
            let is_retry = self.run.lineage().is_some_and(|it| *it != Lineage::default());
            let patience = if is_retry { budget.max(QUOTA_LAG) } else { QUOTA_LAG };
            let due = self.now + doubled(FIRST_QUOTA_PAUSE, tries, MAX_QUOTA_PAUSE);
            return (due <= since + patience).then_some(due);
        }
        let namespace = &self.run.launch.as_ref()?.namespace;
        let is_spared = self.is_spared(blame);
        // Once other pods of its namespace are admitted, the trouble is this pod's.
        let is_shared = error.kind == ErrorKind::AdmissionFailed
            && !is_spared
            && self.world.namespaces.has_failed_since(namespace, since);
        let due = self.after_backoff(tries);
        let waits = (terms.fail_fast && is_spared)
            || ((terms.gang.is_some() || is_shared) && due <= since + budget);
        (blame != Blame::Job && waits).then_some(due)
    }

    pub(super) fn draft_refusal(&self, error: &ApiError) -> Draft {
        if is_fatal(error, &self.world.config) {
            self.draft("create-refused", Blame::Job, &error.message)
        } else {
            let draft = self.draft("create-failed", Blame::Cluster, &error.message);
            self.hand_back(draft, !self.is_spared(Blame::Cluster))
        }
    }

    fn name_deadline(&self) -> Time {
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
                if let Some(trimmed) =
                    unborn.trimmed.as_mut().filter(|it| **it != Lineage::default())
                {
                    trimmed.tally = *tally;
                }
            }
            Plan::Unsure | Plan::Stopping { .. } | Plan::Failed { .. } => return false,
        }
        true
    }
}
