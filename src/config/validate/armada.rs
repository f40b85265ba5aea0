use super::Checks;
use super::names::Syntax::{AnnotationKey, LabelKey, LabelValue, Namespace, TaintKey};
use crate::config::{
    ApiConnection, Application, Config, CustomUsageMetrics, ErrorCategories, EtcdCluster,
    Kubernetes, Observability,
};

/// The width of the columns in which Lookout stores categories.
const MAX_CATEGORY_BYTES: usize = 63;

pub fn check(config: &Config, checks: &mut Checks) {
    let ports_differ = config.http_port != config.metric.port || config.http_port == 0;
    let moved = if config.http_port == 8080 { "metric.port" } else { "httpPort" };
    checks.require(ports_differ, moved, "`httpPort` and `metric.port` must differ");
    let size = config.client.max_message_size_bytes;
    checks.require(size >= 1024, "client.maxMessageSizeBytes", "must be at least 1024");

    let task = &config.task;
    checks.interval(task.job_lease_renewal_interval, "task.jobLeaseRenewalInterval");
    if config.metric.expose_queue_usage_metrics {
        checks
            .interval(task.queue_usage_data_refresh_interval, "task.queueUsageDataRefreshInterval");
        for (i, source) in config.metric.custom_usage_metrics.iter().enumerate() {
            usage_source(source, &format!("metric.customUsageMetrics[{i}]"), checks);
        }
    }
    checks.warn_unless(
        config.metric.expose_queue_usage_metrics || config.metric.custom_usage_metrics.is_empty(),
        "metric.customUsageMetrics",
        "has no effect unless `metric.exposeQueueUsageMetrics` is true",
    );
    application(&config.application, checks);
    connection(&config.executor_api_connection, checks);
    kubernetes(&config.kubernetes, checks);
    if config.observability.enabled {
        observability(&config.observability, checks);
    }
}

fn usage_source(source: &CustomUsageMetrics, key: &str, checks: &mut Checks) {
    let (label, value) =
        (&source.endpoint_selector_label_name, &source.endpoint_selector_label_value);
    checks.needed_name(LabelKey, label, format!("{key}.endpointSelectorLabelName"));
    checks.needed_name(LabelValue, value, format!("{key}.endpointSelectorLabelValue"));
    if !source.namespace.is_empty() {
        checks.needed_name(Namespace, &source.namespace, format!("{key}.namespace"));
    }
}

fn application(application: &Application, checks: &mut Checks) {
    checks.not_empty(&application.cluster_id, "application.clusterId");
    checks.interval(application.job_lease_request_timeout, "application.jobLeaseRequestTimeout");
    for (limit, key) in [
        (application.submit_concurrency_limit, "application.submitConcurrencyLimit"),
        (application.update_concurrency_limit, "application.updateConcurrencyLimit"),
        (application.delete_concurrency_limit, "application.deleteConcurrencyLimit"),
    ] {
        checks.count(limit.unwrap_or(1), key);
    }
    let leases = application.max_leased_jobs > 0;
    checks.warn_unless(leases, "application.maxLeasedJobs", "is 0, so no job will be leased");
    categories(&application.error_categories, checks);
    let node = &application.debug_events.node;
    checks.node_keys(LabelKey, &node.labels, "application.debugEvents.node.labels");
    checks.node_keys(AnnotationKey, &node.annotations, "application.debugEvents.node.annotations");
}

fn categories(config: &ErrorCategories, checks: &mut Checks) {
    const KEY: &str = "application.errorCategories";
    if !config.enabled {
        let message = format!("has no effect unless `{KEY}.enabled` is true");
        return checks.warn_unless(
            config.categories.is_empty(),
            format!("{KEY}.categories"),
            message,
        );
    }
    let fits = |checks: &mut Checks, name: &str, key: String| {
        let message = format!("must be at most {MAX_CATEGORY_BYTES} bytes long");
        checks.require(name.len() <= MAX_CATEGORY_BYTES, key, message);
    };
    fits(checks, &config.default_category, format!("{KEY}.defaultCategory"));
    fits(checks, &config.default_subcategory, format!("{KEY}.defaultSubcategory"));
    checks.unique(config.categories.iter().map(|c| &c.name), &format!("{KEY}.categories"));
    for (i, category) in config.categories.iter().enumerate() {
        fits(checks, &category.name, format!("{KEY}.categories[{i}].name"));
        for (j, rule) in category.rules.iter().enumerate() {
            let key = format!("{KEY}.categories[{i}].rules[{j}]");
            fits(checks, &rule.subcategory, format!("{key}.subcategory"));
            let whole_pod = [rule.on_pod_error.is_some(), rule.on_pod_events.is_some()];
            let container = [
                !rule.on_conditions.is_empty(),
                rule.on_exit_codes.is_some(),
                rule.on_termination_message.is_some(),
            ];
            checks.require(
                whole_pod.iter().chain(&container).filter(|set| **set).count() == 1,
                &key,
                "needs exactly one of onConditions, onExitCodes, onTerminationMessage, onPodError \
                 and onPodEvents",
            );
            checks.warn_unless(
                rule.container_name.is_empty() || !whole_pod.contains(&true),
                format!("{key}.containerName"),
                "has no effect with onPodError or onPodEvents",
            );
        }
    }
}

fn connection(connection: &ApiConnection, checks: &mut Checks) {
    const KEY: &str = "executorApiConnection";
    checks.not_empty(&connection.armada_url, format!("{KEY}.armadaUrl"));
    // In Armada's order of preference.
    let methods = [
        ("basicAuth.username", !connection.basic_auth.username.is_empty()),
        ("kubernetesNativeAuth.enabled", connection.kubernetes_native_auth.enabled),
        ("openIdAuth.providerUrl", !connection.open_id_auth.provider_url.is_empty()),
        ("openIdDeviceAuth.providerUrl", !connection.open_id_device_auth.provider_url.is_empty()),
        (
            "openIdPasswordAuth.providerUrl",
            !connection.open_id_password_auth.provider_url.is_empty(),
        ),
        (
            "openIdClientCredentialsAuth.providerUrl",
            !connection.open_id_client_credentials_auth.provider_url.is_empty(),
        ),
        (
            "openIdKubernetesAuth.providerUrl",
            !connection.open_id_kubernetes_auth.provider_url.is_empty(),
        ),
        ("execAuth.cmd", !connection.exec_auth.cmd.is_empty()),
    ];
    let mut chosen = methods.into_iter().filter(|(_, set)| *set).map(|(key, _)| key);
    let Some(first) = chosen.next() else { return };
    checks.require(
        !matches!(first, "openIdAuth.providerUrl" | "openIdDeviceAuth.providerUrl"),
        format!("{KEY}.{first}"),
        "this way to sign in needs a person with a browser; use openIdClientCredentialsAuth",
    );
    for other in chosen {
        checks.warn_unless(
            false,
            format!("{KEY}.{other}"),
            format!("has no effect: `{first}` comes first"),
        );
    }
}

fn kubernetes(kubernetes: &Kubernetes, checks: &mut Checks) {
    checks.require(kubernetes.qps >= 0.001, "kubernetes.qps", "must be at least 0.001");
    checks.count(kubernetes.burst, "kubernetes.burst");
    checks.not_empty(&kubernetes.node_id_label, "kubernetes.nodeIdLabel");
    let id_label = &kubernetes.node_id_label;
    checks.warn_unless(
        id_label.is_empty() || kubernetes.tracked_node_labels.contains(id_label),
        "kubernetes.trackedNodeLabels",
        format!("lacks `{id_label}`, so the scheduler may retry a job on the node that failed it"),
    );
    labels(kubernetes, checks);
    for (i, pattern) in kubernetes.fatal_pod_submission_errors.iter().enumerate() {
        let key = format!("kubernetes.fatalPodSubmissionErrors[{i}]");
        checks.warn_unless(
            !pattern.is_match(""),
            key,
            "matches every error, so each fails its job",
        );
    }
    let key = "kubernetes.etcd.etcdClustersHealthMonitoring";
    let clusters = &kubernetes.etcd.etcd_clusters_health_monitoring;
    checks.unique(clusters.iter().map(|cluster| &cluster.name), key);
    for (i, cluster) in clusters.iter().enumerate() {
        etcd(cluster, &format!("{key}[{i}]"), checks);
    }
}

fn labels(kubernetes: &Kubernetes, checks: &mut Checks) {
    if !kubernetes.node_id_label.trim().is_empty() {
        checks.needed_name(LabelKey, &kubernetes.node_id_label, "kubernetes.nodeIdLabel");
    }
    for (label, key) in [
        (&kubernetes.node_type_label, "kubernetes.nodeTypeLabel"),
        (&kubernetes.node_pool_label, "kubernetes.nodePoolLabel"),
    ] {
        if !label.is_empty() {
            checks.node_key(LabelKey, label, key);
        }
    }
    checks.node_keys(LabelKey, &kubernetes.tracked_node_labels, "kubernetes.trackedNodeLabels");
    checks.node_keys(TaintKey, &kubernetes.tolerated_taints, "kubernetes.toleratedTaints");
    for name in kubernetes.pod_defaults.ingress.annotations.keys() {
        let key = format!("kubernetes.podDefaults.ingress.annotations.{name}");
        checks.needed_name(AnnotationKey, name, key);
    }
}

fn etcd(cluster: &EtcdCluster, key: &str, checks: &mut Checks) {
    for (i, url) in cluster.metric_urls.iter().enumerate() {
        checks.url(url, format!("{key}.metricUrls[{i}]"));
    }
    let in_use = cluster.fraction_of_storage_in_use_limit;
    checks.fraction(in_use, format!("{key}.fractionOfStorageInUseLimit"));
    checks.fraction(cluster.fraction_of_storage_limit, format!("{key}.fractionOfStorageLimit"));
    checks.interval(cluster.replica_timeout, format!("{key}.replicaTimeout"));
    checks.interval(cluster.scrape_interval, format!("{key}.scrapeInterval"));
    checks.require(
        cluster.minimum_replicas_available <= cluster.metric_urls.len()
            || cluster.metric_urls.is_empty(),
        format!("{key}.minimumReplicasAvailable"),
        "exceeds the number of `metricUrls`, so no job would ever be leased",
    );
}

fn observability(config: &Observability, checks: &mut Checks) {
    const SAMPLERS: [&str; 4] =
        ["always_on", "always_off", "trace_id_ratio", "parent_based_trace_id_ratio"];
    checks.url(&config.exporter.endpoint, "observability.exporter.endpoint");
    let protocols = ["http/protobuf", "grpc"];
    checks.one_of(&config.exporter.protocol, &protocols, "observability.exporter.protocol");
    checks.one_of(&config.traces.sampler, &SAMPLERS, "observability.traces.sampler");
    checks.require(
        !config.traces.sampler.ends_with("ratio")
            || (0.0..=1.0).contains(&config.traces.sampler_arg),
        "observability.traces.samplerArg",
        "must be from 0 to 1",
    );
}
