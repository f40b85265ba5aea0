//! What real helm does with the chart on real kubelets: upgrades, rollbacks and uninstalls.

use serde_json::{Value, json};
use slipway::harness::{Job, JobStatus, SchedulerServer};

use crate::harness::chart::{helm, helm_line, install, lab_values};
use crate::harness::{self, Lab, Process, eventually, eventually_some, pod_of};

fn values(slipway: Value) -> Value {
    json!({
        "applicationConfig": {"task": {"jobLeaseRenewalInterval": "1s"}, "slipway": slipway},
        "resources": {"requests": {"cpu": "50m", "memory": "128Mi"}, "limits": {"cpu": "1"}},
    })
}

fn upgrade(lab: &Lab, flags: &[&str], layers: &[&Value]) -> String {
    let args = [&["upgrade", "--namespace=armada"], flags].concat();
    helm(lab.command(lab::program("helm").unwrap()), &args, layers).unwrap()
}

fn kubectl(lab: &Lab, line: &str) -> String {
    lab.kubectl(&Vec::from_iter(line.split(' '))).unwrap()
}

async fn executors(lab: &Lab) -> Vec<Value> {
    lab.api().list("/api/v1/namespaces/armada/pods?labelSelector=app%3Dslipway").await.unwrap()
}

async fn executors_that(lab: &Lab, check: impl Fn(&Value) -> bool) -> Vec<String> {
    let pods = executors(lab).await.into_iter().filter(check);
    pods.map(|pod| pod["metadata"]["name"].as_str().unwrap().to_owned()).collect()
}

fn is_ready(pod: &Value) -> bool {
    pod["status"]["containerStatuses"][0]["ready"] == true
}

fn must_elect(pod: &Value) -> bool {
    pod["spec"]["containers"][0]["args"].to_string().contains("--require-election")
}

/// Waits until a pod that passes the check has exited with an error, and returns that error.
async fn error_of(lab: &Lab, check: impl Fn(&Value) -> bool) -> String {
    let error = |pod: &Value| {
        let status = &pod["status"]["containerStatuses"][0];
        let ends = [&status["state"]["terminated"], &status["lastState"]["terminated"]];
        ends.into_iter().find_map(|end| end["message"].as_str().map(String::from))
    };
    let found = async || executors(lab).await.iter().filter(|pod| check(pod)).find_map(error);
    eventually_some("an executor exits", found).await
}

async fn rolled_out(lab: &Lab, replicas: usize) {
    eventually("the rollout is over", async || {
        let pods = executors(lab).await;
        pods.len() == replicas && pods.iter().all(|pod| is_ready(pod) && must_elect(pod))
    })
    .await;
}

/// Returns the id of a job that runs until the file `done` appears.
async fn start_job(lab: &Lab, scheduler: &SchedulerServer) -> String {
    let spec = lab.pod_spec("until [ -e /lab/done ]; do sleep 1; done");
    let id =
        scheduler.submit(&Job::from_pod_spec(&lab.api().client(), "default", spec).await.unwrap());
    assert!(is_held(&lab.pod_in_phase(&pod_of(&id), "Running").await));
    id
}

async fn release_by_hand(lab: &Lab, scheduler: &SchedulerServer) {
    let mut release = lab.slipway();
    release.env("ARMADA_EXECUTORAPICONNECTION_ARMADAURL", scheduler.address().to_string());
    release.args(["release", "--stop-deployment=armada/slipway"]);
    let mut release = Process::spawn(lab, release);
    assert!(release.exited().await.success());
}

fn is_held(pod: &Value) -> bool {
    pod["metadata"]["finalizers"].is_array()
}

async fn assert_runs_on_and_can_be_deleted(lab: &Lab, id: &str) {
    let pod = lab.api().pod(&pod_of(id)).await.unwrap().unwrap();
    assert_eq!((&pod["status"]["phase"], lab.executions(&pod_of(id))), (&json!("Running"), 1));
    assert!(pod["metadata"]["deletionTimestamp"].is_null());
    lab.api().delete_pod(&pod_of(id)).await.unwrap();
    lab.pod_gone(&pod_of(id)).await;
}

#[tokio::test]
async fn an_upgrade_starts_no_second_executor_that_does_not_elect() {
    let Some(lab) = harness::real(1).await else { return };
    let scheduler = SchedulerServer::start().unwrap();
    // Like the first release, it neither elects nor waits.
    let alone = json!({"leaderElection": {"enabled": false}, "waitForPredecessor": false});
    install(&lab, &scheduler, &values(alone));
    let first = executors_that(&lab, is_ready).await;

    // The chart cannot see this value. Its own pods refuse it, and so the rollout stops half way.
    kubectl(&lab, "-n armada create configmap settings --from-literal=elect=false");
    let mut hidden = values(json!({"leaderElection": {"enabled": true}}));
    let given = helm_line(&lab, "get values slipway --output=json").unwrap();
    let env = serde_json::from_str::<Value>(&given).unwrap()["env"].take();
    let from = json!({"configMapKeyRef": {"name": "settings", "key": "elect"}});
    let variable = json!({"name": "ARMADA_SLIPWAY_LEADERELECTION_ENABLED", "valueFrom": from});
    hidden["env"] = env.as_array().unwrap().iter().cloned().chain([variable]).collect();
    upgrade(&lab, &["--reuse-values"], &[&hidden]);

    let error = error_of(&lab, must_elect).await;
    assert!(error.contains("slipway.leaderElection.enabled is false"), "{error}");
    // Kubernetes has added a pod of the old template, to make up the two replicas.
    let error = error_of(&lab, |pod| !must_elect(pod)).await;
    assert!(error.contains("application_config.yaml"), "{error}");
    assert_eq!(executors_that(&lab, is_ready).await, first);

    upgrade(&lab, &["--reuse-values"], &[&json!({"env": env})]);
    rolled_out(&lab, 2).await;

    kubectl(&lab, "-n armada delete rolebinding slipway-lease");
    kubectl(&lab, "-n armada delete pods --selector=app=slipway");
    let error = error_of(&lab, must_elect).await;
    assert!(error.contains("cannot use the Lease"), "{error}");
}

#[tokio::test]
async fn an_uninstall_lets_go_of_every_pod_and_harms_no_job_or_else_removes_nothing() {
    let Some(lab) = harness::real(1).await else { return };
    let scheduler = SchedulerServer::start().unwrap();
    kubectl(&lab, "create namespace armada");
    kubectl(&lab, "-n armada create serviceaccount mine");
    kubectl(&lab, "label namespace armada pod-security.kubernetes.io/enforce=restricted");
    // With a state ConfigMap, the executor itself would let the deleted pod go.
    let mut values = values(json!({"state": {"configMap": ""}}));
    values["customServiceAccount"] = json!("mine");
    install(&lab, &scheduler, &values);
    let (running, deleted) = (start_job(&lab, &scheduler).await, start_job(&lab, &scheduler).await);

    // Only this pod shows that its job ran, and the scheduler cannot be told.
    scheduler.stop();
    lab.api().delete_pod(&pod_of(&deleted)).await.unwrap();
    lab.pod_in_phase(&pod_of(&deleted), "Failed").await;
    helm_line(&lab, "uninstall slipway").unwrap_err();
    let log = kubectl(&lab, "-n armada logs job/slipway-release");
    assert!(log.contains("the scheduler could not be told"), "{log}");
    assert!(executors(&lab).await.iter().all(|pod| !is_ready(pod)));
    assert!(is_held(&lab.api().pod(&pod_of(&deleted)).await.unwrap().unwrap()));

    let metadata = json!({"name": "copy", "finalizers": ["slipway.armadaproject.io/hold"]});
    let copy = json!({"metadata": metadata, "spec": lab.pod_spec("exit 0")});
    lab.api().create("/api/v1/namespaces/default/pods", &copy).await.unwrap();

    scheduler.resume().unwrap();
    helm_line(&lab, "uninstall slipway").unwrap();
    lab.pod_gone(&pod_of(&deleted)).await;
    assert!(!is_held(&lab.api().pod("copy").await.unwrap().unwrap()));
    let job = scheduler.job(&deleted).unwrap();
    assert!(matches!(job.status, JobStatus::Failed(_)) && job.runs.len() == 1, "{job:?}");
    assert_runs_on_and_can_be_deleted(&lab, &running).await;
    let left =
        || kubectl(&lab, "-n armada get deployments,jobs,pods,roles,rolebindings,secrets -o name");
    eventually("nothing is left", async || left().is_empty()).await;
}

#[tokio::test]
async fn a_hook_whose_image_cannot_run_stops_nothing_and_can_be_done_by_hand() {
    let Some(lab) = harness::real(1).await else { return };
    let scheduler = SchedulerServer::start().unwrap();
    let mut values = values(json!({}));
    values["replicas"] = json!(1);
    install(&lab, &scheduler, &values);
    let id = start_job(&lab, &scheduler).await;
    let active = executors_that(&lab, is_ready).await;
    upgrade(
        &lab,
        &["--reuse-values"],
        &[&json!({"image": {"tag": "missing", "pullPolicy": "Never"}})],
    );

    helm_line(&lab, "uninstall slipway --timeout=5s").unwrap_err();
    assert_eq!(executors_that(&lab, is_ready).await, active);

    release_by_hand(&lab, &scheduler).await;
    helm_line(&lab, "uninstall slipway --no-hooks").unwrap();
    assert_runs_on_and_can_be_deleted(&lab, &id).await;
}

/// One replica that rolls, as Armada's chart has. It stands for that executor, and counts its starts.
fn write_other_chart(lab: &Lab) -> String {
    let mut pod = lab.pod_spec("echo >>/lab/others; sleep 3600");
    pod["restartPolicy"] = json!("Always");
    let labels = json!({"app": "slipway"});
    let deployment = json!({
        "apiVersion": "apps/v1", "kind": "Deployment", "metadata": {"name": "slipway"},
        "spec": {
            "replicas": 1, "selector": {"matchLabels": labels},
            "template": {"metadata": {"labels": labels}, "spec": pod},
        },
    });
    let chart = lab.dir().join("other");
    std::fs::create_dir_all(chart.join("templates")).unwrap();
    std::fs::write(chart.join("Chart.yaml"), "{apiVersion: v2, name: other, version: 1.0.0}")
        .unwrap();
    std::fs::write(chart.join("templates/deployment.yaml"), deployment.to_string()).unwrap();
    chart.display().to_string()
}

#[tokio::test]
async fn the_chart_takes_over_from_another_and_is_rolled_back_as_documented() {
    let Some(lab) = harness::real(1).await else { return };
    let scheduler = SchedulerServer::start().unwrap();
    let starts = || std::fs::read(lab.shared_dir().join("others")).unwrap_or_default().len();
    helm_line(&lab, &format!("install slipway {} --create-namespace", write_other_chart(&lab)))
        .unwrap();
    eventually("the other executor runs", async || starts() == 1).await;

    let layers = [&lab_values(&lab, &scheduler), &values(json!({}))];
    assert!(upgrade(&lab, &[], &layers).contains("repeat the upgrade"));
    rolled_out(&lab, 1).await;
    upgrade(&lab, &[], &layers);
    rolled_out(&lab, 2).await;
    assert_eq!(starts(), 1);
    let id = start_job(&lab, &scheduler).await;

    release_by_hand(&lab, &scheduler).await;
    helm_line(&lab, "rollback slipway 1").unwrap();
    eventually(
        "only the other executor runs",
        async || matches!(&executors(&lab).await[..], [pod] if is_ready(pod) && !must_elect(pod)),
    )
    .await;
    assert_runs_on_and_can_be_deleted(&lab, &id).await;
    assert_eq!(starts(), 2);
}
