//! `slipway.holdPods`.

use std::time::{Duration, Instant};

use lab::GpuFault;
use serde_json::{Value, json};

use crate::harness::{self, Stack, eventually, pod_of};

fn is_held(pod: &Value) -> bool {
    pod["metadata"]["finalizers"] == json!(["slipway.armadaproject.io/hold"])
}

#[tokio::test]
async fn pods_that_are_deleted_while_the_executor_is_down_are_neither_lost_nor_run_again() {
    let Some(lab) = harness::real(1).await else { return };
    let mut stack = Stack::start(lab).await;
    let finishing = stack.submit("until [ -e /lab/go ]; do sleep 0.2; done").await;
    let (deleted, forced) = (stack.submit("sleep 3600").await, stack.submit("sleep 3600").await);
    for id in [&finishing, &deleted, &forced] {
        stack.running(id).await;
    }

    stack.executor.kill();
    std::fs::write(stack.lab.shared_dir().join("go"), "").unwrap();
    stack.lab.pod_in_phase(&pod_of(&finishing), "Succeeded").await;
    stack.lab.api().delete_pod(&pod_of(&finishing)).await.unwrap();
    stack.lab.api().delete_pod(&pod_of(&deleted)).await.unwrap();
    stack.lab.api().delete_pod(&format!("{}?gracePeriodSeconds=0", pod_of(&forced))).await.unwrap();
    stack.lab.pod_in_phase(&pod_of(&deleted), "Failed").await;
    stack.executor.restart();

    stack.succeeded_once(&finishing).await;
    for id in [&deleted, &forced] {
        stack.failed(id).await;
        assert_eq!((stack.record(id).runs.len(), stack.executions(id)), (1, 1));
    }
    for id in [&finishing, &deleted, &forced] {
        stack.lab.pod_gone(&pod_of(id)).await;
    }
}

#[tokio::test]
async fn without_it_such_a_pod_is_leased_again() {
    let settings = json!({"slipway": {"holdPods": false}});
    let mut stack = Stack::configured(harness::simulated(1).await, settings).await;
    let id = stack.submit("sleep 3600").await;
    stack.running(&id).await;
    stack.executor.kill();
    stack.lab.api().delete_pod(&pod_of(&id)).await.unwrap();
    stack.lab.pod_gone(&pod_of(&id)).await;
    stack.executor.restart();
    eventually("it runs again", async || stack.executions(&id) == 2).await;
}

#[tokio::test]
async fn a_finalizer_goes_when_the_run_is_cancelled_or_its_name_is_needed_or_on_release() {
    let mut stack = Stack::start(harness::simulated(2).await).await;
    stack.lab.break_gpus("node-1", GpuFault::Always);
    let retried = stack.scheduler.submit(&stack.gpu_job(1, "exit 0").await);
    assert_eq!(stack.succeeded_once(&retried).await.runs.len(), 2);
    stack.lab.pod_when(&pod_of(&retried), "is kept without a finalizer", |pod| !is_held(pod)).await;

    let (cancelled, running) = (stack.submit("sleep 3600").await, stack.submit("sleep 3600").await);
    for id in [&cancelled, &running] {
        stack.running(id).await;
        assert!(is_held(&stack.lab.pod_in_phase(&pod_of(id), "Running").await));
    }
    stack.scheduler.with(|model| model.cancel(&cancelled));
    stack.lab.pod_gone(&pod_of(&cancelled)).await;

    stack.executor.kill();
    stack.slipway(&["release"]);
    assert!(!is_held(&stack.lab.pod_in_phase(&pod_of(&running), "Running").await));
}

/// Evicts a running pod, and returns its job and how long the pod took to go.
async fn evict(stack: &Stack, script: &str) -> (String, Duration) {
    let id = stack.submit(script).await;
    let is_marked = |pod: &Value| pod["metadata"]["annotations"]["Running"].is_string();
    stack.lab.pod_when(&pod_of(&id), "is marked", is_marked).await;
    let path = format!("/api/v1/namespaces/default/pods/{}/eviction", pod_of(&id));
    let eviction =
        json!({"apiVersion": "policy/v1", "kind": "Eviction", "metadata": {"name": pod_of(&id)}});
    let began = Instant::now();
    stack.lab.api().create(&path, &eviction).await.unwrap();
    while stack.lab.api().pod(&pod_of(&id)).await.unwrap().is_some() {
        assert!(began.elapsed() < Duration::from_secs(100), "the pod stays");
        tokio::time::sleep(Duration::from_millis(20)).await;
    }
    (id, began.elapsed())
}

const STOPS_AT_ONCE: &str = "trap 'exit 143' TERM; sleep 3600 & wait";

#[tokio::test]
async fn with_the_store_a_drain_does_not_wait_for_the_scheduler() {
    let Some(lab) = harness::real(1).await else { return };
    let stack = Stack::configured(lab, json!({"slipway": {"state": {"configMap": "state"}}})).await;
    stack.scheduler.with(|it| it.ingestion_delay = Duration::from_secs(3600));
    let (id, _) = evict(&stack, STOPS_AT_ONCE).await;
    let state = stack.lab.api().get("/api/v1/namespaces/default/configmaps/state").await.unwrap();
    assert!(state["data"].to_string().contains(&stack.record(&id).runs[0].id));
}

#[tokio::test]
#[ignore = "a measurement"]
async fn print_how_long_an_eviction_takes() {
    for slipway in [json!({"holdPods": false}), json!({}), json!({"state": {"configMap": "state"}})]
    {
        let Some(lab) = harness::real(1).await else { return };
        let settings = json!({"task": {"jobLeaseRenewalInterval": "5s"}, "slipway": slipway});
        let stack = Stack::configured(lab, settings).await;
        stack.scheduler.with(|it| it.ingestion_delay = Duration::from_millis(500));
        let mut times = Vec::new();
        for _ in 0..9 {
            times.push(evict(&stack, STOPS_AT_ONCE).await.1);
        }
        times.sort();
        eprintln!("{slipway}: {:.1?} to {:.1?}, median {:.1?}", times[0], times[8], times[4]);
    }
}

#[tokio::test]
async fn a_copy_of_a_held_pod_can_be_deleted() {
    let stack = Stack::start(harness::simulated(1).await).await;
    let id = stack.submit("sleep 3600").await;
    let mut copy = stack.lab.pod_in_phase(&pod_of(&id), "Running").await;
    let metadata = copy["metadata"].take();
    copy["metadata"] =
        json!({"name": "copy", "labels": metadata["labels"], "finalizers": metadata["finalizers"]});
    assert!(is_held(
        &stack.lab.api().create("/api/v1/namespaces/default/pods", &copy).await.unwrap()
    ));
    stack.lab.api().delete_pod("copy").await.unwrap();
    stack.lab.pod_gone("copy").await;
    assert!(is_held(&stack.lab.pod_in_phase(&pod_of(&id), "Running").await));
}

#[tokio::test]
async fn a_job_runs_where_an_admission_policy_forbids_finalizers() {
    let stack = Stack::start(harness::simulated(1).await).await;
    let (api, group) = (stack.lab.api(), "/apis/admissionregistration.k8s.io/v1");
    let pods = json!({"apiGroups": [""], "apiVersions": ["v1"], "resources": ["pods"], "operations": ["CREATE", "UPDATE"]});
    let policy = json!({"metadata": {"name": "p"}, "spec": {
        "matchConstraints": {"resourceRules": [pods]},
        "validations": [{"expression": "!has(object.metadata.finalizers)"}],
    }});
    let binding = json!({"metadata": {"name": "p"}, "spec": {"policyName": "p", "validationActions": ["Deny"]}});
    api.create(&format!("{group}/validatingadmissionpolicies"), &policy).await.unwrap();
    api.create(&format!("{group}/validatingadmissionpolicybindings"), &binding).await.unwrap();
    let held =
        json!({"metadata": {"name": "x", "finalizers": ["a/b"]}, "spec": stack.lab.pod_spec("")});
    let dry_run = "/api/v1/namespaces/default/pods?dryRun=All";
    eventually("the policy applies", async || api.create(dry_run, &held).await.is_err()).await;

    let id = stack.submit("exit 0").await;
    stack.succeeded_once(&id).await;
    let is_marked = |pod: &Value| pod["metadata"]["annotations"]["Succeeded"].is_string();
    stack.lab.pod_when(&pod_of(&id), "is marked", is_marked).await;
}
