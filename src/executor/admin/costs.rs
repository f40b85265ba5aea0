//! What failures cost, in the ledger and in the metrics.

use std::collections::HashSet;
use std::sync::Arc;

use parking_lot::Mutex;

use crate::core::Core;
use crate::core::io::Note;
use crate::executor::ledger::{Failure, Ledger};
use crate::model::{Blame, Pod, Text, Time};
use crate::telemetry::BoundedCounter;
use crate::telemetry::metrics::{JOBS_SAVED, LOST_DEVICE_SECONDS, NODE_FAULTS, UNLABELLED};

const MAX_LOSS_SERIES: usize = 2000;
const MAX_NODE_SERIES: usize = 500;

/// Empty until the executor is active.
pub type SharedLedger = Arc<Mutex<Option<Ledger>>>;

pub struct Costs {
    pub ledger: SharedLedger,
    /// Devices that a node has been seen to offer. A job can ask for any name.
    offered: HashSet<Text>,
    lost_seconds: BoundedCounter,
    node_faults: BoundedCounter,
}

impl Default for Costs {
    fn default() -> Self {
        Self {
            ledger: SharedLedger::default(),
            offered: HashSet::new(),
            lost_seconds: BoundedCounter::new(&LOST_DEVICE_SECONDS, MAX_LOSS_SERIES),
            node_faults: BoundedCounter::new(&NODE_FAULTS, MAX_NODE_SERIES),
        }
    }
}

impl Costs {
    pub fn begin(&self, now: Time) {
        self.ledger.lock().get_or_insert_with(|| Ledger::since(now));
    }

    pub fn note(&mut self, note: &Note, core: &Core, now: Time) {
        match note {
            Note::Decided { run, decision, pod, .. } => {
                let no_pod = Pod::default();
                if let Some(failure) =
                    Failure::of_decision(decision, pod.as_deref().unwrap_or(&no_pod))
                {
                    let (job, queue) = (run.job.clone(), run.queue.clone());
                    self.count(Failure { job, queue, ..failure }, core);
                }
            }
            Note::Ended { run, decision: None, .. } => {
                let is_saved =
                    self.ledger.lock().as_mut().is_some_and(|it| it.succeed(&run.job, now));
                JOBS_SAVED.with_label_values(UNLABELLED).inc_by(is_saved.into());
            }
            _ => {}
        }
    }

    fn count(&mut self, mut failure: Failure, core: &Core) {
        let devices = failure.devices.iter().filter(|(name, _)| self.is_offered(name, core));
        failure.devices = devices.map(|(name, count)| (name.clone(), count)).collect();
        if !self.ledger.lock().as_mut().is_some_and(|it| it.add(failure.clone())) {
            return;
        }
        let Failure { node, queue, rule, blame, devices, held, .. } = &failure;
        for (name, count) in devices.iter() {
            let seconds = (count.as_f64() * held.as_secs_f64()).round() as u64;
            self.lost_seconds.add(&[queue, rule, &blame.to_string(), name], seconds);
        }
        if *blame == Blame::Node && !node.is_empty() {
            self.node_faults.add(&[node], 1);
        }
    }

    fn is_offered(&mut self, device: &Text, core: &Core) -> bool {
        // A node whose devices have all failed still lists their name.
        let mut names = core.nodes().flat_map(|it| it.node.allocatable.iter().map(|it| it.0));
        self.offered.contains(device)
            || (names.any(|name| name == device) && self.offered.insert(device.clone()))
    }
}
