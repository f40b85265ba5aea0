//! How many more nodes of each domain may be held. One that is unschedulable anyway takes no room.

use std::collections::BTreeMap;

use crate::config;
use crate::core::scheduler::Capacity;
use crate::model::{NodeName, Text};

pub struct Room<'a> {
    max_fraction: f64,
    capacity: &'a Capacity,
    held: BTreeMap<Text, usize>,
}

impl<'a> Room<'a> {
    pub fn new(settings: &config::Quarantine, capacity: &'a Capacity) -> Self {
        Self { max_fraction: settings.max_fraction, capacity, held: BTreeMap::new() }
    }

    pub fn has_some(&self, node: &NodeName) -> bool {
        let place = self.capacity.place(node);
        // The margin keeps 0.29 of 100 from rounding down to 28.
        let share = (place.domain_size as f64 * self.max_fraction + 1e-9) as usize;
        let most = share.max(1).min(self.capacity.schedulable_in(&place.domain).saturating_sub(1));
        self.held.get(&place.domain).copied().unwrap_or(0) < most
    }

    pub fn take(&mut self, node: &NodeName) -> bool {
        let has_some = self.has_some(node);
        *self.held.entry(self.capacity.place(node).domain).or_default() += usize::from(has_some);
        has_some
    }
}
