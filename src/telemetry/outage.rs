//! Lets a fault that repeats be logged once.

use std::time::{Duration, Instant};

use parking_lot::Mutex;

#[derive(Default)]
pub struct Outage(Mutex<Option<(&'static str, Instant)>>);

impl Outage {
    /// Whether this is news: the first fault, or one of another kind than the last.
    pub fn begin(&self, kind: &'static str) -> bool {
        let mut state = self.0.lock();
        let since = state.map_or_else(Instant::now, |(_, since)| since);
        state.replace((kind, since)).is_none_or(|(last, _)| last != kind)
    }

    /// How long it lasted, in whole seconds, if there was one.
    pub fn end(&self) -> Option<Duration> {
        let (_, since) = self.0.lock().take()?;
        Some(Duration::from_secs(since.elapsed().as_secs()))
    }
}
