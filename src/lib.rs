//! An executor for the Armada batch scheduler.

pub mod cli;
#[doc(hidden)]
pub mod harness;

mod armada;
mod cluster;
mod config;
mod core;
mod executor;
mod explain;
#[cfg(test)]
mod fuzz;
mod input;
mod model;
mod proto;
mod release;
mod rules;
#[cfg(test)]
mod simulation;
mod standalone;
mod sweep;
mod telemetry;
mod usage;
mod web;
mod wire;
