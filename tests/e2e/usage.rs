//! Usage from real kubelets, and the health of a real etcd.

use axum::Router;
use serde_json::json;
use slipway::harness::proto::{ResourceUtilisation, event_sequence::event::Event};
use slipway::harness::{JobRecord, JobStatus};
use tokio::net::TcpListener;

use crate::harness::{self, Stack, eventually, pod_of};

/// The job's utilisation events, oldest first.
pub fn utilisation(job: &JobRecord) -> Vec<&ResourceUtilisation> {
    let events = job.runs.iter().flat_map(|run| &run.events);
    let used = events.filter_map(|received| match &received.event.event {
        Some(Event::ResourceUtilisation(used)) => Some(used),
        _ => None,
    });
    used.collect()
}

#[tokio::test]
async fn a_kubelets_figures_reach_the_events_the_lease_request_and_the_metrics() {
    let Some(lab) = harness::real(1).await else { return };
    let settings = json!({
        "metric": {"exposeQueueUsageMetrics": true},
        "task": {"queueUsageDataRefreshInterval": "500ms", "utilisationEventReportingInterval": "2s"},
    });
    let stack = Stack::configured(lab, settings).await;
    // Holds 8 MB in a shell variable.
    let id = stack.submit("held=$(yes | head -c 8000000); while sleep 1; do :; done").await;
    let memory = r#"armada_executor_job_pod_resource_usage{nodeType="none",phase="Running",queue="default",resourceType="memory"}"#;
    eventually("the memory shows", async || stack.metric(memory) >= Some(8e6)).await;
    assert!(stack.metric(memory) < Some(64.0 * 1024.0 * 1024.0));

    let complete = |used: &&ResourceUtilisation| {
        let figures = [&used.max_resources_for_period, &used.avg_resources_for_period];
        figures.iter().all(|of| ["cpu", "memory"].iter().all(|name| of.contains_key(*name)))
            && used.total_cumulative_usage.contains_key("cpu")
    };
    let job = stack.job_when(&id, "has figures", |job| utilisation(job).iter().any(complete)).await;
    let meta = utilisation(&job)[0].resource_info.clone().unwrap().object_meta.unwrap();
    let pod = stack.lab.pod_in_phase(&pod_of(&id), "Running").await;
    assert_eq!(pod["metadata"]["uid"], meta.kubernetes_id);

    eventually("the lease request has the queue's usage", async || {
        let request = stack.scheduler.last_request().unwrap();
        let mut usage = request.nodes[0].resource_usage_by_queue_and_pool.iter();
        usage.any(|usage| usage.queue == "default" && usage.resources.contains_key("memory"))
    })
    .await;

    stack.lab.kubelets().stop("node-1").unwrap();
    stack.executor.logged("Cannot read the usage of some pods").await;
    assert!(!stack.executor.log().contains("API server is away"));
}

#[tokio::test]
async fn nothing_is_leased_while_etcd_lacks_a_replica_or_room() {
    let lab = harness::simulated(1).await;
    let real = format!("{}/metrics", lab.etcd_url());
    // It takes connections, but answers none until it is served.
    let silent = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let cluster = json!({
        "name": "main",
        "metricUrls": [real, format!("http://{}/metrics", silent.local_addr().unwrap())],
        "minimumReplicasAvailable": 2,
        // 8 MB of the lab's 8 GB.
        "fractionOfStorageInUseLimit": 0.001,
        "fractionOfStorageLimit": 1,
        "replicaTimeout": "5m",
        "scrapeInterval": "500ms",
    });
    let settings = json!({"kubernetes": {"etcd": {"etcdClustersHealthMonitoring": [cluster]}}});
    let stack = Stack::configured(lab, settings).await;
    let stays_queued = async || {
        stack.settle().await;
        let id = stack.submit("exit 0").await;
        stack.settle().await;
        assert!(stack.record(&id).runs.iter().all(|run| run.events.is_empty()));
        assert_eq!(stack.scheduler.last_request().unwrap().max_jobs_to_lease, 0);
        let overall = r#"armada_executor_overall_etcd_health{name="overall"}"#;
        assert_eq!(stack.metric(overall), Some(0.0));
        id
    };
    let id = stays_queued().await;
    assert!(stack.scheduler.lease_calls().iter().all(|call| call.asked_for == 0));

    let page = "etcd_server_quota_backend_bytes 1e9\netcd_mvcc_db_total_size_in_bytes 1\n\
                etcd_mvcc_db_total_size_in_use_in_bytes 1\n";
    tokio::spawn(axum::serve(silent, Router::new().fallback(page)).into_future());
    assert_eq!(stack.finished(&id).await.status, JobStatus::Succeeded);

    for _ in 0..10 {
        let ballast =
            json!({"metadata": {"generateName": "b"}, "data": {"b": "b".repeat(900_000)}});
        stack.lab.api().create("/api/v1/namespaces/default/configmaps", &ballast).await.unwrap();
    }
    stack.executor.logged(&format!("main: replica {real}: its data in use takes")).await;
    stays_queued().await;
}
