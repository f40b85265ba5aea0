//! What a failure to start may cost a job, so that a fault that passes never ends it. See `docs/failures.md`.

use std::time::Duration;

use crate::core::health::{Sighting, Spared};
use crate::core::histories::free_time;
use crate::core::run::elsewhere::Elsewhere;
use crate::core::run::view::View;
use crate::model::annotations::{Decision, MAX_ATTEMPTS};
use crate::model::{Blame, Ran};
use crate::rules::{Evidence, Layer, Verdict, was_refused};

/// How long a refusal or a failed start is given to pass. The rules give a stuck pod its time.
pub const PATIENCE: Duration = Duration::from_secs(90);
/// How long a gang's member may be stuck on a fault that passes, however soon an operator's rule is due.
pub const PATIENCE_WHEN_STUCK: Duration = Duration::from_mins(5);

impl View<'_> {
    pub(super) fn evidence(&self) -> Option<Evidence> {
        let options = &self.run.options;
        let is_free = match options.gang {
            Some(_) => self.may_requeue,
            None => !options.fail_fast && self.may_go_free() && self.may_leave_closed_node(),
        };
        let (tracked, capacity) = (self.tracked()?, &self.world.capacity);
        let seen =
            Sighting { pod: tracked.pod(), launched: tracked.launched(), capacity, now: self.now };
        self.world.health.evidence(seen, is_free)
    }

    /// Whether the failure is put down to an outage, and so costs the job nothing.
    pub(super) fn is_spared(&self, blame: Blame) -> bool {
        let breaker = &self.world.config.slipway.breaker;
        match self.tracked().map(|it| self.world.health.spared(it.pod())) {
            _ if blame == Blame::Job || !self.may_go_free() => false,
            Some(Spared::Nothing) => false,
            Some(Spared::LastChance) => self.is_last_chance(),
            Some(Spared::EveryAttempt) => true,
            None => breaker.enabled && !breaker.observe_only && self.world.namespaces.is_outage(),
        }
    }

    /// No job is spared without end.
    pub(super) fn may_go_free(&self) -> bool {
        self.is_within(free_time(&self.world.config))
    }

    /// Whether the job's first failure on this cluster is more recent than that.
    fn is_within(&self, limit: Duration) -> bool {
        let first = self.run.lineage().and_then(|lineage| lineage.history.attempts.first());
        first.is_none_or(|first| first.time + limit > self.now)
    }

    /// Whether the scheduler might fail the job on a hand-back that spends an attempt.
    fn is_last_chance(&self) -> bool {
        let spent = self.run.lineage().map_or(0, |it| it.spent_on.len());
        self.run.options.fail_fast
            || spent + 1 >= MAX_ATTEMPTS
            || self.elsewhere == Elsewhere::Nowhere
    }

    fn is_on_closed_node(&self) -> bool {
        self.run.node.as_ref().is_some_and(|node| self.world.health.closing(node).is_some())
    }

    /// Whether a free hand-back would get the job anywhere. A bad job with one node to go to would
    /// close it, leave it and come back without end.
    fn may_leave_closed_node(&self) -> bool {
        let is_shown_bad =
            self.run.node.as_ref().is_some_and(|it| self.world.health.is_shown_bad(it));
        self.is_on_closed_node() && (is_shown_bad || self.elsewhere != Elsewhere::Nowhere)
    }

    /// Whether a lone job that has failed to start is tried again on its node, since leaving could end it.
    pub(super) fn stays_for_last_chance(&self, failure: &Decision, verdict: &Verdict) -> bool {
        let may_leave = match self.run.options.fail_fast {
            true => self.tracked().is_some_and(|it| was_refused(it.pod())),
            false => !self.is_last_chance() || (self.may_leave_closed_node() && self.may_go_free()),
        };
        matches!(verdict.layer, Layer::Builtin | Layer::Default)
            && verdict.obstacle.is_some()
            && !(failure.stopped || may_leave || self.series(failure).is_conclusive)
    }

    /// Whether a hand-back spends one of the job's attempts, which also keeps the job off this node.
    pub(super) fn spends_attempt(&self, failure: &Decision) -> bool {
        if self.run.node.is_none() || self.is_spared(failure.blame) {
            return false;
        } else if failure.ran == Ran::App || self.run.options.fail_fast {
            return true;
        }
        let is_patient =
            self.is_within(PATIENCE) && !self.series(failure).is_conclusive && !failure.stopped;
        if self.is_last_chance() {
            return !(self.may_leave_closed_node() || self.has_lost_node() || is_patient);
        }
        // A job that tolerates every taint comes back to a closed node, unless that is ruled out for it.
        let latest = self.run.lineage().and_then(|it| it.history.attempts.last());
        let is_back = !failure.stopped && latest.is_some_and(|it| it.node == failure.node);
        match self.is_on_closed_node() {
            true => is_back,
            // Ruling out the last node with room would leave it queued long after a passing fault.
            false => !(is_patient && self.elsewhere == Elsewhere::Full),
        }
    }
}
