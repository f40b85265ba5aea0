//! When an etcd cluster counts as unhealthy. Pure.

use std::time::Instant;

use anyhow::{Context, ensure};

use crate::config::EtcdCluster;
use crate::executor::tasks::usage::exposition;

/// Shares of the replica's quota.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Storage {
    pub in_use: f64,
    pub size: f64,
}

impl Storage {
    pub fn parse(page: &str) -> anyhow::Result<Self> {
        let value = |name| {
            let sample = exposition::samples(page).find(|sample| sample.name == name);
            let value = sample.map(|sample| sample.value).filter(|value| value.is_finite());
            value.with_context(|| format!("{name} is missing"))
        };
        let quota = value("etcd_server_quota_backend_bytes")?;
        ensure!(quota > 0.0, "etcd has no quota");
        Ok(Self {
            in_use: value("etcd_mvcc_db_total_size_in_use_in_bytes")? / quota,
            size: value("etcd_mvcc_db_total_size_in_bytes")? / quota,
        })
    }

    pub fn exceeded_limit(self, settings: &EtcdCluster) -> Option<String> {
        let limits = [
            ("data in use", self.in_use, settings.fraction_of_storage_in_use_limit),
            ("database", self.size, settings.fraction_of_storage_limit),
        ];
        let (what, share, limit) = limits.into_iter().find(|(_, share, limit)| share > limit)?;
        Some(format!("its {what} takes {share:.3} of the quota, and the limit is {limit}"))
    }
}

pub struct Replica {
    pub url: String,
    pub last_attempt: Option<Instant>,
    pub last_success: Option<(Instant, Storage)>,
}

impl Replica {
    pub fn new(url: String) -> Self {
        Self { url, last_attempt: None, last_success: None }
    }

    pub fn record(&mut self, storage: Option<Storage>, now: Instant) {
        self.last_attempt = Some(now);
        self.last_success = storage.map(|storage| (now, storage)).or(self.last_success);
    }

    /// `None` while the replica is unavailable.
    pub fn storage(&self, settings: &EtcdCluster, now: Instant) -> Option<Storage> {
        let (at, storage) = self.last_success?;
        (now.saturating_duration_since(at) <= settings.replica_timeout).then_some(storage)
    }
}

pub fn unhealthy_reason(
    settings: &EtcdCluster,
    replicas: &[Replica],
    now: Instant,
) -> Option<String> {
    let mut available = 0;
    for replica in replicas {
        let Some(storage) = replica.storage(settings, now) else { continue };
        if let Some(exceeded_limit) = storage.exceeded_limit(settings) {
            return Some(format!("replica {}: {exceeded_limit}", replica.url));
        }
        available += 1;
    }
    let needed = settings.minimum_replicas_available;
    (available < needed).then(|| format!("replicas available: {available}, needed: {needed}"))
}

#[cfg(test)]
pub mod tests {
    use std::time::Duration;

    use super::*;

    pub fn settings() -> EtcdCluster {
        EtcdCluster {
            name: "main".into(),
            metric_urls: Vec::new(),
            fraction_of_storage_in_use_limit: 0.5,
            fraction_of_storage_limit: 0.8,
            replica_timeout: Duration::from_secs(60),
            minimum_replicas_available: 2,
            scrape_interval: Duration::from_secs(1),
            scrape_delay_buckets_start: 0.0,
            scrape_delay_buckets_factor: 0.0,
            scrape_delay_buckets_count: 0,
        }
    }

    /// Each replica has its shares, and the seconds since they were read. Its last scrape failed.
    fn judge(replicas: [(f64, f64, u64); 3]) -> Option<String> {
        let now = Instant::now() + Duration::from_secs(1000);
        let replicas = replicas.map(|(in_use, size, age)| {
            let mut replica = Replica::new("r".into());
            replica.record(Some(Storage { in_use, size }), now - Duration::from_secs(age));
            replica.record(None, now);
            replica
        });
        unhealthy_reason(&settings(), &replicas, now)
    }

    #[test]
    fn one_full_replica_or_too_few_available_ones_make_the_cluster_unhealthy() {
        let (good, silent) = ((0.5, 0.8, 60), (0.9, 0.9, 61));
        assert_eq!(judge([good, good, silent]), None);
        assert_eq!(judge([good, silent, silent]).unwrap(), "replicas available: 1, needed: 2");
        assert!(judge([good, good, (0.6, 0.6, 0)]).unwrap().contains("data in use takes 0.600"));
        assert!(judge([good, good, (0.1, 0.9, 0)]).unwrap().contains("database takes 0.900"));
    }

    #[test]
    fn a_page_without_all_three_values_is_an_error() {
        let page =
            "etcd_server_quota_backend_bytes 8e+09\netcd_mvcc_db_total_size_in_bytes 4e+09\n";
        let error = Storage::parse(page).unwrap_err().to_string();
        assert_eq!(error, "etcd_mvcc_db_total_size_in_use_in_bytes is missing");
        let whole = format!("{page}etcd_mvcc_db_total_size_in_use_in_bytes 2e+09\n");
        assert_eq!(Storage::parse(&whole).unwrap(), Storage { in_use: 0.25, size: 0.5 });
    }
}
