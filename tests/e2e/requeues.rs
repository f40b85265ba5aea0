//! Gangs that meet a bad node.

use std::time::Duration;

use lab::GpuFault;
use serde_json::json;
use slipway::harness::{EventKind, JobRecord, JobStatus, RunEnd};

use crate::harness::{self, Lab, Stack, eventually, pod_of};

const UNTIL_GO: &str = "until [ -e /lab/go ]; do sleep 0.2; done";

/// The first node is broken, and the embedded scheduler tries it first.
async fn choosing(choice: &str, lab: Lab) -> Stack {
    lab.break_gpus("node-1", GpuFault::Always);
    let mut settings = harness::long_quarantines();
    settings["slipway"]["gangs"] = json!({"onLostMember": choice});
    // A quarantine outlasts a restart only there.
    settings["slipway"]["state"] = json!({"configMap": "state"});
    Stack::configured(lab, settings).await
}

async fn submit_pair(stack: &Stack, script: &str) -> Vec<String> {
    stack.scheduler.submit_copies(&stack.gpu_job(8, script).await.in_gang("pair", 2), 2)
}

fn runs_again(job: &JobRecord) -> bool {
    job.runs.len() == 2 && job.runs[1].first(EventKind::Running).is_some()
}

async fn running_again(stack: &Stack, id: &str) -> JobRecord {
    let job = stack.job_when(id, "runs again", runs_again).await;
    assert_eq!(job.runs[0].end, Some(RunEnd::Returned { attempted: false }));
    assert_ne!(&*job.runs[1].node, "node-1");
    job
}

#[tokio::test]
async fn on_real_kubelets_a_gang_gets_past_a_dead_gpu_through_a_crash_and_never_overlaps_itself() {
    let Some(lab) = harness::real(3).await else { return };
    let mut stack = choosing("Requeue", lab).await;
    // The shell ignores SIGTERM, so a next generation that came early would overlap with it.
    let script = "[ -e /lab/stopping ] && n=1 || n=0; until [ -e /lab/go ]; do echo $n >>/lab/beats; sleep 0.1; done";
    let ids = submit_pair(&stack, script).await;
    let beats =
        || std::fs::read_to_string(stack.lab.shared_dir().join("beats")).unwrap_or_default();
    eventually("the healthy member beats", async || !beats().is_empty()).await;
    std::fs::write(stack.lab.shared_dir().join("stopping"), "").unwrap();

    let is_marked =
        |pod: &serde_json::Value| pod["metadata"]["annotations"]["slipway/verdict"].is_string();
    stack.lab.pod_when(&pod_of(&ids[1]), "is being stopped", is_marked).await;
    eventually("the quarantine is stored", async || {
        let stored = stack.lab.kubectl(&["get", "configmap", "state", "--output=yaml"]);
        stored.is_ok_and(|it| it.contains("node-1"))
    })
    .await;
    stack.executor.restart();

    for id in &ids {
        let job = running_again(&stack, id).await;
        let message = job.runs[0].verdict().unwrap().message().to_owned();
        assert!(
            message.contains("GPU is lost") && message.contains("requeued (1 of 3)"),
            "{message}"
        );
    }
    assert_eq!(stack.unschedulable_nodes(), ["node-1"]);
    let beats = || std::fs::read_to_string(stack.lab.shared_dir().join("beats")).unwrap();
    eventually("the next generation beats", async || beats().contains('1')).await;
    std::fs::write(stack.lab.shared_dir().join("go"), "").unwrap();
    for id in &ids {
        let job = stack.finished(id).await;
        assert_eq!((job.status, job.runs.len()), (JobStatus::Succeeded, 2));
    }
    assert!(!beats().contains("1\n0"), "generations overlapped");
}

#[tokio::test]
async fn on_real_kubelets_stop_ends_the_healthy_member_and_tells_it_why() {
    let Some(lab) = harness::real(2).await else { return };
    let stack = choosing("Stop", lab).await;
    let ids = submit_pair(&stack, UNTIL_GO).await;

    let message = stack.failed(&ids[1]).await;
    let story = format!("job {} failed on node node-1", ids[0]);
    assert!(message.contains(&story) && message.contains("GPU is lost"), "{message}");
    stack.lab.pod_in_phase(&pod_of(&ids[1]), "Failed").await;
    eventually("the node is closed", async || stack.unschedulable_nodes() == ["node-1"]).await;
}

#[tokio::test]
async fn a_gang_that_is_leased_to_a_quarantined_node_is_requeued_with_no_member_started() {
    let lab = harness::simulated(4).await;
    let signal = json!({"name": "bad", "label": {"key": "bad"}, "action": "Quarantine"});
    let settings =
        json!({"gangs": {"onLostMember": "Requeue", "maxRequeues": 1}, "nodeSignals": [signal]});
    let stack = Stack::configured(lab, json!({"slipway": settings})).await;
    // A job that tolerates every taint is still placed on a closed node, unless that is empty.
    let mut spec = stack.lab.pod_spec("sleep 600");
    spec["nodeSelector"] = json!({"kubernetes.io/hostname": "node-1"});
    stack.running(&stack.scheduler.submit(&stack.job_from(spec.clone()).await)).await;
    stack.lab.kubectl(&["label", "node", "node-1", "bad=yes"]).unwrap();
    eventually("the node is closed", async || stack.unschedulable_nodes() == ["node-1"]).await;

    spec["tolerations"] = json!([{"operator": "Exists"}]);
    let members = [stack.job_from(spec).await, stack.job("sleep 600").await];
    let ids = stack.scheduler.submit_all(&members.map(|it| it.in_gang("pair", 2)));

    // With no requeue left, the gang takes its chance there.
    for id in &ids {
        let job = stack.job_when(id, "runs again", runs_again).await;
        assert!(job.runs[0].verdict().unwrap().message().contains("node-1 of job"));
        assert_eq!(stack.executions(id), 1);
    }
}

#[tokio::test]
async fn a_scheduler_that_ignores_the_requeue_fails_every_member() {
    let stack = choosing("Requeue", harness::simulated(3).await).await;
    stack.scheduler.with(|scheduler| scheduler.ignores_requeues = true);
    for id in submit_pair(&stack, "sleep 600").await {
        let job = stack.finished(&id).await;
        assert!(matches!(job.status, JobStatus::Failed(_)) && job.runs.len() == 1, "{job:?}");
        let message = job.runs[0].verdict().unwrap().message();
        assert!(message.contains("the scheduler did not accept the requeue"), "{message}");
    }
}

#[tokio::test]
async fn a_gang_is_requeued_a_second_time_unless_its_count_is_lost() {
    for is_lost in [false, true] {
        let mut stack = choosing("Requeue", harness::simulated(2).await).await;
        let ids = submit_pair(&stack, "sleep 600").await;
        for id in &ids {
            let is_queued =
                |job: &JobRecord| job.status == JobStatus::Queued && !job.runs.is_empty();
            stack.job_when(id, "is queued again", is_queued).await;
        }
        if is_lost {
            stack.lab.kubectl(&["delete", "pods", "--all"]).unwrap();
        }
        stack.executor.restart();

        // The broken node opens again once the executor has forgotten it, or an operator has vouched for it.
        let has_ended = |job: &JobRecord| job.runs.get(1).is_some_and(|run| run.end.is_some());
        eventually("the gang is placed again", async || {
            ["cordon", "uncordon"]
                .into_iter()
                .for_each(|it| _ = stack.lab.kubectl(&[it, "node-1"]).unwrap());
            stack.scheduler.job(&ids[0]).unwrap().runs.len() > 1
        })
        .await;
        for id in &ids {
            let job = stack.job_when(id, "ends its second run", has_ended).await;
            assert_eq!(matches!(job.status, JobStatus::Failed(_)), is_lost, "{job:?}");
            let sequence = if is_lost { 2 } else { 4 };
            assert!(job.runs[1].first(EventKind::Requeued { sequence }).is_some(), "{job:?}");
        }
    }
}

#[tokio::test]
async fn a_large_gang_waits_for_room_and_is_placed_anew_whole() {
    const MEMBERS: usize = 120;
    let stack = choosing("Requeue", harness::simulated(MEMBERS / 8).await).await;
    let member = stack.gpu_job(1, "sleep 600").await.in_gang("large", MEMBERS);
    let ids = stack.scheduler.submit_copies(&member, MEMBERS);
    let is_queued = |job: &JobRecord| job.status == JobStatus::Queued && !job.runs.is_empty();
    for id in &ids {
        stack.job_when(id, "is queued again", is_queued).await;
    }
    assert_eq!(stack.metric(r#"slipway_runs_ended_total{outcome="failed"}"#).unwrap_or(0.0), 0.0);

    stack.lab.break_gpus("node-1", GpuFault::Next(0));
    ["cordon", "uncordon"]
        .into_iter()
        .for_each(|it| _ = stack.lab.kubectl(&[it, "node-1"]).unwrap());
    for id in &ids {
        stack.job_when(id, "runs again", runs_again).await;
    }
    assert_eq!(
        stack.metric(r#"slipway_runs_ended_total{outcome="requeued"}"#),
        Some(MEMBERS as f64)
    );
}

#[tokio::test]
async fn on_real_kubelets_training_whose_node_is_drained_goes_on_elsewhere_with_its_restart_count()
{
    let Some(lab) = harness::real(3).await else { return };
    let settings = json!({"gangs": {"onLostMember": "Requeue"}, "jobPolicies": {"queues": ["*"]}});
    let stack = Stack::configured(lab, json!({"slipway": settings})).await;
    let member = stack.gpu_job(8, "[ $SLIPWAY_RESTART_ATTEMPT = 1 ] || sleep 600").await;
    let member = member.in_gang("pair", 2).annotated("slipway/failure-policy", "maxRestarts: 1");
    let ids = stack.scheduler.submit_copies(&member, 2);
    for id in &ids {
        stack.running(id).await;
    }

    stack.lab.kubectl(&["drain", "node-1", "--force"]).unwrap();

    for id in &ids {
        running_again(&stack, id).await;
        assert_eq!(stack.finished(id).await.status, JobStatus::Succeeded);
    }
}

#[tokio::test]
async fn on_real_kubelets_a_requeue_does_not_wait_for_a_member_to_give_up_its_volume() {
    let Some(lab) = harness::real(3).await else { return };
    let stack = choosing("Requeue", lab).await;
    let mut spec = stack.lab.pod_spec("true");
    spec["volumes"] = json!([{"name": "token", "secret": {"secretName": "absent"}}]);
    spec["containers"][0]["volumeMounts"] = json!([{"name": "token", "mountPath": "/token"}]);
    let members = [stack.gpu_job(8, UNTIL_GO).await, stack.job_from(spec).await];
    let ids = stack.scheduler.submit_all(&members.map(|it| it.in_gang("pair", 2)));

    // A kubelet looks at a pod's deadline only after it has waited two minutes for the volume.
    let placed_anew = stack.job_when(&ids[1], "is placed anew", |job| job.runs.len() == 2);
    let job = tokio::time::timeout(Duration::from_secs(100), placed_anew).await.unwrap();
    assert_eq!(job.runs[0].end, Some(RunEnd::Returned { attempted: false }));
}
