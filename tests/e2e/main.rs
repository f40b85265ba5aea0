//! End-to-end tests: the `slipway` binary against a real API server. See docs/testing.md.

mod harness;

mod availability;
mod bad_items;
mod benchmark;
mod chaos;
mod chart;
mod configuration;
mod connection;
mod evidence;
mod explain;
mod gangs;
mod holding;
mod interruptions;
mod isolation;
mod lab;
mod lifecycle;
mod nodes;
mod observers;
mod operations;
mod outages;
mod own_actions;
mod parity;
mod release;
mod released;
mod requeues;
mod retries;
mod rollouts;
mod rule_tests;
mod run;
mod soak;
mod sweep;
mod usage;
mod verdicts;
