//! The labels, annotations and finalizer that mean something to Armada or to Slipway.

// Labels that Armada's executor sets.
pub const JOB_ID: &str = "armada_job_id";
pub const RUN_ID: &str = "armada_job_run_id";
pub const QUEUE: &str = "armada_queue_id";
pub const POD_NUMBER: &str = "armada_pod_number";
pub const POD_COUNT: &str = "armada_pod_count";

// Annotations that Armada's executor sets at launch.
pub const JOB_SET: &str = "armada_jobset_id";
pub const OWNER: &str = "armada_owner";
pub const HAS_INGRESS: &str = "has_ingress";
pub const SERVICE_COUNT: &str = "associated_services_count";
pub const INGRESS_COUNT: &str = "associated_ingresses_count";

// Annotations by which either executor notes what it has done.
pub const RUNNING_REPORTED: &str = "Running";
pub const SUCCEEDED_REPORTED: &str = "Succeeded";
pub const FAILED_REPORTED: &str = "Failed";
pub const INGRESS_REPORTED: &str = "ingress_reported";
pub const PREEMPTION_REPORTED: &str = "reported_preempted";
pub const DELETION_REQUESTED: &str = "deletion_requested";

// Annotations that come with a job.
pub const POOL: &str = "armadaproject.io/pool";
pub const FAIL_FAST: &str = "armadaproject.io/failFast";
pub const GANG_ID: &str = "armadaproject.io/gangId";
pub const GANG_CARDINALITY: &str = "armadaproject.io/gangCardinality";
pub const FAILURE_POLICY: &str = "slipway/failure-policy";
pub const MIN_RETRY_INTERVAL: &str = "slipway/min-retry-interval";
pub const ON_LOST_MEMBER: &str = "slipway/on-lost-member";

// Slipway's own marks.
pub const FORMAT: &str = "slipway/format";
pub const RAN: &str = "slipway/ran";
pub const VERDICT: &str = "slipway/verdict";
pub const FINAL_SUCCESS: &str = "slipway/final-success";
pub const LINEAGE: &str = "slipway/lineage";
pub const FINALIZER: &str = "slipway.armadaproject.io/hold";
pub const PLACEHOLDER_GATE: &str = "slipway.armadaproject.io/placeholder";

// Labels of the pods of `slipway run`.
pub const INVOCATION: &str = "slipway/invocation";
pub const TRIAL_JOB_ID: &str = "slipway/job-id";

// On Slipway's probes.
pub const PROBE: &str = "slipway/probe";
/// How their names begin.
pub const PROBE_PREFIX: &str = "slipway-probe-";

// On nodes.
pub const QUARANTINED: &str = "SlipwayQuarantined";
pub const RESERVATION_TAINT: &str = "armadaproject.io/reservation";
pub const UNREACHABLE_TAINT: &str = "node.kubernetes.io/unreachable";
pub const QUARANTINE_EXEMPT: &str = "slipway/quarantine-exempt";

// On the executor's own pod.
/// The Lease that the pod's executor obeys, as `namespace/name`.
pub const LEASE: &str = "slipway/lease";
pub const ACTIVE_SINCE: &str = "slipway/active-since";

/// The component that Slipway's Kubernetes Events name as their source.
pub const EVENT_SOURCE: &str = "slipway";
