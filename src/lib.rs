//! An executor for the Armada batch scheduler. `docs/architecture.md` has a map.

pub mod cli;
#[cfg(any(test, feature = "harness"))]
#[doc(hidden)]
pub use testing::harness;

mod armada;
mod config;
mod core;
mod executor;
mod kubernetes;
mod model;
mod rules;
mod telemetry;
#[cfg(any(test, feature = "harness"))]
mod testing;
mod web;
