//! Measures what failed starts cost a busy GPU cluster, in simulated time and with every cause known.
//! The network and the executor's process never fail here: `simulation` covers that.
//! See `docs/goodput.md`.

mod benchmark;
mod chart;
mod executors;
mod faults;
mod ledger;
mod pods;
mod probes;
mod properties;
mod scenes;
mod scheduler;
mod workload;
mod world;
