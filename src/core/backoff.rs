//! Growing pauses. Their jitter comes from a key, since the core has no randomness of its own.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::time::Duration;

/// `initial`, doubled for each earlier try, up to `max`.
pub fn doubled(initial: Duration, earlier_tries: u32, max: Duration) -> Duration {
    initial.saturating_mul(1 << earlier_tries.min(30)).min(max)
}

/// Between three quarters of `pause` and all of it, so that what failed together spreads out.
pub fn jittered(pause: Duration, key: impl Hash) -> Duration {
    let mut hasher = DefaultHasher::new();
    key.hash(&mut hasher);
    pause - pause / 4096 * (hasher.finish() % 1024) as u32
}
