//! A run from its lease to the removal of its pod.

use lab::{Behaviour, GpuFault};
use serde_json::json;
use slipway::harness::EventKind::{Assigned, Failed, Returned, Running, Succeeded};
use slipway::harness::proto::error::Reason;
use slipway::harness::proto::kubernetes_main_object::Object;

use crate::harness::{self, Stack, eventually, pod_of};

#[tokio::test]
async fn a_job_refused_by_a_real_kubelet_runs_exactly_once_elsewhere_and_a_failing_job_is_not_retried()
 {
    let Some(lab) = harness::real(2).await else { return };
    lab.break_gpus("node-1", GpuFault::Always);
    let stack = Stack::start(lab).await;
    let training = stack.scheduler.submit(&stack.gpu_job(1, "sleep 2").await);
    let buggy = stack.submit("exit 1").await;

    let job = stack.succeeded_once(&training).await;
    let [refused, retried] = &job.runs[..] else { panic!("{} runs", job.runs.len()) };
    assert_eq!((&*refused.node, &*retried.node), ("node-1", "node-2"));
    let hand_back = refused.verdict().unwrap();
    assert_eq!(hand_back.kind, Returned { attempted: true });
    assert!(hand_back.message().contains("GPU is lost"), "{}", hand_back.message());
    assert!(refused.first(Running).is_none());
    assert_eq!(retried.phases(), [Assigned, Running, Succeeded]);
    let pod = stack.lab.pod_in_phase(&pod_of(&training), "Succeeded").await;
    assert_eq!(pod["metadata"]["labels"]["armada_job_run_id"], retried.id);

    stack.failed(&buggy).await;
    stack.settle().await;
    let job = stack.record(&buggy);
    assert_eq!((job.runs.len(), stack.executions(&buggy), stack.executions(&training)), (1, 1, 1));
    let error = job.runs[0].verdict().unwrap().error().unwrap();
    let Some(Reason::PodError(error)) = &error.reason else { panic!("{error:?}") };
    assert_eq!(error.container_errors.iter().map(|it| it.exit_code).collect::<Vec<_>>(), [1]);
}

#[tokio::test]
async fn a_pod_that_a_real_kubelet_cannot_pull_is_handed_back_on_the_kubelets_last_word() {
    let Some(lab) = harness::real(2).await else { return };
    let check = json!({"state": "Waiting", "reasonRegexp": "ErrImagePull|ImagePullBackOff", "gracePeriod": "1s", "action": "Retry"});
    let settings = json!({"kubernetes": {"pendingPodChecks": {"containerStatuses": [check]}}});
    let stack = Stack::configured(lab, settings).await;
    let mut spec = stack.lab.pod_spec("exit 0");
    spec["containers"][0]["image"] = json!("127.0.0.1:5999/missing:1");
    let id = stack.scheduler.submit(&stack.job_from(spec).await);

    let job = stack.finished(&id).await;
    let runs: Vec<_> = job.runs.iter().map(|run| (&*run.node, run.phases())).collect();
    let handed_back = vec![Assigned, Returned { attempted: true }];
    assert_eq!(runs, [("node-1", handed_back.clone()), ("node-2", handed_back)]);
    // No finalizer outlasts the run.
    stack.lab.pod_gone(&pod_of(&id)).await;
}

#[tokio::test]
async fn a_cancellation_removes_a_running_or_pending_pod_and_nothing_else() {
    let stack = Stack::start(harness::simulated(2).await).await;
    let (running, bystander) = (stack.submit("sleep 600").await, stack.submit("sleep 600").await);
    stack.running(&running).await;
    stack.running(&bystander).await;
    stack.lab.simulation().behave(|_| Behaviour::wait("ContainerCreating", ""));
    let pending = stack.submit("sleep 600").await;
    stack
        .lab
        .pod_when(&pod_of(&pending), "has a node", |pod| pod["spec"]["nodeName"].is_string())
        .await;

    for id in [&running, &pending] {
        stack.scheduler.with(|scheduler| scheduler.cancel(id));
        stack.lab.pod_gone(&pod_of(id)).await;
    }
    eventually("the executor lists only the bystander", async || {
        let request = stack.scheduler.last_request().unwrap();
        let on_nodes: usize = request.nodes.iter().map(|node| node.run_ids_by_state.len()).sum();
        on_nodes + request.unassigned_job_run_ids.len() == 1
    })
    .await;
    for id in [&running, &pending] {
        assert_eq!(stack.record(id).runs[0].verdict(), None);
    }
    stack.lab.simulation().finish(&pod_of(&bystander), 0);
    stack.succeeded_once(&bystander).await;
}

#[tokio::test]
async fn a_lease_that_cannot_become_a_pod_fails_alone_and_says_why() {
    let stack = Stack::start(harness::simulated(1).await).await;
    stack.scheduler.set_faults(|faults| {
        faults.edit_leases = Some(Box::new(|lease| {
            let main_object = &mut lease.job.as_mut().unwrap().main_object;
            match (lease.queue.as_str(), main_object.as_mut().and_then(|it| it.object.as_mut())) {
                ("garbled", Some(Object::PodSpec(spec))) => spec.pod_spec = vec![0xff; 9].into(),
                ("empty", _) => *main_object = None,
                _ => {}
            }
        }));
    });
    let good = stack.job("exit 0").await;
    let (mut homeless, mut mislabelled) = (good.clone(), good.clone());
    homeless.namespace = "nowhere".to_owned();
    mislabelled.labels.insert("team".to_owned(), "not a label!".to_owned());
    let bad = [
        (good.clone().in_queue("garbled"), "spec"),
        (good.clone().in_queue("empty"), "spec"),
        (homeless, "nowhere"),
        (mislabelled, "not a label!"),
        (
            good.clone().annotated("slipway/min-retry-interval", "soon"),
            "slipway/min-retry-interval",
        ),
        (good.clone().annotated("slipway/failure-policy", "maxRestarts: many"), "maxRestarts"),
    ];
    let ids = stack.scheduler.submit_all(bad.iter().map(|(job, _)| job).chain([&good]));

    for (id, (_, cause)) in ids.iter().zip(&bad) {
        let message = stack.failed(id).await;
        assert!(message.contains(cause), "{message:?} does not name {cause:?}");
        assert_eq!(stack.record(id).runs[0].phases(), [Failed]);
    }
    stack.succeeded_once(ids.last().unwrap()).await;
    assert_eq!(stack.lab.api().pods().await.unwrap().len(), 1);
}

#[tokio::test]
async fn a_finished_pod_outlasts_its_runs_cancellation_and_goes_when_its_retention_ends() {
    let retention = json!({"kubernetes": {"minimumPodAge": "1s", "failedPodExpiry": "1h"}});
    let mut stack = Stack::configured(harness::simulated(1).await, retention).await;
    let (succeeded, failed) = (stack.submit("exit 0").await, stack.submit("exit 1").await);
    stack
        .job_when(&failed, "is cancelled", |job| {
            job.runs.iter().any(|run| stack.scheduler.with(|it| it.has_cancelled(&run.id)))
        })
        .await;
    stack.succeeded_once(&succeeded).await;

    stack.lab.pod_gone(&pod_of(&succeeded)).await;
    stack.settle().await;
    stack.lab.api().pod(&pod_of(&failed)).await.unwrap().expect("the failed pod is kept");

    let shorter = json!({"kubernetes": {"minimumPodAge": "1s", "failedPodExpiry": "2s"}});
    std::fs::write(stack.lab.dir().join("test.yaml"), shorter.to_string()).unwrap();
    stack.executor.restart();
    stack.lab.pod_gone(&pod_of(&failed)).await;
    assert_eq!(stack.record(&failed).runs[0].verdicts().count(), 1);
}
