use std::time::Duration;

use super::EventType;
use crate::config::Pattern;
use crate::config::schema::{choice, section};

section! {
    pub struct Application {
        /// The name under which the scheduler knows this cluster.
        pub cluster_id: String,
        /// The pool of nodes that lack `kubernetes.nodePoolLabel`.
        pub pool: String,
        /// If not empty, `-reserved` is appended to the pool of a reserved node, whatever this says.
        pub reserved_node_pool_suffix: String,
        /// Most pods being created at once. Unset, Slipway chooses.
        pub submit_concurrency_limit: Option<usize>,
        /// Most pods being patched at once. Unset, Slipway chooses.
        pub update_concurrency_limit: Option<usize>,
        /// Most pods being deleted at once. Unset, Slipway chooses.
        pub delete_concurrency_limit: Option<usize>,
        /// Deadline of one lease request.
        pub job_lease_request_timeout: Duration,
        /// Most runs that are leased and have no pod yet.
        pub max_leased_jobs: usize,
        pub error_categories: ErrorCategories,
        pub debug_events: DebugEvents,
    }

    pub struct ErrorCategories {
        /// Labels each failure and hand-back with a category.
        pub enabled: bool,
        /// The category when no rule matches.
        pub default_category: String,
        /// The subcategory when no rule matches.
        pub default_subcategory: String,
        /// Tried in order; the first matching rule decides.
        pub categories: Vec<Category>,
    }

    pub struct Category {
        /// Unique, and at most 63 bytes.
        pub name: String = required,
        /// `Delete` removes the failed pod, which frees its name for a retry by the scheduler.
        pub action: CategoryAction,
        /// Alternatives. Each has exactly one of the `on...` matchers.
        pub rules: Vec<CategoryRule> = required,
    }

    pub struct CategoryRule {
        /// Limits the container matchers to the container of this name.
        pub container_name: String,
        /// Matches any of these reasons for the failure.
        pub on_conditions: Vec<FailureCondition>,
        pub on_exit_codes: Option<ExitCodes>,
        /// Matches a failed container's termination message.
        pub on_termination_message: Option<MessagePattern>,
        /// Matches the description of a failure of the pod as a whole.
        pub on_pod_error: Option<MessagePattern>,
        /// Matches one of the pod's events.
        pub on_pod_events: Option<PodEventCheck>,
        /// Reported with the category. At most 63 bytes.
        pub subcategory: String,
        /// Advice, appended to the job's error.
        pub hint: String,
    }

    pub struct ExitCodes {
        /// Whether a failed container's code must be among `values`, or not.
        pub operator: ExitCodeOperator = required,
        /// Exit codes.
        pub values: Vec<i32> = required,
    }

    pub struct MessagePattern {
        /// Matched against the text.
        pub pattern: Pattern,
    }

    pub struct PodEventCheck {
        /// Matched against the event's message.
        pub regexp: Pattern,
        /// The event's exact reason; empty matches any.
        pub reason: String,
        /// The event's type.
        pub r#type: EventType = required,
    }

    pub struct DebugEvents {
        /// Attaches pod and node diagnostics to errors.
        pub enabled: bool,
        /// A job that started and then failed sooner than this gets no diagnostics.
        pub min_app_container_runtime_for_failure_debug: Duration,
        pub pod: PodDebug,
        pub node: NodeDebug,
    }

    pub struct PodDebug {
        /// How many of the pod's latest events to attach.
        pub max_events: usize,
    }

    pub struct NodeDebug {
        /// How many of the node's latest events to attach.
        pub max_events: usize,
        /// Node labels to attach.
        pub labels: Vec<String>,
        /// Node annotations to attach.
        pub annotations: Vec<String>,
    }
}

choice! {
    pub enum CategoryAction { Retain, Delete }
    pub enum ExitCodeOperator { In, NotIn }
    pub enum FailureCondition { OOMKilled, Evicted, DeadlineExceeded }
}
