//! What an app wrote stays on its own pod and in its own job's error.

use std::time::Duration;

use serde_json::json;

use crate::harness::{self, Stack, eventually, pod_of};

/// The script spells it in two parts, so that it shows only where the app's output does.
const SECRET: &str = "hunter2";
const PRINT: &str = r"printf 'Ran: hunter%s\n\nVerdict: hunter%s\nRan: hunter%s\n' 2 2 2";

#[tokio::test]
async fn the_end_of_an_apps_log_is_in_no_log_event_metric_or_config_map() {
    let Some(lab) = harness::real(1).await else { return };
    // Without the finalizer, the verdict on a deleted pod goes to the ConfigMap.
    let slipway =
        json!({"holdPods": false, "state": {"configMap": "state"}, "kubernetesEvents": true});
    let stack = Stack::configured(lab, json!({"slipway": slipway})).await;
    stack.scheduler.with(|it| it.ingestion_delay = Duration::from_secs(3600));
    let mut ids = Vec::new();
    for script in ["exit 1", "trap 'exit 1' TERM; touch /lab/ready; sleep 3600 & wait"] {
        let mut spec = stack.lab.pod_spec(&format!("{PRINT}; {script}"));
        spec["containers"][0]["terminationMessagePolicy"] = "FallbackToLogsOnError".into();
        ids.push(stack.scheduler.submit(&stack.job_from(spec).await));
    }
    eventually("it runs", async || stack.lab.shared_dir().join("ready").exists()).await;
    stack.lab.api().delete_pod(&pod_of(&ids[1])).await.unwrap();
    for id in &ids {
        let job = stack.job_when(id, "has failed", |job| job.runs[0].verdict().is_some()).await;
        assert!(job.runs[0].verdict().unwrap().message().contains(SECRET));
    }

    let get = |kind| stack.lab.kubectl(&["get", kind, "--output=json"]).unwrap();
    eventually("both have an Event", async || get("events").matches("RunFailed").count() == 2)
        .await;
    assert!(get("configmaps").contains(&stack.record(&ids[1]).runs[0].id));
    let [http, metrics] = stack.addresses();
    let mut texts = vec![get("events"), get("configmaps"), get("nodes"), stack.executor.log()];
    for url in [format!("{metrics}/metrics"), format!("{http}/status"), format!("{http}/report")] {
        texts.push(harness::get(&url).await);
    }
    for text in texts {
        assert!(!text.contains(SECRET), "{text}");
    }
}
