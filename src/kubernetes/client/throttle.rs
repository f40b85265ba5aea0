//! A limit on the rate of calls, such as `kubernetes.QPS` and `kubernetes.Burst` set.

use std::time::Duration;

use parking_lot::Mutex;
use tokio::time::Instant;

const MAX_WAIT: Duration = Duration::from_secs(3600);

/// A token bucket that serves callers in the order in which they came.
pub struct Throttle {
    rate: f64,
    burst: f64,
    /// The tokens left, less those promised to callers who wait, and when that was so.
    bucket: Mutex<(f64, Instant)>,
}

impl Throttle {
    pub fn new(rate: f64, burst: usize) -> Self {
        let burst = burst.max(1) as f64;
        Self { rate, burst, bucket: Mutex::new((burst, Instant::now())) }
    }

    pub async fn admit(&self) {
        let wait = self.reserve(Instant::now());
        if !wait.is_zero() {
            tokio::time::sleep(wait).await;
        }
    }

    fn reserve(&self, now: Instant) -> Duration {
        let mut bucket = self.bucket.lock();
        let (tokens, then) = *bucket;
        let earned = now.saturating_duration_since(then).as_secs_f64() * self.rate;
        let tokens = (tokens + earned).min(self.burst) - 1.0;
        *bucket = (tokens, now.max(then));
        if tokens >= 0.0 || self.rate <= 0.0 {
            return Duration::ZERO;
        }
        Duration::from_secs_f64((-tokens / self.rate).min(MAX_WAIT.as_secs_f64()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn calls_beyond_the_burst_are_spaced_out_and_idle_time_earns_one_burst_at_most() {
        let throttle = Throttle::new(10.0, 2);
        let waits = |now| [(); 4].map(|()| throttle.reserve(now).as_millis());
        let start = Instant::now();
        assert_eq!(waits(start), [0, 0, 100, 200]);
        assert_eq!(waits(start + Duration::from_secs(60)), [0, 0, 100, 200]);
    }
}
