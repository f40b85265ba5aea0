//! Which kind of retry a run gets, when, and on what condition.

use std::time::Duration;

use super::chances::PATIENCE;
use super::{Draft, Intent};
use crate::config::{OnLostMember, format_duration};
use crate::core::backoff::{doubled, jittered};
use crate::core::gang::NodeState;
use crate::core::io::Urgency;
use crate::core::run::TrackedPod;
use crate::core::run::calls::{DeleteKind, Request};
use crate::core::run::view::{View, Wanted};
use crate::model::annotations::{Decision, Outcome, PendingConfirmation, Series};
use crate::model::{Ran, Time};
use crate::rules::{Action, Ask, Confirmation, Verdict};

/// A job is handed back for free only twice in this time, which is the scheduler's usual cycle. One with a
/// shorter cycle would otherwise turn an outage into a flood of pods.
const FREE_SPACING: Duration = Duration::from_secs(10);
/// A second fault gets a patience of its own. Errors that take turns must not renew it for ever.
const EARLY_RETRIES: u32 = 8;

impl View<'_> {
    /// The outcome of a run whose verdict is `Retry` or `RetryInPlace`.
    pub(super) fn retry(&self, mut draft: Draft, verdict: &Verdict) -> Draft {
        let options = &self.run.options;
        let is_spared = self.is_spared(verdict.blame);
        let stays = options.gang.is_some() || self.stays_for_last_chance(&draft.decision, verdict);
        let is_in_place = match verdict.ask {
            _ if options.gang.is_some() => true,
            Some(Ask::Ignore | Ask::Restart) => true,
            _ if is_spared => options.fail_fast,
            _ => stays || verdict.action == Action::RetryInPlace,
        };
        if !is_in_place {
            return self.give_up(draft);
        }
        if self.has_lost_node() || verdict.silent_node {
            return self.give_up(
                draft.adding("It was not retried in place: its node is cordoned, gone or silent."),
            );
        }
        let counts = self.run.restart_counts();
        if let Some(ask @ (Ask::Ignore | Ask::Restart)) = verdict.ask {
            draft.decision.due = self.after_backoff(counts.attempt());
            return draft.with_outcome(Outcome::Replace {
                counts: counts.after_restart(ask == Ask::Restart),
            });
        }
        if let Some(why) = self.why_lost(&draft.decision, verdict.layer) {
            return self.give_up(draft.adding(&format!("It was not retried in place: {why}.")));
        }
        let series = self.series(&draft.decision);
        let slipway = &self.world.config.slipway;
        let budget = slipway.retry.in_place.budget;
        // The try that ends its patience, or that finds an outage over, must not wait for a long backoff.
        let latest = match is_spared {
            true => Some(self.now + slipway.breaker.probe_interval),
            false => self.if_future(series.since + PATIENCE).filter(|_| stays),
        };
        let backoff = self.after_backoff(series.retries);
        draft.decision.due =
            latest.map_or(backoff, |it| backoff.min(it.max(self.now + options.min_interval)));
        if !is_spared && draft.decision.due > series.since + budget {
            let (retries, budget) = (series.retries, format_duration(budget));
            return self.give_up(draft.adding(&format!(
                "Retrying in place was given up after {retries} retries: its budget is {budget}."
            )));
        }
        draft.with_outcome(Outcome::Replace { counts })
    }

    /// The series of retries in place that a failure belongs to. A start of the app ends one, unless
    /// failures of the app are themselves what is retried.
    pub(super) fn series(&self, failure: &Decision) -> Series {
        let app_ran = failure.ran == Ran::App;
        let series =
            self.run.lineage().and_then(|lineage| lineage.series).filter(|s| s.app_ran || !app_ran);
        let mut series = series.unwrap_or(Series {
            since: failure.at,
            retries: 0,
            app_ran,
            is_conclusive: false,
        });
        let latest = self.run.lineage().and_then(|it| it.history.attempts.last());
        let is_new_fault = !app_ran && latest.is_some_and(|it| it.rule != failure.rule);
        if self.is_spared(failure.blame) || (is_new_fault && series.retries < EARLY_RETRIES) {
            (series.since, series.is_conclusive) = (failure.at, false);
        }
        series
    }

    pub(super) fn after_backoff(&self, earlier_tries: u32) -> Time {
        let retry = &self.world.config.slipway.retry;
        let pause = doubled(retry.in_place.initial_interval, earlier_tries, retry.max_interval);
        self.now
            + jittered(pause, (&self.run.id.run, earlier_tries)).max(self.run.options.min_interval)
    }

    pub(super) fn hand_back(&self, mut draft: Draft, attempted: bool) -> Draft {
        let options = &self.run.options;
        if options.on_lost_member != OnLostMember::Continue {
            return self.lose(draft);
        }
        // No next attempt follows for a job that fails fast, so there is nothing to pace.
        let pause = if options.fail_fast { Default::default() } else { options.min_interval };
        draft.decision.due = draft.decision.at + pause;
        let earlier = self.run.lineage().and_then(|it| it.history.attempts.iter().nth_back(1));
        if let Some(earlier) = earlier.filter(|_| !attempted && !options.fail_fast) {
            draft.decision.due = draft.decision.due.max(earlier.time.min(self.now) + FREE_SPACING);
        }
        draft.with_outcome(Outcome::HandBack { attempted: attempted || !self.may_go_free() })
    }

    /// Ends the run, for the job to go on elsewhere if it can.
    pub(super) fn give_up(&self, draft: Draft) -> Draft {
        if self.run.options.gang.is_some() {
            return self.lose(draft);
        }
        let is_attempted = self.spends_attempt(&draft.decision);
        self.hand_back(draft, is_attempted)
    }

    pub(super) fn has_lost_node(&self) -> bool {
        self.run.has_lost_node(self.world)
    }

    /// The pod is deleted, and its final container status says whether the retry stands.
    pub(super) fn await_confirmation(
        &self,
        tracked: &TrackedPod,
        decision: &Decision,
        pending: PendingConfirmation,
    ) -> Wanted<Intent> {
        let pod = tracked.pod();
        if !tracked.is_deleting() && tracked.gone().is_none() {
            let ran_further = tracked.ran() > pending.ran_at_most;
            let is_newly_bound = decision.node.is_empty() && pod.node.is_some();
            return Wanted::now(match tracked.writes.undeletable() {
                _ if ran_further || is_newly_bound || pod.phase.is_terminal() => Intent::Withdraw,
                // It may yet start, so its job must not run anywhere else.
                Some(why) => {
                    let line = format!("It is not retried, since the pod cannot be deleted: {why}");
                    Draft::revising(decision)
                        .ending_now(Outcome::Fail, self.now)
                        .adding(&line)
                        .into()
                }
                None => {
                    let (urgency, kind) = (Urgency::Verdict, DeleteKind::ThisVersion);
                    Intent::Call(Request::Delete { urgency, kind, debug: None })
                }
            });
        }
        let mut wait = self.world.config.kubernetes.pod_kill_timeout;
        if !pending.despite_silence && self.run.node_state(self.world) != NodeState::Gone {
            // No gang waits for a lone job, so it can outlast a restart of its node.
            let is_lone = self.run.options.gang.is_none() && !tracked.is_forced();
            wait = self.last_word_timeout().saturating_mul(if is_lone { 10 } else { 1 });
        }
        let deadline = pod.deletion.map(|at| at + wait);
        let is_lacking = (tracked.has_ended() && tracked.in_doubt())
            || deadline.is_some_and(|at| at <= self.now);
        let confirmation =
            Confirmation::of(pending, tracked.ran(), tracked.has_stopped(), is_lacking);
        let headline = match confirmation {
            Confirmation::Awaited => return Wanted::NOTHING.recheck_at(deadline),
            Confirmation::Stands => return Wanted::now(Draft::revising(decision)),
            Confirmation::RanFurther => "Pod unexpectedly started up after delete was called.",
            Confirmation::Unconfirmed => {
                "The kubelet did not confirm that the deleted pod never started, so it is not retried."
            }
        };
        let message = format!(
            "{headline}\n\nDelete was originally called to handle issue:\n{}",
            decision.message
        );
        let mut draft =
            self.draft(&decision.rule, decision.blame, &message).internal("issue-handler-error");
        (draft.decision.ran, draft.decision.stopped) = (Ran::App, true);
        Wanted::now(draft)
    }
}
