use std::collections::BTreeMap;
use std::time::Duration;

use super::{FailedPodChecks, PendingPodChecks};
use crate::config::Pattern;
use crate::config::schema::section;
use crate::model::Quantity;

section! {
    pub struct Kubernetes {
        /// Creates a job's objects as its owner.
        pub impersonate_users: bool,
        /// Most calls a second to the API server.
        pub qps: f64,
        /// How many calls may exceed that rate at once.
        pub burst: usize,
        /// The label that identifies a node to the scheduler.
        pub node_id_label: String,
        /// The label that names a node's type.
        pub node_type_label: String,
        /// The label that names a node's pool.
        pub node_pool_label: String,
        /// Node labels that the scheduler is told of, and that jobs can therefore select. Keep
        /// `nodeIdLabel` among them, or a retry may return to the node that failed it.
        pub tracked_node_labels: Vec<String>,
        #[no_effect = "the scheduler itself keeps a retried job off the node that failed it"]
        pub avoid_node_labels_on_retry: Vec<String>,
        /// Keys of taints that do not make a node unschedulable.
        pub tolerated_taints: Vec<String>,
        /// A finished pod is kept until it is at least this old.
        pub minimum_pod_age: Duration,
        /// How long a failed pod is kept.
        pub failed_pod_expiry: Duration,
        /// Most finished pods to keep, shared fairly between queues.
        pub max_terminated_pods: usize,
        /// How long past its deletion time a pod may linger before its run fails.
        pub stuck_terminating_pod_expiry: Duration,
        /// How long past its grace period a pod that Slipway deleted may linger before it is forced.
        pub pod_kill_timeout: Duration,
        /// A refusal to create a pod that matches one of these fails the job.
        pub fatal_pod_submission_errors: Vec<Pattern>,
        /// At least this much of each node is reported as taken by other pods.
        pub minimum_resources_marked_allocated_to_non_armada_pods_per_node: BTreeMap<String, Quantity>,
        /// The priority at which that minimum is reported.
        pub minimum_resources_marked_allocated_to_non_armada_pods_per_node_priority: i32,
        pub pod_defaults: PodDefaults,
        #[no_effect = "a pod that has vanished is reported at once"]
        pub state_checks: StateChecks,
        pub failed_pod_checks: FailedPodChecks,
        pub pending_pod_checks: PendingPodChecks,
        pub etcd: Etcd,
    }

    pub struct PodDefaults {
        /// For pods that name no scheduler.
        pub scheduler_name: String,
        pub ingress: IngressDefaults,
    }

    pub struct IngressDefaults {
        /// Appended to each Ingress host.
        pub hostname_suffix: String,
        /// Appended to each Ingress's TLS secret name.
        pub cert_name_suffix: String,
        /// Added to each Ingress.
        pub annotations: BTreeMap<String, String>,
    }

    pub struct StateChecks {
        #[no_effect = "the API server's reply proves that a pod was created"]
        pub deadline_for_submitted_pod_considered_missing: Duration,
        #[no_effect = "a pod that has vanished is reported at once"]
        pub deadline_for_active_pod_considered_missing: Duration,
    }

    pub struct Etcd {
        /// No leases are asked for while one of these etcd clusters is unhealthy.
        pub etcd_clusters_health_monitoring: Vec<EtcdCluster>,
    }

    pub struct EtcdCluster {
        /// Names the cluster in metrics.
        pub name: String = required,
        /// The metrics URL of each replica.
        pub metric_urls: Vec<String> = required,
        /// A replica is unhealthy when its data in use exceeds this share of its quota.
        pub fraction_of_storage_in_use_limit: f64 = required,
        /// A replica is unhealthy when its database exceeds this share of its quota.
        pub fraction_of_storage_limit: f64 = required,
        /// A replica is unavailable when it has not answered for this long.
        pub replica_timeout: Duration = required,
        /// The cluster is unhealthy with fewer replicas available.
        pub minimum_replicas_available: usize = required,
        /// Time between scrapes of a replica.
        pub scrape_interval: Duration = required,
        /// First bucket of the histogram of scrape times.
        pub scrape_delay_buckets_start: f64,
        /// Ratio between its buckets.
        pub scrape_delay_buckets_factor: f64,
        /// Number of its buckets.
        pub scrape_delay_buckets_count: u16,
    }
}
