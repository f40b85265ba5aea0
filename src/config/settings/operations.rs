use std::collections::BTreeMap;
use std::time::Duration;

use crate::config::schema::{choice, section};

section! {
    pub struct Task {
        /// Time between lease requests when nothing calls for one sooner. They are the heartbeat.
        pub job_lease_renewal_interval: Duration,
        /// Time between scrapes of pods' usage.
        pub queue_usage_data_refresh_interval: Duration,
        #[no_effect = "each scrape also sends the utilisation events that are due"]
        pub utilisation_event_processing_interval: Duration,
        /// Time between a pod's utilisation events; `0s` sends none.
        pub utilisation_event_reporting_interval: Duration,
        #[no_effect = "capacity is reported with each lease request"]
        pub utilisation_reporting_interval: Duration,
        #[no_effect = "each change of a pod is reported at once"]
        pub missing_job_event_reconciliation_interval: Duration,
        #[no_effect = "a lease is launched at once"]
        pub allocate_spare_cluster_capacity_interval: Duration,
        #[no_effect = "a pod is judged when it changes or its grace period ends"]
        pub pod_issue_handling_interval: Duration,
        #[no_effect = "pods are deleted at once"]
        pub pod_deletion_interval: Duration,
        #[no_effect = "a finished pod is removed when its retention ends"]
        pub resource_cleanup_interval: Duration,
        #[no_effect = "cancellations are acted on at once"]
        pub state_processor_interval: Duration,
    }

    pub struct Metric {
        /// Serves `/metrics`.
        pub port: u16,
        /// Scrapes the kubelets for pods' usage, for metrics and utilisation events.
        pub expose_queue_usage_metrics: bool,
        /// Further sources of usage, such as a GPU exporter.
        pub custom_usage_metrics: Vec<CustomUsageMetrics>,
    }

    pub struct CustomUsageMetrics {
        /// Where the exporter's EndpointSlices are.
        pub namespace: String,
        /// The label that selects them.
        pub endpoint_selector_label_name: String,
        /// That label's value.
        pub endpoint_selector_label_value: String,
        /// What to read from the exporter.
        pub metrics: Vec<CustomUsageMetric>,
    }

    pub struct CustomUsageMetric {
        /// The resource name to report.
        pub name: String,
        /// The metric to read.
        pub prometheus_metric_name: String,
        /// Its label that holds the pod's name.
        pub prometheus_pod_name_label: String,
        /// How several samples of one pod are combined.
        pub aggregate_type: AggregateType,
        /// Scales the result, if it is above 0.
        pub multiplier: f64,
    }

    pub struct Observability {
        /// Exports OpenTelemetry traces.
        pub enabled: bool,
        pub exporter: TraceExporter,
        pub traces: Traces,
        pub resource: TraceResource,
    }

    pub struct TraceExporter {
        /// The collector's `http` or `https` URL.
        pub endpoint: String,
        /// `http/protobuf` or `grpc`.
        pub protocol: String,
    }

    pub struct Traces {
        /// `always_on`, `always_off`, `trace_id_ratio` or `parent_based_trace_id_ratio`.
        pub sampler: String,
        /// The ratio, from 0 to 1.
        pub sampler_arg: f64,
    }

    pub struct TraceResource {
        /// `service.name`; empty means `armada-executor`.
        pub service_name: String,
        /// `service.version`; empty means Slipway's.
        pub service_version: String,
        /// `service.instance.id`; empty means the host name.
        pub service_instance: String,
        /// Further resource attributes.
        pub extra: BTreeMap<String, String>,
    }
}

choice! {
    pub enum AggregateType { Sum, Mean }
}
