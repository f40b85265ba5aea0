//! What the API server's answers mean for a run.

use std::time::Duration;

use super::attachments::Attachments;
use super::launch::is_fatal;
use super::{Body, Purpose, Run};
use crate::core::backoff::{doubled, jittered};
use crate::core::io::{ApiError, Note, Reply};
use crate::core::world::World;
use crate::model::{ErrorKind, Pod, Time};

const FIRST_PAUSE: Duration = Duration::from_millis(100);
const LONGEST_PAUSE: Duration = Duration::from_secs(10);
/// How long writes to a pod may be refused before its run goes on without them.
const REFUSAL_PATIENCE: Duration = Duration::from_secs(60);
/// The same for writes that time out or meet a webhook that is down, which may well pass.
const FAILURE_PATIENCE: Duration = Duration::from_secs(300);
/// How long a pod may go without its Services and Ingresses.
const ATTACH_PATIENCE: Duration = Duration::from_secs(60);
/// After a create that timed out, the time for its pod to turn up after all.
const LATE_POD_WAIT: Duration = Duration::from_secs(40);

impl Run {
    /// Returns a state of the run's own pod, if the answer brought one.
    pub fn answer(
        &mut self,
        result: Result<Reply, ApiError>,
        world: &mut World,
        now: Time,
    ) -> Option<Pod> {
        let purpose = self.line.pending.take()?;
        world.calls -= 1;
        if std::mem::take(&mut self.line.is_obsolete) {
            return None;
        }
        let reply = match result.and_then(|reply| self.check_stuck(purpose, reply)) {
            Ok(reply) => reply,
            Err(error) => {
                self.take_error(purpose, error, world, now);
                return None;
            }
        };
        let failures = std::mem::take(&mut self.line.failures);
        if let Some(tracked) = self.tracked_mut() {
            (tracked.refused_since, tracked.undeletable) = (None, None);
        }
        if let (Purpose::Create, Reply::Pod(pod)) = (purpose, &reply) {
            world.namespaces.record_create(&pod.namespace);
        }
        match (purpose, reply, &mut self.body) {
            (Purpose::Create, Reply::Pod(pod), Body::Unborn(unborn)) => {
                let is_own = pod
                    .identity
                    .as_ref()
                    .is_some_and(|id| (&id.run, &id.scope) == (&self.id.run, &self.id.scope));
                if is_own && unborn.buried.as_ref() != Some(&pod.uid) {
                    return Some(*pod);
                }
                (unborn.holder, unborn.sent) = (Some(describe_holder(&pod)), None);
                unborn.has_met_obstacle = true;
                self.line.failures = failures;
                self.back_off(now);
            }
            (Purpose::Patch(_), Reply::Pod(pod), Body::Pod(tracked))
                if tracked.pod.uid == pod.uid =>
            {
                // Dropping the last finalizer removes the pod, and the answer has no new version.
                tracked.outdated |=
                    tracked.pod.marks.held && !pod.marks.held && pod.version == tracked.pod.version;
                return Some(*pod);
            }
            (Purpose::Delete { force, .. }, _, Body::Pod(tracked)) => {
                tracked.deleted = tracked.deleted.max(Some(force));
                tracked.half_deleted_since = None;
                if force {
                    world.note(Note::ForceDeleted { pool: tracked.pod.declared.pool.clone() });
                }
            }
            (Purpose::Attach { with_objects }, Reply::Attached(attached), Body::Pod(tracked)) => {
                let is_whole = with_objects || attached.count >= tracked.pod.declared.attachments;
                tracked.attachments = if is_whole {
                    Attachments::Made(attached.into())
                } else {
                    Attachments::Lacking
                };
            }
            (Purpose::Detach, _, Body::Pod(tracked)) => tracked.attachments = Attachments::Removed,
            _ => {}
        }
        None
    }

    /// A mutating webhook can strip a mark from a patch that then succeeds.
    fn check_stuck(&self, purpose: Purpose, reply: Reply) -> Result<Reply, ApiError> {
        let was_held = self.pod().is_some_and(|pod| pod.marks.held);
        match (purpose, &reply) {
            (Purpose::Patch(version), Reply::Pod(pod))
                if version != 0 && pod.version == version && pod.marks.held == was_held =>
            {
                Err(ApiError::new(ErrorKind::Refused, "a patch changed nothing"))
            }
            _ => Ok(reply),
        }
    }

    fn take_error(&mut self, purpose: Purpose, error: ApiError, world: &mut World, now: Time) {
        let run = self.id.run.clone();
        let may_pass = matches!(error.kind, ErrorKind::Inconclusive | ErrorKind::AdmissionFailed);
        match (purpose, &mut self.body) {
            // An outage of the API server is waited out, and counts toward no run's patience.
            (_, Body::Unborn(unborn)) if error.is_pushback() => unborn.inconclusive_since = None,
            (_, Body::Pod(tracked)) if error.is_pushback() => {
                (tracked.refused_since, tracked.attach_failed_since) = (None, None);
            }
            (Purpose::Create, Body::Unborn(unborn)) => {
                unborn.has_met_obstacle = true;
                match error.kind {
                    ErrorKind::Terminating => {
                        (unborn.holder, unborn.sent) = (Some(error.message), None);
                    }
                    ErrorKind::Inconclusive => {
                        if now >= *unborn.inconclusive_since.get_or_insert(now) + FAILURE_PATIENCE {
                            (unborn.refusal, unborn.sent) = (Some(error), None);
                            self.line.retry_at = now + LATE_POD_WAIT;
                            return;
                        }
                    }
                    kind => {
                        let is_first = unborn.first_refused.is_none();
                        unborn.first_refused.get_or_insert(now);
                        (unborn.refusal, unborn.sent) = (Some(error.clone()), None);
                        if kind == ErrorKind::AdmissionFailed && !is_fatal(&error, &world.config) {
                            self.count_admission_failure(&error, is_first, world, now);
                        }
                        return;
                    }
                }
            }
            (Purpose::Patch(version) | Purpose::Delete { version, .. }, Body::Pod(tracked)) => {
                match error.kind {
                    ErrorKind::NotFound => return tracked.outdated = true,
                    ErrorKind::Conflict if tracked.pod.version != version => return,
                    ErrorKind::Conflict => return self.back_off(now),
                    _ => {}
                }
                let patience = match may_pass {
                    // The job's own annotations leave no room, and that will not change.
                    _ if error.message.contains("annotations: Too long") => Duration::ZERO,
                    true => FAILURE_PATIENCE,
                    false => REFUSAL_PATIENCE,
                };
                if now >= *tracked.refused_since.get_or_insert(now) + patience {
                    if !std::mem::replace(&mut tracked.unmarkable, true) {
                        tracked.refused_at = now;
                        let what = format!("the API server refuses writes to its pod: {error}");
                        world.note(Note::Trouble { run, what });
                    }
                    if matches!(purpose, Purpose::Delete { .. }) || tracked.pod.deletion.is_some() {
                        tracked.undeletable = Some(error.message);
                    }
                }
            }
            (Purpose::Attach { with_objects }, Body::Pod(tracked)) => {
                let may_pass = may_pass
                    || !with_objects
                    || matches!(error.kind, ErrorKind::Terminating | ErrorKind::QuotaExceeded);
                if may_pass && tracked.attach_failed_since.is_none() {
                    let what = format!("its Services and Ingresses cannot be made yet: {error}");
                    world.note(Note::Trouble { run, what });
                }
                let since = *tracked.attach_failed_since.get_or_insert(now);
                if !may_pass || now >= since + ATTACH_PATIENCE {
                    tracked.attachments = Attachments::Refused(error.into());
                    return;
                }
            }
            (Purpose::Detach, Body::Pod(tracked)) => {
                // They are owned by the pod, and will go with it.
                tracked.attachments = Attachments::Removed;
                let what =
                    format!("its Services and Ingresses could not be removed: {}", error.message);
                return world.note(Note::Trouble { run, what });
            }
            _ => {}
        }
        self.back_off(now);
    }

    fn count_admission_failure(
        &self,
        error: &ApiError,
        is_first: bool,
        world: &mut World,
        now: Time,
    ) {
        let Some(launch) = &self.launch else { return };
        world.namespaces.record_admission_failure(&launch.namespace, now);
        if !is_first {
            return;
        }
        let what = format!("its pod cannot be created yet: {error}");
        world.note(Note::Trouble { run: self.id.run.clone(), what });
        if world.namespaces.is_outage() {
            let node = self.node_name(world).cloned().unwrap_or_default();
            let note = world.breaker.failed(&self.id.queue, &node, &"create-failed".into(), now);
            world.note_all(note);
        }
    }

    fn back_off(&mut self, now: Time) {
        let pause = doubled(FIRST_PAUSE, self.line.failures, LONGEST_PAUSE);
        self.line.retry_at = now + jittered(pause, (&self.id.run, self.line.failures));
        self.line.failures = self.line.failures.saturating_add(1);
    }
}

/// Why a pod that is in the way has not gone.
pub fn describe_holder(pod: &Pod) -> String {
    let name = format!("pod {}/{}", pod.namespace, pod.name);
    match (pod.deletion, pod.foreign_finalizers.as_slice(), &pod.node) {
        (None, _, _) => format!("{name} exists and is not being deleted"),
        (Some(_), [], Some(node)) => format!("{name} is still terminating on node {node}"),
        (Some(_), [], None) => format!("{name} is still terminating"),
        (Some(_), finalizers, _) => {
            format!("{name} is held by the finalizer {}", finalizers.join(", "))
        }
    }
}
