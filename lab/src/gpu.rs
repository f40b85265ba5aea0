//! GPUs that fail on demand, the same on real and simulated nodes.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use crate::background::lock;

/// The resource name of the lab's GPUs.
pub const GPU: &str = "nvidia.com/gpu";

/// Which allocations fail on a node. The devices still count as healthy, so pods keep coming.
#[derive(Clone, Copy, Debug)]
pub enum GpuFault {
    None,
    Always,
    /// So many allocations, and then no more.
    Next(u32),
    /// Every allocation that includes the device with this index.
    Device(u32),
}

#[derive(Clone, Default)]
pub struct GpuFaults(Arc<Mutex<HashMap<String, GpuFault>>>);

impl GpuFaults {
    pub fn set(&self, node: &str, fault: GpuFault) {
        lock(&self.0).insert(node.to_owned(), fault);
    }

    /// Fails with the driver's message if the node's fault strikes this allocation.
    pub fn allocate(&self, node: &str, devices: &[u32]) -> Result<(), String> {
        let Some(&first) = devices.first() else { return Ok(()) };
        let lost = match lock(&self.0).get_mut(node) {
            Some(GpuFault::Always) => first,
            Some(GpuFault::Next(left @ 1..)) => {
                *left -= 1;
                first
            }
            Some(GpuFault::Device(bad)) if devices.contains(bad) => *bad,
            _ => return Ok(()),
        };
        Err(format!("error getting device handle for index {lost}: GPU is lost"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_counted_fault_is_spent_only_by_allocations_on_its_node() {
        let faults = GpuFaults::default();
        faults.set("a", GpuFault::Next(2));
        assert!(faults.allocate("a", &[]).is_ok() && faults.allocate("b", &[0]).is_ok());
        assert_eq!(
            [0, 1, 2].map(|device| faults.allocate("a", &[device]).is_ok()),
            [false, false, true]
        );
    }

    #[test]
    fn a_bad_device_fails_only_allocations_that_include_it() {
        let faults = GpuFaults::default();
        faults.set("a", GpuFault::Device(3));
        assert!(faults.allocate("a", &[0, 1]).is_ok());
        assert!(faults.allocate("a", &[2, 3]).unwrap_err().contains("index 3"));
    }
}
