//! One active executor: older pods, the Lease and the state ConfigMap.

use std::time::Duration;

use http::{Method, StatusCode};
use rustix::process::Signal;
use serde_json::{Value, json};
use slipway::harness::EventKind::{Assigned, Running, Succeeded};
use slipway::harness::SchedulerSettings;

use crate::harness::{self, ApiFaults, Lab, Proxy, Replica, Stack, eventually, pod_of};

const STATE: &str = "/api/v1/namespaces/default/configmaps/state";

/// A pod of the Deployment `executor` that no node tends.
async fn create_own_pod(lab: &Lab, name: &str, container: Value) {
    let owner = format!("executor-{name}");
    let owner = json!({"apiVersion": "apps/v1", "kind": "ReplicaSet", "name": owner, "uid": "1"});
    let mut pod = json!({
        "metadata": {"name": name, "labels": {"pod-template-hash": name}, "ownerReferences": [owner]},
        "spec": {"nodeName": "elsewhere", "terminationGracePeriodSeconds": 1, "containers": [container]},
    });
    let container = &mut pod["spec"]["containers"][0];
    (container["name"], container["image"]) = (json!("executor"), json!("slipway"));
    lab.api().create("/api/v1/namespaces/default/pods", &pod).await.unwrap();
}

async fn start_replica(stack: &Stack, name: &str) -> (Replica, Proxy) {
    create_own_pod(&stack.lab, name, json!({})).await;
    let proxy = Proxy::start(&stack.lab).await;
    (stack.replica(name, &proxy.kubeconfig), proxy)
}

fn status_of(stack: &Stack, replica: &Replica) -> String {
    stack.slipway(&["status", "--url", &replica.address()])
}

fn electing() -> Value {
    let election =
        json!({"enabled": true, "leaseDuration": "9s", "renewDeadline": "6s", "retryPeriod": "1s"});
    json!({"slipway": {"leaderElection": election, "removeFailedPods": {}}})
}

#[tokio::test]
async fn it_is_healthy_and_idle_until_the_older_pod_has_stopped_or_is_overdue() {
    let mut stack = Stack::start(harness::simulated(2).await).await;
    stack.executor.kill();
    create_own_pod(&stack.lab, "a", json!({})).await;
    let id = stack.submit("exit 0").await;
    let requests = || stack.scheduler.with(|it| it.requests());

    let (mut second, proxy) = start_replica(&stack, "b").await;
    second.process.logged("waiting for older pods").await;
    let before = requests();
    tokio::time::sleep(Duration::from_secs(3)).await;
    assert!(status_of(&stack, &second).contains("b: standby, waiting for a to stop"));
    assert_eq!((second.health(), requests(), proxy.take_writes()), (Some(204), before, Vec::new()));
    let stopped = json!({"status": {"phase": "Succeeded"}});
    stack.lab.api().patch("/api/v1/namespaces/default/pods/a/status", &stopped).await.unwrap();
    stack.succeeded_once(&id).await;

    // Its node dies, so nobody confirms the end of its pod.
    second.process.kill();
    stack.lab.api().delete("/api/v1/namespaces/default/pods/b").await.unwrap();
    let (third, _proxy) = start_replica(&stack, "c").await;
    third.process.logged("waiting for older pods").await;
    stack.succeeded_once(&stack.submit("exit 0").await).await;
    assert!(stack.lab.api().pod("b").await.unwrap().is_some());
}

#[tokio::test]
async fn a_long_first_listing_fails_health_only_while_no_probe_would_kill_it() {
    let mut stack = Stack::start(harness::simulated(1).await).await;
    stack.executor.kill();
    let probe = json!({"httpGet": {"path": "/health", "port": 8080}, "periodSeconds": 8});
    create_own_pod(&stack.lab, "a", json!({"livenessProbe": probe, "startupProbe": probe})).await;
    create_own_pod(&stack.lab, "b", json!({"livenessProbe": probe})).await;
    let proxy = Proxy::start(&stack.lab).await;
    proxy.set(ApiFaults { held: Some("events"), ..Default::default() });
    let [patient, hurried] = ["a", "b"].map(|pod| stack.replica(pod, &proxy.kubeconfig));

    eventually("it is not ready", async || hurried.health() == Some(503)).await;
    eventually("it passes in time for the probe", async || hurried.health() == Some(204)).await;
    assert!(hurried.metrics().contains("slipway_ready 0"));
    assert_eq!(patient.health(), Some(503));
    proxy.set(ApiFaults::default());
    eventually("it has listed the cluster", async || patient.health() == Some(204)).await;
}

#[tokio::test]
async fn a_standby_writes_nothing_and_takes_over_when_the_leader_releases_the_lease() {
    let mut stack = Stack::configured(harness::simulated(2).await, electing()).await;
    let (standby, proxy) = start_replica(&stack, "b").await;
    standby.process.logged("standing by").await;
    let (long, failed) = (stack.submit("sleep 600").await, stack.submit("exit 1").await);
    stack.failed(&failed).await;
    let is_marked = |pod: &Value| pod["metadata"]["annotations"]["Running"].is_string();
    stack.lab.pod_when(&pod_of(&long), "is marked", is_marked).await;

    assert_eq!((standby.health(), proxy.take_writes()), (Some(204), Vec::new()));
    let leader = stack.status_when("it leads", |status| status["standby"] == false).await;
    let said = format!("b: standby; the leader is {}", leader["name"].as_str().unwrap());
    assert!(status_of(&stack, &standby).contains(&said));
    let metrics = standby.metrics();
    assert!(metrics.contains("slipway_leader 0") && stack.metric("slipway_leader") == Some(1.0));
    for counted_twice in ["armada_executor_job_pod{", "slipway_runs{", "available_node_count{"] {
        assert!(!metrics.contains(counted_twice), "{metrics}");
    }
    let release = stack.lab.slipway().arg("release").output().unwrap();
    assert!(String::from_utf8_lossy(&release.stderr).contains("holds the Lease default/slipway"));
    assert!(!release.status.success());

    stack.executor.signal(Signal::TERM);
    assert!(stack.executor.exited().await.success());
    assert!(!stack.executor.log().contains("not released"));
    standby.process.logged("asking for work").await;
    stack.lab.simulation().finish(&pod_of(&long), 0);
    assert_eq!(stack.succeeded_once(&long).await.runs[0].phases(), [Assigned, Running, Succeeded]);
    assert!(standby.metrics().contains("slipway_leader 1"));

    drop(standby);
    stack.slipway(&["release"]);
}

#[tokio::test]
async fn a_new_leader_does_nothing_until_its_pod_watch_has_caught_up() {
    let mut stack = Stack::configured(harness::simulated(1).await, electing()).await;
    let (standby, proxy) = start_replica(&stack, "b").await;
    standby.process.logged("standing by").await;
    proxy.set(ApiFaults { held: Some("/api/v1/pods"), ..Default::default() });
    proxy.expire_watches();
    stack.executor.signal(Signal::TERM);
    stack.executor.exited().await;
    let has_won = |pod: &Value| pod["metadata"]["annotations"]["slipway/active-since"].is_string();
    stack.lab.pod_when("b", "has won the Lease", has_won).await;

    let requests = || stack.scheduler.with(|it| it.requests());
    let before = requests();
    tokio::time::sleep(Duration::from_secs(3)).await;
    assert_eq!(requests(), before);
    proxy.set(ApiFaults::default());
    stack.succeeded_once(&stack.submit("exit 0").await).await;
}

#[tokio::test]
async fn a_leader_that_was_frozen_or_cut_off_ends_without_another_call() {
    let mut stack = Stack::configured(harness::simulated(2).await, electing()).await;
    let (mut first, first_proxy) = start_replica(&stack, "a").await;
    first.process.logged("standing by").await;
    stack.executor.kill();
    first.process.logged("asking for work").await;
    let (mut second, second_proxy) = start_replica(&stack, "b").await;
    second.process.logged("standing by").await;

    // It has creates queued behind those that are held.
    first_proxy.set(ApiFaults { held: Some("default/pods"), ..Default::default() });
    let ids = stack.scheduler.submit_copies(&stack.job("exit 0").await, 100);
    let is_leased = |it: &slipway::harness::LeaseCall| it.leased > 0;
    eventually("it has leases", async || stack.scheduler.lease_calls().iter().any(is_leased)).await;
    first.process.signal(Signal::STOP);
    first_proxy.set(ApiFaults::default());
    for id in &ids {
        stack.succeeded_once(id).await;
    }
    first_proxy.take_writes();
    first.process.signal(Signal::CONT);
    assert!(!first.process.exited().await.success());
    assert!(first.process.log().contains("the Lease default/slipway was lost"));
    assert_eq!(first_proxy.take_writes(), []);

    second_proxy.set(ApiFaults { held: Some("leases"), ..Default::default() });
    assert!(!second.process.exited().await.success());
}

/// An executor that reaches the API server through a proxy, and elects with the default times.
async fn leader_behind_proxy(mut settings: Value) -> (Stack, Proxy) {
    let lab = harness::simulated(2).await;
    let proxy = Proxy::start(&lab).await;
    settings["slipway"]["leaderElection"] = json!({"enabled": true});
    (Stack::through(lab, &proxy.kubeconfig, SchedulerSettings::default(), settings).await, proxy)
}

#[tokio::test(flavor = "multi_thread")]
async fn the_leader_stays_and_works_while_every_answer_comes_six_seconds_late() {
    let (mut stack, proxy) = leader_behind_proxy(json!({})).await;
    let job = stack.job("exit 0").await;
    proxy.set(ApiFaults { latency: Duration::from_secs(6), ..Default::default() });
    let mut ids = Vec::new();
    for _ in 0..25 {
        ids.push(stack.scheduler.submit(&job));
        tokio::time::sleep(Duration::from_secs(2)).await;
    }
    let ran = ids.iter().filter(|id| stack.executions(id) > 0).count();
    eprintln!("{ran} of 25 jobs ran while the API server was slow");
    assert!(stack.executor.is_running() && ran > 12);
    proxy.set(ApiFaults::default());
    for id in &ids {
        stack.succeeded_once(id).await;
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_renewal_does_not_wait_for_the_rate_limit() {
    // Each call that is let through keeps the next waiting for longer than `renewDeadline`.
    let limit = json!({"kubernetes": {"qps": 0.08, "burst": 20}});
    let (mut stack, proxy) = leader_behind_proxy(limit).await;
    let ids = stack.scheduler.submit_copies(&stack.job("sleep 600").await, 40);
    eventually("it launches", async || ids.iter().any(|id| stack.executions(id) > 0)).await;
    tokio::time::sleep(Duration::from_secs(20)).await;
    assert!(stack.executor.is_running());
    let creates = proxy.take_writes().into_iter().filter(|it| it.0 == Method::POST).count();
    assert!(creates < ids.len(), "the limit held no launch back");
}

#[tokio::test(flavor = "multi_thread")]
async fn a_pod_that_a_standby_saw_go_is_not_launched_again() {
    let mut settings = electing();
    settings["slipway"]["holdPods"] = false.into();
    let mut stack = Stack::configured(harness::simulated(2).await, settings).await;
    let id = stack.submit("sleep 600").await;
    stack.running(&id).await;
    let (standby, _proxy) = start_replica(&stack, "b").await;
    standby.process.logged("standing by").await;
    stack.executor.kill();
    stack.lab.api().delete_pod(&pod_of(&id)).await.unwrap();
    eventually("it ends or runs again", async || {
        stack.record(&id).is_finished() || stack.executions(&id) > 1
    })
    .await;
    assert_eq!(stack.executions(&id), 1);
    assert!(stack.failed(&id).await.contains("Pod was unexpectedly deleted"));
}

#[tokio::test(flavor = "multi_thread")]
async fn a_killed_leaders_late_create_starts_no_app_twice() {
    let (mut stack, proxy) =
        leader_behind_proxy(json!({"kubernetes": {"minimumPodAge": "1s"}})).await;
    let (standby, _own) = start_replica(&stack, "b").await;
    standby.process.logged("standing by").await;
    proxy.set(ApiFaults { create_delay: Duration::from_secs(33), ..Default::default() });
    let id = stack.submit("exit 0").await;
    eventually("the create is on its way", async || proxy.strikes().delayed > 0).await;
    stack.executor.kill();
    proxy.take_writes();

    let landed = async || proxy.take_writes().into_iter().find(|it| it.0 == Method::POST);
    let (_, status) = harness::eventually_some("the late create lands", landed).await;
    stack.succeeded_once(&id).await;
    stack.lab.pod_gone(&pod_of(&id)).await;
    assert_eq!(stack.executions(&id), 1, "the late create was answered with {status}");
    assert!([StatusCode::CONFLICT, StatusCode::CREATED].contains(&status));
}

#[tokio::test]
async fn without_the_right_to_the_lease_or_the_store_it_says_so_and_goes_on() {
    let mut settings = electing();
    settings["slipway"]["state"] = json!({"configMap": "state"});
    let mut stack = Stack::configured(harness::simulated(1).await, settings).await;
    stack.executor.signal(Signal::TERM);
    stack.executor.exited().await;
    for (pod, resource, complaint) in [
        ("b", "leases", "Cannot use the Lease"),
        ("a", "configmaps", "Working without the state ConfigMap"),
    ] {
        create_own_pod(&stack.lab, pod, json!({})).await;
        let proxy = Proxy::start(&stack.lab).await;
        proxy.set(ApiFaults { forbidden: Some(resource), ..Default::default() });
        let replica = stack.replica(pod, &proxy.kubeconfig);
        stack.succeeded_once(&stack.submit("exit 0").await).await;
        assert_eq!(replica.process.log().matches(complaint).count(), 1);
        stack.lab.kubectl(&["delete", "pod", pod, "--force"]).unwrap();
    }
}

#[tokio::test]
async fn a_verdict_with_no_pod_survives_a_crash_in_the_config_map() {
    let lab = harness::simulated(1).await;
    let foreign = json!({"metadata": {"name": "state"}, "data": {"note": "kept"}});
    lab.api().create("/api/v1/namespaces/default/configmaps", &foreign).await.unwrap();
    let mut stack =
        Stack::configured(lab, json!({"slipway": {"state": {"configMap": "state"}}})).await;
    let stored = async |stack: &Stack| stack.lab.api().get(STATE).await.unwrap()["data"].clone();
    stack.scheduler.with(|it| it.ingestion_delay = Duration::from_secs(15));
    let mut job = stack.job("exit 0").await;
    job.namespace = "late".into();
    let id = stack.scheduler.submit(&job.failing_fast());
    let verdicts =
        |stack: &Stack| stack.record(&id).runs.first().map_or(0, |it| it.verdicts().count());
    eventually("its refusal is reported", async || verdicts(&stack) == 1).await;
    assert!(stored(&stack).await["state.json"].as_str().unwrap().contains("not found"));

    stack.executor.kill();
    stack.lab.kubectl(&["create", "namespace", "late"]).unwrap();
    stack.executor.restart();
    stack.finished(&id).await;
    assert_eq!((verdicts(&stack), stack.executions(&id)), (2, 0));
    let is_empty = async || !stored(&stack).await.to_string().contains("not found");
    eventually("the verdict is removed", is_empty).await;
    assert_eq!(stored(&stack).await["note"], "kept");

    stack
        .lab
        .api()
        .patch(STATE, &json!({"data": {"state.json": "{\"format\": 9}"}}))
        .await
        .unwrap();
    stack.executor.restart();
    stack.executor.logged("format 9").await;
    assert!(stack.slipway(&["status"]).contains("Working without the state ConfigMap"));
    assert_eq!(stack.metric("slipway_state_unusable"), Some(1.0));
}
