//! Gangs on real kubelets.

use lab::GpuFault;
use serde_json::{Value, json};
use slipway::harness::EventKind::{Assigned, Running, Succeeded};
use slipway::harness::JobStatus;

use crate::harness::{self, Stack, eventually, pod_of};

const POLICY: &str = r#"{"maxRestarts": 2, "rules": [
    {"action": "FailJob", "onExitCodes": {"containerName": "main", "operator": "In", "values": [42]}}]}"#;

async fn real_stack() -> Option<Stack> {
    let settings = json!({"jobPolicies": {"queues": ["*"]}, "retry": {"inPlace": {"initialInterval": "500ms"}}});
    Some(Stack::configured(harness::real(2).await?, json!({"slipway": settings})).await)
}

fn signal(stack: &Stack, name: &str) {
    std::fs::write(stack.lab.shared_dir().join(name), "").unwrap();
}

/// Starts a gang whose members all succeed in their second generation. In the first, one exits with `code` at the
/// signal `fail`, one runs until it is killed, and one has succeeded. Each notes its generation for as long as it runs.
async fn start_gang(stack: &Stack, code: i32) -> Vec<String> {
    let beat = "echo $SLIPWAY_RESTART_ATTEMPT >>/lab/beats";
    let mut members = Vec::new();
    for first_time in [
        format!("until [ -e /lab/fail ]; do sleep 0.2; done; exit {code}"),
        format!("while :; do {beat}; sleep 0.2; done"),
        "exit 0".to_owned(),
    ] {
        let script =
            format!("{beat}; [ \"$SLIPWAY_RESTART_ATTEMPT\" = 1 ] && exit 0; {first_time}");
        let mut spec = stack.lab.pod_spec(&script);
        // The shell ignores SIGTERM, so an early next generation would overlap with it.
        spec["terminationGracePeriodSeconds"] = json!(4);
        let job = stack.job_from(spec).await;
        members.push(job.in_gang("trio", 3).annotated("slipway/failure-policy", POLICY));
    }
    let ids = stack.scheduler.submit_all(&members);
    for id in &ids {
        stack.running(id).await;
    }
    stack.lab.pod_in_phase(&pod_of(&ids[2]), "Succeeded").await;
    ids
}

async fn check_one_restart(stack: &Stack, ids: &[String]) {
    for id in ids {
        let job = stack.finished(id).await;
        assert_eq!(
            (&job.status, job.runs.len(), stack.executions(id)),
            (&JobStatus::Succeeded, 1, 2)
        );
    }
    let beats = std::fs::read_to_string(stack.lab.shared_dir().join("beats")).unwrap();
    let mut generations: Vec<_> = beats.lines().collect();
    generations.dedup();
    assert_eq!(generations, ["0", "1"], "generations overlapped");
}

#[tokio::test]
async fn a_member_refused_twice_starts_on_the_third_try_while_its_peers_keep_running() {
    let Some(stack) = real_stack().await else { return };
    stack.lab.break_gpus("node-2", GpuFault::Next(2));
    let member =
        stack.gpu_job(1, "until [ -e /lab/go ]; do sleep 0.2; done").await.in_gang("trio", 3);
    let ids = stack.scheduler.submit_copies(&member, 3);

    let mut refusals = Vec::new();
    for id in &ids {
        let node = stack.running(id).await.runs[0].node.to_string();
        let pod = stack.lab.pod_in_phase(&pod_of(id), "Running").await;
        let lineage = pod["metadata"]["annotations"]["slipway/lineage"].as_str().unwrap_or("{}");
        let lineage: Value = serde_json::from_str(lineage).unwrap();
        refusals.push((node, lineage["trail"]["attempts"].as_array().map_or(0, Vec::len)));
    }
    assert_eq!(refusals, [("node-1".into(), 0), ("node-2".into(), 2), ("node-1".into(), 0)]);
    signal(&stack, "go");
    for id in &ids {
        let job = stack.succeeded_once(id).await;
        assert_eq!(
            job.runs.iter().map(|run| run.phases()).collect::<Vec<_>>(),
            [[Assigned, Running, Succeeded]]
        );
    }
}

#[tokio::test]
async fn a_gang_of_three_restarts_once_after_a_member_exits_1_and_succeeds() {
    let Some(stack) = real_stack().await else { return };
    let ids = start_gang(&stack, 1).await;
    stack.settle().await;
    assert_eq!(stack.record(&ids[2]).status, JobStatus::Placed, "a success must wait for the rest");

    signal(&stack, "fail");
    check_one_restart(&stack, &ids).await;
    for id in &ids {
        assert_eq!(stack.record(id).runs[0].phases(), [Assigned, Running, Succeeded]);
    }
}

#[tokio::test]
async fn a_restart_survives_sigkill_both_while_members_stop_and_while_they_are_replaced() {
    let Some(mut stack) = real_stack().await else { return };
    let ids = start_gang(&stack, 1).await;
    let stubborn = pod_of(&ids[1]);
    let first_uid = stack.lab.pod_in_phase(&stubborn, "Running").await["metadata"]["uid"].clone();

    signal(&stack, "fail");
    let touched = |pod: &Value| pod["metadata"]["annotations"]["slipway/verdict"].is_string();
    stack
        .lab
        .pod_when(&stubborn, "is being stopped", |pod| {
            touched(pod) || pod["metadata"]["uid"] != first_uid
        })
        .await;
    stack.executor.restart();
    eventually("its first pod is gone", async || {
        stack
            .lab
            .api()
            .pod(&stubborn)
            .await
            .unwrap()
            .is_none_or(|pod| pod["metadata"]["uid"] != first_uid)
    })
    .await;
    stack.executor.restart();

    check_one_restart(&stack, &ids).await;
}

#[tokio::test]
async fn exit_42_under_fail_job_fails_the_gang_with_restarts_left_and_stops_the_rest() {
    let Some(stack) = real_stack().await else { return };
    let ids = start_gang(&stack, 42).await;

    signal(&stack, "fail");
    let message = stack.failed(&ids[0]).await;
    assert!(message.contains("42") && message.contains("main"), "{message}");
    let category =
        stack.record(&ids[0]).runs[0].verdict().unwrap().error().unwrap().failure_category.clone();
    assert_eq!(category, "job-policy");
    stack.failed(&ids[1]).await;
    eventually("no member runs", async || {
        let pods = stack.lab.api().pods().await.unwrap();
        pods.iter()
            .all(|pod| pod["status"]["containerStatuses"][0]["state"]["terminated"].is_object())
    })
    .await;
    for id in &ids {
        assert_eq!((stack.finished(id).await.runs.len(), stack.executions(id)), (1, 1));
    }
}
