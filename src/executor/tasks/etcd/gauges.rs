//! Armada's etcd metrics.

use std::time::{Instant, SystemTime};

use prometheus::{DEFAULT_BUCKETS, GaugeVec, Histogram, HistogramOpts, Registry};

use super::judge::Replica;
use crate::config::EtcdCluster;
use crate::telemetry::metrics::gauge;

pub struct Gauges {
    overall: GaugeVec,
    cluster: GaugeVec,
    health: GaugeVec,
    last_attempt: GaugeVec,
    last_success: GaugeVec,
    in_use: GaugeVec,
    size: GaugeVec,
}

impl Gauges {
    pub fn new(registry: &Registry) -> Self {
        let group = |name, help| gauge(registry, name, help, &["name"]);
        let replica = |name: &str, help| {
            let name = format!("armada_executor_etcd_replica_{name}");
            gauge(registry, &name, help, &["url", "cluster_name"])
        };
        Self {
            overall: group("armada_executor_overall_etcd_health", "1 if all of etcd is healthy."),
            cluster: group("armada_executor_etcd_cluster_health", "1 if the cluster is healthy."),
            health: replica("health", "1 if the replica answers and is within its limits."),
            last_attempt: replica(
                "time_of_most_recent_metrics_collection_attempt",
                "Unix time of the last scrape.",
            ),
            last_success: replica(
                "time_of_most_recent_successful_metrics_collection",
                "Unix time of the last scrape that worked.",
            ),
            in_use: replica("size_in_use_fraction", "Share of the quota that live data takes."),
            size: replica("size_fraction", "Share of the quota that the database takes."),
        }
    }

    /// One for each replica, since each cluster chooses its own buckets.
    pub fn delays(registry: &Registry, settings: &EtcdCluster, url: &str) -> Histogram {
        let buckets = prometheus::exponential_buckets(
            settings.scrape_delay_buckets_start,
            settings.scrape_delay_buckets_factor,
            settings.scrape_delay_buckets_count.into(),
        );
        let buckets = buckets.ok().filter(|buckets| buckets.is_sorted_by(|a, b| a < b));
        let name = "armada_executor_etcd_replica_metrics_collection_delay_seconds";
        let options = HistogramOpts::new(name, "Length of scrapes that worked.")
            .const_label("url", url)
            .const_label("cluster_name", &settings.name)
            .buckets(buckets.unwrap_or_else(|| DEFAULT_BUCKETS.to_vec()));
        let histogram = Histogram::with_opts(options).expect("the buckets rise");
        // A replica that is listed twice shows once.
        let _ = registry.register(Box::new(histogram.clone()));
        histogram
    }

    pub fn show_overall(&self, healthy: bool) {
        self.overall.with_label_values(&["overall"]).set(healthy.into());
    }

    pub fn show_cluster(
        &self,
        settings: &EtcdCluster,
        replicas: &[Replica],
        healthy: bool,
        now: Instant,
    ) {
        self.cluster.with_label_values(&[&settings.name]).set(healthy.into());
        let unix_now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default();
        let unix = |at: Instant| unix_now.saturating_sub(now.duration_since(at)).as_secs() as f64;
        for replica in replicas {
            let (labels, storage) =
                ([&replica.url, &settings.name], replica.storage(settings, now));
            let healthy = storage.is_some_and(|storage| storage.exceeded_limit(settings).is_none());
            for (gauge, value) in [
                (&self.health, Some(healthy.into())),
                (&self.last_attempt, Some(replica.last_attempt.map_or(0.0, unix))),
                (&self.last_success, Some(replica.last_success.map_or(0.0, |(at, _)| unix(at)))),
                (&self.in_use, storage.map(|storage| storage.in_use)),
                (&self.size, storage.map(|storage| storage.size)),
            ] {
                match value {
                    Some(value) => gauge.with_label_values(&labels).set(value),
                    None => drop(gauge.remove_label_values(&labels)),
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::super::judge::{self, Storage};
    use super::*;

    impl Gauges {
        /// Gives every metric a series.
        pub fn show_example(registry: &Registry) {
            let (settings, now) = (judge::tests::settings(), Instant::now());
            let mut replica = Replica::new("r".into());
            replica.record(Some(Storage { in_use: 0.0, size: 0.0 }), now);
            let gauges = Self::new(registry);
            gauges.show_cluster(&settings, &[replica], true, now);
            gauges.show_overall(true);
            Self::delays(registry, &settings, "r");
        }
    }
}
