//! `slipway release`, on pods that the executor really left behind.

use lab::Behaviour;
use serde_json::{Value, json};
use slipway::harness::EventKind;

use crate::harness::{self, Stack, pod_of};

fn is_held(pod: &Value) -> bool {
    pod["metadata"]["finalizers"].to_string().contains("slipway")
}

/// Whether it succeeded, and what it printed.
fn release(stack: &Stack, flags: &[&str]) -> (bool, String) {
    let mut command = stack.lab.slipway();
    command.current_dir(stack.lab.dir()).args(["release", "--config=base.yaml,test.yaml"]);
    let output = command.args(flags).output().unwrap();
    (output.status.success(), String::from_utf8([output.stdout, output.stderr].concat()).unwrap())
}

/// A running job whose pod is deleted while the executor is down.
async fn delete_behind_its_back(stack: &mut Stack) -> String {
    let id = stack.submit("sleep 600").await;
    stack.running(&id).await;
    stack.lab.pod_when(&pod_of(&id), "is held", is_held).await;
    stack.executor.kill();
    stack.lab.api().delete_pod(&pod_of(&id)).await.unwrap();
    stack.lab.pod_in_phase(&pod_of(&id), "Failed").await;
    id
}

#[tokio::test]
async fn it_frees_names_drops_finalizers_and_lets_no_job_run_twice() {
    let settings = json!({"slipway": {"holdPods": true, "retry": {"minInterval": "5m"}}});
    let mut stack = Stack::configured(harness::simulated(2).await, settings).await;
    stack.lab.simulation().behave(|arrival| match arrival.attempt {
        1 if arrival.annotations.contains_key("unlucky") => {
            Behaviour::Refuse { reason: "OutOfcpu".into(), message: "Pod was rejected".into() }
        }
        _ => Behaviour::Command,
    });
    let refused = stack.scheduler.submit(&stack.job("exit 0").await.annotated("unlucky", "yes"));
    let (running, failed) = (stack.submit("sleep 600").await, stack.submit("exit 1").await);
    let annotated = |key| move |pod: &Value| pod["metadata"]["annotations"][key].is_string();
    stack.lab.pod_when(&pod_of(&refused), "has its verdict", annotated("slipway/verdict")).await;
    stack.lab.pod_when(&pod_of(&failed), "is reported", annotated("Failed")).await;
    stack.lab.pod_when(&pod_of(&running), "runs", annotated("Running")).await;
    let deleted = delete_behind_its_back(&mut stack).await;

    // Kubelets go on writing statuses, so only what a release would write is compared.
    let marks = async || {
        let pods = stack.lab.api().pods().await.unwrap();
        let marks_of = |pod: &Value| {
            (
                pod["metadata"]["annotations"].clone(),
                is_held(pod),
                pod["metadata"]["deletionTimestamp"].is_string(),
            )
        };
        pods.iter().map(marks_of).collect::<Vec<_>>()
    };
    let before = marks().await;
    let (_, plan) = release(&stack, &["--dry-run"]);
    assert!(plan.contains(&format!("{}: delete\n", pod_of(&refused))), "{plan}");
    assert_eq!(marks().await, before);

    let (succeeded, said) = release(&stack, &[]);
    assert!(succeeded, "{said}");
    let left = stack.lab.api().pods().await.unwrap();
    let has = |id: &str| left.iter().any(|pod| pod["metadata"]["name"] == pod_of(id));
    assert!(
        left.len() == 2 && has(&running) && has(&failed) && !left.iter().any(is_held),
        "{said}"
    );
    assert!(stack.failed(&deleted).await.contains("not run again"));
    assert!(release(&stack, &[]).1.starts_with("Pods released: 0."));

    // Whichever executor comes next finds nothing in its way.
    stack.executor.restart();
    stack.succeeded_once(&refused).await;
    stack.lab.simulation().finish(&pod_of(&running), 0);
    stack.succeeded_once(&running).await;
    assert_eq!([&failed, &deleted].map(|id| stack.executions(id)), [1, 1]);
}

#[tokio::test]
async fn without_the_scheduler_it_keeps_a_deleted_pod_that_ran_unless_forced() {
    let settings = json!({"slipway": {"holdPods": true}});
    let mut stack = Stack::configured(harness::simulated(1).await, settings).await;
    let id = delete_behind_its_back(&mut stack).await;
    stack.scheduler.stop();

    let (succeeded, said) = release(&stack, &[]);
    assert!(!succeeded && said.contains("its job would run again"), "{said}");
    assert!(is_held(&stack.lab.api().pod(&pod_of(&id)).await.unwrap().unwrap()));

    assert!(release(&stack, &["--force"]).0);
    assert_eq!(stack.lab.api().pod(&pod_of(&id)).await.unwrap(), None);
    assert!(stack.record(&id).runs[0].first(EventKind::Failed).is_none());
}

#[tokio::test]
async fn it_names_the_finalizer_that_keeps_a_needed_name_taken() {
    let settings = json!({"slipway": {"retry": {"minInterval": "5m"}}, "kubernetes": {"podKillTimeout": "0s"}});
    let mut stack = Stack::configured(harness::simulated(2).await, settings).await;
    stack
        .lab
        .simulation()
        .behave(|_| Behaviour::Refuse { reason: "OutOfcpu".into(), message: String::new() });
    let pod = pod_of(&stack.submit("exit 0").await);
    let has_verdict = |pod: &Value| pod["metadata"]["annotations"]["slipway/verdict"].is_string();
    stack.lab.pod_when(&pod, "has its verdict", has_verdict).await;
    stack.executor.kill();
    let finalizer = json!({"metadata": {"finalizers": ["example.com/keep"]}});
    stack.lab.api().patch_pod(&pod, &finalizer).await.unwrap();

    let (succeeded, said) = release(&stack, &[]);
    assert!(!succeeded && said.contains("held by the finalizer example.com/keep"), "{said}");
}
