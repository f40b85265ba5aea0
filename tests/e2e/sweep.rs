//! `removeFailedPods`, by command and in the executor.

use serde_json::{Value, json};

use crate::harness::{self, Lab, Stack, pod_of};

/// Creates a pod that no node looks after, and gives it a status.
async fn plant(lab: &Lab, namespace: &str, name: &str, mut metadata: Value, status: Value) {
    let pods = format!("/api/v1/namespaces/{namespace}/pods");
    let container = |name| json!([{"name": name, "image": "none"}]);
    metadata["name"] = json!(name);
    let spec = json!({"nodeName": "absent", "restartPolicy": "Never", "containers": container("app"), "initContainers": container("init")});
    lab.api().create(&pods, &json!({"metadata": metadata, "spec": spec})).await.unwrap();
    lab.api().patch(&format!("{pods}/{name}/status"), &json!({"status": status})).await.unwrap();
}

fn failed(reason: &str) -> Value {
    json!({"phase": "Failed", "reason": reason})
}

fn exited(list: &str, name: &str, code: i32, reason: &str) -> Value {
    let state = json!({"terminated": {"exitCode": code, "reason": reason}});
    json!({"phase": "Failed", list: [{"name": name, "image": "none", "state": state}]})
}

fn armada(annotations: Value) -> Value {
    json!({"labels": {"armada_job_id": "j", "armada_job_run_id": "r"}, "annotations": annotations})
}

/// The names of the pods with this outcome, in order and joined by spaces.
fn sweep(lab: &Lab, arguments: &str, flags: &[&str], outcome: &str) -> String {
    let file = lab.dir().join("sweep.yaml");
    std::fs::write(&file, format!("slipway: {{removeFailedPods: {{{arguments}}}}}")).unwrap();
    let output = lab
        .slipway()
        .args(["sweep", "-o=json", "--config"])
        .arg(file)
        .args(flags)
        .output()
        .unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let lines = serde_json::Deserializer::from_slice(&output.stdout).into_iter::<Value>();
    names(lines.map(Result::unwrap).filter(|line| line["outcome"] == outcome), "/pod")
}

fn names(objects: impl IntoIterator<Item = Value>, pointer: &str) -> String {
    let name = |object: Value| object.pointer(pointer).unwrap().as_str().unwrap().to_owned();
    let mut names: Vec<_> = objects.into_iter().map(name).collect();
    names.sort();
    names.join(" ")
}

async fn remaining(lab: &Lab) -> String {
    names(lab.api().pods().await.unwrap(), "/metadata/name")
}

#[tokio::test]
async fn the_filters_select_pods_alone_and_together() {
    let lab = harness::simulated(1).await;
    lab.api().create("/api/v1/namespaces", &json!({"metadata": {"name": "ml"}})).await.unwrap();
    let team = |team| json!({"labels": {"team": team}});
    let mut of_job = team("a");
    of_job["ownerReferences"] =
        json!([{"apiVersion": "batch/v1", "kind": "Job", "name": "j", "uid": "u"}]);
    let init = || exited("initContainerStatuses", "init", 42, "Error");
    for (namespace, name, metadata, status) in [
        ("default", "affinity", json!({}), failed("NodeAffinity")),
        ("default", "elsewhere", team("a"), init()),
        ("default", "oom", team("b"), exited("containerStatuses", "app", 137, "OOMKilled")),
        ("default", "running", team("a"), json!({"phase": "Running"})),
        ("default", "succeeded", team("a"), json!({"phase": "Succeeded"})),
        ("ml", "exit", team("b"), exited("containerStatuses", "app", 42, "Error")),
        ("ml", "init", team("a"), init()),
        ("ml", "owned", of_job, init()),
    ] {
        plant(&lab, namespace, name, metadata, status).await;
    }

    let expression = |operator| {
        format!("labelSelector: {{matchExpressions: [{{key: team, operator: {operator}}}]}}")
    };
    for (filter, expected) in [
        ("", "affinity elsewhere exit init oom owned"),
        ("reasons: [NodeAffinity, OOMKilled]", "affinity oom"),
        ("reasons: [Error]", "exit"),
        ("reasons: [Error], includingInitContainers: true", "elsewhere exit init owned"),
        ("exitCodes: [42, 137]", "exit oom"),
        ("exitCodes: [42], includingInitContainers: true", "elsewhere exit init owned"),
        ("exitCodes: [42], reasons: [OOMKilled]", ""),
        ("excludeOwnerKinds: [Job]", "affinity elsewhere exit init oom"),
        ("namespaces: {include: [ml, ml, absent]}", "exit init owned"),
        ("namespaces: {exclude: [ml]}", "affinity elsewhere oom"),
        ("labelSelector: {matchLabels: {team: b}}", "exit oom"),
        (&expression("In, values: [b, c]"), "exit oom"),
        (&expression("NotIn, values: [a]"), "affinity exit oom"),
        (&expression("Exists"), "elsewhere exit init oom owned"),
        (&expression("DoesNotExist"), "affinity"),
    ] {
        let arguments = format!("minPodLifetimeSeconds: 0, {filter}");
        assert_eq!(sweep(&lab, &arguments, &["--dry-run"], "wouldDelete"), expected, "{filter}");
    }
    assert_eq!(sweep(&lab, "", &[], "deleted"), "", "no pod is an hour old");

    let together = "minPodLifetimeSeconds: 0, reasons: [Error], exitCodes: [42], \
        includingInitContainers: true, excludeOwnerKinds: [Job], namespaces: {include: [ml]}, \
        labelSelector: {matchLabels: {team: a}}";
    assert_eq!(sweep(&lab, together, &[], "deleted"), "init");
    assert_eq!(remaining(&lab).await, "affinity elsewhere exit oom owned running succeeded");
}

#[tokio::test]
async fn the_command_takes_an_armada_pod_only_when_its_run_is_long_over() {
    let lab = harness::simulated(1).await;
    let long_ago = || armada(json!({"Failed": "2020-01-01T00:00:00Z"}));
    let mut held = long_ago();
    held["finalizers"] = json!(["slipway.armadaproject.io/hold"]);
    for (name, metadata) in [
        ("by-armada", armada(json!({"Failed": "2020-01-01 00:00:00.1 +0000 UTC m=+1.2"}))),
        ("by-slipway", long_ago()),
        ("held", held),
        ("just-now", armada(json!({"Failed": jiff::Timestamp::now().to_string()}))),
        ("trial", json!({"labels": {"slipway/invocation": "i"}})),
        ("unreported", armada(json!({}))),
    ] {
        plant(&lab, "default", name, metadata, failed("Evicted")).await;
    }
    assert_eq!(sweep(&lab, "minPodLifetimeSeconds: 0", &[], "deleted"), "by-armada by-slipway");
    assert_eq!(remaining(&lab).await, "held just-now trial unreported");
}

#[tokio::test]
async fn the_executor_sweeps_a_runs_pod_only_after_the_scheduler_has_let_the_run_go() {
    let settings = json!({"slipway": {"removeFailedPods": {"minPodLifetimeSeconds": 0}}});
    let mut stack = Stack::configured(harness::simulated(1).await, settings).await;
    let id = stack.submit("sleep 600").await;
    stack.running(&id).await;
    stack.executor.kill();
    stack.scheduler.stop();
    stack.lab.simulation().finish(&pod_of(&id), 1);
    stack.lab.pod_in_phase(&pod_of(&id), "Failed").await;
    plant(&stack.lab, "default", "stranger", json!({}), failed("Evicted")).await;

    // A pass begins at each start, and then every minute.
    stack.executor.restart();
    stack.executor.logged("Swept failed pods").await;
    assert_eq!(remaining(&stack.lab).await, pod_of(&id));

    stack.scheduler.resume().unwrap();
    stack.failed(&id).await;
    let is_reported = |pod: &Value| pod["metadata"]["annotations"]["Failed"].is_string();
    stack.lab.pod_when(&pod_of(&id), "is reported", is_reported).await;
    stack.lab.pod_gone(&pod_of(&id)).await;
    assert_eq!((stack.record(&id).runs.len(), stack.executions(&id)), (1, 1));
}
