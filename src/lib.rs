//! An executor for the Armada batch scheduler. `docs/architecture.md` has a map.

pub mod cli;
#[doc(hidden)]
pub mod harness;

mod armada;
mod config;
mod core;
mod executor;
mod kubernetes;
mod model;
mod rules;
mod telemetry;
#[cfg(test)]
mod testing;
mod web;
