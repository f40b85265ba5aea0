use serde::Deserialize;

use super::environment::GpuChoice;
use super::{Condition, Map, Metadata, conditions, lookup, nullable, real};
use crate::model::protobuf::{FromProtobuf, Malformed, Merge, field_numbers};
use crate::model::{
    self, Annotations, ContainerKind, ContainerState, Declared, Identity, Phase, Resources,
    Termination, Text, Time, keys,
};

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Pod {
    metadata: Metadata,
    #[serde(deserialize_with = "nullable")]
    spec: Spec,
    #[serde(deserialize_with = "nullable")]
    status: Status,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Spec {
    node_name: Text,
    #[serde(deserialize_with = "nullable")]
    node_selector: Map,
    priority: Option<i32>,
    active_deadline_seconds: Option<i64>,
    termination_grace_period_seconds: Option<i64>,
    #[serde(deserialize_with = "nullable")]
    init_containers: Vec<Container>,
    #[serde(deserialize_with = "nullable")]
    containers: Vec<Container>,
    #[serde(deserialize_with = "nullable")]
    volumes: Vec<Volume>,
    #[serde(deserialize_with = "nullable")]
    resources: Requirements,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Volume {
    #[serde(flatten)]
    source: VolumeSource,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct VolumeSource {
    host_path: Option<HostPath>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct HostPath {
    path: Text,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Container {
    name: Text,
    image: Text,
    restart_policy: Option<Text>,
    #[serde(deserialize_with = "nullable")]
    resources: Requirements,
    env: GpuChoice,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Requirements {
    #[serde(deserialize_with = "nullable")]
    requests: Resources,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Status {
    phase: Text,
    reason: Text,
    message: Text,
    start_time: Option<Time>,
    #[serde(rename = "hostIP")]
    host_ip: Text,
    #[serde(deserialize_with = "nullable")]
    conditions: Vec<Condition>,
    #[serde(deserialize_with = "nullable")]
    init_container_statuses: Vec<ContainerStatus>,
    #[serde(deserialize_with = "nullable")]
    container_statuses: Vec<ContainerStatus>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct ContainerStatus {
    name: Text,
    #[serde(rename = "containerID")]
    container_id: Text,
    restart_count: i64,
    #[serde(deserialize_with = "nullable")]
    state: State,
    #[serde(deserialize_with = "nullable")]
    last_state: State,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct State {
    waiting: Option<Waiting>,
    running: Option<Running>,
    terminated: Option<Terminated>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Waiting {
    reason: Text,
    message: Text,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Running {
    started_at: Option<Time>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Terminated {
    reason: Text,
    message: Text,
    exit_code: i32,
    started_at: Option<Time>,
    finished_at: Option<Time>,
    #[serde(rename = "containerID")]
    container_id: Text,
}

field_numbers! {
    Pod { metadata = 1, spec = 2, status = 3 }
    Spec {
        volumes = 1, containers = 2, termination_grace_period_seconds = 4,
        active_deadline_seconds = 5, node_selector = 7, node_name = 10, init_containers = 20, priority = 25,
        resources = 40,
    }
    Volume { source = 2 }
    VolumeSource { host_path = 1 }
    HostPath { path = 1 }
    Container { name = 1, image = 2, env = 7, resources = 8, restart_policy = 24 }
    Requirements { requests = 2 }
    Status {
        phase = 1, conditions = 2, message = 3, reason = 4, host_ip = 5, start_time = 7,
        container_statuses = 8, init_container_statuses = 10,
    }
    ContainerStatus { name = 1, state = 2, last_state = 3, restart_count = 5, container_id = 8 }
    State { waiting = 1, running = 2, terminated = 3 }
    Waiting { reason = 1, message = 2 }
    Running { started_at = 1 }
    Terminated {
        exit_code = 1, reason = 3, message = 4, started_at = 5, finished_at = 6, container_id = 7,
    }
}

impl FromProtobuf for model::Pod {
    fn from_protobuf(message: &[u8]) -> Result<Self, Malformed> {
        Pod::decode(message).map(Self::from)
    }
}

impl From<State> for ContainerState {
    fn from(state: State) -> Self {
        match state {
            State { terminated: Some(detail), .. } => Self::Terminated(Termination {
                exit_code: detail.exit_code,
                reason: detail.reason,
                message: detail.message,
                started: real(detail.started_at),
                finished: real(detail.finished_at),
            }),
            State { running: Some(detail), .. } => {
                Self::Running { started: real(detail.started_at) }
            }
            State { waiting: Some(Waiting { reason, message }), .. } => {
                Self::Waiting { reason, message }
            }
            _ => Self::Unset,
        }
    }
}

impl From<ContainerStatus> for model::ContainerStatus {
    fn from(status: ContainerStatus) -> Self {
        let ended_with_id =
            status.state.terminated.as_ref().is_some_and(|t| !t.container_id.is_empty());
        let last_state = ContainerState::from(status.last_state);
        Self {
            has_id: ended_with_id || !status.container_id.is_empty(),
            state: status.state.into(),
            last_state: (last_state != ContainerState::Unset).then(|| Box::new(last_state)),
            restart_count: u32::try_from(status.restart_count.max(0)).unwrap_or(u32::MAX),
        }
    }
}

impl Container {
    fn is_sidecar(&self) -> bool {
        self.restart_policy.as_deref() == Some("Always")
    }
}

/// Armada's sum, which its scheduler uses too: sidecars add up, other init containers take turns.
fn requests(spec: &Spec) -> Resources {
    let mut total = Resources::default();
    for container in &spec.containers {
        total += &container.resources.requests;
    }
    for container in &spec.init_containers {
        match container.is_sidecar() {
            true => total += &container.resources.requests,
            false => total.raise_to(&container.resources.requests),
        }
    }
    // Requests for the whole pod stand for its containers', and Kubernetes refuses smaller ones.
    total.raise_to(&spec.resources.requests);
    total
}

/// A status without a spec is kept too: people paste pods with the spec cut out.
fn join(
    specs: Vec<Container>,
    statuses: Vec<ContainerStatus>,
    kind: ContainerKind,
    joined: &mut Vec<model::Container>,
) {
    let first = joined.len();
    joined.extend(specs.into_iter().map(|spec| model::Container {
        kind: if kind == ContainerKind::Init && spec.is_sidecar() {
            ContainerKind::Sidecar
        } else {
            kind
        },
        name: spec.name,
        image: spec.image,
        names_its_gpus: spec.env.names_gpus,
        status: None,
    }));
    for status in statuses {
        let name = status.name.clone();
        let status = Some(status.into());
        match joined[first..].iter_mut().find(|container| container.name == name) {
            Some(container) => container.status = status,
            None => joined.push(model::Container { name, kind, status, ..Default::default() }),
        }
    }
}

fn phase(name: &str) -> Phase {
    match name {
        "" | "Pending" => Phase::Pending,
        "Running" => Phase::Running,
        "Succeeded" => Phase::Succeeded,
        "Failed" => Phase::Failed,
        _ => Phase::Unknown,
    }
}

impl From<Pod> for model::Pod {
    fn from(Pod { mut metadata, spec, status }: Pod) -> Self {
        let seconds = |count: Option<i64>| count.map(|count| count.max(0).unsigned_abs());
        let annotation = lookup(&metadata.annotations);
        let held = metadata.finalizers.iter().any(|name| name == keys::FINALIZER);
        metadata.finalizers.retain(|name| name != keys::FINALIZER);
        let requests = requests(&spec);
        let mut containers = Vec::with_capacity(spec.init_containers.len() + spec.containers.len());
        join(
            spec.init_containers,
            status.init_container_statuses,
            ContainerKind::Init,
            &mut containers,
        );
        join(spec.containers, status.container_statuses, ContainerKind::App, &mut containers);
        Self {
            identity: Identity::read(lookup(&metadata.labels), annotation),
            declared: Declared::read(annotation),
            annotations: Annotations::read(annotation, &metadata.uid, held),
            namespace: metadata.namespace,
            name: metadata.name,
            uid: metadata.uid.into(),
            version: metadata.resource_version.parse().unwrap_or(0),
            created: metadata.creation_timestamp.unwrap_or_default(),
            deletion: metadata.deletion_timestamp,
            deletion_grace: seconds(metadata.deletion_grace_period_seconds),
            foreign_finalizers: metadata.finalizers,
            node: Some(spec.node_name).filter(|name| !name.is_empty()).map(Into::into),
            node_selector: spec.node_selector.into_iter().collect(),
            host_paths: (spec.volumes.into_iter())
                .filter_map(|volume| Some(volume.source.host_path?.path))
                .collect(),
            priority: spec.priority.unwrap_or(0),
            requests,
            active_deadline_seconds: seconds(spec.active_deadline_seconds),
            termination_grace_seconds: seconds(spec.termination_grace_period_seconds),
            phase: phase(&status.phase),
            reason: status.reason,
            message: status.message,
            start_time: real(status.start_time),
            host_ip: status.host_ip,
            conditions: conditions(status.conditions),
            containers,
        }
    }
}
