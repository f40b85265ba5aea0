//! Whether the watches still deliver, and whether a restart would help if they do not.

use std::sync::LazyLock;
use std::time::{Duration, Instant};

use parking_lot::Mutex;

/// Even a watch with nothing to say is renewed every minute.
const STALE: Duration = Duration::from_secs(5 * 60);
/// `/health` is also a liveness probe, and a restart does not bring the API server back: it only
/// loses what is in memory. But after this long, the fault may be on this side after all.
const STALE_IN_OUTAGE: Duration = Duration::from_secs(60 * 60);

const SINCE_FAILURE: Duration = Duration::from_secs(10);
const SLOWEST_PAGE: Duration = Duration::from_secs(40);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Watch {
    Pods,
    Events,
    Nodes,
}

impl Watch {
    pub const ALL: [Self; 3] = [Self::Pods, Self::Events, Self::Nodes];

    pub fn name(self) -> &'static str {
        match self {
            Self::Pods => "pods",
            Self::Events => "events",
            Self::Nodes => "nodes",
        }
    }
}

#[derive(Clone, Copy)]
pub struct Freshness {
    heard: [Instant; Watch::ALL.len()],
    api_server_failed: Instant,
}

impl Freshness {
    fn new(now: Instant) -> Self {
        Self { heard: [now; _], api_server_failed: now }
    }

    pub fn current() -> Self {
        *CURRENT.lock()
    }

    pub fn age(&self, watch: Watch, now: Instant) -> Duration {
        now.saturating_duration_since(self.heard[watch as usize])
    }

    /// Whether the API server answers, and a list has lately made progress.
    pub fn is_receiving(&self, now: Instant) -> bool {
        now.saturating_duration_since(self.api_server_failed) >= SINCE_FAILURE
            && Watch::ALL.into_iter().any(|watch| self.age(watch, now) < SLOWEST_PAGE)
    }

    pub fn stale_watch(&self, now: Instant) -> Option<Watch> {
        let in_outage = now.saturating_duration_since(self.api_server_failed) < STALE;
        let limit = if in_outage { STALE_IN_OUTAGE } else { STALE };
        Watch::ALL.into_iter().find(|&watch| self.age(watch, now) >= limit)
    }
}

static CURRENT: LazyLock<Mutex<Freshness>> =
    LazyLock::new(|| Mutex::new(Freshness::new(Instant::now())));

/// The watch delivered something, or was opened anew.
pub fn watch_heard(watch: Watch) {
    CURRENT.lock().heard[watch as usize] = Instant::now();
}

pub fn api_server_failed() {
    CURRENT.lock().api_server_failed = Instant::now();
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_silent_watch_is_stale_sooner_when_the_api_server_is_not_to_blame() {
        let start = Instant::now();
        let at = |minutes: u64| start + Duration::from_secs(minutes * 60);
        let nodes_silent = |api_server_failed, now| {
            let heard = [at(now), at(now), start];
            Freshness { heard, api_server_failed: at(api_server_failed) }.stale_watch(at(now))
        };
        assert_eq!(nodes_silent(0, 4), None);
        assert_eq!(nodes_silent(0, 5), Some(Watch::Nodes));
        assert_eq!(nodes_silent(59, 59), None);
        assert_eq!(nodes_silent(60, 60), Some(Watch::Nodes));
        // An outage that has just ended leaves the watch time to recover.
        assert_eq!(nodes_silent(30, 34), None);
        assert_eq!(nodes_silent(30, 35), Some(Watch::Nodes));
    }
}
