//! A counter whose labels come and go, as queues and nodes do.

use std::collections::HashMap;

use prometheus::IntCounterVec;

/// Beyond its limit, it drops the series that has gone longest without a change.
pub struct BoundedCounter {
    counter: IntCounterVec,
    max_series: usize,
    /// When each series last changed, counted in changes.
    changed: HashMap<Vec<String>, u64>,
    changes: u64,
}

impl BoundedCounter {
    pub fn new(counter: &IntCounterVec, max_series: usize) -> Self {
        Self { counter: counter.clone(), max_series, changed: HashMap::new(), changes: 0 }
    }

    pub fn add(&mut self, labels: &[&str], amount: u64) {
        self.counter.with_label_values(labels).inc_by(amount);
        self.changes += 1;
        self.changed.insert(labels.iter().map(|it| it.to_string()).collect(), self.changes);
        if self.changed.len() > self.max_series
            && let Some(stalest) = self.changed.iter().min_by_key(|it| it.1).map(|it| it.0.clone())
        {
            let _ = self.counter.remove_label_values(&stalest);
            self.changed.remove(&stalest);
        }
    }
}

#[cfg(test)]
mod tests {
    use prometheus::Opts;
    use prometheus::core::Collector;

    use super::*;

    #[test]
    fn the_series_that_still_grow_are_kept() {
        let counter = IntCounterVec::new(Opts::new("a", "a"), &["node"]).unwrap();
        let mut bounded = BoundedCounter::new(&counter, 3);
        for number in 0..100 {
            bounded.add(&["bad"], 2);
            bounded.add(&[&number.to_string()], 1);
        }
        assert_eq!(counter.collect()[0].get_metric().len(), 3);
        assert_eq!(
            ["bad", "99", "98"].map(|it| counter.with_label_values(&[it]).get()),
            [200, 1, 1]
        );
    }
}
