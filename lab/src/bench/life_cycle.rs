//! What a job without faults costs, from its lease to the removal of its pod.

use anyhow::{Result, ensure};
use serde_json::{Value, json};
use slipway::harness::SchedulerServer;

use super::results::Samples;
use super::subject::Subject;
use super::{Measure, Sizes, floor, objects};
use crate::Cluster;

pub async fn measure(subject: &Subject, sizes: &Sizes) -> Result<Samples> {
    let audit = tempfile::tempdir()?;
    let (policy, log) = (audit.path().join("policy.json"), audit.path().join("audit.log"));
    let verbs = ["create", "update", "patch", "delete", "deletecollection"];
    let rules = json!([{"level": "Metadata", "users": ["admin"], "verbs": verbs}]);
    let writes = json!({
        "apiVersion": "audit.k8s.io/v1", "kind": "Policy", "omitStages": ["RequestReceived"], "rules": rules,
    });
    std::fs::write(&policy, writes.to_string())?;
    let cluster = Cluster::simulated(sizes.nodes)
        .api_server_arg(format!("--audit-policy-file={}", policy.display()))
        .api_server_arg(format!("--audit-log-path={}", log.display()))
        .start()
        .await?;

    let scheduler = SchedulerServer::start()?;
    let job = objects::job(cluster.api(), objects::pod_spec("sleep 5")).await?;
    scheduler.submit_copies(&job, sizes.life_cycles);
    let retention = json!({"kubernetes": {"minimumPodAge": "1s"}});
    let executor = subject.start(&cluster, scheduler.address(), retention)?;
    let counts = || scheduler.with(|model| model.counts());
    let is_over = async || {
        Ok((counts().unfinished() == 0 && floor::count_pods(cluster.api()).await? == 0)
            .then_some(()))
    };
    executor.until("every pod has come and gone", is_over).await?;
    let cpu = executor.cpu()?;
    ensure!(counts().succeeded == sizes.life_cycles, "not every job succeeded: {:?}", counts());

    // The lab's own client gives no name.
    let is_executors = |line: &&str| {
        serde_json::from_str::<Value>(line).is_ok_and(|entry| entry.get("userAgent").is_some())
    };
    let writes = std::fs::read_to_string(log)?.lines().filter(is_executors).count();
    let jobs = sizes.life_cycles as f64;
    Ok(vec![
        (Measure::WritesPerJob, writes as f64 / jobs),
        (Measure::CpuMsPerJob, cpu.as_secs_f64() * 1e3 / jobs),
    ])
}
