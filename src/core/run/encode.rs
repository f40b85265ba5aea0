//! Spells out a request as a call. That is put off until it can be sent, since a verdict is large.

use super::TrackedPod;
use super::calls::{DeleteKind, Request};
use super::decide::Draft;
use super::in_flight::RequestKind;
use super::view::View;
use crate::core::io::Urgency;
use crate::kubernetes::codec::call::Call;
use crate::kubernetes::codec::launch::PodExtras;
use crate::kubernetes::codec::patch::Patch;
use crate::model::annotations::{self, FORMAT_VERSION};
use crate::model::{Ran, keys};

impl View<'_> {
    pub fn encode(&self, request: Request) -> Option<(Urgency, RequestKind, Call)> {
        let Some(tracked) = self.tracked() else { return self.create() };
        let (pod, version) = (tracked.reference(), tracked.pod().version);
        let patch = |urgency, patch| {
            let call = Call::Patch { pod: pod.clone(), patch: Patch { at: self.now, ..patch } };
            (urgency, RequestKind::Patch { version }, call)
        };
        Some(match request {
            Request::Create => return None,
            Request::Record(draft) => patch(Urgency::Verdict, self.record(tracked, *draft)),
            Request::Withdraw => {
                let drops =
                    tracked.pod().annotations.has_finalizer && !self.world.config.slipway.hold_pods;
                let (version, finalizer) = (Some(version), drops.then_some(false));
                patch(
                    Urgency::Verdict,
                    Patch { version, withdraw: true, finalizer, ..Patch::default() },
                )
            }
            Request::Patch(urgency, change) => patch(urgency, change),
            Request::Delete { urgency, kind, .. } => {
                debug_assert!(
                    tracked.pod().annotations.deletion_requested
                        || tracked.has_ended()
                        || tracked.is_deleting()
                        || !tracked.can_carry_decision(),
                    "{} is deleted before it is annotated",
                    pod.name
                );
                let force = kind == DeleteKind::Forced;
                let call = Call::Delete {
                    pod,
                    version: (kind == DeleteKind::ThisVersion).then_some(version),
                    force,
                };
                (urgency, RequestKind::Delete { version, force }, call)
            }
            Request::Attach => {
                let objects = self.run.launch.as_ref().map(|launch| launch.attachments(&pod.uid));
                let kind = RequestKind::Attach { with_objects: objects.is_some() };
                (Urgency::Launch, kind, Call::Attach { pod, objects: objects.unwrap_or_default() })
            }
            Request::Detach => (Urgency::Upkeep, RequestKind::Detach, Call::Detach { pod }),
        })
    }

    fn create(&self) -> Option<(Urgency, RequestKind, Call)> {
        let (launch, not_created) = (self.run.launch.clone()?, self.run.not_created()?);
        let annotate = |lineage| {
            [(keys::FORMAT, FORMAT_VERSION.into()), (keys::LINEAGE, annotations::encode(&lineage))]
        };
        let (attempt, lineage) =
            (not_created.lineage().counts.attempt(), not_created.lineage_for_pod());
        let extras = PodExtras {
            is_gated: lineage.as_ref().is_some_and(|it| it.is_placeholder),
            annotations: lineage.into_iter().flat_map(annotate).collect(),
            finalizer: self.world.config.slipway.hold_pods && !not_created.is_finalizer_refused,
            restart_attempt: self.run.options.policy.as_ref().map(|_| attempt),
        };
        Some((Urgency::Launch, RequestKind::Create { listed: 0 }, Call::Create { launch, extras }))
    }

    fn record(&self, tracked: &TrackedPod, draft: Draft) -> Patch {
        let pod = tracked.pod();
        let is_live = !tracked.has_ended() && !tracked.is_deleting();
        // A pod that has run nothing has no logs to keep, and only a deletion ends its wait for a volume.
        let stop = is_live && draft.halts && tracked.ran() > Ran::Nothing;
        let deletes = is_live && !stop;
        Patch {
            version: Some(pod.version),
            stamps: deletes.then_some(keys::DELETION_REQUESTED).into_iter().collect(),
            ran: Some(tracked.ran()).filter(|ran| *ran > pod.annotations.ran),
            decision: Some(self.complete(draft)),
            // The decision must outlast the deletion, until the scheduler has taken it in.
            finalizer: (deletes && !pod.annotations.has_finalizer).then_some(true),
            stop,
            ..Patch::default()
        }
    }
}
