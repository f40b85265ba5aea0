//! Which kind of retry a run gets, when, and on what condition.

use super::Step;
use super::decide::Draft;
use crate::config::format_duration;
use crate::core::backoff::{doubled, jittered};
use crate::core::io::Urgency;
use crate::model::marks::{Decision, Fate, Proviso, Series};
use crate::model::{Blame, Phase, Ran, Time};
use crate::rules::{Action, Ask, Verdict};
use crate::wire::patch::Patch;

impl Step<'_> {
    /// The fate of a run whose verdict is `Retry` or `RetryInPlace`.
    pub(super) fn retry(&self, mut draft: Draft, verdict: &Verdict) -> Draft {
        let terms = &self.run.terms;
        let is_spared = self.is_spared(verdict.blame);
        let is_in_place = match verdict.ask {
            _ if terms.gang.is_some() => true,
            Some(Ask::Ignore | Ask::Restart) => true,
            _ if is_spared => terms.fail_fast,
            _ => verdict.action == Action::RetryInPlace,
        };
        if !is_in_place {
            let had_node = !draft.decision.node.is_empty();
            return self.hand_back(draft, had_node && !is_spared);
        }
        if self.has_lost_node() || verdict.silent_node {
            return self.give_up(
                draft.adding("It was not retried in place: its node is cordoned, gone or silent."),
            );
        }
        let tally = self.run.lineage().map(|lineage| lineage.tally).unwrap_or_default();
        if let Some(ask @ (Ask::Ignore | Ask::Restart)) = verdict.ask {
            draft.decision.due = self.after_backoff(tally.generation());
            return draft
                .with_fate(Fate::Replace { tally: tally.after_restart(ask == Ask::Restart) });
        }
        let series = self.series(&draft.decision);
        let budget = self.world.config.slipway.retry.in_place.budget;
        draft.decision.due = self.after_backoff(series.retries);
        if !is_spared && draft.decision.due > series.since + budget {
            let (retries, budget) = (series.retries, format_duration(budget));
            return self.give_up(draft.adding(&format!(
                "Retrying in place was given up after {retries} retries: its budget is {budget}."
            )));
        }
        draft.with_fate(Fate::Replace { tally })
    }

    /// Whether the failure is put down to an outage, and so costs the job nothing.
    pub(super) fn is_spared(&self, blame: Blame) -> bool {
        let met_outage = self.tracked().is_some_and(|it| it.met_outage && it.ran < Ran::App);
        blame != Blame::Job && (met_outage || self.world.breaker.is_open())
    }

    /// The series of retries in place that a failure belongs to. A start of the app ends one, unless
    /// failures of the app are themselves what is retried.
    pub(super) fn series(&self, failure: &Decision) -> Series {
        let app_ran = failure.ran == Ran::App;
        let series =
            self.run.lineage().and_then(|lineage| lineage.series).filter(|s| s.app_ran || !app_ran);
        let mut series = series.unwrap_or(Series { since: failure.at, retries: 0, app_ran });
        if self.is_spared(failure.blame) {
            series.since = failure.at;
        }
        series
    }

    pub(super) fn after_backoff(&self, earlier_tries: u32) -> Time {
        let retry = &self.world.config.slipway.retry;
        let pause = doubled(retry.in_place.initial_interval, earlier_tries, retry.max_interval);
        self.now
            + jittered(pause, (&self.run.id.run, earlier_tries)).max(self.run.terms.min_interval)
    }

    pub(super) fn hand_back(&self, mut draft: Draft, attempted: bool) -> Draft {
        // No next attempt follows for a job that fails fast, so there is nothing to pace.
        let pause =
            if self.run.terms.fail_fast { Default::default() } else { self.run.terms.min_interval };
        draft.decision.due = draft.decision.at + pause;
        draft.with_fate(Fate::HandBack { attempted })
    }

    /// Ends the retries in place. The scheduler would not requeue a gang member.
    pub(super) fn give_up(&self, mut draft: Draft) -> Draft {
        if self.run.terms.gang.is_some() {
            draft.decision.due = self.now;
            return draft.with_fate(Fate::Fail);
        }
        let is_spared = self.is_spared(draft.decision.blame);
        self.hand_back(draft, self.run.node.is_some() && !is_spared)
    }

    pub(super) fn has_lost_node(&self) -> bool {
        self.run.has_lost_node(self.world)
    }

    /// A status trails the container's start, so a live pod is retried only on the kubelet's last word.
    pub(super) fn provisional(&self, mut draft: Draft, despite_silence: bool) -> Draft {
        if draft.decision.fate.may_be_retried() {
            let ran_at_most = draft.decision.ran.max(Ran::InitOnly);
            draft.decision.proviso = Some(Proviso { ran_at_most, despite_silence });
        }
        draft
    }

    pub(super) fn await_last_word(&mut self, decision: &Decision) {
        let (Some(tracked), Some(proviso)) = (self.tracked(), decision.proviso) else { return };
        let ran_too_far = tracked.ran > proviso.ran_at_most;
        if !tracked.is_deleting() && tracked.gone.is_none() {
            let is_newly_bound = decision.node.is_empty() && tracked.pod.node.is_some();
            let has_moved_on = tracked.pod.phase.is_terminal()
                || (tracked.pod.phase == Phase::Running && ran_too_far);
            return match &tracked.undeletable {
                _ if ran_too_far || is_newly_bound || has_moved_on => self.withdraw(),
                // It may yet start, so its job must not run anywhere else.
                Some(why) => {
                    let line = format!("It is not retried, since the pod cannot be deleted: {why}");
                    let mut draft = self.redraft(decision).with_fate(Fate::Fail).adding(&line);
                    draft.decision.due = self.now;
                    self.commit(draft)
                }
                None => self.delete(Urgency::Verdict, true, false),
            };
        }
        let (has_ended, has_word) = (tracked.has_ended(), tracked.has_stopped());
        let patience =
            tracked.pod.deletion.map(|at| at + self.world.config.kubernetes.pod_kill_timeout);
        let is_final = has_word || (has_ended && tracked.in_doubt);
        if !ran_too_far && !is_final && !patience.is_some_and(|until| self.reached(until)) {
            return;
        }
        let headline = match ran_too_far {
            true => "Pod unexpectedly started up after delete was called.",
            false if has_word || proviso.despite_silence => {
                return self.commit(self.redraft(decision));
            }
            false => {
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
        self.commit(draft);
    }

    /// Takes back a decision that has had no effect yet.
    pub(super) fn withdraw(&mut self) {
        let keeps_hold = self.world.config.slipway.hold_pods;
        let Some(tracked) = self.run.tracked_mut() else { return };
        if tracked.unmarkable || tracked.gone.is_some() {
            self.run.decision = None;
            return self.world.look_again(&self.run.id.run);
        }
        let hold = (tracked.pod.marks.held && !keeps_hold).then_some(false);
        let patch =
            Patch { version: Some(tracked.pod.version), withdraw: true, hold, ..Patch::default() };
        self.patch(Urgency::Verdict, patch);
    }
}
