//! `slipway.holdPods`.

use lab::GpuFault;
use serde_json::{Value, json};

use crate::harness::{self, Lab, Stack, pod_of};

async fn holding(lab: Lab) -> Stack {
    Stack::configured(lab, json!({"slipway": {"holdPods": true}})).await
}

fn is_held(pod: &Value) -> bool {
    pod["metadata"]["finalizers"] == json!(["slipway.armadaproject.io/hold"])
}

#[tokio::test]
async fn pods_that_are_deleted_while_the_executor_is_down_are_neither_lost_nor_run_again() {
    let Some(lab) = harness::real(1).await else { return };
    let mut stack = holding(lab).await;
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
    let mut stack = Stack::start(harness::simulated(1).await).await;
    let id = stack.submit("sleep 3600").await;
    stack.running(&id).await;
    stack.executor.kill();
    stack.lab.api().delete_pod(&pod_of(&id)).await.unwrap();
    stack.lab.pod_gone(&pod_of(&id)).await;
    stack.executor.restart();
    harness::eventually("it runs again", async || stack.executions(&id) == 2).await;
}

#[tokio::test]
async fn a_finalizer_goes_when_the_run_is_cancelled_or_its_name_is_needed_or_on_release() {
    let mut stack = holding(harness::simulated(2).await).await;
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
