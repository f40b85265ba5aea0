//! The layers that judge a pending pod, in their order.

use std::time::Duration;

use super::facts::Facts;
use super::matcher::Source;
use super::rule::first_match;
use super::verdict::{Action, Layer, Ruling, Verdict};
use super::{Case, Rules};
use crate::config::Rule;
use crate::model::{Phase, Ran, Time};

/// A kubelet fails a pod only once its sandbox is gone. Judging it as pending meanwhile would go
/// behind the back of every rule for failed pods.
pub const TEARDOWN: Duration = Duration::from_mins(5);

impl Rules {
    pub(super) fn judge_pending<'a>(
        &self,
        facts: &Facts<'a>,
        &Case { now, evidence, .. }: &Case,
    ) -> Verdict {
        let rulings = match graced(&self.own, Layer::Operator, facts) {
            Some(own) => vec![own],
            None => self.pending_checks.rulings(facts, now, || self.builtin_ruling(facts)),
        };
        let weigh = |ruling: Ruling<'a>| {
            Ruling { due: ruling.due.filter(|due| *due > now), ..ruling }.weighed(facts, evidence)
        };
        // What is due decides, in the order given; failing that, what will be due first.
        let Some(ruling) = rulings.into_iter().map(weigh).min_by_key(|it| it.due.max(Some(now)))
        else {
            let wait = Ruling { action: Action::Wait, rule: "default".into(), ..Ruling::default() };
            return wait.verdict(facts, None);
        };
        self.verdict_when_due(ruling, facts, now)
    }

    /// The verdict on a live pod, which is `Wait` until the ruling's grace period is over.
    pub(super) fn verdict_when_due(&self, ruling: Ruling, facts: &Facts, now: Time) -> Verdict {
        if ruling.due > Some(now) {
            let (until, then) = (ruling.due, Some(ruling.action));
            let wait = Ruling { action: Action::Wait, silent_node: false, ..ruling };
            return Verdict { until, then, ..wait.verdict(facts, None) };
        }
        let opening = match ruling.action {
            Action::Fail => "Unable to start pod - encountered an unrecoverable problem.",
            _ => "Unable to start pod.",
        };
        let error = match ruling.finding {
            _ if !ruling.error.is_empty() => format!("{opening}\n{}", ruling.error),
            Some(finding) => format!("{opening}\n{finding}"),
            None => opening.to_owned(),
        };
        let label = self.categories.label(facts, &error);
        Ruling { error, ..ruling }.verdict(facts, label)
    }

    fn builtin_ruling<'a>(&self, facts: &Facts<'a>) -> Option<Ruling<'a>> {
        // A running init container is progress. Only `deadlineForInitContainers` limits that.
        if facts.is_initializing() {
            return None;
        }
        let mut ruling = graced(self.builtin, Layer::Builtin, facts)?;
        // A rule that may no longer retry the pod still knows what is wrong with it.
        let mut pending = self.builtin.iter().filter(|rule| rule.phase == Phase::Pending);
        if facts.progress.ran == Ran::App
            && let Some(known) = pending.find(|rule| rule.find(facts).is_some())
        {
            (ruling.blame, ruling.hint) = (known.blame, known.hint_after_start());
        }
        let torn_down = facts.is_ending().then(|| facts.pod.last_change() + TEARDOWN);
        Some(Ruling { due: ruling.due.max(torn_down), ..ruling })
    }
}

/// The first rule that matches. Its grace period runs from when the fault began.
pub fn graced<'a>(rules: &[Rule], layer: Layer, facts: &Facts<'a>) -> Option<Ruling<'a>> {
    let (rule, finding) = first_match(rules, facts)?;
    // A pod that shows no error has only been silent since its latest pull. It may have outlasted an outage.
    let is_silent = layer == Layer::Builtin && finding.source == Source::Pod;
    let pulls = facts.containers().filter(|_| is_silent).filter_map(|it| facts.troubled_since(it));
    let since = pulls.chain(finding.since).fold(facts.last_step(), Time::max);
    Some(Ruling { due: Some(since + rule.after), ..rule.ruling(layer, finding) })
}
