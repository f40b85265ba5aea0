//! What has happened to a run, as Armada's events. Their times come from the pod or its annotations,
//! so that an event which is sent again after a crash is the same event.

use prost::Message;

use super::capacity::quantities;
use crate::armada::messages::proto::event_sequence::{Event, event::Event as Kind};
use crate::armada::messages::proto::{
    self, ObjectMeta, error::Reason, kubernetes_resource_info::Info,
};
use crate::model::annotations::{Cause, ContainerExit, Decision, Outcome};
use crate::model::text::clip;
use crate::model::{Identity, NodeName, Pod, Resources, Text, Time};

/// The run that an event is about. What is not known of its pod is empty.
pub struct About<'a> {
    pub cluster: &'a str,
    pub id: &'a Identity,
    pub namespace: &'a str,
    pub pod_name: &'a str,
    pub pod_uid: &'a str,
}

fn event(time: Time, kind: Kind) -> Event {
    Event { created: Some(time.into()), event: Some(kind) }
}

pub fn running_since(pod: &Pod) -> Time {
    pod.app_started().or(pod.start_time).unwrap_or_default().max(pod.created)
}

impl About<'_> {
    pub fn assigned(&self, pod: &Pod) -> Event {
        let (job_id, run_id) = self.ids();
        let (resource_infos, pool) = (self.infos(None), pod.declared.pool.to_string());
        let assigned = proto::JobRunAssigned { resource_infos, job_id, run_id, pool };
        event(pod.created, Kind::JobRunAssigned(assigned))
    }

    pub fn running(&self, pod: &Pod) -> Event {
        let (job_id, run_id) = self.ids();
        let (resource_infos, pool) = (self.infos(pod.node.as_ref()), pod.declared.pool.to_string());
        let running = proto::JobRunRunning { resource_infos, job_id, run_id, pool };
        event(running_since(pod), Kind::JobRunRunning(running))
    }

    pub fn succeeded(&self, pod: &Pod) -> Event {
        let (job_id, run_id) = self.ids();
        let resource_infos = self.infos(pod.node.as_ref());
        let time = pod.last_finished().unwrap_or_default().max(running_since(pod));
        let succeeded = proto::JobRunSucceeded { resource_infos, job_id, run_id };
        event(time, Kind::JobRunSucceeded(succeeded))
    }

    pub fn preempted(&self, decision: &Decision) -> Event {
        let (preempted_job_id, preempted_run_id) = self.ids();
        let preempted =
            proto::JobRunPreempted { preempted_job_id, preempted_run_id, ..Default::default() };
        event(decision.ended, Kind::JobRunPreempted(preempted))
    }

    /// A hand-back or a failure.
    pub fn ended(&self, decision: &Decision) -> Event {
        let object_meta = Some(self.meta(self.pod_name, self.pod_uid));
        let (message, debug_message) = (decision.message.clone(), decision.debug.clone());
        let reason = match decision.outcome {
            Outcome::HandBack { attempted } => Reason::PodLeaseReturned(proto::PodLeaseReturned {
                object_meta,
                message,
                debug_message,
                run_attempted: attempted,
                pod_number: 0,
            }),
            _ => Reason::PodError(proto::PodError {
                object_meta,
                message,
                debug_message,
                node_name: decision.node.to_string(),
                container_errors: decision
                    .containers
                    .iter()
                    .map(|c| self.container_error(c))
                    .collect(),
                kubernetes_reason: kubernetes_reason(decision.cause),
                pod_number: 0,
            }),
        };
        let errors = vec![proto::Error {
            terminal: true,
            reason: Some(reason),
            failure_category: decision.category.to_string(),
            failure_subcategory: decision.subcategory.to_string(),
        }];
        let (job_id, run_id) = self.ids();
        event(decision.ended, Kind::JobRunErrors(proto::JobRunErrors { errors, job_id, run_id }))
    }

    pub fn requeued(&self, decision: &Decision) -> Option<Event> {
        let requeued = proto::JobRequeued {
            scheduling_info: Some(Default::default()),
            update_sequence_number: decision.requeue?.number()?,
            job_id: self.id.job.to_string(),
        };
        Some(event(decision.at, Kind::JobRequeued(requeued)))
    }

    pub fn ingress_info(
        &self,
        pod: &Pod,
        node_ports: &[(i32, i32)],
        hosts: &[(i32, Text)],
    ) -> Event {
        let on_node =
            node_ports.iter().map(|(port, outer)| (*port, format!("{}:{outer}", pod.host_ip)));
        let by_host = hosts.iter().map(|(port, host)| (*port, host.to_string()));
        let (job_id, run_id) = self.ids();
        let info = proto::StandaloneIngressInfo {
            object_meta: Some(self.meta("", self.pod_uid)),
            ingress_addresses: on_node.chain(by_host).collect(),
            node_name: pod.node.as_deref().unwrap_or_default().into(),
            pod_number: 0,
            pod_name: self.pod_name.into(),
            pod_namespace: self.namespace.into(),
            job_id,
            run_id,
        };
        event(running_since(pod), Kind::StandaloneIngressInfo(info))
    }

    pub fn debug_info(&self, debug_message: String, now: Time) -> Event {
        let (job_id, run_id) = self.ids();
        let info = proto::JobRunTerminatedDebugInfo { job_id, run_id, debug_message };
        event(now, Kind::JobRunTerminatedDebugInfo(info))
    }

    pub fn utilisation(
        &self,
        node: &NodeName,
        [peak, mean, total]: [&Resources; 3],
        now: Time,
    ) -> Event {
        let (job_id, run_id) = self.ids();
        let utilisation = proto::ResourceUtilisation {
            job_id,
            run_id,
            resource_info: self.infos(Some(node)).pop(),
            max_resources_for_period: quantities(peak),
            avg_resources_for_period: quantities(mean),
            total_cumulative_usage: quantities(total),
        };
        event(now, Kind::ResourceUtilisation(utilisation))
    }

    pub fn sequence(&self, events: Vec<Event>) -> proto::EventSequence {
        let (queue, job_set_name) = (self.id.queue.to_string(), self.id.job_set.to_string());
        proto::EventSequence { queue, job_set_name, events, ..Default::default() }
    }

    fn ids(&self) -> (String, String) {
        (self.id.job.to_string(), self.id.run.to_string())
    }

    fn meta(&self, name: &str, uid: &str) -> ObjectMeta {
        ObjectMeta {
            executor_id: self.cluster.into(),
            namespace: self.namespace.into(),
            name: name.into(),
            kubernetes_id: uid.into(),
            ..Default::default()
        }
    }

    fn infos(&self, node: Option<&NodeName>) -> Vec<proto::KubernetesResourceInfo> {
        let node_name = node.map(NodeName::to_string).unwrap_or_default();
        vec![proto::KubernetesResourceInfo {
            object_meta: Some(self.meta(self.pod_name, self.pod_uid)),
            info: Some(Info::PodInfo(proto::PodInfo { node_name, pod_number: 0 })),
        }]
    }

    fn container_error(&self, exit: &ContainerExit) -> proto::ContainerError {
        let cause = if exit.reason == "OOMKilled" { Cause::OutOfMemory } else { Cause::AppError };
        proto::ContainerError {
            object_meta: Some(self.meta(&exit.name, "")),
            exit_code: exit.exit_code,
            message: exit.message.to_string(),
            reason: exit.reason.to_string(),
            kubernetes_reason: kubernetes_reason(cause),
        }
    }
}

fn kubernetes_reason(cause: Cause) -> i32 {
    match cause {
        Cause::AppError => proto::KubernetesReason::AppError,
        Cause::Evicted => proto::KubernetesReason::Evicted,
        Cause::OutOfMemory => proto::KubernetesReason::Oom,
        Cause::DeadlineExceeded => proto::KubernetesReason::DeadlineExceeded,
    }
    .into()
}

/// Sheds detail, the least useful first, until the event fits `limit` or only its verdict is left.
pub fn shrink(event: &mut Event, limit: usize) {
    if event.encoded_len() <= limit {
        return;
    }
    for_each_error(event, |_, debug, _| debug.clear());
    if event.encoded_len() > limit {
        for_each_error(event, |_, _, containers| {
            containers.iter_mut().for_each(|c| c.message.clear())
        });
    }
    if event.encoded_len() > limit {
        for_each_error(event, |_, _, containers| containers.truncate(1));
    }
    let excess = event.encoded_len().saturating_sub(limit);
    for_each_error(event, |message, _, _| {
        *message = clip(message, message.len().saturating_sub(excess)).into_owned();
    });
}

fn for_each_error(
    event: &mut Event,
    change: impl Fn(&mut String, &mut String, &mut Vec<proto::ContainerError>),
) {
    let Some(Kind::JobRunErrors(report)) = &mut event.event else { return };
    for error in &mut report.errors {
        match &mut error.reason {
            Some(Reason::PodError(e)) => {
                change(&mut e.message, &mut e.debug_message, &mut e.container_errors)
            }
            Some(Reason::PodLeaseReturned(e)) => {
                change(&mut e.message, &mut e.debug_message, &mut Vec::new())
            }
            _ => {}
        }
    }
}
