//! The usual `process_` metrics, where there is a `/proc` to read them from.

use std::fs;
use std::time::SystemTime;

use prometheus::{Counter, Gauge, Registry};

use super::metrics::register;

/// The unit of `/proc`'s times, which Linux fixes whatever its own clock does.
const TICKS_PER_SECOND: f64 = 100.0;

pub fn show(registry: &Registry, started: SystemTime) {
    if let Some(seconds) = cpu_seconds() {
        register(registry, Counter::new("process_cpu_seconds_total", "CPU time.")).inc_by(seconds);
    }
    let started = started.duration_since(SystemTime::UNIX_EPOCH).ok();
    let open_files = fs::read_dir("/proc/self/fd").ok().map(|files| files.count() as f64);
    for (name, help, value) in [
        ("process_start_time_seconds", "Unix time of the start.", started.map(|t| t.as_secs_f64())),
        ("process_resident_memory_bytes", "Resident memory.", memory("VmRSS:")),
        ("process_virtual_memory_bytes", "Virtual memory.", memory("VmSize:")),
        ("process_open_fds", "Open files and sockets.", open_files),
    ] {
        if let Some(value) = value {
            register(registry, Gauge::new(name, help)).set(value);
        }
    }
}

fn cpu_seconds() -> Option<f64> {
    let stat = fs::read_to_string("/proc/self/stat").ok()?;
    // User and system time are the 12th and 13th fields after the program's name.
    let times = stat.rsplit_once(')')?.1.split_whitespace().skip(11).take(2);
    let ticks: Option<u64> = times.map(|ticks| ticks.parse::<u64>().ok()).sum();
    Some(ticks? as f64 / TICKS_PER_SECOND)
}

fn memory(key: &str) -> Option<f64> {
    let status = fs::read_to_string("/proc/self/status").ok()?;
    let kibibytes = status.lines().find_map(|line| line.strip_prefix(key))?;
    Some(kibibytes.split_whitespace().next()?.parse::<f64>().ok()? * 1024.0)
}
