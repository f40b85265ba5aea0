//! A run whose next pod does not exist yet.

use std::time::Duration;

use crate::model::annotations::{Lineage, RestartCounts};
use crate::model::{ApiError, Time, Uid};

/// How long creates may time out while the API server itself is well.
const TIMEOUT_PATIENCE: Duration = Duration::from_secs(300);

#[derive(Default)]
pub struct NotCreated {
    lineage: Lineage,
    trim: Trim,
    /// An admission policy may forbid finalizers.
    pub(super) is_finalizer_refused: bool,
    since: Time,
    /// The pod that it replaces.
    replaces: Option<Uid>,
    state: CreateState,
    /// Present once a create has failed for a reason that is the run's or its namespace's.
    obstacles: Option<Obstacles>,
}

#[derive(Default)]
pub enum CreateState {
    #[default]
    Ready,
    /// The lease cannot become a pod, for this reason.
    Invalid(String),
    /// A create was first sent at this time, and may have taken effect.
    Sent(Time),
    /// What held a name that it needs, at the last try.
    NameTaken(String),
    Refused(ApiError),
}

/// How much of the lineage goes on the pod. The API server may refuse it, for its size or by a policy.
#[derive(Clone, Copy, Default, PartialEq)]
enum Trim {
    #[default]
    Whole,
    WithoutHistory,
    Omitted,
}

#[derive(Default)]
struct Obstacles {
    first_refused: Option<Time>,
    /// How many refusals were followed by another try.
    retries: u32,
    timing_out_since: Option<Time>,
}

impl NotCreated {
    pub(super) fn first(lineage: Lineage, flaw: Option<String>, now: Time) -> Self {
        let state = flaw.map_or(CreateState::Ready, CreateState::Invalid);
        Self { lineage, state, since: now, ..Self::default() }
    }

    pub(super) fn replacing(pod: Uid, lineage: Lineage, now: Time) -> Self {
        Self { lineage, replaces: Some(pod), since: now, ..Self::default() }
    }

    pub(super) fn state(&self) -> &CreateState {
        &self.state
    }

    pub(super) fn since(&self) -> Time {
        self.since
    }

    pub(super) fn lineage(&self) -> &Lineage {
        &self.lineage
    }

    pub(super) fn replaces(&self, pod: &Uid) -> bool {
        self.replaces.as_ref() == Some(pod)
    }

    pub(super) fn may_exist(&self) -> bool {
        matches!(self.state, CreateState::Sent(_))
    }

    pub(super) fn has_met_obstacle(&self) -> bool {
        self.obstacles.is_some()
    }

    /// When a create was first refused, and how often it has been tried again since.
    pub(super) fn refusals(&self) -> Option<(Time, u32)> {
        self.obstacles.as_ref().and_then(|it| Some((it.first_refused?, it.retries)))
    }

    pub(super) fn is_trimmed(&self) -> bool {
        self.trim != Trim::Whole
    }

    /// What is to be written on the pod, if anything.
    pub(super) fn lineage_for_pod(&self) -> Option<Lineage> {
        let lineage = match self.trim {
            Trim::Whole => self.lineage.clone(),
            Trim::WithoutHistory => Lineage { history: Default::default(), ..self.lineage.clone() },
            Trim::Omitted => return None,
        };
        Some(lineage).filter(|lineage| *lineage != Lineage::default())
    }

    pub(super) fn join_generation(&mut self, counts: RestartCounts) {
        self.lineage.counts = counts;
    }

    pub(super) fn make_placeholder(&mut self) {
        self.lineage.is_placeholder = true;
    }

    pub(super) fn send(&mut self, now: Time) {
        if !self.may_exist() {
            self.state = CreateState::Sent(now);
        }
    }

    pub(super) fn find_name_taken(&mut self, holder: String) {
        self.obstacles.get_or_insert_default();
        self.state = CreateState::NameTaken(holder);
    }

    pub(super) fn refuse(&mut self, error: ApiError, now: Time) {
        self.obstacles.get_or_insert_default().first_refused.get_or_insert(now);
        self.state = CreateState::Refused(error);
    }

    /// Returns whether creates have now timed out for too long, which counts as a refusal.
    pub(super) fn time_out(&mut self, error: ApiError, now: Time) -> bool {
        let since = self.obstacles.get_or_insert_default().timing_out_since.get_or_insert(now);
        let gives_up = now >= *since + TIMEOUT_PATIENCE;
        if gives_up {
            self.state = CreateState::Refused(error);
        }
        gives_up
    }

    /// An outage of the API server counts toward no run's patience.
    pub(super) fn see_outage(&mut self) {
        self.obstacles.iter_mut().for_each(|it| it.timing_out_since = None);
    }

    pub(super) fn try_again(&mut self) {
        self.obstacles.iter_mut().for_each(|it| it.retries = it.retries.saturating_add(1));
        self.state = CreateState::Ready;
    }

    pub(super) fn try_without_finalizer(&mut self) {
        (self.is_finalizer_refused, self.state) = (true, CreateState::Ready);
    }

    pub(super) fn try_with_less_lineage(&mut self) {
        let has_history = self.lineage_for_pod().is_some_and(|it| !it.history.attempts.is_empty());
        self.trim = if has_history { Trim::WithoutHistory } else { Trim::Omitted };
        self.state = CreateState::Ready;
    }
}
