//! When a pod's wait for its verdict is worth an Event.

use std::time::Duration;

use super::{Change, Intent};
use crate::core::run::view::{View, Wanted};
use crate::model::{Pod, digest};
use crate::rules::Verdict;

/// Many pods meet a warning that passes at once, and a refusal's event precedes its status.
const MIN_AGE: Duration = Duration::from_secs(5);

impl View<'_> {
    pub(super) fn new_wait(&self, pod: &Pod, verdict: &Verdict) -> Wanted<Intent> {
        if !self.world.config.slipway.kubernetes_events || verdict.matched.is_empty() {
            return Wanted::NOTHING;
        }
        let gist = digest((&pod.uid, &verdict.rule, verdict.then.map(|it| it as u8)));
        let change = || Change::Wait(gist, Box::new(verdict.clone())).into();
        self.once(pod.created + MIN_AGE, || (gist != self.run.noted_wait).then(change).into())
    }
}
