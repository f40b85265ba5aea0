//! Limits how often one object gets an Event for one reason, as a node that is probed for hours would.

use std::collections::HashMap;
use std::time::Duration;

use crate::model::{Event, Text, Time, Uid};

const BURST: u32 = 5;
const INTERVAL: Duration = Duration::from_mins(5);
const MAX_REMEMBERED: usize = 10_000;

/// A token bucket for each object and reason, kept as the time at which it is full again.
#[derive(Default)]
pub struct Repeats(HashMap<(Uid, Text), Time>);

impl Repeats {
    pub fn admit(&mut self, event: &Event) -> bool {
        let now = event.last_seen;
        if self.0.len() == MAX_REMEMBERED {
            self.0.clear();
        }
        let full = self.0.entry((event.subject.uid.clone(), event.reason.clone())).or_default();
        let has_token = full.since(now) <= INTERVAL * (BURST - 1);
        if has_token {
            *full = now.max(*full) + INTERVAL;
        }
        has_token
    }
}
