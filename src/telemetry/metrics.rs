//! The counters and histograms of the process. `docs/metrics.md` lists them all.
//!
//! Names, labels and buckets that do not begin with `slipway_` are those of Armada's executor.

use std::sync::LazyLock;
use std::time::Duration;

use prometheus::core::Collector;
use prometheus::{
    DEFAULT_BUCKETS, GaugeVec, HistogramOpts, HistogramVec, IntCounterVec, Opts, Registry,
};

pub static REGISTRY: LazyLock<Registry> = LazyLock::new(Registry::new);

/// Every name and label is a constant, so a failure here is a bug that the first test meets.
pub fn register<C: Collector + Clone + 'static>(
    registry: &Registry,
    metric: prometheus::Result<C>,
) -> C {
    let metric = metric.expect("the metric is well formed");
    registry.register(Box::new(metric.clone())).expect("the metric's name is unique");
    metric
}

pub fn gauge(registry: &Registry, name: &str, help: &str, labels: &[&str]) -> GaugeVec {
    register(registry, GaugeVec::new(Opts::new(name, help), labels))
}

macro_rules! declare {
    ($list:ident: $kind:ty, $make:expr; $($id:ident: $name:literal $labels:tt $help:literal $(, $buckets:expr)?;)*) => {
        $(pub static $id: LazyLock<$kind> = LazyLock::new(|| {
            register(&REGISTRY, $make(Opts::new($name, $help), &$labels $(, &$buckets[..])?))
        });)*
        pub static $list: &[&LazyLock<$kind>] = &[$(&$id),*];
    };
}

fn histogram(opts: Opts, labels: &[&str], buckets: &[f64]) -> prometheus::Result<HistogramVec> {
    HistogramVec::new(HistogramOpts::from(opts).buckets(buckets.to_vec()), labels)
}

/// Makes the series of the metrics without labels, so that their first change shows as one.
pub fn start_at_zero() {
    for counter in COUNTERS {
        let _ = counter.get_metric_with_label_values(UNLABELLED);
    }
    for histogram in HISTOGRAMS {
        let _ = histogram.get_metric_with_label_values(UNLABELLED);
    }
}

declare! {
    COUNTERS: IntCounterVec, IntCounterVec::new;

    LOG_MESSAGES: "log_messages" ["level"] "Log records written.";
    API_REQUESTS: "rest_client_requests_total" ["code", "method", "host"]
        "Requests to the API server.";
    GRPC_STARTED: "grpc_client_started_total" ["grpc_type", "grpc_service", "grpc_method"]
        "Calls to the scheduler that were begun.";
    GRPC_HANDLED: "grpc_client_handled_total"
        ["grpc_type", "grpc_service", "grpc_method", "grpc_code"]
        "Calls to the scheduler that ended.";
    GRPC_SENT: "grpc_client_msg_sent_total" ["grpc_type", "grpc_service", "grpc_method"]
        "Messages for the scheduler.";
    GRPC_RECEIVED: "grpc_client_msg_received_total" ["grpc_type", "grpc_service", "grpc_method"]
        "Messages from the scheduler.";
    POD_PHASES: "armada_executor_job_pod_total" ["queue", "phase"] "Pods that entered a phase.";
    FAILURE_CATEGORIES: "armada_executor_job_failure_category_total"
        ["failure_category", "failure_subcategory"]
        "Reported failures and hand-backs that have a category.";
    FORCE_DELETED: "armada_executor_pod_force_deleted_total" ["pool"]
        "Pods whose deletion was forced.";
    TERMINATED_IN_TIME: "armada_executor_pod_terminated_within_grace_period_total" ["pool"]
        "Deleted pods that went within their grace period.";
    LOST_DEVICE_SECONDS: "slipway_lost_device_seconds_total" ["queue", "rule", "blame", "resource"]
        "Devices of pods that failed, times the seconds from their creation to their end.";
    NODE_FAULTS: "slipway_node_faults_total" ["node"] "Failures that blame a node.";
    JOBS_SAVED: "slipway_jobs_saved_total" [] "Jobs that succeeded after a retry.";
    KUBERNETES_EVENTS: "slipway_kubernetes_events_total" ["result"]
        "Kubernetes Events that were written, failed or were dropped.";
    VERDICTS: "slipway_verdicts_total" ["verdict", "rule", "blame"]
        "Verdicts that became binding.";
    RUNS_ENDED: "slipway_runs_ended_total" ["outcome"]
        "Runs whose end the scheduler acknowledged or ordered.";
    QUARANTINES: "slipway_quarantines_total" [] "Times that a node was quarantined.";
    PROBES: "slipway_probes_total" ["result"] "Probes of nodes that came to a result.";
    BREAKER_OPENINGS: "slipway_breaker_openings_total" [] "Times that the breaker opened.";
}

/// 10 ms, doubling 14 times.
const TASK_BUCKETS: [f64; 15] = [
    0.01, 0.02, 0.04, 0.08, 0.16, 0.32, 0.64, 1.28, 2.56, 5.12, 10.24, 20.48, 40.96, 81.92, 163.84,
];

declare! {
    HISTOGRAMS: HistogramVec, histogram;

    API_SECONDS: "rest_client_request_duration_seconds" ["verb", "url"]
        "Time until the API server answered.",
        [0.01, 0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.8, 1., 1.25, 1.5, 1.75, 2., 3., 4., 5., 10.];
    THROTTLE_SECONDS: "rest_client_rate_limiter_duration_seconds" ["verb", "url"]
        "Time that requests waited for kubernetes.QPS.", DEFAULT_BUCKETS;
    GRPC_SECONDS: "grpc_client_handling_seconds" ["grpc_type", "grpc_service", "grpc_method"]
        "Length of calls to the scheduler.", DEFAULT_BUCKETS;
    TERMINATION_OVERDUE: "armada_executor_pod_termination_overdue_seconds" ["pool"]
        "How long deleted pods outlasted their grace period.",
        [0., 10., 15., 20., 30., 45., 60., 75., 90., 120., 300.];
    CATEGORY_SECONDS: "armada_executor_job_failure_rule_evaluation_duration_seconds"
        ["failure_category", "failure_subcategory"]
        "Time taken to try one rule of a category, whether it matched or not.",
        [0.00001, 0.0001, 0.0005, 0.001, 0.005, 0.01, 0.05, 0.1, 0.25];
    LEASE_SECONDS: "armada_executor_request_runs_latency_seconds" []
        "Length of lease requests.", TASK_BUCKETS;
    CREATE_SECONDS: "armada_executor_submit_runs_latency_seconds" []
        "Time taken to create a pod.", TASK_BUCKETS;
    DELETE_SECONDS: "armada_executor_pod_deletion_latency_seconds" []
        "Time taken to delete a pod.", TASK_BUCKETS;
    REMOVE_SECONDS: "armada_executor_remove_runs_latency_seconds" []
        "Length of passes over the runs that changed.", TASK_BUCKETS;
    PREEMPT_SECONDS: "armada_executor_preempt_runs_latency_seconds" []
        "Length of passes over the runs that changed.", TASK_BUCKETS;
    ISSUE_SECONDS: "armada_executor_pod_issue_handling_latency_seconds" []
        "Length of passes over the runs that changed.", TASK_BUCKETS;
    RECONCILE_SECONDS: "armada_executor_event_reconciliation_latency_seconds" []
        "Length of passes over the runs that changed.", TASK_BUCKETS;
    CLEAN_UP_SECONDS: "armada_executor_resource_cleanup_latency_seconds" []
        "Length of passes over the runs that changed.", TASK_BUCKETS;
    USAGE_SCRAPE_SECONDS: "armada_executor_pod_usage_data_refresh_latency_seconds" []
        "Length of rounds of usage scrapes.", TASK_BUCKETS;
    USAGE_EVENT_SECONDS: "armada_executor_pod_utilisation_event_reporting_latency_seconds" []
        "Time taken to send a round of utilisation events.", TASK_BUCKETS;
    HAND_BACK_SECONDS: "slipway_hand_back_seconds" []
        "Time from seeing a failure to the scheduler's acknowledgement of the hand-back.",
        [0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1., 2.5, 5., 10., 30., 60., 300.];
}

/// Armada's executor has a loop, and a histogram, for each of five jobs that one pass does here.
pub fn observe_pass(took: Duration) {
    for histogram in
        [&REMOVE_SECONDS, &PREEMPT_SECONDS, &ISSUE_SECONDS, &RECONCILE_SECONDS, &CLEAN_UP_SECONDS]
    {
        histogram.with_label_values(UNLABELLED).observe(took.as_secs_f64());
    }
}

/// The label values of a metric that has no labels.
pub const UNLABELLED: &[&str] = &[];
