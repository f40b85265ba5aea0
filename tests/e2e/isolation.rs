//! One namespace, or one kind of call, starves no other.

use http::Method;
use lab::Behaviour;
use serde_json::json;
use slipway::harness::{EventKind, Job, JobStatus};

use crate::harness::{self, Proxy, Stack, Webhook, pod_of};

/// More jobs than `maxLeasedJobs`, which a webhook reviews, in a namespace of their own.
async fn submit_reviewed(stack: &Stack) -> Vec<String> {
    stack.lab.kubectl(&["create", "namespace", "reviewed"]).unwrap();
    let mut job = stack.job("exit 0").await.annotated("review", "");
    job.namespace = "reviewed".into();
    stack.scheduler.submit_copies(&job, 120)
}

async fn others_succeed(stack: &Stack) {
    for id in stack.scheduler.submit_copies(&stack.job("exit 0").await, 40) {
        assert_eq!(stack.succeeded_once(&id).await.runs.len(), 1);
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_webhook_that_hangs_in_one_namespace_holds_up_no_other_and_costs_no_attempt() {
    let lab = harness::simulated(4).await;
    let webhook = Webhook::install(&lab, json!({"timeoutSeconds": 10})).await;
    let stack = Stack::start(lab).await;
    let reviewed = submit_reviewed(&stack).await;
    others_succeed(&stack).await;
    stack.executor.logged("failed calling webhook").await;
    others_succeed(&stack).await;
    assert!(stack.unschedulable_nodes().is_empty());

    webhook.respond(json!({"allowed": true}));
    for id in reviewed {
        assert_eq!(stack.succeeded_once(&id).await.runs.len(), 1);
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_denial_with_503_is_an_answer() {
    let lab = harness::simulated(4).await;
    let webhook = Webhook::install(&lab, json!({})).await;
    webhook.respond(json!({"allowed": false, "status": {"code": 503, "message": "not today"}}));
    let stack = Stack::start(lab).await;
    let reviewed = submit_reviewed(&stack).await;
    others_succeed(&stack).await;
    for id in reviewed {
        assert!(stack.failed(&id).await.contains("denied the request: not today"));
    }
    assert!(!stack.executor.log().contains("API server is away"));
}

#[tokio::test(flavor = "multi_thread")]
async fn a_pod_is_launched_past_a_webhook_that_fails_open_after_30_seconds() {
    let lab = harness::simulated(1).await;
    let settings = json!({"timeoutSeconds": 30, "failurePolicy": "Ignore"});
    let _webhook = Webhook::install(&lab, settings).await;
    let stack = Stack::start(lab).await;
    let id = stack.scheduler.submit(&stack.job("exit 0").await.annotated("review", ""));
    assert_eq!(stack.succeeded_once(&id).await.runs.len(), 1);
}

#[tokio::test]
async fn a_job_does_not_start_while_a_finalizer_holds_its_earlier_service() {
    let settings = json!({
        "application": {"maxLeasedJobs": 1},
        "kubernetes": {"podKillTimeout": "3s", "stuckTerminatingPodExpiry": "3s"},
    });
    let stack = Stack::configured(harness::simulated(4).await, settings).await;
    stack.lab.simulation().behave(|arrival| match arrival.attempt {
        1 if arrival.annotations.contains_key("has_ingress") => {
            Behaviour::wait("ContainerCreating", "")
        }
        _ => Behaviour::Command,
    });
    let mut spec = stack.lab.pod_spec("sleep 3600");
    spec["containers"][0]["ports"] = json!([{"containerPort": 80}]);
    let job = json!({"namespace": "default", "podSpec": spec, "services": [{"type": "NodePort", "ports": [80]}]});
    let file = json!({"queue": "q", "jobSetId": "set", "jobs": [job]}).to_string();
    let api = stack.lab.api();
    let id = stack.scheduler.submit(&Job::from_job_file(&api.client(), &file).await.unwrap()[0]);

    const SERVICES: &str = "/api/v1/namespaces/default/services";
    let selected = format!("{SERVICES}?labelSelector=armada_job_id");
    let listed = async || api.list(&selected).await.unwrap().pop();
    let first = harness::eventually_some("it has a Service", listed).await;
    let service = format!("{SERVICES}/{}", first["metadata"]["name"].as_str().unwrap());
    let finalizers = |names: &[&str]| json!({"metadata": {"finalizers": names}});
    api.patch(&service, &finalizers(&["example.com/balancer"])).await.unwrap();
    let is_waiting = |pod: &serde_json::Value| pod["status"]["containerStatuses"].is_array();
    stack.lab.pod_when(&pod_of(&id), "is being started", is_waiting).await;
    let refused = json!({"status": {"phase": "Failed", "reason": "OutOfcpu"}});
    api.patch_pod(&format!("{}/status", pod_of(&id)), &refused).await.unwrap();

    let has_waited =
        |job: &slipway::harness::JobRecord| job.runs.get(1).is_some_and(|run| run.end.is_some());
    let run = stack.job_when(&id, "is handed back again", has_waited).await.runs.remove(1);
    assert_eq!(run.phases(), [EventKind::Returned { attempted: true }]);
    let message = run.verdict().unwrap().message();
    assert!(message.contains("is held by the finalizer example.com/balancer"), "{message}");
    assert_eq!(stack.executions(&id), 0);

    api.patch(&service, &finalizers(&[])).await.unwrap();
    let is_announced = |job: &slipway::harness::JobRecord| {
        job.runs.iter().any(|run| run.first(EventKind::IngressInfo).is_some())
    };
    assert_eq!(
        stack.job_when(&id, "has its Service", is_announced).await.status,
        JobStatus::Placed
    );
    others_succeed(&stack).await;
}

#[tokio::test(flavor = "multi_thread")]
async fn cancelled_pods_are_deleted_before_the_launches_that_came_with_them() {
    const JOBS: usize = 100;
    let lab = harness::simulated(4).await;
    let proxy = Proxy::start(&lab).await;
    let stack = Stack::through(lab, &proxy.kubeconfig, Default::default(), json!({})).await;
    let job = std::sync::Arc::new(stack.job("sleep 3600").await);
    let old = stack.scheduler.submit_copies(&job, JOBS);
    for id in &old {
        let is_marked =
            |pod: &serde_json::Value| pod["metadata"]["annotations"]["Running"].is_string();
        stack.lab.pod_when(&pod_of(id), "runs", is_marked).await;
    }

    proxy.take_writes();
    let new: Vec<_> = (0..JOBS).map(|n| format!("new{n}")).collect();
    stack.scheduler.with(|scheduler| {
        old.iter().for_each(|id| scheduler.cancel(id));
        new.iter().for_each(|id| scheduler.submit(id.clone(), job.clone()));
    });
    for id in &new {
        stack.running(id).await;
    }
    let (mut creates, mut deletes) = (0, 0);
    for (method, _) in proxy.take_writes() {
        creates += usize::from(method == Method::POST);
        deletes += usize::from(method == Method::DELETE && creates < JOBS / 2);
    }
    assert!(deletes > JOBS / 2, "{deletes} deletes came before half of the creates");
}
