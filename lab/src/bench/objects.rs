//! Nodes, jobs and events of the size that they have in real clusters.

use anyhow::Result;
use futures::{StreamExt, TryStreamExt, stream};
use serde_json::{Value, json};
use slipway::harness::Job;

use crate::{Api, Cluster, GPU};

pub const PODS: &str = "/api/v1/namespaces/default/pods";
pub const IMAGE: &str = "registry.example.com/research/vision/trainer:2.14.1-cuda12.4";
const CONCURRENT_CALLS: usize = 16;

/// As EC2 names them. All have the same length.
pub fn node_name(index: usize) -> String {
    format!("ip-10-100-{}-{}.us-west-2.compute.internal", 100 + index / 100, 100 + index % 100)
}

fn now() -> String {
    jiff::Timestamp::now().strftime("%Y-%m-%dT%H:%M:%SZ").to_string()
}

pub async fn for_all<T, F: Future<Output = Result<impl Sized>>>(
    items: impl IntoIterator<Item = T>,
    call: impl FnMut(T) -> F,
) -> Result<()> {
    stream::iter(items)
        .map(call)
        .buffer_unordered(CONCURRENT_CALLS)
        .map_ok(drop)
        .try_collect()
        .await
}

/// A cluster whose nodes do nothing: the scenario writes what their kubelets would.
pub async fn cluster(nodes: usize) -> Result<Cluster> {
    let cluster = Cluster::bare().start().await?;
    let api = cluster.api();
    for_all(0..nodes, |index| async move { api.create("/api/v1/nodes", &node(index)).await })
        .await?;
    Ok(cluster)
}

fn node(index: usize) -> Value {
    let name = node_name(index);
    let mut labels = json!({
        "kubernetes.io/hostname": name, "kubernetes.io/os": "linux", "kubernetes.io/arch": "amd64",
        "topology.kubernetes.io/region": "north", "topology.kubernetes.io/zone": "north-a",
        "node.kubernetes.io/instance-type": "gpu-8x-large", "armadaproject.io/node-type": "gpu",
    });
    for feature in
        ["AVX2", "AVX512F", "AESNI", "FMA3", "SHA", "VAES", "ADX", "IBPB", "STIBP", "SSE4A"]
    {
        labels[format!("feature.node.kubernetes.io/cpu-cpuid.{feature}")] = json!("true");
    }
    let resources = json!({
        "cpu": "191450m", "memory": "2052371068Ki", "ephemeral-storage": "1836548212345",
        "pods": "737", "hugepages-1Gi": "0", "hugepages-2Mi": "0", GPU: "8",
        "vpc.amazonaws.com/efa": "32",
    });
    let conditions = [
        ("MemoryPressure", "False", "KubeletHasSufficientMemory"),
        ("DiskPressure", "False", "KubeletHasNoDiskPressure"),
        ("PIDPressure", "False", "KubeletHasSufficientPID"),
        ("Ready", "True", "KubeletReady"),
    ]
    .map(|(kind, status, reason)| {
        json!({
            "type": kind, "status": status, "reason": reason, "message": "kubelet is posting status",
            "lastHeartbeatTime": now(), "lastTransitionTime": now(),
        })
    });
    let image = |number: u64| {
        let name = format!("registry.example.com/team-{number}/service");
        let names = [format!("{name}@sha256:{number:064x}"), format!("{name}:1.{number}.0")];
        json!({"names": names, "sizeBytes": number << 26})
    };
    json!({
        "metadata": {"name": name, "labels": labels, "annotations": {
            "node.alpha.kubernetes.io/ttl": "0",
            "volumes.kubernetes.io/controller-managed-attach-detach": "true",
        }},
        "status": {
            "capacity": resources, "allocatable": resources, "conditions": conditions,
            "addresses": [{"type": "InternalIP", "address": "192.0.2.1"}, {"type": "Hostname", "address": name}],
            "nodeInfo": {
                "kernelVersion": "6.8.0-45-generic", "osImage": "Ubuntu 24.04.1 LTS",
                "containerRuntimeVersion": "containerd://1.7.22", "kubeletVersion": "v1.34.3",
            },
            "images": (1..=25).map(image).collect::<Vec<_>>(),
        },
    })
}

/// Simulated nodes read the script's `sleep`.
pub fn pod_spec(script: &str) -> Value {
    let variable =
        |number| json!({"name": format!("TRAINER_OPTION_{number}"), "value": "/data/sets/current"});
    let resources = json!({"cpu": "1", "memory": "4Gi", "ephemeral-storage": "10Gi"});
    let volumes = ["data", "scratch", "shared-memory"];
    json!({
        "restartPolicy": "Never",
        "terminationGracePeriodSeconds": 30,
        "activeDeadlineSeconds": 259_200,
        "securityContext": {"runAsUser": 1000, "runAsGroup": 1000, "fsGroup": 1000},
        "tolerations": [{"key": "armadaproject.io/armada", "value": "true", "effect": "NoSchedule"}],
        "volumes": volumes.map(|name| json!({"name": name, "emptyDir": {}})),
        "containers": [{
            "name": "trainer",
            "image": IMAGE,
            "command": ["sh", "-c", script],
            "env": (1..=12).map(variable).collect::<Vec<_>>(),
            "resources": {"requests": resources, "limits": resources},
            "volumeMounts": volumes.map(|name| json!({"name": name, "mountPath": format!("/{name}")})),
        }],
    })
}

pub async fn job(api: &Api, spec: Value) -> Result<Job> {
    let mut job = Job::from_pod_spec(&api.client(), "default", spec).await?;
    let labels = [("team", "vision"), ("experiment", "sweep-0412"), ("cost-centre", "research")];
    job.labels.extend(labels.map(|(key, value)| (key.to_owned(), value.to_owned())));
    Ok(job
        .annotated("example.com/dashboard", "https://dashboards.example.com/d/jobs?run=sweep-0412"))
}

pub fn running_status() -> Value {
    let conditions =
        ["PodReadyToStartContainers", "Initialized", "Ready", "ContainersReady", "PodScheduled"]
            .map(|kind| json!({"type": kind, "status": "True", "lastTransitionTime": now()}));
    json!({
        "phase": "Running", "startTime": now(), "conditions": conditions,
        "hostIP": "192.0.2.1", "podIP": "198.51.100.7",
        "containerStatuses": [{
            "name": "trainer", "image": IMAGE, "imageID": format!("{IMAGE}@sha256:{:064x}", 7),
            "containerID": format!("containerd://{:064x}", 9), "ready": true, "started": true,
            "restartCount": 0, "state": {"running": {"startedAt": now()}},
        }],
    })
}

pub fn refused_status() -> Value {
    let message = "Pod was rejected: Allocate failed due to rpc error: code = Unknown \
        desc = error getting device handle for index 3: GPU is lost, which is unexpected";
    json!({"phase": "Failed", "reason": "UnexpectedAdmissionError", "message": message, "startTime": now()})
}

pub fn event(pod: &Value, reason: &str, message: &str) -> Value {
    let name = pod["metadata"]["name"].as_str().unwrap_or_default();
    json!({
        "metadata": {"name": format!("{name}.{}", reason.to_lowercase())},
        "involvedObject": {
            "apiVersion": "v1", "kind": "Pod", "namespace": "default", "name": name,
            "uid": pod["metadata"]["uid"], "fieldPath": "spec.containers{trainer}",
        },
        "type": "Normal", "reason": reason, "message": message, "count": 1,
        "source": {"component": "kubelet", "host": pod["spec"]["nodeName"]},
        "reportingComponent": "kubelet", "reportingInstance": pod["spec"]["nodeName"],
        "firstTimestamp": now(), "lastTimestamp": now(),
    })
}
