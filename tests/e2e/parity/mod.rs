//! What users, dashboards and the scheduler rely on in Armada's executor. Unless a test says otherwise, the expected
//! values are those that its v0.22.7 gives in the same situation.

mod capacity;
mod endings;
mod launching;

use serde_json::{Value, json};
use slipway::harness::proto::PodError;
use slipway::harness::proto::error::Reason;

use crate::harness::{Stack, pod_of};

/// How a job's last run failed.
struct Failure {
    /// The category and subcategory, joined by a slash.
    category: String,
    error: PodError,
}

impl Failure {
    async fn of(stack: &Stack, id: &str) -> Self {
        let job = stack.finished(id).await;
        let error = job.runs.last().and_then(|run| run.verdict()?.error()).expect("the run failed");
        let category = format!("{}/{}", error.failure_category, error.failure_subcategory);
        match &error.reason {
            Some(Reason::PodError(error)) => Self { category, error: error.clone() },
            other => panic!("job {id} ended with {other:?}"),
        }
    }

    #[track_caller]
    fn assert_is(&self, category: &str, opening: &str) {
        assert!(self.error.message.starts_with(opening), "{}", self.error.message);
        assert_eq!(self.category, category);
    }

    /// The trigger of its debug data, if it has any.
    fn trigger(&self) -> Option<String> {
        trigger(&self.error.debug_message)
    }
}

fn trigger(debug_message: &str) -> Option<String> {
    Some(serde_json::from_str::<Value>(debug_message).ok()?["trigger"].as_str()?.to_owned())
}

/// Speaks for the kubelet of a silent node.
async fn write_status(stack: &Stack, id: &str, status: Value) {
    let name = pod_of(id);
    stack.lab.pod_when(&name, "has a node", |pod| pod["spec"]["nodeName"].is_string()).await;
    stack.lab.api().patch_pod(&format!("{name}/status"), &json!({"status": status})).await.unwrap();
}
